"""Readings boiled down to one summary per noon-to-noon day, which has the date of its morning.

A summary depends on that day's readings alone. So the store caches it, a new night leaves the
others as they are, and nothing built on it sees past noon.
"""

import datetime as dt

import numpy as np

from core.settings import READINGS_PER_DAY
from core.signal.jumps import largest_jumps
from core.signal.quality import DAY_SECONDS, NOON_SECONDS, Mark, marks, noon_seconds
from core.types import DAY, Readings

MISSING = np.iinfo(np.int16).min
HOUR_SECONDS = 3600
# Hours count from noon. A reading in the afternoon is no waking temperature.
EVENING_HOUR, WAKING_HOUR = 6, 18
MAX_HAND_READINGS = 48  # a day with more has no use for a waking temperature
SAMPLED_INTERVALS = np.linspace(0.1, 0.9, 7)  # where in a day's readings its interval is read off
# Stored verdicts rest on the checksum and the fingerprint, so neither ever changes.
CHECKSUM_FACTOR = 7.0
FINGERPRINT_TIME_MASK, FINGERPRINT_OFFSET = 2**24 - 1, 10_001

SUMMARY = np.dtype(
    [
        ("day", "<M8[D]"),
        # Temperatures are in hundredths of a degree.
        ("hourly", "<i2", 24),  # the mean of the good readings in each hour from noon
        ("spot", "<i2"),  # the reading nearest to waking
        ("jump", "<i2"),  # see core.signal.jumps
        ("jitter", "<f2"),
        ("interval_seconds", "<u4"),  # the usual time between readings; 0 with only one
        ("marked", "<u4", len(Mark)),  # how many readings have each Mark
        # For the calendar date before the morning, and for the morning's own:
        ("count", "<u4", 2),
        ("checksum", "<i8", 2),  # as format 1 had it: blind to marks, and to values that swap days
        ("fingerprint", "<i8", 2),
    ]
)


def mornings(times: np.ndarray) -> np.ndarray:
    """The date of the morning that each time belongs to."""
    return (noon_seconds(times) // DAY_SECONDS).astype("M8[D]")


def day_edges(first: np.datetime64 | dt.date, last: np.datetime64 | dt.date) -> np.ndarray:
    """The two noons that bound these days. The first lies outside them, the second inside."""
    return np.array([first, last], "M8[D]") + np.array([-NOON_SECONDS, NOON_SECONDS], "m8[s]")


def on_days(
    readings: Readings, first: np.datetime64 | dt.date, last: np.datetime64 | dt.date
) -> Readings:
    """The readings of the noon-to-noon days from `first` to `last`."""
    begin, end = np.searchsorted(readings.times, day_edges(first, last), side="right")
    return readings.select(slice(begin, end))


def summarise(readings: Readings) -> np.ndarray:
    """A SUMMARY for each day that has readings, in order."""
    if not len(readings):
        return np.zeros(0, SUMMARY)
    day, second = np.divmod(noon_seconds(readings.times), DAY_SECONDS)
    firsts = np.flatnonzero(np.r_[True, day[1:] != day[:-1]])
    counts = np.diff(firsts, append=len(readings))
    days = len(firsts)
    row = np.repeat(np.arange(days), counts)
    mark = marks(readings)
    good = mark == Mark.GOOD

    result = np.zeros(days, SUMMARY)
    result["day"] = day[firsts].astype("M8[D]")
    hour = row * 24 + second // HOUR_SECONDS
    hourly = _means(hour[good], readings.centi[good], days * 24)
    result["hourly"] = np.nan_to_num(hourly.round(), nan=MISSING).reshape(days, 24)
    by_hand = good & np.repeat(counts <= MAX_HAND_READINGS, counts)
    result["spot"] = _waking_values(row[by_hand], second[by_hand], readings.centi[by_hand], days)
    result["jump"], result["jitter"] = largest_jumps(readings.centi, second, good, firsts)
    result["interval_seconds"] = _intervals(second, firsts, counts)
    marked = np.bincount(row * len(Mark) + mark, minlength=days * len(Mark))
    result["marked"] = marked.reshape(days, -1)

    date = row * 2 + (second >= NOON_SECONDS - 1)
    result["count"] = np.bincount(date, minlength=days * 2).reshape(days, 2)
    checksums = np.bincount(date, second + readings.centi * CHECKSUM_FACTOR, days * 2)
    result["checksum"] = checksums.reshape(days, 2)
    value = 2 * readings.centi.astype(np.int64) + readings.disturbed + FINGERPRINT_OFFSET
    place = (readings.times.astype(np.int64) & FINGERPRINT_TIME_MASK) + 1
    result["fingerprint"] = np.bincount(date, place * value, days * 2).reshape(days, 2)
    return result


def five_minute_grid(readings: Readings, first: dt.date, days: int) -> np.ndarray:
    """The good readings in °C as [days, 288], from the noon before `first`; NaN without one."""
    within = on_days(readings, first, first + (days - 1) * DAY)
    slot = noon_seconds(within.times) // (DAY_SECONDS // READINGS_PER_DAY)
    slot -= np.datetime64(first, "D").astype(np.int64) * READINGS_PER_DAY
    good = marks(within) == Mark.GOOD
    centi = _means(slot[good], within.centi[good], days * READINGS_PER_DAY)
    return (centi / 100).astype(np.float32).reshape(days, READINGS_PER_DAY)


def _waking_values(row: np.ndarray, second: np.ndarray, centi: np.ndarray, days: int) -> np.ndarray:
    candidates = np.flatnonzero(second >= EVENING_HOUR * HOUR_SECONDS)
    distance = np.abs(second[candidates] - WAKING_HOUR * HOUR_SECONDS)
    nearest_first = candidates[np.argsort(distance, kind="stable")]
    rows, nearest = np.unique(row[nearest_first], return_index=True)
    values = np.full(days, MISSING)
    values[rows] = centi[nearest_first[nearest]]
    return values


def _intervals(second: np.ndarray, firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    lasts = (firsts + counts - 1)[:, None]
    earlier = firsts[:, None] + ((counts[:, None] - 1) * SAMPLED_INTERVALS).astype(int)
    later = np.minimum(earlier + 1, lasts)
    return np.sort(second[later] - second[earlier], axis=1)[:, len(SAMPLED_INTERVALS) // 2]


def _means(bins: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    counts = np.bincount(bins, minlength=size)
    return np.bincount(bins, values, size) / np.where(counts, counts, np.nan)
