"""Arithmetic on series with one value a day, where NaN is a day without one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# Of the steps between nights, this share is taken for noise, and the larger ones for shifts.
SMALL_STEP_SHARE = 0.8
NOISE_PER_SMALL_STEP = 1.2  # a standard deviation over their mean, for normal noise
USUAL_NOISE_CELSIUS, USUAL_NOISE_STEPS = 0.1, 5  # what is assumed, and what that is worth


def spans(mask: np.ndarray) -> list[tuple[int, int]]:
    """Where each run of true values begins, and the index after its end."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def around(values: np.ndarray, reach: int, outside: float = np.nan) -> np.ndarray:
    """Each day's value with those before and after it, as [day, 2 × reach + 1]."""
    edge = np.full(reach, outside)
    return sliding_window_view(np.concatenate([edge, values, edge]), 2 * reach + 1)


def lagged(values: np.ndarray, days: int) -> np.ndarray:
    """For each day, the value from so many days before."""
    return np.concatenate([np.full(days, np.nan), values])[: len(values)]


def running_mean(values: np.ndarray, days: int) -> np.ndarray:
    """The mean of each row and those before it, `days` in all, with zeros before the first."""
    total = np.cumsum(values, axis=0)
    total[days:] -= total[:-days].copy()
    return total / days


def rolling_quantile(values: np.ndarray, reach: int, share: float) -> np.ndarray:
    """For each day, a quantile of the values within `reach` days of it."""
    windows = np.sort(around(values, reach), axis=1)
    rank = (np.isfinite(windows).sum(axis=1) - 1).clip(min=0) * share
    return windows[np.arange(len(values)), rank.round().astype(int)]


def row_medians(values: np.ndarray) -> np.ndarray:
    """The median of each row, as a column. It is many times faster than `nanmedian`."""
    count = np.isfinite(values).sum(axis=1)
    ordered, row = np.sort(values, axis=1), np.arange(len(values))
    return (ordered[row, (count - 1) // 2] + ordered[row, count // 2])[:, None] / 2


def earlier_medians(values: np.ndarray, newest: int, oldest: int) -> np.ndarray:
    """For each day, the median of the values from `newest` to `oldest` days before it."""
    day = np.arange(len(values))
    ago = day[:, None] - day
    return row_medians(np.where((ago >= newest) & (ago <= oldest), values, np.nan))[:, 0]


def blurred(values: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """The values convolved with a kernel, centred and never longer than they were."""
    reach = len(kernel) // 2
    return np.convolve(values, kernel)[reach : reach + len(values)]


def night_noise(level: np.ndarray) -> float:
    """Her noise as a standard deviation, from nights two apart so that no shared swing counts."""
    steps = np.abs(level[2:] - level[:-2])
    steps = steps[np.isfinite(steps)]
    # A mean, since a thermometer that reads in tenths has a median step of 0 or 0.1.
    small = np.sort(steps)[: int(len(steps) * SMALL_STEP_SHARE)]
    total = NOISE_PER_SMALL_STEP * small.sum() + USUAL_NOISE_STEPS * USUAL_NOISE_CELSIUS
    return float(total / (len(small) + USUAL_NOISE_STEPS))


def held_for(mask: np.ndarray, days: int) -> np.ndarray:
    """True on each day of the mask, and on so many days after it."""
    return days_since(mask) <= days


def days_since(mask: np.ndarray) -> np.ndarray:
    """For each day, how long ago the mask was last true: 0 on such a day, infinite before any."""
    day = np.arange(len(mask))
    return day - np.maximum.accumulate(np.where(mask, day, -np.inf))
