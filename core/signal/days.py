"""Readings boiled down to one summary per noon-to-noon day, which belongs to the date of its morning.

A summary depends on that day's readings alone. So the store caches it, a new night leaves the others as they
are, and nothing built on it sees past noon.
"""

import datetime as dt

import numpy as np

from core.settings import READINGS_PER_DAY
from core.signal.quality import DAY_SECONDS, NOON_SECONDS, Mark, marks, noon_seconds
from core.types import DAY, Readings

MISSING = np.iinfo(np.int16).min
MAX_SPOT_READINGS = (
    4  # with no more than these in a day, they come from a thermometer and not from a logger
)
EVENING_HOUR = 6  # hours count from noon; a spot reading in the afternoon is no waking temperature
WAKING_HOUR = 18

SUMMARY = np.dtype(
    [
        ("day", "<M8[D]"),
        (
            "hourly",
            "<i2",
            24,
        ),  # mean of the good readings in each hour from noon, in hundredths of a degree
        ("spot", "<i2"),  # a thermometer's reading nearest to waking
        ("marked", "<u4", len(Mark)),  # how many readings have each Mark
        # For the calendar date before the morning, and for the morning's own:
        ("count", "<u4", 2),
        ("checksum", "<i8", 2),
    ]
)


def mornings(times: np.ndarray) -> np.ndarray:
    """The date of the morning that each time belongs to."""
    return (noon_seconds(times) // DAY_SECONDS).astype("M8[D]")


def day_edges(first: np.datetime64 | dt.date, last: np.datetime64 | dt.date) -> np.ndarray:
    """These days hold the times after the first noon, up to and including the second."""
    return np.array([first, last], "M8[D]") + np.array([-NOON_SECONDS, NOON_SECONDS], "m8[s]")


def on_days(
    readings: Readings, first: np.datetime64 | dt.date, last: np.datetime64 | dt.date
) -> Readings:
    return readings.select(
        slice(*np.searchsorted(readings.times, day_edges(first, last), side="right"))
    )


def summarise(readings: Readings) -> np.ndarray:
    """A SUMMARY for each day that has readings, in order."""
    if not len(readings):
        return np.zeros(0, SUMMARY)
    day, second = np.divmod(noon_seconds(readings.times), DAY_SECONDS)
    begins = np.r_[True, np.diff(day) != 0]
    row, rows = np.cumsum(begins) - 1, int(begins.sum())
    mark = marks(readings)
    good = mark == Mark.GOOD
    half = row * 2 + (second >= NOON_SECONDS - 1)

    result = np.zeros(rows, SUMMARY)
    result["day"] = day[begins].astype("M8[D]")
    hourly = _means(row[good] * 24 + second[good] // 3600, readings.centi[good], rows * 24)
    result["hourly"] = np.nan_to_num(hourly.round(), nan=MISSING).reshape(rows, 24)
    result["marked"] = np.bincount(row * len(Mark) + mark, minlength=rows * len(Mark)).reshape(
        rows, -1
    )
    result["count"] = np.bincount(half, minlength=rows * 2).reshape(rows, 2)
    result["checksum"] = np.bincount(half, second + readings.centi * 7.0, rows * 2).reshape(rows, 2)

    is_spot = (
        (result["count"].sum(axis=1) <= MAX_SPOT_READINGS)[row]
        & good
        & (second >= EVENING_HOUR * 3600)
    )
    spots = np.flatnonzero(is_spot)
    spots = spots[np.argsort(np.abs(second[spots] - WAKING_HOUR * 3600), kind="stable")]
    with_spot, nearest = np.unique(row[spots], return_index=True)
    result["spot"] = MISSING
    result["spot"][with_spot] = readings.centi[spots[nearest]]
    return result


def five_minute_grid(readings: Readings, first: dt.date, days: int) -> np.ndarray:
    """[days, 288] good readings in °C from the noon before `first`; NaN where there is none."""
    within = on_days(readings, first, first + (days - 1) * DAY)
    slot = noon_seconds(within.times) // (DAY_SECONDS // READINGS_PER_DAY)
    slot -= np.datetime64(first, "D").astype(np.int64) * READINGS_PER_DAY
    good = marks(within) == Mark.GOOD
    centi = _means(slot[good], within.centi[good], days * READINGS_PER_DAY)
    return (centi / 100).astype(np.float32).reshape(days, READINGS_PER_DAY)


def _means(bins: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    counts = np.bincount(bins, minlength=size)
    return np.bincount(bins, values, size) / np.where(counts, counts, np.nan)
