"""Intervals over users, by the Poisson bootstrap.

One user's cycles are alike, so it is users who are resampled. Each counts a Poisson number of
times in each resample, which needs no list of users: they can stream by.
"""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BeforeValidator

MIN_USERS_FOR_INTERVAL = 5
INTERVAL_PERCENTILES = (2.5, 97.5)
KEPT_DECIMALS = 5
SUMMED_AT_ONCE_USERS = 64  # as one product of matrices

# In JSON, an unknown number is null.
MaybeNumber = Annotated[float, BeforeValidator(lambda value: np.nan if value is None else value)]


class Measure(NamedTuple):
    """A value with its 95% interval over users. Each is NaN where it is unknown."""

    value: MaybeNumber
    low: MaybeNumber
    high: MaybeNumber

    @property
    def excludes_zero(self) -> bool:
        """Whether there is an interval, and it lies on one side of zero."""
        return self.low > 0 or self.high < 0


class Resampler:
    """Says how often each next user counts. Two of them give the same answers in the same order."""

    def __init__(self, resamples: int) -> None:
        self._resamples = resamples
        self._rng = np.random.default_rng(0)

    def next_weights(self) -> np.ndarray:
        """One for the data as they are, and then her count in each resample."""
        return np.r_[1, self._rng.poisson(1, self._resamples)].astype(float)


class ResampledSums:
    """Sums over users, as they are and in each resample."""

    def __init__(self) -> None:
        self.users = 0
        self._sums: dict[str, np.ndarray] = {}
        self._waiting: list[tuple[np.ndarray, Mapping[str, np.ndarray]]] = []

    def add(self, weights: np.ndarray, values: Mapping[str, np.ndarray]) -> None:
        """Counts one user's values as often as her weights say."""
        self.users += 1
        self._waiting.append((weights, values))
        if len(self._waiting) == SUMMED_AT_ONCE_USERS:
            self.sums()

    def sums(self) -> dict[str, np.ndarray]:
        """Each sum so far, behind an axis of resamples."""
        if self._waiting:
            weights, by_user = zip(*self._waiting, strict=True)
            for name in by_user[0]:
                values = np.array([hers[name] for hers in by_user], float)
                added = np.tensordot(np.transpose(weights), values, axes=1)
                self._sums[name] = self._sums.get(name, 0) + added
            self._waiting = []
        return self._sums


def with_interval(values: np.ndarray, users: int) -> Measure:
    """Sums up a measure's value in the data as they are, followed by its values in resamples."""
    resampled = values[1:][np.isfinite(values[1:])]
    low = high = np.nan
    if users >= MIN_USERS_FOR_INTERVAL and len(resampled):
        low, high = np.percentile(resampled, INTERVAL_PERCENTILES)
    return Measure(*(round(float(each), KEPT_DECIMALS) for each in (values[0], low, high)))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divides, and gives NaN where there is nothing to divide by."""
    return part / np.where(whole > 0, whole, np.nan)
