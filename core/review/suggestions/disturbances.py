"""Disturbances: those that the recommended estimate allowed for, and a shifted daily rhythm."""

from collections.abc import Iterator, Mapping

import numpy as np

from core.cycles import Cycle
from core.models.estimates import CycleEstimates
from core.models.interface import SeenDisturbance
from core.models.priors import usual_length
from core.record import Record
from core.review.suggestions.wording import during, on
from core.signal.series import spans
from core.types import DAY, Disturbance, DisturbanceKind, Suggestion, SuggestionKind

# Tuned on the simulator. Anything slighter or shorter does not pass for a rise.
MIN_CHANCE = 0.7
MIN_CELSIUS = 0.18
MIN_DAYS = 2
MIN_SHIFT_HOURS = 4
MIN_SHIFTED_COVERAGE = 0.7  # of a day; in less of one, her night is easily misplaced
FALSE_SHIFT_CHANCE = 0.35  # for each day of a run

# A wrong start also looks like a disturbance. One that is this short, this far inside a
# cycle that is not much longer than her usual one, is not about a start.
CLEAR_MAX_DAYS = 7
CLEAR_FROM_DAY, CLEAR_DAYS_BEFORE_END = 5, 9
CLEAR_LENGTH_FACTOR = 1.5


def clear_disturbances(by_cycle: Mapping[Cycle, CycleEstimates]) -> list[tuple[Disturbance, float]]:
    """The disturbances that no wrong start can explain, each with its size in °C."""
    longest = CLEAR_LENGTH_FACTOR * usual_length(
        [each.as_history for each in by_cycle.values()][:-1]
    )
    found = []
    for cycle, estimates in by_cycle.items():
        for seen in estimates.recommended.disturbances:
            is_inside = (
                CLEAR_FROM_DAY
                <= seen.first_day
                <= seen.last_day
                <= cycle.days - CLEAR_DAYS_BEFORE_END
            )
            is_short = seen.last_day - seen.first_day < CLEAR_MAX_DAYS
            if (
                seen.chance >= MIN_CHANCE
                and not seen.marked
                and is_inside
                and is_short
                and cycle.days <= longest
            ):
                first, last = cycle.date_of(seen.first_day), cycle.date_of(seen.last_day)
                found.append((Disturbance(seen.kind, first, last), seen.celsius))
    return found


def disturbances(record: Record, cycle: Cycle, estimates: CycleEstimates) -> Iterator[Suggestion]:
    """The disturbances to suggest in one cycle."""
    shifts = list(_shifted_rhythm(record, cycle, estimates))
    yield from shifts
    for seen in estimates.recommended.disturbances:
        first, last = cycle.date_of(seen.first_day), cycle.date_of(seen.last_day)
        is_step = seen.kind is DisturbanceKind.SENSOR_STEP
        is_shift = any(
            Cycle(first, last).overlaps((each.date, each.end_date or each.date)) for each in shifts
        )
        lasts = (cycle.days if is_step else seen.last_day + 1) - seen.first_day >= MIN_DAYS
        matters = seen.chance >= MIN_CHANCE and abs(seen.celsius) >= MIN_CELSIUS and lasts
        if matters and not seen.marked and (is_step or not is_shift):
            reason = _reason(seen, cycle)
            yield Suggestion(SuggestionKind(seen.kind), first, seen.chance, reason, end_date=last)


def _reason(seen: SeenDisturbance, cycle: Cycle) -> str:
    first, last = cycle.date_of(seen.first_day), cycle.date_of(seen.last_day)
    size, when = f"{abs(seen.celsius):.1f} °C", during(first, last)
    match seen.kind:
        case DisturbanceKind.SENSOR_STEP:
            direction = "higher" if seen.celsius > 0 else "lower"
            return (
                f"From about {on(first)} all readings are {size} {direction}, as with a new or "
                "drifting sensor. The estimate is corrected for that."
            )
        case DisturbanceKind.LOW_SPELL:
            return f"The temperature is {size} low {when}, as when a sensor sits badly."
        case DisturbanceKind.FLAT_RHYTHM:
            return f"The nights are warm and the daily rhythm is flat {when}, as after alcohol."
        case _:
            return (
                f"The temperature is {size} high {when}, and does not behave like the luteal rise."
            )


def _shifted_rhythm(
    record: Record, cycle: Cycle, estimates: CycleEstimates
) -> Iterator[Suggestion]:
    nights = record.nights[estimates.source]
    skipped = max((cycle.start - nights.first).days, 0)
    days = slice(skipped, max((cycle.last_day - nights.first).days + 1, 0))
    hours = np.abs(nights.shift_hours[days]) * (nights.coverage[days] >= MIN_SHIFTED_COVERAGE)
    if np.count_nonzero(hours) < MIN_DAYS:
        return
    for begin, end in spans(hours >= MIN_SHIFT_HOURS):
        if end - begin >= MIN_DAYS:
            first, last = (nights.first + (skipped + day) * DAY for day in (begin, end - 1))
            reason = (
                f"Her coolest hours lie about {np.median(hours[begin:end]):.0f} hours from their "
                f"usual time {during(first, last)}, as with night shifts or travel."
            )
            confidence = 1 - FALSE_SHIFT_CHANCE ** (end - begin)
            yield Suggestion(
                SuggestionKind.SHIFTED_RHYTHM, first, confidence, reason, end_date=last
            )
