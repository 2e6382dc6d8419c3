"""Whether readings come from a logger or a thermometer, and how many a complete day has."""

from statistics import median_low

import numpy as np

from core.signal.quality import DAY_SECONDS
from core.types import Readings

MAX_SPOT_READINGS = 4  # a day with more readings than this is a busy day
MACHINE_SECONDS = 15 * 60  # nobody reads a thermometer this often, even in a fever
RECENT_DAYS = 7  # recorded days that say which device she is using


def is_logger(readings: Readings) -> bool:
    """Whether a logger made these readings, and not a thermometer."""
    _, counts = np.unique(readings.times.astype("M8[D]"), return_counts=True)
    return mostly_busy(counts)


def mostly_busy(counts: np.ndarray) -> bool:
    """Whether days with these numbers of readings are a logger's. One feverish day is not."""
    busy_days = np.count_nonzero(counts > MAX_SPOT_READINGS)
    return bool(2 * busy_days > np.count_nonzero(counts))


def logger_days(counts: np.ndarray, interval_seconds: np.ndarray) -> np.ndarray:
    """For each recorded day, whether she was using a logger, judged from no later day."""
    busy = counts > MAX_SPOT_READINGS
    window = np.ones(RECENT_DAYS)
    recent_busy = np.convolve(np.append(busy, 0), window)[: len(busy)]
    recent = np.minimum(np.arange(len(busy)) + 1, RECENT_DAYS)
    return (2 * recent_busy > recent) | (busy & (interval_seconds <= MACHINE_SECONDS))


def density(counts: np.ndarray, interval_seconds: np.ndarray) -> float:
    """The share of readings present, from the count on each date and the days' usual intervals."""
    owed = 1
    intervals = interval_seconds[interval_seconds > 0]
    if mostly_busy(counts) and len(intervals):
        owed = max(DAY_SECONDS // median_low(intervals.tolist()), 1)
    return float(np.minimum(counts, owed).mean() / owed)
