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

MENSTRUATION_DAYS = 8
OFF_BODY_DAYS = 5
OFF_BODY, READS_LOW = "is off the body", "reads far below her usual level"


@dataclass(frozen=True)
class Fault:
    symptom: str
    first: dt.date
    last: dt.date


def faults(nights: Nights, too_low: Iterable[DateRange]) -> list[Fault]:
    readings = nights.marked.sum(axis=1, keepdims=True)
    share = nights.marked / np.where(readings > MAX_SPOT_READINGS, readings, np.inf)
    symptoms = {  # with the days in a row that make each a fault
        "is stuck on one value": (share[:, Mark.STUCK] > 0.3, 2),
        "jumps faster than a body can": (share[:, Mark.JUMPING] > 0.04, 2),
        OFF_BODY: (share[:, Mark.OFF_BODY] > 0.9, OFF_BODY_DAYS),
    }
    return [Fault(READS_LOW, *days) for days in too_low] + [
        Fault(symptom, nights.first + begin * DAY, nights.first + (end - 1) * DAY)
        for symptom, (present, min_days) in symptoms.items()
        for begin, end in spans(present)
        if end - begin >= min_days
    ]


def fault_suggestions(
    found: Sequence[Fault], cycles: Iterable[Cycle], starts: Sequence[dt.date]
) -> list[Suggestion]:
    """One for each cycle that loses two days or more. `starts` are all the days on which a period may have begun."""
    suggestions = []
    for cycle in cycles if found else ():
        lost = {fault: _days_lost(fault, cycle, starts) for fault in found}
        worst, days = max(lost, key=lost.__getitem__), sum(lost.values())
        if days >= 2:
            reason = f"The sensor {worst.symptom} {during(worst.first, worst.last)}."
            confidence = 0.5 if worst.symptom == OFF_BODY else 1 - 0.5**days
            suggestions.append(
                Suggestion(SuggestionKind.HARDWARE_FAULT, cycle.start, confidence, reason)
            )
    return suggestions


def _days_lost(fault: Fault, cycle: Cycle, starts: Sequence[dt.date]) -> int:
    first, last = max(fault.first, cycle.start), min(fault.last, cycle.last_day)
    dates = [first + day * DAY for day in range((last - first).days + 1)]
    if fault.symptom != OFF_BODY:
        return len(dates)
    days = sum(
        not any(-2 <= (date - start).days < MENSTRUATION_DAYS for start in starts) for date in dates
    )
    return days if days >= OFF_BODY_DAYS else 0
