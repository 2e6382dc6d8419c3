"""Which readings not to trust. They are marked and stay visible.

A mark depends only on readings from the same noon-to-noon day, so it never looks past the morning
that it is used on.
"""

from enum import IntEnum

import numpy as np

from core.types import Readings, Source

DAY_SECONDS = 86_400
NOON_SECONDS = DAY_SECONDS // 2

# In hundredths of a degree: what a sensor on a living body can read.
PLAUSIBLE_CENTI = {
    Source.CORE: (3500, 4200),
    Source.BASAL: (3500, 4200),
    Source.SKIN: (3000, 4100),
    Source.DEVIATION: (-400, 500),
}
# A sensor takes this long to cool out of the plausible range, or to warm up again.
SETTLING_SECONDS = 20 * 60
JUMP_CENTI = {Source.CORE: 80, Source.BASAL: 80, Source.SKIN: 300, Source.DEVIATION: 300}
JUMP_SECONDS = 6 * 60
# A sensor that reads in tenths can truly hold one value for much of a night.
STUCK_SECONDS = 6 * 3600
STUCK_READINGS = 12


class Mark(IntEnum):
    """Why a reading is not trusted. The codes are stored in daily summaries."""

    GOOD = 0
    DISTURBED = 1
    OFF_BODY = 2
    STUCK = 3
    JUMPING = 4


def noon_seconds(times: np.ndarray) -> np.ndarray:
    """Seconds on a clock whose days end at noon, and carry the date of their morning."""
    return times.astype(np.int64) + NOON_SECONDS - 1


def marks(readings: Readings) -> np.ndarray:
    """A Mark for each reading."""
    result = np.zeros(len(readings), np.uint8)
    if not len(readings):
        return result
    seconds = noon_seconds(readings.times)
    same_day = np.diff(seconds // DAY_SECONDS) == 0
    result[_jumping(readings, seconds, same_day)] = Mark.JUMPING
    result[_stuck(readings, seconds, same_day)] = Mark.STUCK
    result[_off_body(readings, seconds)] = Mark.OFF_BODY
    result[readings.disturbed] = Mark.DISTURBED
    return result


def _off_body(readings: Readings, seconds: np.ndarray) -> np.ndarray:
    low, high = PLAUSIBLE_CENTI[readings.source]
    outside = seconds[(readings.centi < low) | (readings.centi > high)]
    midnight = outside - outside % DAY_SECONDS
    first = np.searchsorted(seconds, np.maximum(outside - SETTLING_SECONDS, midnight))
    after = np.searchsorted(
        seconds, np.minimum(outside + SETTLING_SECONDS + 1, midnight + DAY_SECONDS)
    )
    edges = np.bincount(first, minlength=len(seconds) + 1) - np.bincount(
        after, minlength=len(seconds) + 1
    )
    return np.cumsum(edges[:-1]) > 0


def _stuck(readings: Readings, seconds: np.ndarray, same_day: np.ndarray) -> np.ndarray:
    first = np.flatnonzero(np.r_[True, (np.diff(readings.centi) != 0) | ~same_day])
    count = np.diff(first, append=len(seconds))
    duration = seconds[first + count - 1] - seconds[first]
    return np.repeat((duration >= STUCK_SECONDS) & (count >= STUCK_READINGS), count)


def _jumping(readings: Readings, seconds: np.ndarray, same_day: np.ndarray) -> np.ndarray:
    """Both ends of a step that no body makes so fast."""
    elapsed = np.diff(seconds)
    step = np.abs(np.diff(readings.centi)) >= JUMP_CENTI[readings.source]
    step &= same_day & (elapsed > 0) & (elapsed <= JUMP_SECONDS)
    return np.r_[step, False] | np.r_[False, step]
