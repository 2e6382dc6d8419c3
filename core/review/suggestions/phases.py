"""What each night says about the phase that she is in, whatever she logged.

A night lies at a slowly drifting baseline, or her usual shift above it, or on the way between the
two. A logger also shows her daily rhythm, which the luteal phase flattens. All figures are tuned on
the simulator.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.models.bayesian.evidence import AMPLITUDE_NOISE_CELSIUS
from core.models.bayesian.rise import SHIFT_CELSIUS
from core.signal.nights import Nights
from core.signal.series import blurred, night_noise, rolling_quantile

# How far up the three nights of a rise are. A fall is the reverse.
RAMP = np.array([0.15, 0.5, 0.85])
HEIGHTS = np.array([0, *RAMP, 1])[:, None]
MIN_SHIFT_CELSIUS = 0.18
SHIFT_VARIES = 0.15  # from cycle to cycle, as a share of itself
TAILS = 5
NIGHT_WORTH = 0.58  # neighbouring nights share slow swings, which leave her rhythm alone
# Her own flattening is learnt. Before her record, so many days in each phase show none.
UNFLATTENED_DAYS = 4

# The first guess of her baseline is this quantile of the nights within so many days.
BASELINE_REACH_DAYS, BASELINE_QUANTILE = 22, 0.25
FIRST_SHIFT_CELSIUS = 0.85 * SHIFT_CELSIUS
PASSES = 3
OUTLIER_NOISES = 2.5  # a night further outside both phases is capped
USUAL_SHIFT_NIGHTS = 3  # what the usual shift is worth against her luteal nights
VOTE_SCALE = 4  # the log odds at which a night counts as mostly luteal
DRIFT_REACH_DAYS, DRIFT_SPREAD_DAYS = 60, 22
# The weights of the nights behind a day's baseline, and of those that say which phase it is in.
DRIFT = np.exp(-0.5 * (np.arange(-DRIFT_REACH_DAYS, DRIFT_REACH_DAYS + 1) / DRIFT_SPREAD_DAYS) ** 2)
PHASE = np.array([0.3, 0.7, 1, 0.7, 0.3])


@dataclass(frozen=True)
class Phases:
    """Log odds against "follicular throughout".

    A luteal phase scores `rise[its first day] + fall[its last]`.
    """

    rise: np.ndarray
    fall: np.ndarray
    height: np.ndarray  # each night above the baseline, in units of her shift; NaN without one
    by_logger: bool  # mostly, and not by a thermometer


def phases(sources: Sequence[Nights]) -> Phases:
    """The phases over sources that cover the same days. The first that has a night judges it."""
    (odds, height), *others = (_fit(nights) for nights in sources)
    for other_odds, other_height in others:
        missing = np.isnan(height)
        odds, height = np.where(missing, other_odds, odds), np.where(missing, other_height, height)
    _, quarter, half, most, high = odds
    so_far = np.cumsum(high)
    rise = np.roll(quarter, 1) + half + np.roll(most - so_far, -1)
    fall = np.roll(so_far - high + most, 1) + half + np.roll(quarter, -1)
    rise[-1], fall[0] = rise[-2], fall[1]  # where rolling wrapped around
    logged = sum(np.count_nonzero(nights.coverage) for nights in sources)
    return Phases(rise, fall, height, by_logger=bool(2 * logged > np.isfinite(height).sum()))


def _fit(nights: Nights) -> tuple[np.ndarray, np.ndarray]:
    """The log odds of each of HEIGHTS against the first, and the height itself."""
    noise = night_noise(nights.level)
    baseline, shift, luteal = _baseline_and_shift(nights, noise)
    variance = noise**2 + (SHIFT_VARIES * shift) ** 2 * (HEIGHTS > 0)
    by_level = _log_odds(np.nan_to_num(nights.level) - baseline - shift * HEIGHTS, variance)
    odds = NIGHT_WORTH * nights.worth * by_level + _by_rhythm(nights, luteal)
    return odds, (nights.level - baseline) / shift


def _by_rhythm(nights: Nights, luteal: np.ndarray) -> np.ndarray:
    """The log odds from her amplitude, as far as it differs between the phases of her levels."""
    weight = nights.amplitude_worth * (nights.worth > 0)
    if not weight.any():
        return np.zeros(len(nights))
    amplitude = np.nan_to_num(nights.amplitude)
    mean, mean_luteal = (np.average(each, weights=weight) for each in (amplitude, luteal))
    departure, phase = amplitude - mean, luteal - mean_luteal
    change = weight @ (phase * departure) / (weight @ phase**2 + UNFLATTENED_DAYS / 2)
    squares = weight @ (departure - change * phase) ** 2
    variance = (squares + UNFLATTENED_DAYS * AMPLITUDE_NOISE_CELSIUS**2) / (
        weight.sum() + UNFLATTENED_DAYS
    )
    return weight * _log_odds(departure - change * (HEIGHTS - mean_luteal), variance)


def _log_odds(misfit: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Of each of HEIGHTS against the first, by Student's t, given how far each day is from it."""
    log = -(TAILS + 1) / 2 * np.log1p(misfit**2 / variance / TAILS) - np.log(variance) / 2
    return log - log[0]


def _baseline_and_shift(nights: Nights, noise: float) -> tuple[np.ndarray, float, np.ndarray]:
    """In turn: which nights are luteal, and the baseline and the shift that follow from that."""
    level, weight = np.nan_to_num(nights.level), nights.worth
    baseline = np.nan_to_num(rolling_quantile(nights.level, BASELINE_REACH_DAYS, BASELINE_QUANTILE))
    shift, leeway = FIRST_SHIFT_CELSIUS, OUTLIER_NOISES * noise
    nearby_weight = blurred(weight, DRIFT) + 1e-9
    for _ in range(PASSES):
        above = np.clip(level - baseline, -leeway, shift + leeway)
        votes = blurred(weight * (above - shift / 2), PHASE) * shift / noise**2
        luteal = (1 + np.tanh(votes / VOTE_SCALE)) / 2
        baseline = baseline + blurred(weight * (above - shift * luteal), DRIFT) / nearby_weight
        total = weight @ (luteal * above) + USUAL_SHIFT_NIGHTS * SHIFT_CELSIUS
        shift = max(total / (weight @ luteal**2 + USUAL_SHIFT_NIGHTS), MIN_SHIFT_CELSIUS)
    return baseline, shift, luteal
