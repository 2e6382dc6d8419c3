"""What the log says about each cycle.

A verdict (approved, anovulatory, an ovulation day) was given for certain boundaries and data, its
basis, and for certain marks (fevers and disturbances). When either changes, the verdict lapses and
the cycle wants another look. Other flags and notes stay with the cycle.
"""

import datetime as dt
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from core.cycles import Cycle, in_force
from core.record import Record
from core.types import Action, Decision, Flag

ABOUT_A_CYCLE = frozenset(
    {
        Action.SET_OVULATION,
        Action.CLEAR_OVULATION,
        Action.FLAG,
        Action.UNFLAG,
        Action.NOTE,
        Action.SECOND_LOOK,
        Action.APPROVE,
    }
)
MARKS = (Action.FEVER, Action.DISTURBANCE)
FLAGGING = (Action.FLAG, Action.UNFLAG)
RULING_OUT = (Flag.HARDWARE_FAULT, Flag.EXCLUDED)


class Status(StrEnum):
    """How far a cycle's review has come."""

    UNREVIEWED = "unreviewed"
    CHANGED = "changed"  # since a verdict was given on it
    SECOND_LOOK = "second_look"
    APPROVED = "approved"


@dataclass(frozen=True)
class Verdict:
    """The decisions that hold for one cycle."""

    approval: Decision | None = None
    ovulation: Decision | None = None  # set the day, cleared it, or flagged that there was none
    flags: frozenset[Flag] = frozenset()
    question: Decision | None = None  # an unanswered request for a second look
    lapsed: tuple[Decision, ...] = ()  # verdicts that no longer hold, with no approval since
    last_id: int = 0  # of the newest decision in force about this cycle

    @property
    def status(self) -> Status:
        """The cycle's status, which follows from these decisions."""
        if self.question:
            return Status.SECOND_LOOK
        if self.approval:
            return Status.APPROVED
        return Status.CHANGED if self.lapsed else Status.UNREVIEWED


def is_verdict(decision: Decision) -> bool:
    """Whether the decision judges ovulation, and so lapses when the cycle changes."""
    if decision.action in FLAGGING:
        return decision.subject == Flag.ANOVULATORY
    return decision.action in (Action.APPROVE, Action.SET_OVULATION, Action.CLEAR_OVULATION)


def cycle_index(cycles: Sequence[Cycle], date: dt.date) -> int:
    """The index of the cycle that holds the date, or else of the nearest."""
    return max(bisect_right(cycles, date, key=lambda cycle: cycle.start) - 1, 0)


def anchor(decision: Decision) -> dt.date:
    """The day that a decision follows through moves, splits and merges: its cycle's middle day."""
    if decision.action in ABOUT_A_CYCLE and decision.end_date:
        return decision.date + (decision.end_date - decision.date) // 2
    return decision.date


def reach(cycles: Sequence[Cycle], decision: Decision) -> range:
    """The indices of the cycles that a decision about a cycle now applies to.

    Data that was ruled out stays so in every part of a split. A decision on a first cycle whose
    start was removed applies to none.
    """
    if not cycles:
        return range(0)
    if anchor(decision) < cycles[0].start and not _covers_middle(decision, cycles[0]):
        return range(0)
    indices = [cycle_index(cycles, anchor(decision))]
    if decision.action in FLAGGING and decision.subject in RULING_OUT:
        indices += [index for index, cycle in enumerate(cycles) if _covers_middle(decision, cycle)]
    return range(min(indices), max(indices) + 1)


def _covers_middle(decision: Decision, cycle: Cycle) -> bool:
    middle = cycle.date_of((cycle.days + 1) // 2)
    return decision.date <= middle <= (decision.end_date or decision.date)


def verdicts(record: Record, bases: Sequence[str]) -> list[Verdict]:
    """The verdict on each of the record's cycles, given the basis that each has now."""
    about: list[list[Decision]] = [[] for _ in record.cycles]
    for decision in in_force(record.decisions):
        if decision.action in ABOUT_A_CYCLE:
            for index in reach(record.cycles, decision):
                about[index].append(decision)
    marking = [each for each in record.decisions if each.action in (*MARKS, Action.UNDO)]
    return [
        _verdict(decisions, partial(_holds, cycle, basis, marking))
        for cycle, decisions, basis in zip(record.cycles, about, bases, strict=True)
    ]


def _holds(cycle: Cycle, basis: str, marking: Sequence[Decision], verdict: Decision) -> bool:
    through = max(verdict.id, verdict.marks_through)
    earlier = [decision for decision in marking if decision.id <= through]
    return verdict.basis == basis and _marks(cycle, earlier) == _marks(cycle, marking)


def _marks(cycle: Cycle, marking: Sequence[Decision]) -> set[tuple]:
    return {
        (mark.action, mark.subject, mark.date, mark.end_date)
        for mark in in_force(marking)
        if cycle.overlaps((mark.date, mark.end_date or mark.date))
    }


def _verdict(decisions: Sequence[Decision], holds: Callable[[Decision], bool]) -> Verdict:
    approval = ovulation = dating = question = None
    flags: set[Flag] = set()
    lapsed: list[Decision] = []
    for decision in decisions:
        if decision.action is Action.APPROVE:
            question = None
        if is_verdict(decision):
            approval = None
            if not holds(decision):
                lapsed.append(decision)
                continue
        match decision.action:
            case Action.APPROVE:
                approval, lapsed = decision, []
            case Action.SET_OVULATION | Action.CLEAR_OVULATION:
                ovulation = dating = decision
                flags.discard(Flag.ANOVULATORY)
            case Action.FLAG:
                flags.add(Flag(decision.subject))
                ovulation = decision if is_verdict(decision) else ovulation
            case Action.UNFLAG:
                flags.discard(Flag(decision.subject))
                ovulation = dating if is_verdict(decision) else ovulation
            case Action.SECOND_LOOK:
                question = decision
    last_id = decisions[-1].id if decisions else 0
    return Verdict(approval, ovulation, frozenset(flags), question, tuple(lapsed), last_id)
