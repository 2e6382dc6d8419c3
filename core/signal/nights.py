"""One temperature a night, from a logger or a thermometer alike. No value depends on a later day."""

import datetime as dt
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from core.signal.days import MISSING
from core.types import DAY, Source

NIGHT_HOURS = slice(12, 18)  # midnight to 06:00, in hours from noon
# The night is quieter than the day and its luteal rise is larger, so it counts double.
HOUR_WEIGHTS = np.array([1.0] * 11 + [2.0] * 8 + [1.0] * 5)
MIN_LOGGED_HOURS = 4
# Until her own days outweigh it, her rhythm is taken to be the usual one: 0.35 °C either way, lowest at 03:30.
USUAL_RHYTHM = -0.35 * np.cos((np.arange(24) + 0.5 - 15.5) * np.pi / 12)
USUAL_RHYTHM_DAYS = 0.3
PEAK_CELSIUS = (
    0.45  # an hour further than this from its day's median is exercise or a bath, and is capped
)
LOGGER_MEMORY_DAYS = 7


@dataclass(frozen=True)
class Nights:
    """Consecutive mornings from one source. Temperatures are in °C, and NaN where there is none."""

    source: Source
    first: dt.date
    hourly: np.ndarray  # [days, 24], from the noon before
    night: np.ndarray  # the mean from midnight to 06:00, or the thermometer's reading
    level: (
        np.ndarray
    )  # like `night` but steadier: from all 24 hours, with her daily rhythm taken out
    coverage: (
        np.ndarray
    )  # the weighted share of the day behind `level`; 0 for a thermometer's reading
    marked: np.ndarray  # [days, Mark]: how many readings have each quality mark

    def __len__(self) -> int:
        return len(self.level)

    @property
    def count(self) -> int:
        """Nights with a value."""
        return int(np.isfinite(self.level).sum())

    def between(self, first: dt.date, last: dt.date) -> Self:
        """Exactly these mornings, empty where the record does not reach."""
        offset, days = (first - self.first).days, (last - first).days + 1
        low, high = max(offset, 0), min(offset + days, len(self))
        arrays = {}
        for field in fields(self)[2:]:
            whole = getattr(self, field.name)
            part = np.full(
                (days, *whole.shape[1:]),
                0 if field.name in ("coverage", "marked") else np.nan,
                whole.dtype,
            )
            if low < high:
                part[low - offset : high - offset] = whole[low:high]
            arrays[field.name] = part
        return type(self)(self.source, first, **arrays)

    def without(self, ranges: tuple[tuple[dt.date, dt.date], ...]) -> Self:
        """With the mornings in these inclusive ranges kept out of detection."""
        hidden = np.zeros(len(self), bool)
        for first, last in ranges:
            hidden[max((first - self.first).days, 0) : max((last + DAY - self.first).days, 0)] = (
                True
            )
        return replace(
            self,
            night=np.where(hidden, np.nan, self.night),
            level=np.where(hidden, np.nan, self.level),
        )


def nights(source: Source, summaries: np.ndarray) -> Nights:
    """From one source's daily summaries, which may be none."""
    first = summaries["day"][0] if len(summaries) else np.datetime64("2000-01-01")
    row = (summaries["day"] - first).astype(int)

    def spread(values: np.ndarray, empty: float) -> np.ndarray:
        result = np.full((row.max(initial=-1) + 1, *values.shape[1:]), empty)
        result[row] = values
        return result

    hourly, spot = (
        spread(np.where(summaries[k] == MISSING, np.nan, summaries[k] / 100), np.nan)
        for k in ("hourly", "spot")
    )
    logged = (np.isfinite(hourly).sum(axis=1) >= MIN_LOGGED_HOURS) & np.isnan(spot)
    # A stray reading from a logger that was just put in or taken out is no waking temperature.
    since_logged = np.arange(len(spot)) - np.maximum.accumulate(
        np.where(logged, np.arange(len(spot)), -np.inf)
    )
    spot[since_logged <= LOGGER_MEMORY_DAYS] = np.nan
    night, level, coverage = spot.copy(), spot.copy(), np.zeros(len(spot))
    night[logged], level[logged], coverage[logged] = _logged_values(hourly[logged], source)
    return Nights(
        source,
        first.astype(dt.date),
        hourly,
        night,
        level,
        coverage,
        spread(summaries["marked"], 0),
    )


def _logged_values(hourly: np.ndarray, source: Source) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    present = np.isfinite(hourly)
    usual = USUAL_RHYTHM if source in (Source.CORE, Source.BASAL) else np.zeros(24)
    rhythm = _rhythm_so_far(hourly, usual)
    flat = hourly - rhythm + rhythm[:, NIGHT_HOURS].mean(axis=1, keepdims=True)
    middle = row_medians(flat)
    capped = np.nan_to_num(np.clip(flat, middle - PEAK_CELSIUS, middle + PEAK_CELSIUS))
    weights = present * HOUR_WEIGHTS
    night_hours = present[:, NIGHT_HOURS].sum(axis=1)
    night = np.nansum(flat[:, NIGHT_HOURS], axis=1) / np.where(
        night_hours >= 3, night_hours, np.nan
    )
    return (
        night,
        (capped * weights).sum(axis=1) / weights.sum(axis=1),
        weights.sum(axis=1) / HOUR_WEIGHTS.sum(),
    )


def _rhythm_so_far(hourly: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """[days, 24]: her mean departure from the day's median at each hour, over the days up to each one."""
    departure = hourly - usual
    departure = np.clip(departure - row_medians(departure), -2 * PEAK_CELSIUS, 2 * PEAK_CELSIUS)
    days = np.cumsum(np.isfinite(departure), axis=0) + USUAL_RHYTHM_DAYS
    return usual + np.nancumsum(departure, axis=0) / days


def row_medians(values: np.ndarray) -> np.ndarray:
    """Many times faster than `nanmedian` on short rows."""
    count = np.isfinite(values).sum(axis=1, keepdims=True)
    middle = np.concatenate([(count - 1) // 2, count // 2], axis=1)
    return np.take_along_axis(np.sort(values, axis=1), middle, axis=1).mean(axis=1, keepdims=True)
