"""The reviewed record in a form that others can use: corrected entries, and labelled days."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.cycles import Cycle, DateRange, too_close
from core.entries import Entry, EntryKind
from core.models.estimates import RECOMMENDED_VERSION
from core.record import Record
from core.review.analysis import ReviewedCycle
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE, PERIOD_GAP_DAYS
from core.types import DAY


class Phase(StrEnum):
    """What a day of a cycle is, as the training export spells it."""

    MENSTRUATION = "menstruation"
    FOLLICULAR = "follicular"
    OVULATION = "ovulation"
    LUTEAL = "luteal"
    ANOVULATORY = "anovulatory"


@dataclass(frozen=True)
class LabelledDay:
    """One day of a cycle. None means "cannot tell"."""

    date: dt.date
    phase: Phase | None
    fertile: bool | None


def menses(record: Record) -> list[DateRange]:
    """Each cycle's menses: from its start to the end of the logged bleeding that runs on from it.

    Charts and exports both follow this rule.
    """
    logged = record.dates_of(EntryKind.MENSTRUATION)
    result = []
    for cycle in record.cycles:
        last, next_start = cycle.start, cycle.last_day + DAY
        for date in logged[bisect_right(logged, cycle.start) :]:
            runs_on = (date - last).days <= PERIOD_GAP_DAYS + 1
            is_clear_of_next = cycle.open or (date < next_start and not too_close(date, next_start))
            if not (runs_on and is_clear_of_next):
                break
            last = date
        result.append((cycle.start, last))
    return result


def corrected_entries(record: Record) -> list[Entry]:
    """The entries that give her corrected cycles with no decision.

    Bleeding that belongs to no start becomes spotting.
    """
    periods = menses(record)
    result = {Entry(start, EntryKind.MENSTRUATION) for start, _ in periods}
    for entry in record.entries:
        is_in_period = any(first <= entry.date <= last for first, last in periods)
        is_stray = entry.kind is EntryKind.MENSTRUATION and not is_in_period
        result.add(Entry(entry.date, EntryKind.SPOTTING) if is_stray else entry)
    return sorted(result)


def corrected_entries_of(record: Record, chosen: Sequence[Cycle]) -> list[Entry]:
    """The corrected entries that give these of her cycles, each with its true length.

    Only the next start can end a cycle, so that start is among them. So is the bare start of
    each cycle between two chosen ones: without it they would import as a cycle that she never had.
    """
    if not chosen:
        return []
    first, after = chosen[0].start, chosen[-1].last_day + DAY
    result = {
        Entry(cycle.start, EntryKind.MENSTRUATION)
        for cycle in record.cycles
        if first <= cycle.start <= after
    }
    for entry in corrected_entries(record):
        if any(cycle.overlaps((entry.date, entry.last_date)) for cycle in chosen):
            result.add(entry)
    return sorted(result)


def labelled_days(reviewed: ReviewedCycle, last_bleeding_day: dt.date) -> Iterator[LabelledDay]:
    """Each day of the cycle with its phase, and whether it was fertile."""
    for day in range(1, reviewed.cycle.days + 1):
        date = reviewed.cycle.date_of(day)
        phase, fertile = _by_ovulation(reviewed, date)
        if date <= last_bleeding_day:
            phase = Phase.MENSTRUATION
        yield LabelledDay(date, phase, fertile)


def labelled_by(reviewed: ReviewedCycle, model: str = RECOMMENDED_VERSION) -> str:
    """The account that set or confirmed the label, or else the model and its version."""
    decision = reviewed.verdict.ovulation or reviewed.verdict.approval
    return decision.account if decision and not decision.automatic else model


def _by_ovulation(reviewed: ReviewedCycle, date: dt.date) -> tuple[Phase | None, bool | None]:
    if reviewed.anovulatory and not reviewed.ovulation_date:
        return Phase.ANOVULATORY, False
    if not reviewed.ovulation_date or reviewed.rival_date:
        return None, None
    days_until = (reviewed.ovulation_date - date).days
    fertile = -FERTILE_DAYS_AFTER <= days_until <= FERTILE_DAYS_BEFORE
    if days_until == 0:
        return Phase.OVULATION, fertile
    return Phase.FOLLICULAR if days_until > 0 else Phase.LUTEAL, fertile
