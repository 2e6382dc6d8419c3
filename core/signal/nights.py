"""One temperature a night, from a logger or a thermometer. No value depends on a later day."""

import datetime as dt
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.signal.cadence import logger_days
from core.signal.days import MISSING
from core.signal.rhythm import USUAL_CELSIUS, WAVE, aligned, daily_rhythm
from core.signal.series import row_medians
from core.types import DAY, Source

INSIDE_BODY = (Source.CORE, Source.BASAL)  # skin follows the room, and has no such rhythm
NIGHT_HOURS = slice(12, 18)  # for the usual rhythm, midnight to 06:00, in hours from noon
MIN_NIGHT_HOURS = 3
MIN_LOGGED_HOURS = 4
# The night is quieter than the day and its luteal rise is larger, so it counts double.
HOUR_WEIGHTS = np.array([1.0] * 11 + [2.0] * 8 + [1.0] * 5)
USUAL_RHYTHM_DAYS = 0.3  # what the usual rhythm is worth against her own days
PEAK_CELSIUS = 0.45  # an hour this far from its day's median is exercise or a bath, and is capped

# Each series of `Nights`, with its value on a day that has no readings.
BLANKS = {
    "hourly": np.nan,
    "night": np.nan,
    "level": np.nan,
    "coverage": 0,
    "amplitude": np.nan,
    "amplitude_worth": 0,
    "shift_hours": 0,
    "jump": 0,
    "jitter": 0,
    "marked": 0,
}


@dataclass(frozen=True)
class Nights:
    """Consecutive mornings from one source. Temperatures are in °C, and NaN where there is none."""

    source: Source
    first: dt.date
    hourly: np.ndarray  # [days, 24], from the noon before
    night: np.ndarray  # the mean of her six coolest hours by her rhythm, or a thermometer's reading
    level: np.ndarray  # like `night` but steadier: from all 24 hours, with her rhythm taken out
    coverage: np.ndarray  # the weighted share of the day behind `level`; 0 for a thermometer
    amplitude: np.ndarray  # these three as in core.signal.rhythm
    amplitude_worth: np.ndarray
    shift_hours: np.ndarray
    jump: np.ndarray  # these two as in core.signal.jumps, but in °C
    jitter: np.ndarray
    marked: np.ndarray  # [days, Mark]: how many readings have each quality mark

    def __len__(self) -> int:
        return len(self.level)

    @property
    def count(self) -> int:
        """The number of nights with a value."""
        return int(np.isfinite(self.level).sum())

    @property
    def worth(self) -> np.ndarray:
        """What each night's level is worth, from 0 for none to 1 for a full day or a reading."""
        return np.where(self.coverage > 0, self.coverage, 1) * np.isfinite(self.level)

    def between(self, first: dt.date, last: dt.date) -> Self:
        """Exactly these mornings, blank where the record does not reach."""
        offset, days = (first - self.first).days, (last - first).days + 1
        low, high = max(offset, 0), min(offset + days, len(self))

        def cut(whole: np.ndarray, blank: float) -> np.ndarray:
            part = np.full((days, *whole.shape[1:]), blank, whole.dtype)
            if low < high:
                part[low - offset : high - offset] = whole[low:high]
            return part

        return self._mapped(first, cut)

    def select(self, days: np.ndarray) -> Self:
        """Only the mornings at these positions, closed up as if they were consecutive."""
        return self._mapped(self.first, lambda whole, _blank: whole[days])

    def without(self, ranges: Iterable[tuple[dt.date, dt.date]]) -> Self:
        """These nights with the mornings in the inclusive ranges kept out of detection."""
        blank = np.zeros(len(self))
        for first, last in ranges:
            blank[self._position(first) : self._position(last + DAY)] = np.nan
        return replace(self, night=self.night + blank, level=self.level + blank)

    def lowered(self, first: dt.date, celsius: float) -> Self:
        """These nights corrected for a sensor that reads so much higher from that morning on."""
        step = celsius * (np.arange(len(self)) >= self._position(first))
        hourly = self.hourly - step[:, None]
        return replace(self, hourly=hourly, night=self.night - step, level=self.level - step)

    def _position(self, date: dt.date) -> int:
        return max((date - self.first).days, 0)

    def _mapped(self, first: dt.date, change: Callable[[np.ndarray, float], np.ndarray]) -> Self:
        series = {name: change(getattr(self, name), blank) for name, blank in BLANKS.items()}
        return type(self)(self.source, first, **series)


def nights(source: Source, summaries: np.ndarray) -> Nights:
    """The nights of one source, from its daily summaries, which may be none."""
    first = summaries["day"][0] if len(summaries) else np.datetime64("2000-01-01")
    row = (summaries["day"] - first).astype(int)
    hourly, spot = _celsius(summaries["hourly"]), _celsius(summaries["spot"])
    by_logger = logger_days(summaries["count"].sum(axis=1), summaries["interval_seconds"])
    # A stray reading from a logger that was just put in or taken out is no waking temperature.
    spot[by_logger] = np.nan
    logged = by_logger & (np.isfinite(hourly).sum(axis=1) >= MIN_LOGGED_HOURS)

    shapes = {"hourly": hourly.shape[1:], "marked": summaries["marked"].shape[1:]}
    days = row.max(initial=-1) + 1
    series = {
        name: np.full((days, *shapes.get(name, ())), blank, float) for name, blank in BLANKS.items()
    }
    series["hourly"][row], series["marked"][row] = hourly, summaries["marked"]
    series["night"][row] = series["level"][row] = spot
    for name in "jump", "jitter":
        series[name][row] = summaries[name].astype(float) / 100
    for name, values in _logged_values(hourly[logged], source).items():
        series[name][row[logged]] = values
    return Nights(source, first.astype(dt.date), **series)


def _celsius(centi: np.ndarray) -> np.ndarray:
    return np.where(centi == MISSING, np.nan, centi / 100)


def _logged_values(hourly: np.ndarray, source: Source) -> dict[str, np.ndarray]:
    if source not in INSIDE_BODY:
        return _levels(hourly, np.zeros(24))
    rhythm = daily_rhythm(hourly)
    return _levels(aligned(hourly, rhythm.delay_hours), USUAL_CELSIUS * WAVE) | {
        "amplitude": rhythm.amplitude,
        "amplitude_worth": rhythm.worth,
        "shift_hours": rhythm.shift_hours,
    }


def _levels(hourly: np.ndarray, usual: np.ndarray) -> dict[str, np.ndarray]:
    """The night, level and coverage of days whose night lies at the usual hours."""
    present = np.isfinite(hourly)
    profile = _profile_so_far(hourly, usual)
    flat = hourly - profile + profile[:, NIGHT_HOURS].mean(axis=1, keepdims=True)
    middle = row_medians(flat)
    capped = np.nan_to_num(np.clip(flat, middle - PEAK_CELSIUS, middle + PEAK_CELSIUS))
    weights = present * HOUR_WEIGHTS
    night_hours = present[:, NIGHT_HOURS].sum(axis=1)
    night_total = np.nansum(flat[:, NIGHT_HOURS], axis=1)
    return {
        "night": night_total / np.where(night_hours >= MIN_NIGHT_HOURS, night_hours, np.nan),
        "level": (capped * weights).sum(axis=1) / weights.sum(axis=1),
        "coverage": weights.sum(axis=1) / HOUR_WEIGHTS.sum(),
    }


def _profile_so_far(hourly: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Her mean departure from the day's median at each hour, over the days up to each one."""
    departure = hourly - usual
    departure = np.clip(departure - row_medians(departure), -2 * PEAK_CELSIUS, 2 * PEAK_CELSIUS)
    days = np.cumsum(np.isfinite(departure), axis=0) + USUAL_RHYTHM_DAYS
    return usual + np.nancumsum(departure, axis=0) / days
