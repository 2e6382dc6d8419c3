"""The likelihood of a luteal rise.

    level(day) = baseline + shift × rise(day − ovulation) + noise

Every day of ovulation is tried with several shapes of rise and sizes of noise. Baseline and shift enter linearly,
so they integrate out exactly. An anovulatory cycle is the same model with a shift near zero. All that this needs
is sums over days: their totals give an estimate, and their running totals every morning's forecast.
"""

from dataclasses import dataclass

import numpy as np

from core.models.priors import DAYS

SHIFT_CELSIUS = 0.36
NOISE_CELSIUS = np.array([0.05, 0.075, 0.11, 0.16, 0.24, 0.36])
# Neighbouring nights share slow swings, so each is worth less than an independent one.
NIGHT_WORTH = 0.75


@dataclass(frozen=True)
class Ramp:
    """What to expect of one kind of measurement."""

    onset_days: np.ndarray  # for each shape of rise, from the morning of ovulation
    rise_days: np.ndarray
    shape_share: np.ndarray
    noise_share: np.ndarray  # over NOISE_CELSIUS
    shift_celsius: tuple[float, float]  # mean and spread
    no_shift_celsius: tuple[float, float]  # of what passes for a rise in an anovulatory cycle

    def rises(self, days: int) -> np.ndarray:
        """[morning, ovulation day, shape], from 0 to 1. The last ovulation day stands for all still to come."""
        since = np.arange(1, days + 1)[:, None] - DAYS[:days]
        return np.clip((since[..., None] - self.onset_days) / self.rise_days, 0, 1)

    def likelihood(
        self, level: np.ndarray, weight: np.ndarray, mornings: slice
    ) -> tuple[np.ndarray, np.ndarray]:
        """With a shift and without one: [morning, ovulation day, shape], up to a factor for each morning."""
        nights, *squares = _running_squares(self.rises(len(level)), level, weight, mornings)
        precision = (NIGHT_WORTH / NOISE_CELSIUS**2)[:, None, None, None]
        xx, xy, yy = (square * precision for square in squares)
        common = NIGHT_WORTH * np.maximum(nights - 1, 0) * np.log(precision) - yy
        logs = []
        for mean, spread in self.shift_celsius, self.no_shift_celsius:
            narrowing = 1 + spread**2 * xx
            gain = mean * (2 * xy - mean * xx) + (spread * (xy - mean * xx)) ** 2 / narrowing
            logs.append(common + gain - np.log(narrowing))
        log = np.array(logs) / 2  # [shift or none, noise, morning, ovulation day, shape]
        relative = np.exp(np.maximum(log - log.max(axis=(0, 1, 3, 4), keepdims=True), -200))
        with_shift, without = np.einsum(
            "hnmds,n,s->hmds", relative, self.noise_share, self.shape_share
        )
        return with_shift, without


def _running_squares(
    rises: np.ndarray, level: np.ndarray, weight: np.ndarray, mornings: slice
) -> list[np.ndarray]:
    """The count of nights, then the weighted products about the mean of rise (x) and level (y): xx, xy, yy."""
    w, y = weight[:, None, None], level[:, None, None]
    wx = w * rises
    nights, sw, sx, sy, sxx, sxy, syy = (
        np.cumsum(term, axis=0)[mornings]
        for term in (w > 0, w, wx, w * y, wx * rises, wx * y, w * y * y)
    )
    sw = np.maximum(sw, 1e-9)
    return [nights, sxx - sx * sx / sw, sxy - sx * sy / sw, syy - sy * sy / sw]


# Ovulation falls at any hour. The rise shows some 8 hours later and takes 2–3 days, or longer in a few.
LOGGER = Ramp(
    onset_days=np.array([0.6, 0.4, 0.2, 0.1]),
    rise_days=np.array([1.5, 2.5, 3.7, 5.5]),
    shape_share=np.array([0.2, 0.45, 0.27, 0.08]),
    noise_share=np.array([0.15, 0.4, 0.3, 0.1, 0.04, 0.01]),
    shift_celsius=(SHIFT_CELSIUS, 0.09),
    no_shift_celsius=(0.04, 0.08),
)
# Real waking temperatures (the QUIDEL cohort) are noisier. Their shifts vary more, and level off after about 5 days.
THERMOMETER = Ramp(
    onset_days=np.array([1.5, 1.1, 0.6, 0.2]),
    rise_days=np.array([1.5, 2.8, 4.5, 7.0]),
    shape_share=np.array([0.15, 0.35, 0.35, 0.15]),
    noise_share=np.array([0.03, 0.17, 0.4, 0.28, 0.09, 0.03]),
    shift_celsius=(0.33, 0.14),
    no_shift_celsius=(0.0, 0.05),
)
