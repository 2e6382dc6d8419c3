"""Sensor faults: stuck, jumping, reading low, or off the body outside menstruation."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from core.cycles import Cycle
from core.review.suggestions.series import night_noise, rolling_quantile, spans
from core.review.suggestions.wording import during
from core.signal.days import MAX_SPOT_READINGS
from core.signal.nights import Nights
from core.signal.quality import Mark
from core.types import DAY, Suggestion, SuggestionKind

LOW_CELSIUS, LOW_NOISES = 0.3, 3  # this far below her follicular level, and so many times her noise
MENSTRUATION_DAYS = 8
OFF_BODY_DAYS = 5
OFF_BODY, READS_LOW = "is off the body", "reads far below her usual level"


@dataclass(frozen=True)
class Fault:
    symptom: str
    first: dt.date
    last: dt.date


def faults(nights: Nights) -> list[Fault]:
    readings = nights.marked.sum(axis=1, keepdims=True)
    share = nights.marked / np.where(readings > MAX_SPOT_READINGS, readings, np.inf)
    floor = rolling_quantile(nights.level, 30, 0.35) - LOW_CELSIUS - LOW_NOISES * night_noise(nights.level)
    symptoms = {  # with the days in a row that make each a fault
        "is stuck on one value": (share[:, Mark.STUCK] > 0.3, 2),
        "jumps faster than a body can": (share[:, Mark.JUMPING] > 0.04, 2),
        READS_LOW: (nights.level < floor, 3),
        OFF_BODY: (share[:, Mark.OFF_BODY] > 0.9, OFF_BODY_DAYS),
    }
    return [
        Fault(symptom, nights.first + begin * DAY, nights.first + (end - 1) * DAY)
        for symptom, (present, min_days) in symptoms.items()
        for begin, end in spans(present)
        if end - begin >= min_days
    ]


def fault_suggestions(found: Sequence[Fault], cycles: Iterable[Cycle], starts: Sequence[dt.date]) -> list[Suggestion]:
    """One for each cycle that loses two days or more. `starts` are all the days on which a period may have begun."""
    suggestions = []
    for cycle in cycles if found else ():
        lost = {fault: _days_lost(fault, cycle, starts) for fault in found}
        worst, days = max(lost, key=lost.__getitem__), sum(lost.values())
        if days >= 2:
            reason = f"The sensor {worst.symptom} {during(worst.first, worst.last)}."
            confidence = 0.5 if worst.symptom == OFF_BODY else 1 - 0.5**days
            suggestions.append(Suggestion(SuggestionKind.HARDWARE_FAULT, cycle.start, confidence, reason))
    return suggestions


def _days_lost(fault: Fault, cycle: Cycle, starts: Sequence[dt.date]) -> int:
    first, last = max(fault.first, cycle.start), min(fault.last, cycle.last_day)
    dates = [first + day * DAY for day in range((last - first).days + 1)]
    if fault.symptom != OFF_BODY:
        return len(dates)
    days = sum(not any(-2 <= (date - start).days < MENSTRUATION_DAYS for start in starts) for date in dates)
    return days if days >= OFF_BODY_DAYS else 0
