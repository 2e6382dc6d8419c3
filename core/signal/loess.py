"""The smooth curve that a reviewer judges a cycle by.

Plain LOESS hooks by a tenth of a degree wherever a record ends in mid-rhythm, which reads as a
luteal shift. So her daily rhythm is taken out first, and the series is split at gaps.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.signal.cadence import is_logger
from core.signal.quality import DAY_SECONDS, Mark
from core.types import Readings

DEFAULT_SPAN_DAYS, MIN_SPAN_DAYS, MAX_SPAN_DAYS = 3.0, 1.0, 14.0
LOGGER_GAP_DAYS, THERMOMETER_GAP_DAYS = 0.9, 3.5  # longer gaps are never bridged
MIN_PIECE_DAYS = 1
MIN_POINTS = 6  # in each local fit, which widens the span for once-a-day data
MIN_PIECE_POINTS = 4
RHYTHM_SLOTS = 96  # a quarter of an hour each
RHYTHM_PASSES = 6
FITS_PER_SPAN = 16  # between them the curve is a straight line
OVERLAP_SPANS = 2
ROUNDING = 1e-4  # keeps a time that lies on an edge from falling just below it
ROBUST_PASSES = 2
CHUNK_SPANS = 24  # the cost of one call to lowess grows with the square of its length


def smooth(
    readings: Readings,
    marks: np.ndarray,
    span_days: float = DEFAULT_SPAN_DAYS,
    fits_per_span: float = FITS_PER_SPAN,
) -> tuple[np.ndarray, np.ndarray]:
    """The curve through the good readings, as times and °C. A NaN stands in each gap."""
    good = readings.select(marks == Mark.GOOD)
    days, celsius = good.times.astype(np.int64) / DAY_SECONDS, good.centi / 100
    gap_days = THERMOMETER_GAP_DAYS
    if is_logger(good):
        days, celsius = _hourly_means(days, without_rhythm(days, celsius))
        gap_days = LOGGER_GAP_DAYS
    curve = [np.zeros((2, 0))]
    for x, y in _pieces(days, celsius, gap_days):
        curve += [
            np.array([x, _fit(x, y, span_days, fits_per_span)]),
            np.array([[x[-1]], [np.nan]]),
        ]
    x, y = np.concatenate(curve, axis=1)
    return (x * DAY_SECONDS).round().astype("M8[s]"), y


def without_rhythm(days: np.ndarray, celsius: np.ndarray) -> np.ndarray:
    """The temperatures less her daily rhythm.

    It fits a level for each day and an offset for each time of day in turn, so that days on which
    the sensor was worn only in part do no harm.
    """
    day = np.unique(np.floor(days + 0.5), return_inverse=True)[1]
    slot = np.unique((days % 1 * RHYTHM_SLOTS + ROUNDING).astype(int), return_inverse=True)[1]
    per_day, per_slot = np.bincount(day), np.bincount(slot)
    rhythm = np.zeros(len(per_slot))
    for _ in range(RHYTHM_PASSES):
        level = np.bincount(day, celsius - rhythm[slot]) / per_day
        rhythm = np.bincount(slot, celsius - level[day]) / per_slot
    return celsius - (rhythm - np.average(rhythm, weights=per_slot))[slot]


def _hourly_means(days: np.ndarray, celsius: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A span is a day or more, so a twelfth of the points gives the same curve."""
    first = np.flatnonzero(np.diff(np.floor(days * 24 + ROUNDING), prepend=-np.inf))
    count = np.diff(first, append=len(days))
    return np.add.reduceat(days, first) / count, np.add.reduceat(celsius, first) / count


def _pieces(
    days: np.ndarray, celsius: np.ndarray, gap_days: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    cuts = np.flatnonzero(np.diff(days) > gap_days) + 1
    for x, y in zip(np.split(days, cuts), np.split(celsius, cuts), strict=True):
        if len(x) >= MIN_PIECE_POINTS and x[-1] - x[0] >= MIN_PIECE_DAYS:
            yield x, y


def _fit(
    days: np.ndarray, celsius: np.ndarray, span_days: float, fits_per_span: float
) -> np.ndarray:
    from statsmodels.nonparametric.smoothers_lowess import lowess

    points_per_day = (len(days) - 1) / (days[-1] - days[0])
    points = max(span_days * points_per_day, MIN_POINTS)
    size, overlap = int(CHUNK_SPANS * points), int(OVERLAP_SPANS * points)
    fitted = []
    for first in range(0, len(days), size):
        part = slice(max(first - overlap, 0), first + size + overlap)
        x, y = days[part] - days[0], celsius[part]
        share = min(points / len(x), 1)
        delta_days = span_days / fits_per_span
        fit = lowess(y, x, share, ROBUST_PASSES, delta_days, is_sorted=True, return_sorted=False)
        fitted.append(fit[first - part.start :][:size])
    return _among_neighbours(np.concatenate(fitted), celsius, int(points / 2))


def _among_neighbours(fitted: np.ndarray, celsius: np.ndarray, each_side: int) -> np.ndarray:
    """Holds the curve between the lowest and the highest value within its span.

    Where most readings are equal, as with tenths of a degree, a robust pass gives all the others
    no weight, and the line through the few that are left can run anywhere.
    """
    spans = sliding_window_view(np.pad(celsius, each_side, mode="edge"), 2 * each_side + 1)
    return np.clip(fitted, spans.min(axis=1), spans.max(axis=1))
