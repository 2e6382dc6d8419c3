"""How long a user's cycles are, and when she ovulates, after Bull 2019 (PMC6710244)."""

import numpy as np

from core.simulate.settings import Settings
from core.simulate.truth import Timing

MAX_CYCLES = 60
EARLIEST_OVULATION_DAY = 7
LATEST_OVULATION_DAY = 125
DELAYED_RATE = 0.04  # stress or travel holds up a regular woman's ovulation too


def draw_timings(rng: np.random.Generator, settings: Settings, age: float) -> list[Timing]:
    """Her cycles. The last is the open one, at the length that it would have reached."""
    count = min(int(rng.lognormal(np.log(4.6), 0.9)) + 1, MAX_CYCLES)
    irregular = rng.random() < settings.irregular_share
    ovulation = _ovulation_days(rng, count, age, irregular)
    lengths = ovulation + _luteal_days(rng, count, settings)
    anovulatory = rng.random(count) < settings.anovulation_rate * (
        3 if irregular else 1
    ) * rng.gamma(2, 0.5)
    lengths = np.where(anovulatory, np.maximum(lengths + rng.integers(-5, 6, count), 18), lengths)
    timings = [
        Timing(int(length), None if none else int(day))
        for length, day, none in zip(lengths, ovulation, anovulatory, strict=True)
    ]
    if rng.random() < settings.pregnant_share:
        worn_days = rng.integers(20, 70) if rng.random() < 0.75 else rng.integers(70, 266)
        timings[-1] = Timing(int(ovulation[-1] + worn_days), int(ovulation[-1]), pregnant=True)
    return timings


def _ovulation_days(
    rng: np.random.Generator, count: int, age: float, irregular: bool
) -> np.ndarray:
    """Skewed to late days. The later her usual day, the more it varies."""
    usual_wait = rng.lognormal(np.log(13 if irregular else 8.6), 0.4 if irregular else 0.23)
    usual_wait *= 1 - 0.015 * (age - 32)
    spread = rng.uniform(0.25, 0.7) if irregular else rng.uniform(0.08, 0.28)
    drift = np.cumsum(rng.normal(0, 0.02, count))
    delay = (rng.random(count) < DELAYED_RATE) * rng.exponential(6, count)
    days = 6 + usual_wait * np.exp(rng.normal(0, spread, count) + drift) + delay
    return np.clip(days.round(), EARLIEST_OVULATION_DAY, LATEST_OVULATION_DAY).astype(int)


def _luteal_days(rng: np.random.Generator, count: int, settings: Settings) -> np.ndarray:
    days = rng.normal(rng.normal(13, 1.4), rng.uniform(0.6, 1.9), count)
    days = np.where(rng.random(count) < settings.short_luteal_rate, rng.uniform(6, 10, count), days)
    return np.clip(days.round(), 5, 19).astype(int)
