"""Arithmetic on series with one value a day, where NaN is a day without one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def spans(mask: np.ndarray) -> list[tuple[int, int]]:
    """Where each run of true values begins, and the index after its end."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def around(values: np.ndarray, reach: int, outside: float = np.nan) -> np.ndarray:
    """[day, 2 × reach + 1]: each day's value with those before and after it."""
    edge = np.full(reach, outside)
    return sliding_window_view(np.concatenate([edge, values, edge]), 2 * reach + 1)


def rolling_quantile(values: np.ndarray, reach: int, share: float) -> np.ndarray:
    windows = np.sort(around(values, reach), axis=1)
    rank = (np.isfinite(windows).sum(axis=1) - 1).clip(min=0) * share
    return windows[np.arange(len(values)), rank.round().astype(int)]


def blurred(values: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Like `np.convolve(..., "same")`, but never longer than `values`."""
    reach = len(kernel) // 2
    return np.convolve(values, kernel)[reach : reach + len(values)]


def night_noise(level: np.ndarray) -> float:
    """A standard deviation, from nights two apart so that neither a shift nor a shared swing counts."""
    steps = np.abs(level[2:] - level[:-2])
    steps = steps[np.isfinite(steps)]
    # The lower steps' mean, since a thermometer that reads in tenths has a median step of 0 or 0.1.
    small = np.sort(steps)[: len(steps) * 4 // 5]
    return float((1.2 * small.sum() + 5 * 0.1) / (len(small) + 5))
