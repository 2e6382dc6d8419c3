"""What each night says about the phase that she is in, whatever she logged.

A night lies at a slowly drifting baseline, or her usual shift above it, or on the way between the two.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.models.bayesian.ramp import NIGHT_WORTH, SHIFT_CELSIUS
from core.signal.nights import Nights
from core.signal.series import blurred, night_noise, rolling_quantile

RAMP = np.array([0.2, 0.5, 0.8])  # how far up the three nights of a rise are; a fall is the reverse
HEIGHTS = np.array([0, *RAMP, 1])[:, None]
MIN_SHIFT_CELSIUS = 0.18
SHIFT_VARIES = 0.15  # from cycle to cycle, as a share of itself
TAILS = 5
DRIFT = np.exp(
    -0.5 * (np.arange(-36, 37) / 14) ** 2
)  # the weights of the nights behind a day's baseline
PHASE = np.array([0.3, 0.7, 1, 0.7, 0.3])  # and of those that say which phase it is in


@dataclass(frozen=True)
class Phases:
    """Log odds against "follicular throughout". A luteal phase scores `rise[its first day] + fall[its last]`."""

    rise: np.ndarray
    fall: np.ndarray
    height: np.ndarray  # each night above the baseline, in units of her shift; NaN without one
    by_logger: bool  # mostly, and not by a thermometer


def phases(sources: Sequence[Nights]) -> Phases:
    """All cover the same days. Each night is judged by the first source that has it."""
    fits = [_fit(nights) for nights in sources]
    odds, height = fits[0]
    for other_odds, other_height in fits[1:]:
        odds, height = (
            np.where(np.isnan(height), other_odds, odds),
            np.where(np.isnan(height), other_height, height),
        )
    _, quarter, half, most, high = odds
    so_far = np.cumsum(high)
    rise = np.roll(quarter, 1) + half + np.roll(most - so_far, -1)
    fall = np.roll(so_far - high + most, 1) + half + np.roll(quarter, -1)
    rise[-1], fall[0] = rise[-2], fall[1]  # where rolling wrapped around
    logged = sum(np.count_nonzero(nights.coverage) for nights in sources)
    return Phases(rise, fall, height, bool(2 * logged > np.isfinite(height).sum()))


def _fit(nights: Nights) -> tuple[np.ndarray, np.ndarray]:
    """The log odds of each of HEIGHTS against the first, and the height itself."""
    present = np.isfinite(nights.level)
    weight = np.where(nights.coverage > 0, nights.coverage, 1) * present
    level, noise = np.nan_to_num(nights.level), night_noise(nights.level)
    baseline = np.nan_to_num(rolling_quantile(nights.level, 22, 0.25))
    shift, nearby = 0.85 * SHIFT_CELSIUS, blurred(weight, DRIFT) + 1e-9
    for _ in range(3):
        above = np.clip(level - baseline, -2.5 * noise, shift + 2.5 * noise)
        votes = blurred(weight * (above - shift / 2), PHASE) * shift / noise**2
        luteal = (1 + np.tanh(votes / 4)) / 2
        baseline = baseline + blurred(weight * (above - shift * luteal), DRIFT) / nearby
        shift = max(
            (weight @ (luteal * above) + 3 * SHIFT_CELSIUS) / (weight @ luteal**2 + 3),
            MIN_SHIFT_CELSIUS,
        )
    variance = noise**2 + (SHIFT_VARIES * shift) ** 2 * (HEIGHTS > 0)
    misfit = (level - baseline - shift * HEIGHTS) ** 2 / variance
    log = -(TAILS + 1) / 2 * np.log1p(misfit / TAILS) - np.log(variance) / 2
    return NIGHT_WORTH * weight * (log - log[0]), (nights.level - baseline) / shift
