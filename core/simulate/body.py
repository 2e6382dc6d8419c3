"""A user's true core temperature, every 5 minutes from the midnight that begins her first cycle."""

from collections.abc import Sequence

import numpy as np

from core.settings import READINGS_PER_DAY
from core.simulate.disturbances import EventEffects
from core.simulate.settings import Settings
from core.simulate.truth import Timing, starts_of

PER_HOUR = READINGS_PER_DAY // 24
FIRST_TRIMESTER_DAYS = 80


def body_celsius(
    rng: np.random.Generator, settings: Settings, timings: Sequence[Timing], effects: EventEffects
) -> np.ndarray:
    """Her temperature without fever, and without the quick noise that only a logger sees."""
    time = np.arange(len(effects.body_celsius)) / 24
    luteal = _luteal_share(rng, settings, timings, time)
    rhythm = _rhythm(rng, settings, time, effects.clock_delay_hours) * effects.rhythm_share
    rhythm *= 1 - rng.uniform(*settings.luteal_damping) * np.minimum(luteal, 1)
    hourly = rng.normal(36.95, 0.17) + rng.uniform(*settings.shift_celsius) * luteal + rhythm
    hourly += _wander(rng, settings, time) + _dips(rng, settings, timings, time)
    hourly += effects.body_celsius
    within = np.arange(PER_HOUR) / PER_HOUR
    return (hourly[:-1, None] + np.diff(hourly)[:, None] * within).astype(np.float32).ravel()


def autocorrelated(rng: np.random.Generator, size: int, memory: float) -> np.ndarray:
    """AR(1) noise of unit variance. Each pass doubles how far back it reaches."""
    noise = rng.standard_normal(size, np.float32) * np.float32(np.sqrt(1 - memory**2))
    lag = 1
    while memory**lag > 1e-3 and lag < size:
        noise[lag:] += np.float32(memory**lag) * noise[:-lag]
        lag *= 2
    return noise


def draw_fevers(
    rng: np.random.Generator, settings: Settings, timings: Sequence[Timing]
) -> list[tuple[int, int]]:
    """The first day and the length of each fever. A third fall just before the shift."""
    fevers = []
    for start, timing in zip(starts_of(timings), timings, strict=True):
        if rng.random() < settings.fever_rate:
            first = int(rng.integers(max(timing.length_days - 4, 1)))
            if timing.ovulation_day and rng.random() < 1 / 3:
                first = max(timing.ovulation_day - int(rng.integers(1, 6)), 0)
            fevers.append((start + first, int(rng.integers(2, 5))))
    return fevers


def add_fever(rng: np.random.Generator, celsius: np.ndarray, first_day: int, days: int) -> None:
    """Adds a cold or influenza to her temperature."""
    part = celsius[first_day * READINGS_PER_DAY : (first_day + days) * READINGS_PER_DAY]
    time = np.arange(len(part)) / READINGS_PER_DAY
    peak = (
        rng.uniform(0.6, 1.3) if rng.random() < 0.3 else rng.uniform(1.3, 2.5)
    )  # a cold, or influenza
    part += peak * np.clip(
        np.minimum(time / rng.uniform(0.15, 0.5), (days - time) / rng.uniform(0.4, 1.0)), 0, 1
    )


def _luteal_share(
    rng: np.random.Generator, settings: Settings, timings: Sequence[Timing], time: np.ndarray
) -> np.ndarray:
    """0 in the follicular phase, and about 1 at the height of her usual shift."""
    half_risen, rise_days = rng.uniform(*settings.half_risen_days), rng.uniform(*settings.rise_days)
    half_fallen, fall_days = rng.uniform(*settings.half_fallen_days), rng.uniform(1, 4)
    rounded, arch = rng.random(), max(rng.uniform(-0.2, 0.3), 0)
    share = 1 - _ramp(
        time, half_fallen, fall_days, rounded
    )  # what is left of the cycle before her first
    for start, timing in zip(starts_of(timings), timings, strict=True):
        end = start + timing.length_days
        part = slice(start * 24, (end + 8) * 24)
        if timing.ovulation_day is None:
            share[part] += _failed_rise(rng, time[part], start, end)
            continue
        slower = rng.uniform(1.5, 3.5) if rng.random() < settings.slow_rise_rate else 0
        middle = start + timing.ovulation_day - 1 + half_risen + rng.normal(0, 0.25) + slower / 2
        since = time[part] - middle
        height = _ramp(since, 0, rise_days * rng.uniform(0.8, 1.2) + slower, rounded) * rng.normal(
            1, 0.13
        )
        height *= 1 + arch * (
            np.exp(-(((since - 6) / 4) ** 2)) - 0.5
        )  # progesterone peaks in mid-phase
        if timing.pregnant:
            height *= np.interp(
                since, [7, 12, FIRST_TRIMESTER_DAYS, 200], [1, rng.uniform(1, 1.4), 1, 0]
            )
        else:
            height *= 1 - _ramp(
                time[part], end + half_fallen + rng.normal(0, 0.5), fall_days, rounded
            )
        share[part] += height
    return share


def _failed_rise(rng: np.random.Generator, time: np.ndarray, start: int, end: int) -> np.ndarray:
    """Some anovulatory cycles have a rise that is too small and too short."""
    height = rng.uniform(0.1, 0.45) if rng.random() < 0.25 else 0
    return height * np.exp(
        -(((time - rng.uniform((start + end) / 2, end - 2)) / rng.uniform(1, 2.5)) ** 2)
    )


def _ramp(time: np.ndarray, middle: float, days: float, rounded: float) -> np.ndarray:
    """From 0 to 1, in a straight line or, as `rounded` nears 1, an S."""
    line = np.clip((time - middle) / days + 0.5, 0, 1)
    return line + rounded * (line * line * (3 - 2 * line) - line)


def _rhythm(
    rng: np.random.Generator, settings: Settings, time: np.ndarray, delay_hours: np.ndarray
) -> np.ndarray:
    days = np.arange(int(time[-1]) + 2)
    lie_in = rng.uniform(0, 1.5) * ((days + rng.integers(7)) % 7 < 2)
    nadir_hour = (
        np.clip(rng.normal(3.4, 1.4), -2, 7)
        + rng.normal(0, rng.uniform(0.1, 0.9), len(days))
        + lie_in
    )
    angle = 2 * np.pi * (time - (np.interp(time, days, nadir_hour) + delay_hours) / 24)
    trough = max(
        rng.uniform(-0.1, 0.35), 0
    )  # sleep makes the night's trough narrower than the day's crest
    return -rng.uniform(*settings.rhythm_celsius) * (
        np.cos(angle) + trough * np.cos(2 * angle + rng.normal(0, 0.6))
    )


def _wander(rng: np.random.Generator, settings: Settings, time: np.ndarray) -> np.ndarray:
    """Ordinary nights differ, a few are warm, and the baseline drifts over months."""
    days = int(time[-1]) + 2
    nightly = rng.uniform(*settings.wander_celsius) * autocorrelated(
        rng, days, rng.uniform(0, 0.65)
    )
    nightly += (rng.random(days) < rng.uniform(0, 0.05)) * rng.uniform(0.1, 0.4, days)
    nightly += rng.uniform(0, 0.06) * autocorrelated(rng, days, 0.98)
    return np.interp(time, np.arange(days) + 0.1, nightly)


def _dips(
    rng: np.random.Generator, settings: Settings, timings: Sequence[Timing], time: np.ndarray
) -> np.ndarray:
    dips = np.zeros(len(time))
    for start, timing in zip(starts_of(timings), timings, strict=True):
        if timing.ovulation_day and rng.random() < settings.dip_rate:
            lowest = start + timing.ovulation_day - 1 + rng.uniform(-1.2, 0.6)
            dips -= rng.uniform(0.08, 0.25) * np.exp(
                -(((time - lowest) / rng.uniform(0.5, 1.1)) ** 2)
            )
    return dips
