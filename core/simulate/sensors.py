"""What a ring or a thermometer makes of the true temperature. NaN is a reading not taken."""

from collections.abc import Sequence

import numpy as np

from core.settings import READINGS_PER_DAY
from core.simulate.body import PER_HOUR, autocorrelated
from core.simulate.disturbances import EventEffects
from core.simulate.settings import Settings
from core.simulate.truth import Timing, starts_of
from core.types import Readings, Source

STEP_SECONDS = 300
FAULTS = ("stuck", "jumping", "offset")
MEAN_GAP_HOURS = 10
SLEEP_FOLLOWS_CLOCK = 0.7


def ring_celsius(
    rng: np.random.Generator,
    settings: Settings,
    timings: Sequence[Timing],
    body: np.ndarray,
    effects: EventEffects,
) -> np.ndarray:
    """What a ring reads: the body with quick noise, exercise and the times that it is out."""
    noise = autocorrelated(rng, len(body), rng.uniform(*settings.noise_memory))
    celsius = body + np.float32(rng.uniform(*settings.noise_celsius)) * noise
    _add_exercise(rng, celsius)
    celsius += effects.sensor_celsius
    keeps_logging = rng.random() < 0.35
    for first, count in _times_out(rng, settings, timings, len(body)):
        if keeps_logging and rng.random() < 0.7:
            _cool_on_shelf(rng, celsius, first, count)
        else:
            celsius[first : first + count] = np.nan
    celsius[rng.integers(len(body), size=rng.poisson(len(body) * rng.uniform(0, 0.01)))] = np.nan
    celsius[effects.sensor_gap] = np.nan
    return celsius


def draw_faults(
    rng: np.random.Generator, settings: Settings, timings: Sequence[Timing]
) -> list[tuple[str, int, int]]:
    """The kind, the first day and the number of days of each fault."""
    faults = []
    for start, timing in zip(starts_of(timings), timings, strict=True):
        if rng.random() < settings.fault_rate:
            days = min(int(rng.integers(3, 13)), timing.length_days)
            faults.append(
                (
                    str(rng.choice(FAULTS)),
                    start + int(rng.integers(timing.length_days - days + 1)),
                    days,
                )
            )
    return faults


def add_fault(
    rng: np.random.Generator, celsius: np.ndarray, kind: str, first_day: int, days: int
) -> None:
    """Makes a ring stick, jump or read low on those days."""
    part = celsius[first_day * READINGS_PER_DAY : (first_day + days) * READINGS_PER_DAY]
    if kind == "stuck":
        part[:] = rng.uniform(36.4, 37.6)
    elif kind == "jumping":
        part += (rng.random(len(part)) < rng.uniform(0.1, 0.5)) * rng.normal(0, 1.5, len(part))
    else:
        part -= rng.uniform(0.7, 1.6)


def ring_readings(
    rng: np.random.Generator, celsius: np.ndarray, midnight: np.datetime64
) -> Readings:
    """The readings that a ring stores, at its own resolution."""
    taken = np.flatnonzero(np.isfinite(celsius))
    times = midnight + taken * STEP_SECONDS + rng.integers(2) * rng.integers(STEP_SECONDS)
    step = rng.choice([1, 5, 10], p=[0.6, 0.2, 0.2])
    return Readings(Source.CORE, times, _centi(celsius[taken], step), np.zeros(len(taken), bool))


def thermometer_readings(
    rng: np.random.Generator,
    settings: Settings,
    body: np.ndarray,
    effects: EventEffects,
    midnight: np.datetime64,
) -> Readings:
    """A reading on each waking. A restless morning reads high, and she marks only some."""
    days = np.flatnonzero(
        rng.random(len(body) // READINGS_PER_DAY) >= 2 * rng.uniform(*settings.missed_share)
    )
    restless = rng.random(len(days)) < rng.uniform(0, 0.08)
    hour = rng.uniform(5.5, 7.5) + rng.normal(0, rng.uniform(0.05, 0.5), len(days)) + 1.5 * restless
    slot = days * READINGS_PER_DAY + (np.clip(hour, 4, 11) * PER_HOUR).astype(int)
    # She reads it after sleep, which follows a shifted body clock only in part.
    slept_late = (
        SLEEP_FOLLOWS_CLOCK * effects.clock_delay_hours[slot // PER_HOUR] * PER_HOUR
    ).astype(int)
    celsius = body[np.clip(slot + slept_late, 0, len(body) - 1)] + effects.sensor_celsius[slot]
    celsius = celsius - rng.uniform(0, 0.35) + restless * rng.uniform(0, 0.25, len(days))
    celsius += rng.uniform(*settings.thermometer_noise_celsius) * rng.standard_t(8, len(days))
    disturbed = restless & (rng.random(len(days)) < rng.random())
    return Readings(
        Source.BASAL,
        midnight + slot * STEP_SECONDS,
        _centi(celsius, rng.choice([1, 5, 10])),
        disturbed,
    )


def _centi(celsius: np.ndarray, step: int) -> np.ndarray:
    return np.rint(celsius * np.float32(100 / step)).astype(np.int16) * np.int16(step)


def _add_exercise(rng: np.random.Generator, celsius: np.ndarray) -> None:
    days = np.flatnonzero(rng.random(len(celsius) // READINGS_PER_DAY) < rng.uniform(0, 0.5))
    steps = np.arange(3 * PER_HOUR)
    peak = np.minimum(steps / 8, np.exp((8 - steps) / 7))
    first = days * READINGS_PER_DAY + rng.integers(7 * PER_HOUR, 21 * PER_HOUR, len(days))
    celsius[first[:, None] + steps] += rng.uniform(0.4, 1.4, (len(days), 1)) * peak


def _times_out(
    rng: np.random.Generator, settings: Settings, timings: Sequence[Timing], size: int
) -> list[tuple[int, int]]:
    """The first reading and the number of readings of each time that the ring is not worn."""
    gaps = rng.poisson(size * rng.uniform(*settings.missed_share) / (MEAN_GAP_HOURS * PER_HOUR))
    hours = rng.lognormal(np.log(MEAN_GAP_HOURS) - 0.72, 1.2, gaps)
    times = list(zip(rng.integers(size, size=gaps), hours * PER_HOUR + 1, strict=True))
    out_in_menses = rng.random() < settings.ring_out_in_menses_share
    for start, timing in zip(starts_of(timings), timings, strict=True):
        if out_in_menses and rng.random() < 0.9:
            times.append(
                (
                    (start + rng.uniform(0.3, 1)) * READINGS_PER_DAY,
                    rng.uniform(2, 5.5) * READINGS_PER_DAY,
                )
            )
        if rng.random() < settings.partly_worn_rate:
            days = timing.length_days * rng.uniform(0.15, 0.8)
            first = start + rng.uniform(0, timing.length_days - days)
            times.append((first * READINGS_PER_DAY, days * READINGS_PER_DAY))
    return [(int(first), int(count)) for first, count in times]


def _cool_on_shelf(rng: np.random.Generator, celsius: np.ndarray, first: int, count: int) -> None:
    """It cools to the room within the hour, and warms again faster once it is back in."""
    room = rng.uniform(18, 26)
    out, back = celsius[first : first + count], celsius[first + count : first + count + PER_HOUR]
    out[:] = (
        room
        + (out - room) * np.exp(-np.arange(len(out)) / rng.uniform(1.5, 4))
        + rng.normal(0, 0.03, len(out))
    )
    if len(back):
        back += (out[-1] - back) * np.exp(-np.arange(1, len(back) + 1) / 0.9)
