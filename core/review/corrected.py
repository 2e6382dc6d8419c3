"""The reviewed record in a form that others can use: corrected entries, and a label for every day."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from core.cycles import too_close
from core.entries import Entry, EntryKind
from core.models.estimates import RECOMMENDED, VERSION
from core.record import Record
from core.review.analysis import ReviewedCycle
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE, PERIOD_GAP_DAYS


class Phase(StrEnum):
    MENSTRUATION = "menstruation"
    FOLLICULAR = "follicular"
    OVULATION = "ovulation"
    LUTEAL = "luteal"
    ANOVULATORY = "anovulatory"


@dataclass(frozen=True)
class LabelledDay:
    date: dt.date
    phase: Phase | None  # None, here and below: cannot tell
    fertile: bool | None


def last_bleeding_days(record: Record) -> dict[dt.date, dt.date]:
    """For each effective start, where the logged menstruation that runs on from it ends."""
    logged = sorted(entry.date for entry in record.entries if entry.kind is EntryKind.MENSTRUATION)
    result = {}
    for cycle in record.cycles:
        last, following = cycle.start, cycle.date_of(cycle.days + 1)
        for date in logged:
            is_clear_of_next = cycle.open or (date < following and not too_close(date, following))
            if 0 < (date - last).days <= PERIOD_GAP_DAYS + 1 and is_clear_of_next:
                last = date
        result[cycle.start] = last
    return result


def corrected_entries(record: Record) -> list[Entry]:
    """Entries that give the corrected cycles with no decision. Bleeding that belongs to no start becomes spotting."""
    periods = last_bleeding_days(record)
    result = {Entry(start, EntryKind.MENSTRUATION) for start in periods}
    for entry in record.entries:
        in_period = any(first <= entry.date <= last for first, last in periods.items())
        is_stray = entry.kind is EntryKind.MENSTRUATION and not in_period
        result.add(Entry(entry.date, EntryKind.SPOTTING) if is_stray else entry)
    return sorted(result)


def labelled_days(reviewed: ReviewedCycle, last_bleeding_day: dt.date) -> Iterator[LabelledDay]:
    ovulation = reviewed.ovulation_date
    for day in range(1, reviewed.cycle.days + 1):
        date = reviewed.cycle.date_of(day)
        phase, fertile = (Phase.ANOVULATORY, False) if reviewed.anovulatory else (None, None)
        if ovulation:
            until = (ovulation - date).days
            phase = Phase.FOLLICULAR if until > 0 else Phase.LUTEAL if until else Phase.OVULATION
            fertile = -FERTILE_DAYS_AFTER <= until <= FERTILE_DAYS_BEFORE
        yield LabelledDay(date, Phase.MENSTRUATION if date <= last_bleeding_day else phase, fertile)


def labelled_by(reviewed: ReviewedCycle) -> str:
    """The account that set or confirmed the label, or else the model and its version."""
    decision = reviewed.verdict.ovulation or reviewed.verdict.approval
    return decision.account if decision else f"{RECOMMENDED} {VERSION}"
