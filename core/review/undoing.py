"""Whether decisions may be undone, and what goes on the log for it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.amendments import share_a_slot
from core.cycles import in_force, start_placed, start_removed, too_close
from core.review.analysis import Analysis
from core.review.decisions import Seen, check_reason, check_seen, touched
from core.review.loading import advance
from core.review.verdicts import anchor, is_verdict
from core.types import Action, Decision, Refusal


def undos_of(targets: Iterable[Decision], reason: str = "") -> list[Decision]:
    """The lines of the log that undo these decisions."""
    return [
        Decision(Action.UNDO, anchor(target), reason=reason, undoes=target.id) for target in targets
    ]


def in_step(analysis: Analysis, step: int) -> list[Decision]:
    """Her decisions of one step that are still in force."""
    return [each for each in in_force(analysis.record.decisions) if each.step == step]


def in_line(analysis: Analysis, decision_id: int) -> list[Decision]:
    """What one line of a cycle's history undoes: its decision, and what an approval dismissed."""
    log = in_force(analysis.record.decisions)
    target = next((each for each in log if each.id == decision_id), None)
    if target is None:
        return []
    dismissals = [
        each
        for each in in_step(analysis, target.step)
        if target.action is Action.APPROVE and each.action is Action.DISMISS
    ]
    return [*dismissals, target]


def prepare_undo(
    analysis: Analysis, targets: Sequence[Decision], account: str, seen: Seen | None, reason: str
) -> list[Decision]:
    """What to log to undo the targets, which are of one step.

    Without `seen`, the author knows only her own work, so a colleague's since then is a conflict.
    """
    check_reason(reason)
    for target in targets:
        later = [each for each in in_force(analysis.record.decisions) if each.step > target.step]
        if seen is None:
            _check_no_colleague(analysis, target, later, account)
        else:
            check_seen(analysis, target, seen)
        if any(_builds_on(each, target) for each in later):
            raise Refusal("A later correction builds on this one. Undo that one first.")
        _check_no_approval(analysis, target, later)
    undos = undos_of(targets, reason)
    _check_nothing_lapses(analysis, undos, account)
    return undos


def _check_no_colleague(
    analysis: Analysis, target: Decision, later: Sequence[Decision], account: str
) -> None:
    theirs = [each for each in later if each.account != account and each.action is not Action.NOTE]
    if any(_share_a_cycle(analysis, each, target) for each in theirs):
        raise Refusal(
            "Someone else has worked on that cycle since. Open it, and undo from its history."
        )


def _check_no_approval(analysis: Analysis, target: Decision, later: Sequence[Decision]) -> None:
    """An approval holds the day that was shown, so it would outlive the verdict that gave it."""
    if not is_verdict(target) or target.action is Action.APPROVE:
        return
    approvals = [each for each in later if each.action is Action.APPROVE]
    if any(_share_a_cycle(analysis, each, target) for each in approvals):
        raise Refusal("A later approval rests on this. Undo the approval first.")


def _check_nothing_lapses(analysis: Analysis, undos: Sequence[Decision], account: str) -> None:
    undone = {each.undoes for each in undos}
    at_stake = {
        each for each in _standing(analysis) if each.account != account and each.id not in undone
    }
    if not at_stake:
        return
    first_id = analysis.record.last_decision_id + 1
    numbered = [replace(each, id=number) for number, each in enumerate(undos, first_id)]
    if lost := at_stake - _standing(advance(analysis, numbered)):
        names = " and ".join(sorted({each.account for each in lost}))
        raise Refusal(f"A verdict by {names} rests on this, and would lapse. Undo that one first.")


def _standing(analysis: Analysis) -> set[Decision]:
    verdicts = [reviewed.verdict for reviewed in analysis.cycles]
    return {each for verdict in verdicts for each in (verdict.approval, verdict.ovulation) if each}


def _share_a_cycle(analysis: Analysis, one: Decision, other: Decision) -> bool:
    cycles = {reviewed.cycle for reviewed in touched(analysis, one)}
    return any(reviewed.cycle in cycles for reviewed in touched(analysis, other))


def _builds_on(later: Decision, earlier: Decision) -> bool:
    return share_a_slot(later, earlier) or any(
        one and other and too_close(one, other)
        for one in (start_removed(later), start_placed(later))
        for other in (start_removed(earlier), start_placed(earlier))
    )
