"""A cycle as the networks read it. NaN is "not known". No morning's row holds a later one's data.

Temperatures enter only as differences from her own earlier nights, so any thermometer's offset
drops out. Every input is scaled to lie within a few units of zero.
"""

from collections.abc import Iterable, Sequence
from statistics import median

import numpy as np

from core.entries import MONITOR_WORDS, MUCUS_WORDS, EntryKind
from core.models import priors
from core.models.fever import feverish
from core.models.interface import INTERVAL_SHARES, CycleView, PastCycle
from core.models.priors import HISTORY_CYCLES, LUTEAL_DAYS, TEXTBOOK_CYCLE_DAYS
from core.models.treatment import surge_days
from core.settings import READINGS_PER_DAY
from core.signal.nights import INSIDE_BODY
from core.signal.series import days_since, earlier_medians, lagged
from core.types import User

UNIT_CELSIUS, LARGEST_UNITS = 0.25, 5
NOISE_GAIN, AMPLITUDE_GAIN = 3, 2  # both are smaller than a shift
LAGS, AMPLITUDE_LAGS = 6, 4
LAST_WEEK = (3, 9)  # in days ago: it ends before a rise that is under way began
WHOLE_CYCLE_DAYS = 40
RECENT_CYCLES = 3
POOLS = 8
USUAL_DAY, UNIT_DAYS, UNIT_HOURS = 14, 4, 6
USUAL_PERSON, PERSON_UNITS, LARGEST_PERSON = (32, 167, 66), (12, 14, 26), 1.5  # age, cm, kg
LEAST_PRIOR = 1e-7
CIRCUMSTANCES = (EntryKind.ALCOHOL, EntryKind.POOR_SLEEP, EntryKind.TRAVEL, EntryKind.SENSOR_CHANGE)

# How many numbers describe a morning, what surrounds it, an earlier cycle and the user.
DAILY, CONTEXT, PAST, PERSON = LAGS + 20, AMPLITUDE_LAGS + 25, 6, 3

Inputs = dict[str, np.ndarray]


def batch_inputs(inputs: Sequence[Inputs]) -> Inputs:
    """Several cycles' inputs stacked, with unknown mornings after the end of the shorter ones."""
    batch = {}
    for name, first in inputs[0].items():
        shape = (len(inputs), max(len(each[name]) for each in inputs), *first.shape[1:])
        batch[name] = np.full(shape, np.nan, np.float32)
        for row, each in zip(batch[name], inputs, strict=True):
            row[: len(each[name])] = each[name]
    return batch


def cycle_inputs(cycle: CycleView) -> Inputs:
    """All that the networks read of one cycle."""
    past, fever = priors.plausible(cycle.history), feverish(cycle)
    alike = [each for each in past if each.source is cycle.nights.source]
    pooled, raw = _within_days(cycle, fever)
    history = np.full((HISTORY_CYCLES, PAST), np.nan)
    for row, each in zip(history[::-1], past[::-1], strict=False):
        row[:] = _past_cycle(each)
    prior = priors.her_day(cycle.history)
    daily = [*_temperatures(cycle, alike, fever), *_calendar(cycle, past, prior), *_tests(cycle)]
    return {
        "daily": np.column_stack(daily),
        "context": np.column_stack([*_rhythm(cycle, alike, fever), *_signs(cycle)]),
        "pooled": pooled,  # [days, POOLS]
        "raw": raw,  # [days, 288]
        "history": history,  # the latest cycle last
        "person": _person(cycle.user),
        "log_prior": np.log(np.maximum(prior, LEAST_PRIOR)),
    }


def _units(celsius: np.ndarray) -> np.ndarray:
    return np.clip(celsius / UNIT_CELSIUS, -LARGEST_UNITS, LARGEST_UNITS)


def _median(values: Iterable[float | None]) -> float:
    known = [value for value in values if value is not None]
    return median(known) if known else np.nan


def _since(mask: np.ndarray) -> np.ndarray:
    """How long ago the mask was last true, compressed; NaN before its first day."""
    days = days_since(mask)
    return np.where(np.isfinite(days), np.arcsinh(days / 2), np.nan)


def _temperatures(
    cycle: CycleView, alike: Sequence[PastCycle], fever: np.ndarray
) -> list[np.ndarray]:
    level, night = cycle.nights.level, cycle.nights.night
    well = np.where(fever, np.nan, level)
    last_week = earlier_medians(well, *LAST_WEEK)
    measured = np.where(np.isfinite(level), 1, np.nan)
    celsius = [
        *(lagged(level, lag) - last_week for lag in range(LAGS)),
        level - earlier_medians(well, 1, WHOLE_CYCLE_DAYS),
        level - _median(each.baseline_celsius for each in alike[-RECENT_CYCLES:]),
        night - earlier_medians(np.where(fever, np.nan, night), *LAST_WEEK),
        NOISE_GAIN * earlier_medians(np.abs(well - lagged(well, 1)), 0, WHOLE_CYCLE_DAYS),
        measured * _median(each.shift_celsius for each in alike if each.ovulation_day),
        measured * NOISE_GAIN * _median(each.noise_celsius for each in alike),
    ]
    coverage = measured * cycle.nights.coverage * (cycle.nights.source in INSIDE_BODY)
    return [*_units(np.array(celsius)), coverage, fever]


def _calendar(cycle: CycleView, past: Sequence[PastCycle], prior: np.ndarray) -> list[np.ndarray]:
    today = priors.DAYS[: len(cycle.nights)]
    landmarks = [
        *priors.days_at(prior, INTERVAL_SHARES),
        _median(each.length_days for each in past),
    ]
    return [
        np.log(today / USUAL_DAY),
        np.exp(-today / UNIT_DAYS),
        *(np.arcsinh((today - day) / UNIT_DAYS) for day in landmarks),
        np.full(len(today), len(past) / HISTORY_CYCLES),
        np.full(len(today), 4 * priors.her_anovulatory_share(cycle.history)),
    ]


def _tests(cycle: CycleView) -> list[np.ndarray]:
    surge = surge_days(cycle)
    pregnant = np.maximum.accumulate(cycle.logged(EntryKind.PREGNANCY_POSITIVE))
    return [_since(surge), surge, cycle.logged(EntryKind.ILLNESS), pregnant]


def _rhythm(cycle: CycleView, alike: Sequence[PastCycle], fever: np.ndarray) -> list[np.ndarray]:
    """What tells a disturbance from the rise: her amplitude, her clock, her last baseline."""
    level = cycle.nights.level
    amplitude = np.where(np.isfinite(level) & ~fever, cycle.nights.amplitude, np.nan)
    before = earlier_medians(amplitude, LAST_WEEK[0], 2 * LAST_WEEK[1])
    flattening = _median(each.flattening_celsius for each in alike if each.ovulation_day)
    celsius = [
        *(AMPLITUDE_GAIN * (lagged(amplitude, lag) - before) for lag in range(AMPLITUDE_LAGS)),
        amplitude - before / 2,
        np.full(len(level), AMPLITUDE_GAIN * flattening),
        level - _median(each.baseline_celsius for each in alike[-1:]),
    ]
    return [*_units(np.array(celsius)), np.abs(cycle.nights.shift_hours) / UNIT_HOURS]


def _signs(cycle: CycleView) -> list[np.ndarray]:
    monitor, mucus = cycle.grades(EntryKind.MONITOR), cycle.grades(EntryKind.MUCUS)
    high, peak = monitor >= MONITOR_WORDS.index("high"), monitor == MONITOR_WORDS.index("peak")
    damp, wet = mucus >= MUCUS_WORDS.index("creamy"), mucus >= MUCUS_WORDS.index("watery")
    return [
        *(monitor == grade for grade in range(len(MONITOR_WORDS))),
        *(mucus == grade for grade in range(len(MUCUS_WORDS))),
        cycle.logged(EntryKind.LH_NEGATIVE),
        *map(_since, (high, peak, wet, (monitor >= 0) & ~high, (mucus >= 0) & ~damp)),
        *map(cycle.logged, CIRCUMSTANCES),
        *(
            _since(cycle.logged(kind))
            for kind in (EntryKind.ILLNESS, EntryKind.TRAVEL, EntryKind.SENSOR_CHANGE)
        ),
    ]


def _within_days(cycle: CycleView, fever: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How each part of a day differs from the same hours on the days before it.

    Skin follows the room by day, so only its nightly level is read.
    """
    days = len(cycle.nights)
    readable = np.isfinite(cycle.nights.level) & (cycle.nights.source in INSIDE_BODY)
    hourly = np.where(readable[:, None], cycle.nights.hourly, np.nan)
    known = np.isfinite(hourly) & ~fever[:, None]
    before = np.tri(days, k=-1)
    usual = _ratio(before @ np.where(known, hourly, 0), before @ known)
    change = _units(hourly - usual).reshape(days, POOLS, -1)
    pooled = _ratio(np.nansum(change, axis=2), np.isfinite(change).sum(axis=2))
    grid = np.full((days, READINGS_PER_DAY), np.nan) if cycle.grid is None else cycle.grid
    usual = np.where(readable[:, None], usual, np.nan).astype(np.float32)
    return pooled, _units(grid.reshape(days, 24, -1) - usual[..., None]).reshape(days, -1)


def _ratio(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    return total / np.where(count > 0, count, np.nan)


def _past_cycle(past: PastCycle) -> list[float]:
    known = [past.ovulation_day, past.p_anovulatory, past.shift_celsius, past.noise_celsius]
    day, p_none, shift, noise = np.array(known, float)
    return [
        4 * np.log(past.length_days / TEXTBOOK_CYCLE_DAYS),
        3 * np.log(day / (USUAL_DAY + 1)),
        np.arcsinh((past.length_days - day - LUTEAL_DAYS) / 2),
        p_none,
        *_units(np.array([shift, NOISE_GAIN * noise])),
    ]


def _person(user: User) -> np.ndarray:
    values = np.array([user.age, user.height_cm, user.weight_kg], float)
    return np.clip((values - USUAL_PERSON) / PERSON_UNITS, -LARGEST_PERSON, LARGEST_PERSON)
