"""Probable pregnancy: a positive test, or a rise that outlasts any luteal phase."""

import numpy as np

from core.cycles import Cycle
from core.entries import EntryKind
from core.models.estimates import CycleEstimates
from core.record import Record
from core.review.suggestions.wording import on
from core.types import Suggestion, SuggestionKind

HIGH_DAYS = 18  # the usual sign on a temperature chart
HIGH_DAYS_BEFORE_BLEEDING = (
    24  # a period that did come makes a long luteal phase the likelier story
)
JUDGED_DAYS = 40  # later in a pregnancy the temperature sinks again
MIN_RISE_CELSIUS = 0.12
STRETCH_DAYS = 6


def pregnancy(record: Record, cycle: Cycle, estimates: CycleEstimates) -> Suggestion | None:
    tests = [date for date in record.dates_of(EntryKind.PREGNANCY_POSITIVE) if date in cycle]
    day = estimates.recommended.day
    high = bool(day and _stays_high(record, cycle, estimates, day))
    if not (tests or high):
        return None
    reasons = [f"She logged a positive pregnancy test on {on(tests[0])}."] if tests else []
    if day and high:
        reasons.append(
            f"The temperature rises after {on(cycle.date_of(day))} and stays high for more than {HIGH_DAYS} days."
        )
    confidence = 0.99 if tests and high else 0.9 if tests or cycle.open else 0.5
    return Suggestion(SuggestionKind.PREGNANT, cycle.start, confidence, " ".join(reasons))


def _stays_high(
    record: Record, cycle: Cycle, estimates: CycleEstimates, ovulation_day: int
) -> bool:
    if cycle.days - ovulation_day <= (HIGH_DAYS + 1 if cycle.open else HIGH_DAYS_BEFORE_BLEEDING):
        return False
    level = (
        record.nights[estimates.source]
        .without(record.fevers)
        .between(cycle.start, cycle.last_day)
        .level
    )
    low, after = level[3:ovulation_day], level[ovulation_day + 2 : ovulation_day + JUDGED_DAYS]
    # Where an unlogged period would show: the days on which her next follicular phase would lie.
    due = after[HIGH_DAYS - 5 : HIGH_DAYS + 5]
    low, after, due = (values[np.isfinite(values)] for values in (low, after, due))
    if len(low) < 3 or len(due) < 4 or len(after) < 2 * STRETCH_DAYS:
        return False
    baseline = np.median(low)
    rise = np.median(after) - baseline
    coolest = np.convolve(after, np.ones(STRETCH_DAYS) / STRETCH_DAYS, "valid").min() - baseline
    return bool(
        rise > MIN_RISE_CELSIUS and coolest > rise / 2 and np.median(due) - baseline > 0.7 * rise
    )
