"""Whether a decision may be made, and what goes on the log for it."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import replace

from core.cycles import in_force, start_placed, start_removed, too_close
from core.models.estimates import RECOMMENDED, VERSION
from core.review.analysis import FLAG_FOR, Analysis, ReviewedCycle
from core.review.verdicts import ABOUT_A_CYCLE, anchor, is_verdict, reach
from core.settings import MIN_START_SPACING_DAYS
from core.types import DAY, Action, Decision, Flag, Refusal, Suggestion

MAX_REASON_CHARACTERS = 2000
MAX_FEVER_DAYS = 30
MAX_DAYS_OUTSIDE_RECORD = 30

# The `state` of each cycle that the author saw, by its start.
Seen = Mapping[dt.date, str]


class Conflict(Refusal):
    def __init__(self) -> None:
        super().__init__(
            "This cycle changed after you opened it, so nothing was saved. Look at it again as it is now."
        )


def seen_in(analysis: Analysis) -> Seen:
    return {reviewed.cycle.start: reviewed.state for reviewed in analysis.cycles}


def accepting(suggestion: Suggestion, reason: str = "") -> Decision:
    reason = reason or suggestion.reason
    if flag := FLAG_FOR.get(suggestion.kind):
        return Decision(
            Action.FLAG, suggestion.date, subject=flag, reason=reason, suggestion=suggestion.kind
        )
    return replace(dismissing(suggestion, reason), action=Action(suggestion.kind.value))


def dismissing(suggestion: Suggestion, reason: str = "") -> Decision:
    dates = (suggestion.date, suggestion.new_date, suggestion.end_date)
    return Decision(Action.DISMISS, *dates, reason=reason, suggestion=suggestion.kind)


def touched(analysis: Analysis, decision: Decision) -> Sequence[ReviewedCycle]:
    """The cycles that the decision is about."""
    about = reach(analysis.record.cycles, decision)
    first, last = about[0], about[-1]
    if start_removed(decision):
        first = analysis.index(decision.date - DAY)
    if decision.action is Action.MOVE_START and decision.new_date:
        first, last = (
            min(first, analysis.index(decision.new_date - DAY)),
            max(last, analysis.index(decision.new_date)),
        )
    if decision.action is Action.FEVER and decision.end_date:
        last = analysis.index(decision.end_date)
    return analysis.cycles[first : last + 1]


def check_seen(analysis: Analysis, decision: Decision, seen: Seen) -> None:
    if any(
        seen.get(reviewed.cycle.start) != reviewed.state for reviewed in touched(analysis, decision)
    ):
        raise Conflict


def prepare(analysis: Analysis, draft: Decision, seen: Seen) -> list[Decision]:
    """What to log for the draft, whose `date` is the cycle's start if it is about a cycle."""
    check_seen(analysis, draft, seen)
    if len(draft.reason) > MAX_REASON_CHARACTERS:
        raise Refusal(f"A note or reason can hold {MAX_REASON_CHARACTERS:,} characters.")
    if draft.action in ABOUT_A_CYCLE:
        if not analysis.cycles:
            raise Refusal("She has no cycle yet. Add a start first.")
        return _about_cycle(analysis.cycles[analysis.index(draft.date)], draft)
    if draft.action is Action.FEVER:
        _check_fever(analysis, draft)
    elif draft.action is not Action.DISMISS:
        _check_starts(analysis, draft)
    return [draft]


def _about_cycle(reviewed: ReviewedCycle, draft: Decision) -> list[Decision]:
    basis = reviewed.results.basis if is_verdict(draft) else ""
    decision = replace(
        draft, date=reviewed.cycle.start, end_date=reviewed.cycle.last_day, basis=basis
    )
    match draft.action:
        case Action.APPROVE if reviewed.verdict.approval and not reviewed.verdict.question:
            return []
        case Action.APPROVE:
            return _approval(reviewed, decision)
        case Action.SET_OVULATION:
            if not draft.new_date or draft.new_date not in reviewed.cycle:
                raise Refusal("The ovulation day must lie inside this cycle.")
            return [replace(decision, estimated_date=reviewed.estimated_date)]
        case Action.FLAG | Action.UNFLAG if draft.subject not in set(Flag):
            raise Refusal(f"The flags are: {', '.join(Flag)}.")
        case Action.FLAG if {Flag.ANOVULATORY, Flag.PREGNANT} <= {
            draft.subject,
            *reviewed.verdict.flags,
        }:
            raise Refusal(
                "A cycle cannot be both anovulatory and pregnant. Remove the other flag first."
            )
        case Action.NOTE | Action.SECOND_LOOK if not draft.reason.strip():
            raise Refusal("Write the note or question first.")
    return [decision]


def _approval(reviewed: ReviewedCycle, decision: Decision) -> list[Decision]:
    dismissed = [
        dismissing(suggestion, "Approved as it stood.") for suggestion in reviewed.suggestions
    ]
    return [
        *dismissed,
        replace(decision, new_date=reviewed.ovulation_date, subject=f"{RECOMMENDED} {VERSION}"),
    ]


def _check_in_record(analysis: Analysis, date: dt.date) -> None:
    span, margin = analysis.record.span, MAX_DAYS_OUTSIDE_RECORD * DAY
    if not span or not span[0] - margin <= date <= span[1] + margin:
        raise Refusal(f"That day is more than {MAX_DAYS_OUTSIDE_RECORD} days outside her record.")


def _check_fever(analysis: Analysis, draft: Decision) -> None:
    _check_in_record(analysis, draft.date)
    if not draft.end_date or not 0 <= (draft.end_date - draft.date).days < MAX_FEVER_DAYS:
        raise Refusal(
            f"A fever runs from its first day to its last, and for at most {MAX_FEVER_DAYS} days."
        )
    if any(
        first <= draft.date and draft.end_date <= last for first, last in analysis.record.fevers
    ):
        raise Refusal("Those days are already marked as a fever.")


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


def prepare_undo(
    analysis: Analysis, step: int, account: str, seen: Seen | None, reason: str = ""
) -> list[Decision]:
    """Without `seen`, the author knows only her own work, so anyone else's since then is a conflict."""
    log = analysis.record.decisions
    targets = [decision for decision in in_force(log) if decision.step == step]
    for target in targets:
        later = [decision for decision in in_force(log) if decision.step > step]
        if seen is not None:
            check_seen(analysis, target, seen)
        elif any(each.account != account and _overlap(analysis, each, target) for each in later):
            raise Refusal(
                "Someone else has worked on that cycle since. Open it, and undo from its history."
            )
        if any(_builds_on(each, target) for each in later):
            raise Refusal("A later correction builds on this one. Undo that one first.")
    return [
        Decision(Action.UNDO, anchor(target), reason=reason, undoes=target.id) for target in targets
    ]


def _overlap(analysis: Analysis, one: Decision, other: Decision) -> bool:
    first, second = (
        {reviewed.cycle for reviewed in touched(analysis, each)} for each in (one, other)
    )
    return bool(first & second)


def _builds_on(later: Decision, earlier: Decision) -> bool:
    dates = [
        [date for date in (start_removed(each), start_placed(each)) if date]
        for each in (later, earlier)
    ]
    return any(too_close(one, other) for one in dates[0] for other in dates[1])
