"""Cycles, derived here alone from what the user logged and what reviewers decided."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.entries import Entry, EntryKind
from core.settings import MIN_START_SPACING_DAYS, PERIOD_GAP_DAYS
from core.types import DAY, Action, Decision

DateRange = tuple[dt.date, dt.date]  # inclusive


@dataclass(frozen=True)
class Cycle:
    """From one start to the day before the next. An open one ends with her data."""

    start: dt.date
    last_day: dt.date
    open: bool = False

    @property
    def days(self) -> int:
        """How many days it holds so far."""
        return (self.last_day - self.start).days + 1

    @property
    def length_days(self) -> int | None:
        """Its length, which an open cycle does not have yet."""
        return None if self.open else self.days

    def __contains__(self, date: dt.date) -> bool:
        return self.start <= date <= self.last_day

    def overlaps(self, dates: DateRange) -> bool:
        """Whether any of these days is in the cycle."""
        return dates[0] <= self.last_day and self.start <= dates[1]

    def day_of(self, date: dt.date) -> int:
        """The cycle day of a date. The start is day 1."""
        return (date - self.start).days + 1

    def date_of(self, day: int) -> dt.date:
        """The date of a cycle day."""
        return self.start + (day - 1) * DAY


def runs(dates: Iterable[dt.date], gap_days: int = 0) -> list[DateRange]:
    """Join dates that have at most `gap_days` between them."""
    result: list[DateRange] = []
    for date in sorted(dates):
        if result and (date - result[-1][1]).days <= gap_days + 1:
            result[-1] = (result[-1][0], date)
        else:
            result.append((date, date))
    return result


def periods(entries: Iterable[Entry]) -> list[DateRange]:
    """Menstruation as the user logged it."""
    return runs(
        (entry.date for entry in entries if entry.kind is EntryKind.MENSTRUATION), PERIOD_GAP_DAYS
    )


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions that have not been undone."""
    undone = {decision.undoes for decision in decisions}
    return [
        decision
        for decision in decisions
        if decision.id not in undone and decision.action is not Action.UNDO
    ]


def start_removed(decision: Decision) -> dt.date | None:
    """The start that a decision takes away, if any."""
    return decision.date if decision.action in (Action.MOVE_START, Action.REMOVE_START) else None


def start_placed(decision: Decision) -> dt.date | None:
    """The start that a decision puts in place, if any."""
    if decision.action is Action.MOVE_START:
        return decision.new_date
    return decision.date if decision.action is Action.ADD_START else None


def too_close(one: dt.date, other: dt.date) -> bool:
    """Whether two starts would belong to one period."""
    return abs((one - other).days) < MIN_START_SPACING_DAYS


def effective_starts(entries: Iterable[Entry], decisions: Sequence[Decision]) -> list[dt.date]:
    """Her starts as reviewers corrected them.

    Decisions act on whole periods, so they hold when a later import logs one more day of the same
    bleeding.
    """
    starts = dict(periods(entries))  # each with the last day of its period
    for decision in in_force(decisions):
        if removed := start_removed(decision):
            starts = {
                first: last
                for first, last in starts.items()
                if not (first <= removed <= last or too_close(first, removed))
            }
        if placed := start_placed(decision):
            starts = {first: last for first, last in starts.items() if not too_close(first, placed)}
            starts[placed] = placed
    return sorted(starts)


def derive_cycles(
    entries: Iterable[Entry], decisions: Sequence[Decision], last_date: dt.date
) -> tuple[Cycle, ...]:
    """Her cycles. The open one ends on `last_date`, that of her last reading or entry."""
    starts = effective_starts(entries, decisions)
    if not starts:
        return ()
    closed = [Cycle(start, following - DAY) for start, following in pairwise(starts)]
    return (*closed, Cycle(starts[-1], max(starts[-1], last_date), open=True))
