"""Whether a decision may be made, and what goes on the log for it."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import replace

from core.amendments import AMENDING
from core.cycles import start_placed, start_removed, too_close
from core.entries import EntryKind
from core.models.estimates import RECOMMENDED_VERSION
from core.review.analysis import FLAG_FOR, Analysis, ReviewedCycle
from core.review.entering import check_amendment
from core.review.verdicts import ABOUT_A_CYCLE, MARKS, is_verdict, reach
from core.settings import MIN_START_SPACING_DAYS
from core.types import DAY, Action, Decision, DisturbanceKind, Flag, Refusal, Suggestion

MAX_REASON_CHARACTERS = 2000
MAX_MARKED_DAYS = 30  # of one fever or disturbance
MAX_DAYS_OUTSIDE_RECORD = 30

# The `state` of each cycle that the author saw, by its start.
Seen = Mapping[dt.date, str]


class Conflict(Refusal):
    """The cycles have moved on since the decision's author saw them."""

    def __init__(self) -> None:
        super().__init__(
            "This cycle changed after you opened it, so nothing was saved. "
            "Look at it again as it is now."
        )


def seen_in(analysis: Analysis) -> Seen:
    """What someone who is shown this analysis has seen."""
    return {reviewed.cycle.start: reviewed.state for reviewed in analysis.cycles}


def accepting(suggestion: Suggestion, reason: str = "") -> Decision:
    """The draft that does what a suggestion proposes."""
    kind = suggestion.kind
    reason = reason or suggestion.reason
    if flag := FLAG_FOR.get(kind):
        return Decision(Action.FLAG, suggestion.date, subject=flag, reason=reason, suggestion=kind)
    dated = dismissing(suggestion, reason)
    if kind in set(DisturbanceKind):
        return replace(dated, action=Action.DISTURBANCE, subject=kind.value)
    return replace(dated, action=Action(kind.value))


def dismissing(suggestion: Suggestion, reason: str = "") -> Decision:
    """The draft that turns a suggestion down."""
    dates = (suggestion.date, suggestion.new_date, suggestion.end_date)
    return Decision(Action.DISMISS, *dates, reason=reason, suggestion=suggestion.kind)


def touched(analysis: Analysis, decision: Decision) -> Sequence[ReviewedCycle]:
    """The cycles that a decision is about. A start belongs to the cycles on both sides of it."""
    if decision.action in ABOUT_A_CYCLE:
        return [analysis.cycles[index] for index in reach(analysis.record.cycles, decision)]
    if decision.action is Action.ASSESS:
        return []
    dates = [decision.date]
    for start in (start_removed(decision), start_placed(decision)):
        if start:
            dates += [start - DAY, start]
    if decision.action in (*MARKS, *AMENDING) and decision.end_date:
        dates.append(decision.end_date)
    if decision.action in AMENDING and decision.subject == EntryKind.MENSTRUATION:
        dates += [decision.date - DAY, decision.date + DAY]  # it may move a start
    return analysis.cycles[analysis.index(min(dates)) : analysis.index(max(dates)) + 1]


def check_seen(analysis: Analysis, decision: Decision, seen: Seen) -> None:
    """Raises Conflict unless every cycle that the decision is about is as its author saw it."""
    for reviewed in touched(analysis, decision):
        if seen.get(reviewed.cycle.start) != reviewed.state:
            raise Conflict


def check_reason(reason: str) -> None:
    """Refuses a note or reason that is too long to keep."""
    if len(reason) > MAX_REASON_CHARACTERS:
        raise Refusal(f"A note or reason can hold {MAX_REASON_CHARACTERS:,} characters.")


def prepare(analysis: Analysis, draft: Decision, seen: Seen) -> list[Decision]:
    """What to log for the draft, whose `date` is the cycle's start if it is about a cycle."""
    check_reason(draft.reason)
    if draft.action in ABOUT_A_CYCLE:
        return _about_cycle(_cycle_seen(analysis, draft.date, seen), draft)
    if draft.action in MARKS:
        draft = _mark(analysis, draft)
    elif draft.action in AMENDING:
        check_amendment(analysis.record, draft)
    elif draft.action is Action.ASSESS:
        raise Refusal("An assessment is written on her letter.")
    check_seen(analysis, draft, seen)
    if draft.action in MARKS:
        _check_not_marked(analysis, draft)
    elif draft.action not in (Action.DISMISS, *AMENDING):
        _check_starts(analysis, draft)
    return [draft]


def _cycle_seen(analysis: Analysis, date: dt.date, seen: Seen) -> ReviewedCycle:
    if not analysis.cycles:
        raise Refusal("She has no cycle yet. Add a start first.")
    reviewed = analysis.cycles[analysis.index(date)]
    start_is_gone = date in seen and date != reviewed.cycle.start
    if start_is_gone or seen.get(reviewed.cycle.start) != reviewed.state:
        raise Conflict
    return reviewed


def _about_cycle(reviewed: ReviewedCycle, draft: Decision) -> list[Decision]:
    cycle, verdict = reviewed.cycle, reviewed.verdict
    basis = reviewed.results.basis if is_verdict(draft) else ""
    decision = replace(draft, date=cycle.start, end_date=cycle.last_day, basis=basis)
    match draft.action:
        case Action.APPROVE if verdict.approval and not verdict.question:
            # There is nothing to approve, but what she wrote is kept.
            return [replace(decision, action=Action.NOTE, basis="")] if draft.reason else []
        case Action.APPROVE:
            return _approval(reviewed, decision)
        case Action.SET_OVULATION:
            if not draft.new_date or draft.new_date not in cycle:
                raise Refusal("The ovulation day must lie inside this cycle.")
            return [replace(decision, estimated_date=reviewed.estimated_date)]
        case Action.FLAG | Action.UNFLAG:
            _check_flag(reviewed, draft)
        case Action.NOTE | Action.SECOND_LOOK if not draft.reason.strip():
            raise Refusal("Write the note or question first.")
    return [decision]


def _check_flag(reviewed: ReviewedCycle, draft: Decision) -> None:
    if draft.subject not in set(Flag):
        raise Refusal(f"The flags are: {', '.join(Flag)}.")
    flags = {draft.subject, *reviewed.verdict.flags}
    if draft.action is Action.FLAG and {Flag.ANOVULATORY, Flag.PREGNANT} <= flags:
        raise Refusal(
            "A cycle cannot be both anovulatory and pregnant. Remove the other flag first."
        )


def _approval(reviewed: ReviewedCycle, decision: Decision) -> list[Decision]:
    dismissed = [dismissing(each, "Approved as it stood.") for each in reviewed.suggestions]
    model = RECOMMENDED_VERSION
    return [*dismissed, replace(decision, new_date=reviewed.ovulation_date, subject=model)]


def _check_in_record(analysis: Analysis, date: dt.date) -> None:
    span, margin = analysis.record.span, MAX_DAYS_OUTSIDE_RECORD * DAY
    if not span or not span[0] - margin <= date <= span[1] + margin:
        raise Refusal(f"That day is more than {MAX_DAYS_OUTSIDE_RECORD} days outside her record.")
    if analysis.record.is_future(date):
        raise Refusal("That day is in the future.")


def _mark(analysis: Analysis, draft: Decision) -> Decision:
    """The fever or disturbance as it is logged, if its kind and dates make sense."""
    if draft.action is Action.DISTURBANCE and draft.subject not in set(DisturbanceKind):
        raise Refusal(f"The kinds of disturbance are: {', '.join(DisturbanceKind)}.")
    _check_in_record(analysis, draft.date)
    if draft.action is Action.DISTURBANCE and draft.subject == DisturbanceKind.SENSOR_STEP:
        return replace(draft, end_date=draft.date)
    days = (draft.end_date - draft.date).days + 1 if draft.end_date else 0
    if days < 1 or (days > MAX_MARKED_DAYS and not draft.suggestion):
        raise Refusal(
            "A fever or disturbance runs from its first day to its last, "
            f"and for at most {MAX_MARKED_DAYS} days."
        )
    return draft


def _check_not_marked(analysis: Analysis, draft: Decision) -> None:
    record = analysis.record
    marked = list(record.fevers)
    if draft.action is Action.DISTURBANCE:
        alike = [each for each in record.disturbances if each.kind == draft.subject]
        marked = [(each.first, each.last) for each in alike]
    last_day = draft.end_date or draft.date
    if any(first <= draft.date and last_day <= last for first, last in marked):
        raise Refusal("Those days are already marked so.")


def _check_starts(analysis: Analysis, draft: Decision) -> None:
    removed, placed = start_removed(draft), start_placed(draft)
    starts = [cycle.start for cycle in analysis.record.cycles]
    if removed and removed not in starts:
        raise Refusal("No cycle starts on that day.")
    if draft.action is Action.REMOVE_START:
        return
    if not placed or placed == removed:
        raise Refusal("Choose the day that the start should move to.")
    _check_in_record(analysis, placed)
    others = [start for start in starts if start != removed]
    if any(too_close(placed, start) for start in others):
        raise Refusal(f"Two starts must be at least {MIN_START_SPACING_DAYS} days apart.")
    if removed and any(min(removed, placed) < start < max(removed, placed) for start in others):
        raise Refusal("A start cannot move past its neighbour.")
