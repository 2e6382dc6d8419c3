"""Sensor faults: stuck, jumping, reading low, or off the body outside menstruation."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from core.cycles import Cycle, DateRange
from core.review.suggestions.wording import during
from core.signal.cadence import MAX_SPOT_READINGS
from core.signal.nights import Nights
from core.signal.quality import Mark
from core.signal.series import spans
from core.types import DAY, Suggestion, SuggestionKind


@dataclass(frozen=True)
class Symptom:
    """A quality mark that is a fault once it covers enough of enough days in a row."""

    mark: Mark
    share: float  # of a day's readings
    days: int
    words: str


# Tuned on the simulator.
OFF_BODY = Symptom(Mark.OFF_BODY, 0.9, 5, "is off the body")
SYMPTOMS = (
    Symptom(Mark.STUCK, 0.3, 2, "is stuck on one value"),
    Symptom(Mark.JUMPING, 0.04, 2, "jumps faster than a body can"),
    OFF_BODY,
)
READS_LOW = "reads far below her usual level"
RING_OUT_DAYS = range(-2, 8)  # from a start: a sensor that is out on these is out for her period
MIN_LOST_DAYS = 2
OFF_BODY_CONFIDENCE = 0.5  # set by rule, as is the chance that any one lost day is a false alarm
FALSE_DAY_CHANCE = 0.5


@dataclass(frozen=True)
class Fault:
    """Days on which the sensor failed in one way."""

    words: str  # they complete "The sensor …"
    first: dt.date
    last: dt.date


def faults(nights: Nights, too_low: Iterable[DateRange]) -> list[Fault]:
    """The faults in one source's nights, its low spells among them."""
    readings = nights.marked.sum(axis=1, keepdims=True)
    share = nights.marked / np.where(readings > MAX_SPOT_READINGS, readings, np.inf)
    found = [Fault(READS_LOW, *days) for days in too_low]
    for symptom in SYMPTOMS:
        for begin, end in spans(share[:, symptom.mark] > symptom.share):
            if end - begin >= symptom.days:
                first, last = nights.first + begin * DAY, nights.first + (end - 1) * DAY
                found.append(Fault(symptom.words, first, last))
    return found


def fault_suggestions(
    found: Sequence[Fault], cycles: Iterable[Cycle], starts: Sequence[dt.date]
) -> list[Suggestion]:
    """A suggestion for each cycle that loses days. `starts` are all possible starts."""
    suggestions = []
    for cycle in cycles if found else ():
        lost = {fault: _days_lost(fault, cycle, starts) for fault in found}
        worst, days = max(lost, key=lambda fault: lost[fault]), sum(lost.values())
        if days >= MIN_LOST_DAYS:
            reason = f"The sensor {worst.words} {during(worst.first, worst.last)}."
            is_off_body = worst.words == OFF_BODY.words
            confidence = OFF_BODY_CONFIDENCE if is_off_body else 1 - FALSE_DAY_CHANCE**days
            suggestions.append(
                Suggestion(SuggestionKind.HARDWARE_FAULT, cycle.start, confidence, reason)
            )
    return suggestions


def _days_lost(fault: Fault, cycle: Cycle, starts: Sequence[dt.date]) -> int:
    first, last = max(fault.first, cycle.start), min(fault.last, cycle.last_day)
    dates = [first + day * DAY for day in range((last - first).days + 1)]
    if fault.words != OFF_BODY.words:
        return len(dates)
    days = sum(all((date - start).days not in RING_OUT_DAYS for start in starts) for date in dates)
    return days if days >= OFF_BODY.days else 0
