"""A cycle's two daily series as the Bayesian model reads them: her level and her amplitude.

Row 0 is her last cycle's baseline, and row d is cycle day d. Figures are tuned on the simulator.
"""

from dataclasses import dataclass

import numpy as np

from core.entries import EntryKind
from core.models.bayesian.regression import Observations
from core.models.interface import CycleView
from core.signal.series import lagged, row_medians

# Neighbouring nights share slow swings, so each is worth less than an independent one.
NIGHT_WORTH = 0.8
# The last luteal phase fades over the first days, and this one may begin to fade over the last.
CARRY_OVER_CELSIUS = np.array([0.15, 0.10, 0.06, 0.04, 0.02])
FIRST_DAYS_WEIGHT = np.array([0.15, 0.25, 0.4, 0.6, 0.8])
LAST_DAYS_WEIGHT = np.array([0.8, 0.4, 0.15])
UNSETTLED_WEIGHT = 0.15  # of a night beside a fever, or after alcohol or poor sleep
UNSETTLING = (EntryKind.ALCOHOL, EntryKind.POOR_SLEEP)
SHIFTED_WEIGHT = 0.5  # of a night that fell at another hour than hers
BASELINE_DRIFT_CELSIUS = 0.08  # from one cycle to the next

AMPLITUDE_NOISE_CELSIUS = 0.1
MIN_NOISE_CELSIUS = 0.045
EXPECTED_NOISE_NIGHTS = 8  # what the expected noise is worth against this cycle's own
NOISE_PER_STEP = 1.0  # a standard deviation over the mean capped step between two nights
STEP_CAP_NOISES = 3.5
SPIKE_NOISES = 3  # a night this far beyond both its neighbours counts half


@dataclass(frozen=True)
class Series:
    """One daily series. Nothing in a row depends on a later day, but for `spike_weight`."""

    values: np.ndarray
    weight: np.ndarray
    noise: np.ndarray  # as it is known on each morning
    spike_weight: np.ndarray  # known from the next morning on

    def as_of(self, mornings: np.ndarray) -> Observations:
        """The series as it is known on each of these mornings, up to the last of them."""
        known = slice(mornings[-1] + 1)
        ago = mornings[:, None] - np.arange(known.stop)
        weight = self.weight[known] * np.where(ago > 0, self.spike_weight[known], ago == 0)
        nights = NIGHT_WORTH * np.maximum((weight > 0).sum(axis=1, dtype=np.float32) - 1, 0)
        precision = weight * (NIGHT_WORTH / self.noise[mornings, None] ** 2)
        return Observations(self.values[known], precision, nights)


def night_weights(cycle: CycleView, fever: np.ndarray, hindsight: bool) -> np.ndarray:
    """What each night counts for, from 0 to 1. Only with `hindsight` do later days bear on it."""
    return np.prod(list(night_factors(cycle, fever, hindsight).values()), axis=0)


def night_factors(cycle: CycleView, fever: np.ndarray, hindsight: bool) -> dict[str, np.ndarray]:
    """The factors of each night's weight, by their reasons in words."""
    unsettled = lagged(fever, 1) == 1
    for kind in UNSETTLING:
        logged = cycle.logged(kind)
        unsettled |= logged | (lagged(logged, 1) == 1)
    if hindsight:
        unsettled[:-1] |= fever[1:]
    early, late = np.ones((2, len(fever)))
    early[: len(FIRST_DAYS_WEIGHT)] = FIRST_DAYS_WEIGHT[: len(fever)]
    if hindsight and cycle.closed:
        late[-len(LAST_DAYS_WEIGHT) :] = LAST_DAYS_WEIGHT[-len(fever) :]
    return {
        "only part of the day was recorded": cycle.nights.worth,
        "fever, or logged as ill": np.where(fever, 0, 1),
        "beside a fever, alcohol or poor sleep": np.where(unsettled, UNSETTLED_WEIGHT, 1),
        "her night fell at another hour": np.where(cycle.nights.shift_hours, SHIFTED_WEIGHT, 1),
        "the last luteal phase is still fading": early,
        "the luteal phase may be fading": late,
    }


def level_series(
    cycle: CycleView, weight: np.ndarray, noise: float, baseline: float | None
) -> Series:
    """Her nightly level, after the `baseline` that she is expected to start from, if any."""
    level = cycle.nights.level.copy()
    level[: len(CARRY_OVER_CELSIUS)] -= CARRY_OVER_CELSIUS[: len(level)]
    baseline_weight = 0 if baseline is None else (noise / BASELINE_DRIFT_CELSIUS) ** 2
    return _series(np.r_[baseline or 0, level], np.r_[baseline_weight, weight], noise)


def amplitude_series(cycle: CycleView, weight: np.ndarray) -> Series:
    """Her daily amplitude, which only a logger inside the body has."""
    worth = np.minimum(cycle.nights.amplitude_worth, weight)
    return _series(np.r_[0, cycle.nights.amplitude], np.r_[0, worth], AMPLITUDE_NOISE_CELSIUS)


def _series(values: np.ndarray, weight: np.ndarray, expected_noise: float) -> Series:
    known = np.where(weight > 0, values, np.nan)
    known[0] = np.nan
    before, after = lagged(known, 1), lagged(known[::-1], 1)[::-1]

    steps = np.minimum(np.abs(known - before), STEP_CAP_NOISES * expected_noise)
    step_weight = np.nan_to_num(np.minimum(weight, lagged(weight, 1))) * np.isfinite(steps)
    total = (
        NOISE_PER_STEP * np.nancumsum(steps * step_weight) + EXPECTED_NOISE_NIGHTS * expected_noise
    )
    noise = np.maximum(total / (np.cumsum(step_weight) + EXPECTED_NOISE_NIGHTS), MIN_NOISE_CELSIUS)

    middle = row_medians(np.column_stack([before, known, after]))[:, 0]
    spike = np.nan_to_num((known - middle) * np.isfinite(before + after))
    spike_weight = 1 / (1 + (spike / (SPIKE_NOISES * noise)) ** 2)
    columns = (np.where(weight > 0, values, 0), weight, noise, spike_weight)
    return Series(*(column.astype(np.float32) for column in columns))
