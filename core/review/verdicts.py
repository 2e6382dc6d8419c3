"""What the log says about each cycle.

A verdict (approved, anovulatory, an ovulation day) was given for certain boundaries and data: its basis. When the
basis changes, the verdict lapses and the cycle wants another look. Other flags and notes stay with the cycle.
"""

import datetime as dt
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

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
RULING_OUT = (Flag.HARDWARE_FAULT, Flag.EXCLUDED)


class Status(StrEnum):
    UNREVIEWED = "unreviewed"
    CHANGED = "changed"  # since a verdict was given on it
    SECOND_LOOK = "second_look"
    APPROVED = "approved"


@dataclass(frozen=True)
class Verdict:
    approval: Decision | None = None
    ovulation: Decision | None = (
        None  # a reviewer set the day, cleared it, or flagged that there was none
    )
    flags: frozenset[Flag] = frozenset()
    question: Decision | None = None  # an unanswered request for a second look
    lapsed: tuple[Decision, ...] = ()  # verdicts on another basis, with no approval since
    last_id: int = 0  # of the newest decision in force about this cycle

    @property
    def status(self) -> Status:
        if self.question:
            return Status.SECOND_LOOK
        if self.approval:
            return Status.APPROVED
        return Status.CHANGED if self.lapsed else Status.UNREVIEWED


def is_verdict(decision: Decision) -> bool:
    anovulation = (
        decision.action in (Action.FLAG, Action.UNFLAG) and decision.subject == Flag.ANOVULATORY
    )
    return anovulation or decision.action in (
        Action.APPROVE,
        Action.SET_OVULATION,
        Action.CLEAR_OVULATION,
    )


def cycle_index(cycles: Sequence[Cycle], date: dt.date) -> int:
    """Of the cycle that holds the date, or else the nearest."""
    return max(bisect_right(cycles, date, key=lambda cycle: cycle.start) - 1, 0)


def anchor(decision: Decision) -> dt.date:
    """A decision about a cycle follows that cycle's middle day through moves, splits and merges."""
    if decision.action in ABOUT_A_CYCLE and decision.end_date:
        return decision.date + (decision.end_date - decision.date) // 2
    return decision.date


def reach(cycles: Sequence[Cycle], decision: Decision) -> range:
    """The indices of the cycles that it is about. Data that was ruled out stays so in every part of a split."""
    first = last = cycle_index(cycles, anchor(decision))
    if (
        decision.action in (Action.FLAG, Action.UNFLAG)
        and decision.subject in RULING_OUT
        and decision.end_date
    ):
        for index, cycle in enumerate(cycles):
            if decision.date <= cycle.date_of((cycle.days + 1) // 2) <= decision.end_date:
                first, last = min(first, index), max(last, index)
    return range(first, last + 1)


def verdicts(record: Record, bases: Sequence[str]) -> list[Verdict]:
    """One for each of the record's cycles, given the basis that each has now."""
    about: list[list[Decision]] = [[] for _ in record.cycles]
    for decision in in_force(record.decisions) if about else ():
        if decision.action in ABOUT_A_CYCLE:
            for index in reach(record.cycles, decision):
                about[index].append(decision)
    return [_verdict(decisions, basis) for decisions, basis in zip(about, bases, strict=True)]


def _verdict(decisions: Sequence[Decision], basis: str) -> Verdict:
    approval = ovulation = dating = question = None
    flags: set[Flag] = set()
    lapsed: list[Decision] = []
    for decision in decisions:
        if is_verdict(decision):
            approval = None
            if decision.basis != basis:
                lapsed.append(decision)
                question = None if decision.action is Action.APPROVE else question
                continue
        match decision.action:
            case Action.APPROVE:
                approval, question, lapsed = decision, None, []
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
    return Verdict(
        approval,
        ovulation,
        frozenset(flags),
        question,
        tuple(lapsed),
        decisions[-1].id if decisions else 0,
    )
