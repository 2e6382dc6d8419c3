"""Probable pregnancy: a positive test, a logged outcome, or a rise that outlasts a luteal phase."""

import datetime as dt

import numpy as np

from core.cycles import Cycle
from core.entries import EntryKind
from core.models.doubts import LONGEST_LUTEAL_DAYS
from core.models.estimates import CycleEstimates
from core.models.treatment import follows_trigger, warmed_dates
from core.record import Record
from core.review.suggestions.wording import on
from core.types import DAY, Suggestion, SuggestionKind

OUTCOMES = (EntryKind.BIRTH, EntryKind.PREGNANCY_LOSS)
OUTCOME_BLEEDING_DAYS = 7  # its bleeding may be logged as a start up to this long before it

# Confidences, set by rule.
CERTAIN, ONE_SIGN, RISE_THAT_ENDED = 0.99, 0.9, 0.5

# The rise, tuned on the simulator.
HIGH_DAYS_BEFORE_BLEEDING = 24  # a period that did come makes a long luteal phase likelier
JUDGED_DAYS = 40  # later in a pregnancy the temperature sinks again
SETTLING_DAYS = 3  # the first days of a cycle are still warm
RISING_DAYS = 2
DUE_REACH_DAYS = 5  # around the day on which an unlogged period's follicular phase would lie
MIN_LOW_NIGHTS, MIN_DUE_NIGHTS = 3, 4
MIN_RISE_CELSIUS = 0.12
STRETCH_DAYS = 6
COOLEST_SHARE, DUE_SHARE = 0.5, 0.7  # of the rise, that its coolest stretch and the due days keep


def pregnancy(record: Record, cycle: Cycle, estimates: CycleEstimates) -> Suggestion | None:
    """The suggestion to flag this cycle as a pregnancy, if anything speaks for one."""
    reasons = []
    if tests := positive_tests(record, cycle):
        reasons.append(f"She logged a positive pregnancy test on {on(tests[0])}.")
    day = estimates.recommended.day
    if day and _stays_high(record, cycle, estimates, day):
        reasons.append(
            f"The temperature rises after {on(cycle.date_of(day))} and stays high for more than "
            f"{LONGEST_LUTEAL_DAYS} days."
        )
    outcomes = [
        f"She logged a {entry.kind.traits.label.lower()} on {on(entry.date)}."
        for entry in record.entries
        if entry.kind in OUTCOMES and entry.date - OUTCOME_BLEEDING_DAYS * DAY in cycle
    ]
    if not (reasons or outcomes):
        return None
    confidence = ONE_SIGN if tests or cycle.open else RISE_THAT_ENDED
    if outcomes or len(reasons) > 1:
        confidence = CERTAIN
    return Suggestion(
        SuggestionKind.PREGNANT, cycle.start, confidence, " ".join(reasons + outcomes)
    )


def positive_tests(record: Record, cycle: Cycle) -> list[dt.date]:
    """The dates of the cycle's positive pregnancy tests that no hCG trigger explains."""
    dates = [date for date in record.dates_of(EntryKind.PREGNANCY_POSITIVE) if date in cycle]
    return [date for date in dates if not follows_trigger(date, record.entries)]


def _stays_high(
    record: Record, cycle: Cycle, estimates: CycleEstimates, ovulation_day: int
) -> bool:
    needed_days = LONGEST_LUTEAL_DAYS + 1 if cycle.open else HIGH_DAYS_BEFORE_BLEEDING
    if cycle.days - ovulation_day <= needed_days:
        return False
    nights = record.corrected_nights(estimates.source).without(warmed_dates(record.entries, cycle))
    level = nights.between(cycle.start, cycle.last_day).level
    low = level[SETTLING_DAYS:ovulation_day]
    after = level[ovulation_day + RISING_DAYS : ovulation_day + JUDGED_DAYS]
    due = after[LONGEST_LUTEAL_DAYS - DUE_REACH_DAYS : LONGEST_LUTEAL_DAYS + DUE_REACH_DAYS]
    low, after, due = (values[np.isfinite(values)] for values in (low, after, due))
    if len(low) < MIN_LOW_NIGHTS or len(due) < MIN_DUE_NIGHTS or len(after) < 2 * STRETCH_DAYS:
        return False
    baseline = np.median(low)
    rise = np.median(after) - baseline
    coolest = np.convolve(after, np.ones(STRETCH_DAYS) / STRETCH_DAYS, "valid").min() - baseline
    holds = coolest > COOLEST_SHARE * rise and np.median(due) - baseline > DUE_SHARE * rise
    return bool(rise > MIN_RISE_CELSIUS and holds)
