"""The luteal rise: its shapes, and what it does to her level and to her daily amplitude."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from core.models.bayesian.regression import Patterns
from core.models.interface import CycleView
from core.models.priors import DAYS, plausible

SHIFT_CELSIUS = 0.36  # in `Nights.level`; about 0.3 in the 24-hour mean, and 0.43 at night
# The luteal phase takes 30–40% off an amplitude of 0.35–0.5 °C, in studies of a few women.
FLATTENING_CELSIUS = (0.1, 0.07)  # mean and spread
NO_FLATTENING_SPREAD = 0.03
CYCLE_TO_CYCLE_CELSIUS = 0.065  # how much her own shift varies; tuned on the simulator
RECENT_CYCLES = 6


@dataclass(frozen=True)
class Rise:
    """What to expect of one kind of measurement.

    The last shape is what passes for a rise in an anovulatory cycle.
    """

    onset_days: tuple[float, ...]  # for each shape, from the morning of ovulation
    rise_days: tuple[float, ...]
    shape_share: tuple[float, ...]  # among the ovulatory shapes
    noise_celsius: float  # of a night's level
    shift_celsius: tuple[float, float]  # mean and spread
    no_shift_celsius: tuple[float, float]
    flattening_celsius: float = FLATTENING_CELSIUS[0]

    @property
    def shapes(self) -> int:
        """The number of shapes, the anovulatory one included."""
        return len(self.onset_days)

    def patterns(self, days: int) -> tuple[Patterns, Patterns]:
        """The rise in her level and in her amplitude, by ovulation day and then by shape."""
        heights = _heights(self.onset_days, self.rise_days)[: days + 1, : days * self.shapes]
        flattening = (-self.flattening_celsius, FLATTENING_CELSIUS[1])

        def with_prior(ovulatory: tuple[float, float], other: tuple[float, float]) -> Patterns:
            by_shape = np.array([ovulatory] * (self.shapes - 1) + [other], np.float32)
            return Patterns(heights, *np.tile(by_shape.T, days))

        level = with_prior(self.shift_celsius, self.no_shift_celsius)
        return level, with_prior(flattening, (0, NO_FLATTENING_SPREAD))

    def hers(self, cycle: CycleView) -> Self:
        """The rise with the shift, flattening and noise of her earlier cycles."""
        alike = [past for past in plausible(cycle.history) if past.source is cycle.nights.source]
        dated = [past for past in alike if past.ovulation_day][-RECENT_CYCLES:]
        shifts = [past.shift_celsius for past in dated if past.shift_celsius]
        flattenings = [past.flattening_celsius for past in dated if past.flattening_celsius]
        noises = [past.noise_celsius for past in alike if past.noise_celsius][-RECENT_CYCLES:]
        usual, between_women = self.shift_celsius
        spread = np.hypot(CYCLE_TO_CYCLE_CELSIUS, between_women / np.sqrt(2 + len(shifts)))
        return replace(
            self,
            shift_celsius=(float(np.mean([usual, *shifts])), float(spread)),
            flattening_celsius=float(np.mean([self.flattening_celsius, *flattenings])),
            noise_celsius=float(np.median([self.noise_celsius, *noises, *noises])),
        )


@cache
def _heights(onset_days: tuple[float, ...], rise_days: tuple[float, ...]) -> np.ndarray:
    """How far up the rise is, from 0 to 1, as [morning from 0, ovulation day × shape]."""
    since = np.append(0, DAYS)[:, None] - DAYS
    heights = (since[..., None] - np.array(onset_days)) / np.array(rise_days)
    return heights.clip(0, 1).reshape(len(since), -1).astype(np.float32)


# Ovulation falls at any hour. The rise shows some 8 hours later (de Mouzon 1984) and takes 2–3
# days, or longer in a few.
LOGGER = Rise(
    onset_days=(0.5, 0.4, 0.15, 0.4),
    rise_days=(1.2, 2.6, 4.3, 2.6),
    shape_share=(0.15, 0.58, 0.27),
    noise_celsius=0.085,
    shift_celsius=(SHIFT_CELSIUS, 0.11),
    no_shift_celsius=(0.02, 0.06),
)
# Real waking temperatures (the QUIDEL cohort) are noisier. Their shifts vary more, and level off
# after about 5 days.
THERMOMETER = Rise(
    onset_days=(1.4, 0.9, 0.4, 0.9),
    rise_days=(1.1, 3.2, 5.8, 3.4),
    shape_share=(0.18, 0.54, 0.28),
    noise_celsius=0.12,
    shift_celsius=(0.33, 0.13),
    no_shift_celsius=(0.0, 0.05),
)
