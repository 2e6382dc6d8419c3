"""What drugs do to a cycle's temperature and tests. No value depends on a later day."""

import datetime as dt
from collections.abc import Iterable

import numpy as np

from core.cycles import Cycle, DateRange
from core.entries import Entry, EntryKind
from core.models.interface import CycleView
from core.signal.series import held_for
from core.types import DAY

WARMING_DRUGS = ("progestogen", "hormonal_contraception")
WARMTH_LINGERS_DAYS = 3  # after the last dose
TRIGGER = "hcg_trigger"
TRIGGER_LINGERS_DAYS = 14  # injected hCG can turn LH and pregnancy tests positive for this long
UNNAMED_DRUG = "other"


def bears_on(entry: Entry, cycle: Cycle) -> bool:
    """Whether an entry lies in the cycle, or is a drug from before it that may still act."""
    if entry.kind is not EntryKind.MEDICATION:
        return entry.date in cycle
    lingers = {TRIGGER: TRIGGER_LINGERS_DAYS}.get(entry.word, WARMTH_LINGERS_DAYS)
    return cycle.overlaps((entry.date, entry.last_date + lingers * DAY))


def warmed_dates(entries: Iterable[Entry], cycle: Cycle) -> list[DateRange]:
    """The dates on which a drug may have raised the temperature in this cycle.

    A course with no end date is taken to last until the next bleeding.
    """
    result = []
    for entry in entries:
        if _is_drug(entry, *WARMING_DRUGS):
            last = entry.last_date + WARMTH_LINGERS_DAYS * DAY
            if entry.end_date is None and entry.date in cycle:
                last = max(last, cycle.last_day)
            if cycle.overlaps((entry.date, last)):
                result.append((entry.date, last))
    return result


def follows_trigger(date: dt.date, entries: Iterable[Entry]) -> bool:
    """Whether a positive test on this date may be due to an hCG trigger."""
    return any(
        entry.date <= date <= entry.last_date + TRIGGER_LINGERS_DAYS * DAY
        for entry in entries
        if _is_drug(entry, TRIGGER)
    )


def under_treatment(cycle: CycleView) -> np.ndarray:
    """For each day: a hormonal drug has been given in this cycle, or another is being taken."""
    treated = np.zeros(len(cycle.nights), bool)
    for entry in cycle.entries:
        if entry.kind is EntryKind.MEDICATION:
            first = cycle.day_of(entry)
            last = first + (entry.last_date - entry.date).days
            if entry.word != UNNAMED_DRUG:
                # One that ended with the last cycle only lingers into this one.
                last = len(treated) if last >= 1 else last + WARMTH_LINGERS_DAYS
            treated[max(first - 1, 0) : max(last, 0)] = True
    return treated


def surge_days(cycle: CycleView) -> np.ndarray:
    """For each day, whether it has a trigger, or a positive LH test that none explains."""
    trigger = np.zeros(len(cycle.nights), bool)
    days = [cycle.day_of(entry) for entry in cycle.entries if _is_drug(entry, TRIGGER)]
    trigger[[day - 1 for day in days if 1 <= day <= len(trigger)]] = True
    explained = held_for(trigger, TRIGGER_LINGERS_DAYS)
    return trigger | (cycle.logged(EntryKind.LH_POSITIVE) & ~explained)


def _is_drug(entry: Entry, *words: str) -> bool:
    return entry.kind is EntryKind.MEDICATION and entry.word in words
