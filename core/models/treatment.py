"""What drugs and a pregnancy's end do to a cycle. No value depends on a later day."""

import datetime as dt
from collections.abc import Iterable

import numpy as np

from core.cycles import Cycle, DateRange
from core.entries import Entry, EntryKind
from core.models.interface import CycleView
from core.signal.series import held_for
from core.types import DAY

CONTRACEPTION = "hormonal_contraception"
WARMING_DRUGS = ("progestogen", CONTRACEPTION)
WARMTH_LINGERS_DAYS = 3  # after the last dose
TRIGGER = "hcg_trigger"
TRIGGER_LINGERS_DAYS = 14  # injected hCG can turn LH and pregnancy tests positive for this long
UNNAMED_DRUG = "other"
# Bleeding that begins within so many days of these is no period. Set by rule: six weeks for the
# lochia, two for a loss, and one for the withdrawal bleed.
NO_PERIOD_DAYS = {EntryKind.BIRTH: 42, EntryKind.PREGNANCY_LOSS: 14}
WITHDRAWAL_DAYS = 7
LINGERING_KINDS = {EntryKind.MEDICATION, *NO_PERIOD_DAYS}


def no_period_days(entry: Entry) -> int:
    """For how long after a birth, a loss or the pill bleeding is no period; else 0."""
    return WITHDRAWAL_DAYS if _is_drug(entry, CONTRACEPTION) else NO_PERIOD_DAYS.get(entry.kind, 0)


def bears_on(entry: Entry, cycle: Cycle) -> bool:
    """Whether an entry lies in the cycle, or is from before it and may still act."""
    if entry.kind not in LINGERING_KINDS:
        return entry.date in cycle
    lingers = no_period_days(entry)
    if entry.kind is EntryKind.MEDICATION:
        drug_days = TRIGGER_LINGERS_DAYS if entry.word == TRIGGER else WARMTH_LINGERS_DAYS
        lingers = max(lingers, drug_days)
    return cycle.overlaps((entry.date, entry.last_date + lingers * DAY))


def awaiting_a_period(cycle: CycleView) -> np.ndarray:
    """For each day, whether she has had no period since a birth, a loss or the pill."""
    days = [cycle.day_of(entry) for entry in cycle.entries if no_period_days(entry)]
    return np.arange(1, len(cycle.nights) + 1) >= min(days, default=np.inf)


def tested_pregnant(cycle: CycleView) -> np.ndarray:
    """For each day, whether this cycle has had a positive test that no trigger explains."""
    tests = [entry for entry in cycle.entries if entry.kind is EntryKind.PREGNANCY_POSITIVE]
    days = [cycle.day_of(test) for test in tests if not follows_trigger(test.date, cycle.entries)]
    return np.arange(1, len(cycle.nights) + 1) >= min(days, default=np.inf)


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
