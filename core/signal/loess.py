"""The smooth curve that a reviewer judges a cycle by.

Plain LOESS hooks by a tenth of a degree wherever a record ends in mid-rhythm, which reads as a luteal shift. So her
daily rhythm is taken out first, and the series is split at gaps.
"""

from collections.abc import Iterator

import numpy as np

from core.signal.quality import DAY_SECONDS, Mark
from core.types import Readings

DEFAULT_SPAN_DAYS, MIN_SPAN_DAYS, MAX_SPAN_DAYS = 3.0, 1.0, 14.0
LOGGER_STEP_DAYS = 2 / 24  # readings typically closer than this come from a logger
LOGGER_GAP_DAYS, THERMOMETER_GAP_DAYS = 0.9, 3.5  # longer gaps are never bridged
MIN_PIECE_DAYS = 1
MIN_POINTS = 6  # in each local fit, which widens the span for once-a-day data
RHYTHM_SLOTS = 96
ROBUST_PASSES = 2
CHUNK_SPANS = 24  # the cost of one call to lowess grows with the square of its length


def is_logger(readings: Readings) -> bool:
    return (
        len(readings) > 1
        and np.median(np.diff(readings.times)) / np.timedelta64(1, "D") < LOGGER_STEP_DAYS
    )


def smooth(
    readings: Readings, marks: np.ndarray, span_days: float = DEFAULT_SPAN_DAYS
) -> tuple[np.ndarray, np.ndarray]:
    """Times and °C from the good readings. A NaN stands in each gap."""
    good = readings.select(marks == Mark.GOOD)
    days, celsius = good.times.astype(np.int64) / DAY_SECONDS, good.centi / 100
    gap_days = THERMOMETER_GAP_DAYS
    if is_logger(good):
        days, celsius = _hourly_means(days, without_rhythm(days, celsius))
        gap_days = LOGGER_GAP_DAYS
    curve = [np.zeros((2, 0))]
    for x, y in _pieces(days, celsius, gap_days):
        curve += [np.array([x, _fit(x, y, span_days)]), np.array([[x[-1]], [np.nan]])]
    x, y = np.concatenate(curve, axis=1)
    return (x * DAY_SECONDS).round().astype("M8[s]"), y


def without_rhythm(days: np.ndarray, celsius: np.ndarray) -> np.ndarray:
    """Fits a level for each day and an offset for each time of day in turn, so that part-worn days do no harm."""
    day = np.unique(np.floor(days + 0.5), return_inverse=True)[1]
    slot = np.unique((days % 1 * RHYTHM_SLOTS + 1e-3).astype(int), return_inverse=True)[1]
    per_day, per_slot = np.bincount(day), np.bincount(slot)
    rhythm = np.zeros(len(per_slot))
    for _ in range(6):
        level = np.bincount(day, celsius - rhythm[slot]) / per_day
        rhythm = np.bincount(slot, celsius - level[day]) / per_slot
    return celsius - (rhythm - np.average(rhythm, weights=per_slot))[slot]


def _hourly_means(days: np.ndarray, celsius: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A span is a day or more, so a twelfth of the points gives the same curve."""
    first = np.flatnonzero(np.diff(np.floor(days * 24 + 1e-4), prepend=-np.inf))
    count = np.diff(first, append=len(days))
    return np.add.reduceat(days, first) / count, np.add.reduceat(celsius, first) / count


def _pieces(
    days: np.ndarray, celsius: np.ndarray, gap_days: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    cuts = np.flatnonzero(np.diff(days) > gap_days) + 1
    for x, y in zip(np.split(days, cuts), np.split(celsius, cuts), strict=True):
        if len(x) >= MIN_POINTS - 2 and x[-1] - x[0] >= MIN_PIECE_DAYS:
            yield x, y


def _fit(days: np.ndarray, celsius: np.ndarray, span_days: float) -> np.ndarray:
    from statsmodels.nonparametric.smoothers_lowess import lowess

    points = max(span_days * (len(days) - 1) / (days[-1] - days[0]), MIN_POINTS)
    size, overlap, fitted = int(CHUNK_SPANS * points), int(2 * points), []
    for first in range(0, len(days), size):
        part = slice(max(first - overlap, 0), first + size + overlap)
        x, y = days[part] - days[0], celsius[part]
        fit = lowess(
            y,
            x,
            min(points / len(x), 1),
            ROBUST_PASSES,
            span_days / 16,
            is_sorted=True,
            return_sorted=False,
        )
        fitted.append(fit[first - part.start :][:size])
    return np.concatenate(fitted)
