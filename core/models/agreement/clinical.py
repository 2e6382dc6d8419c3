"""Clinical references: labels that follow from LH tests, ultrasound or progesterone alone."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.cycles import Cycle, runs
from core.entries import Entry, EntryKind
from core.labels import ANOVULATORY, Label

# Ovulation follows the urinary LH peak by about a day (0.7 days against ultrasound, PMID 6378714).
LH_LEAD_DAYS = 1
SURGE_GAP_DAYS = 1  # positive tests with at most this many days between them are one surge

# The usual clinical bar for "she has ovulated". The other three figures are this project's choice.
LUTEAL_NG_PER_ML = 3.0
PROGESTERONE_LAG_DAYS = 2  # from ovulation to the first value over the bar
MAX_SAMPLE_GAP_DAYS = 3  # between the last low value and the first high one, to give a day
MID_LUTEAL_DAYS_LEFT = range(5, 10)  # before the next start, when a low value rules ovulation out


@dataclass(frozen=True)
class ClinicalRule:
    """A way from one cycle's entries to its label."""

    name: str
    title: str
    statement: str  # the rule, as it is shown beside its results
    rests_on: frozenset[EntryKind]  # withheld from the models that are scored against it
    label: Callable[[Cycle, Sequence[Entry]], Label | None]


def _by_ultrasound(cycle: Cycle, entries: Sequence[Entry]) -> Label | None:
    seen = _dates(entries, EntryKind.OVULATION_SEEN)
    return Label(True, cycle.day_of(min(seen))) if seen else None


def _by_lh(cycle: Cycle, entries: Sequence[Entry]) -> Label | None:
    if _dates(entries, EntryKind.MEDICATION, "hcg_trigger"):
        return None  # the injection itself turns the tests positive
    positive = _dates(entries, EntryKind.LH_POSITIVE) or _dates(entries, EntryKind.MONITOR, "peak")
    if not positive:
        return None
    # A surge that another follows did not lead to ovulation.
    onset, _ = runs(positive, SURGE_GAP_DAYS)[-1]
    day = cycle.day_of(onset) + LH_LEAD_DAYS
    return Label(True, day) if cycle.open or day <= cycle.days else None


def _by_progesterone(cycle: Cycle, entries: Sequence[Entry]) -> Label | None:
    if _dates(entries, EntryKind.MEDICATION, "progestogen"):
        return None  # the test may measure the drug
    low: list[int] = []
    high: list[int] = []
    for entry in entries:
        if entry.kind is EntryKind.PROGESTERONE and entry.amount is not None:
            days = high if entry.amount >= LUTEAL_NG_PER_ML else low
            days.append(cycle.day_of(entry.date))
    if high:
        first_high = min(high)
        bracketed = any(0 < first_high - day <= MAX_SAMPLE_GAP_DAYS for day in low)
        day = first_high - PROGESTERONE_LAG_DAYS
        return Label(True, day if bracketed and day >= 1 else None)
    mid_luteal = any(cycle.days + 1 - day in MID_LUTEAL_DAYS_LEFT for day in low)
    return ANOVULATORY if mid_luteal and not cycle.open else None


def _dates(entries: Sequence[Entry], kind: EntryKind, word: str = "") -> list[dt.date]:
    return [entry.date for entry in entries if entry.kind is kind and word in ("", entry.word)]


ULTRASOUND = ClinicalRule(
    "ultrasound",
    "Ultrasound",
    "the first day on which ultrasound showed ovulation",
    frozenset({EntryKind.OVULATION_SEEN, EntryKind.FOLLICLE}),
    _by_ultrasound,
)
LH = ClinicalRule(
    "lh",
    "LH tests",
    "the day after the first positive LH test, or monitor peak, of the cycle’s last surge",
    frozenset({EntryKind.LH_POSITIVE, EntryKind.LH_NEGATIVE, EntryKind.MONITOR}),
    _by_lh,
)
PROGESTERONE = ClinicalRule(
    "progesterone",
    "Progesterone",
    f"{PROGESTERONE_LAG_DAYS} days before progesterone first reached {LUTEAL_NG_PER_ML:g} ng/mL",
    frozenset({EntryKind.PROGESTERONE}),
    _by_progesterone,
)
CLINICAL_RULES = (ULTRASOUND, LH, PROGESTERONE)  # the most direct first
