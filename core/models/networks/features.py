"""A cycle as the networks read it. NaN is "not known". A morning's row holds nothing from a later one.

Temperatures enter only as differences from her own earlier nights, so any thermometer's offset drops out.
"""

from collections.abc import Sequence

import numpy as np

from core.models import priors
from core.models.bayesian.model import feverish
from core.models.interface import CycleView, PastCycle
from core.models.priors import HISTORY_CYCLES, LUTEAL_DAYS
from core.settings import READINGS_PER_DAY
from core.signal.series import row_medians
from core.types import Source, User

UNIT_CELSIUS, LARGEST_UNITS = 0.25, 5
LAGS = 6
POOLS = 8
DAILY, PAST, PERSON = (
    LAGS + 20,
    6,
    3,
)  # how many numbers describe a morning, an earlier cycle and the user

Inputs = dict[str, np.ndarray]


def batch_inputs(inputs: Sequence[Inputs]) -> Inputs:
    """Stack cycles, with unknown mornings after the end of the shorter ones."""
    batch = {}
    for name, first in inputs[0].items():
        shape = (len(inputs), max(len(each[name]) for each in inputs), *first.shape[1:])
        batch[name] = np.full(shape, np.nan, np.float32)
        for row, each in zip(batch[name], inputs, strict=True):
            row[: len(each[name])] = each[name]
    return batch


def cycle_inputs(cycle: CycleView) -> Inputs:
    past, fever = priors.plausible(cycle.history), feverish(cycle)
    pooled, raw = _within_days(cycle, fever)
    history = np.full((HISTORY_CYCLES, PAST), np.nan)
    for row, each in zip(history[::-1], past[::-1], strict=False):
        row[:] = _past_cycle(each)
    prior = priors.her_day(cycle.history)
    return {
        "daily": np.column_stack(
            [*_temperatures(cycle, past, fever), *_calendar(cycle, past, prior)]
        ),
        "pooled": pooled,  # [days, POOLS]
        "raw": raw,  # [days, 288]
        "history": history,  # the latest cycle last
        "person": _person(cycle.user),
        "log_prior": np.log(np.maximum(prior, 1e-7)),
    }


def _units(celsius: np.ndarray) -> np.ndarray:
    return np.clip(celsius / UNIT_CELSIUS, -LARGEST_UNITS, LARGEST_UNITS)


def _median(values: Sequence[float | None]) -> float:
    known = [value for value in values if value is not None]
    return float(np.median(known)) if known else np.nan


def _earlier(values: np.ndarray, newest: int, oldest: int) -> np.ndarray:
    """For each morning, the median of those from `newest` to `oldest` days before it."""
    ago = np.arange(len(values))[:, None] - np.arange(len(values))
    return row_medians(np.where((ago >= newest) & (ago <= oldest), values, np.nan))[:, 0]


def _lagged(values: np.ndarray, days: int) -> np.ndarray:
    return np.r_[np.full(days, np.nan), values][: len(values)]


def _temperatures(
    cycle: CycleView, past: Sequence[PastCycle], fever: np.ndarray
) -> list[np.ndarray]:
    level, night = cycle.nights.level, cycle.nights.night
    well = np.where(fever, np.nan, level)
    alike = [each for each in past if each.source is cycle.nights.source]
    last_week = _earlier(well, 3, 9)
    differences = [
        *(_lagged(level, lag) - last_week for lag in range(LAGS)),
        level - _earlier(well, 1, 40),
        level - _median([each.baseline_celsius for each in alike[-3:]]),
        night - _earlier(np.where(fever, np.nan, night), 3, 9),
        3 * _earlier(np.abs(well - _lagged(well, 1)), 0, 40),
    ]
    measured = np.where(np.isfinite(level), 1, np.nan)
    return [
        *map(_units, differences),
        measured
        * _units(np.array(_median([each.shift_celsius for each in alike if each.ovulation_day]))),
        measured * _units(3 * np.array(_median([each.noise_celsius for each in alike]))),
        measured * cycle.nights.coverage * _is_inside_body(cycle),
        fever,
    ]


def _calendar(cycle: CycleView, past: Sequence[PastCycle], prior: np.ndarray) -> list[np.ndarray]:
    today = priors.DAYS[: len(cycle.nights)]
    early, usual, late = np.searchsorted(np.cumsum(prior), [0.1, 0.5, 0.9]) + 1
    days_since = [
        today - day for day in (early, usual, late, _median([each.length_days for each in past]))
    ]
    lh_day = np.maximum.accumulate(np.where(np.isin(today, cycle.lh_days), today, 0))
    return [
        np.log(today / 14),
        np.exp(-today / 4),
        *(np.arcsinh(days / 4) for days in days_since),
        np.full(len(today), len(past) / HISTORY_CYCLES),
        np.full(len(today), 4 * priors.her_anovulatory_share(cycle.history)),
        np.where(lh_day > 0, np.arcsinh((today - lh_day) / 2), np.nan),
        np.isin(today, cycle.lh_days),
        np.isin(today, cycle.illness_days),
        today >= min(cycle.pregnancy_test_days, default=np.inf),
    ]


def _is_inside_body(cycle: CycleView) -> bool:
    """Skin follows the room by day, so only its nightly level is read."""
    return cycle.nights.source in (Source.CORE, Source.BASAL)


def _within_days(cycle: CycleView, fever: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How each part of a day differs from the same hours on the days before it."""
    hourly, days = cycle.nights.hourly, len(cycle.nights)
    known = np.isfinite(hourly) & ~fever[:, None] & _is_inside_body(cycle)
    before = np.tri(days, k=-1)
    usual = _ratio(before @ np.where(known, hourly, 0), before @ known)
    change = _units(hourly - usual).reshape(days, POOLS, -1)
    pooled = _ratio(np.nansum(change, axis=2), np.isfinite(change).sum(axis=2))
    grid = np.full((days, READINGS_PER_DAY), np.nan) if cycle.grid is None else cycle.grid
    return pooled, _units(grid.reshape(days, 24, -1) - usual[..., None].astype(np.float32)).reshape(
        days, -1
    )


def _ratio(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    return total / np.where(count > 0, count, np.nan)


def _past_cycle(past: PastCycle) -> np.ndarray:
    day, p_none, shift, noise = np.array(
        [past.ovulation_day, past.p_anovulatory, past.shift_celsius, past.noise_celsius], float
    )
    days = [
        4 * np.log(past.length_days / 28),
        3 * np.log(day / 15),
        np.arcsinh((past.length_days - day - LUTEAL_DAYS) / 2),
    ]
    return np.r_[days, p_none, _units(np.array([shift, 3 * noise]))]


def _person(user: User) -> np.ndarray:
    values = np.array([user.age, user.height_cm, user.weight_kg], float)
    return np.clip((values - [32, 167, 66]) / [12, 14, 26], -1.5, 1.5)
