"""The evidence for each pair of a rise and a rival, in one daily series.

    value(day) = baseline + a × rise(day) + b × rival(day) + noise

The baseline and the sizes a and b enter linearly, so they integrate out exactly, and so does a
doubt about the size of the noise. What is left to compute is sums over days.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

NOISE_TRUST_DAYS = 10  # what the noise that goes into the weights is worth, against the fit's own

# These matrices are too small to gain from a second thread, and the server needs the other cores.
threadpool_limits(1, "blas")


@dataclass(frozen=True)
class Patterns:
    """Candidate shapes over the days, each with a normal prior on its size."""

    heights: np.ndarray  # [day, candidate]
    mean: np.ndarray  # [candidate]
    spread: np.ndarray

    def only(self, days: int, candidates: np.ndarray | slice) -> Self:
        """These candidates, up to that day."""
        heights = self.heights[: days + 1, candidates]
        return type(self)(heights, self.mean[candidates], self.spread[candidates])


@dataclass(frozen=True)
class Observations:
    """One daily series as it is known on each of several mornings."""

    values: np.ndarray  # [day]
    precision: np.ndarray  # [morning, day]: 0 for a day that is still to come
    nights: np.ndarray  # [morning]: how many independent nights they are worth


@dataclass(frozen=True)
class Regression:
    """The fit of every pair. Arrays are [morning, rise, rival]."""

    log_evidence: np.ndarray  # up to a constant for each morning
    rival_size: np.ndarray
    rise_size_alone: np.ndarray  # with no rival
    overlap: np.ndarray  # how much of the rise's size each unit of the rival takes over

    @property
    def rise_size(self) -> np.ndarray:
        """The size of the rise beside each rival."""
        return self.rise_size_alone - self.overlap * self.rival_size


def regress(observed: Observations, rises: Patterns, rivals: Patterns) -> Regression:
    """The fit of the series with each rise and each rival, on each morning."""
    precision = observed.precision[:, None]  # [morning, 1, day]
    share = precision / np.maximum(precision.sum(axis=2, keepdims=True), np.float32(1e-9))
    # Each is [morning, day, candidate], about its mean, which takes out the baseline.
    y, x, z = (
        each - share @ each for each in (observed.values[:, None], rises.heights, rivals.heights)
    )
    weighted_y = precision * y.mT

    # First the rise alone...
    rise_prior = rises.spread**-2
    rise_precision = precision @ (x * x) + rise_prior
    rise_size = (weighted_y @ x + rises.mean * rise_prior) / rise_precision
    misfit = weighted_y @ y + rises.mean**2 * rise_prior - rise_size**2 * rise_precision

    # ...then each rival, on what the rise leaves.
    rival_prior = rivals.spread**-2
    xz = (x.mT * precision) @ z
    overlap = xz / rise_precision.mT
    rival_precision = precision @ (z * z) + rival_prior - overlap * xz
    pull = weighted_y @ z + rivals.mean * rival_prior - rise_size.mT * xz
    rival_size = pull / rival_precision
    misfit = (misfit + NOISE_TRUST_DAYS).mT + (rivals.mean**2 * rival_prior - pull * rival_size)

    narrowing = rival_precision * (rise_precision / rise_prior).mT / rival_prior
    freedom = (NOISE_TRUST_DAYS + observed.nights)[:, None, None]
    log_evidence = -0.5 * (freedom * np.log(misfit) + np.log(narrowing))
    return Regression(log_evidence, rival_size, rise_size.mT, overlap)
