"""Intervals over users, by the Poisson bootstrap.

One user's cycles are alike, so it is users who are resampled. Each counts a Poisson number of
times in each resample, which needs no list of users: they can stream by.
"""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BeforeValidator

MIN_USERS_FOR_INTERVAL = 5
INTERVAL_PERCENTILES = (2.5, 97.5)
KEPT_DECIMALS = 5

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
