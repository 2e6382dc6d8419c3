"""The sharpest lasting change in each day's readings. A sensor can step at once; a body cannot."""

import numpy as np

from core.signal.series import row_medians

MAX_APART_SECONDS = 16 * 60  # across a longer gap, the body itself may have moved
MIN_CHANGES = 24  # in a day, before their usual size can be told
WINDOW = np.arange(-3, 3)  # the three readings before a change, and the three after


def largest_jumps(
    centi: np.ndarray, second: np.ndarray, good: np.ndarray, firsts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each day's largest jump between two readings, and the usual size of a change: its jitter.

    `firsts` is where each day begins. Both results are in hundredths of a degree, and 0 on a day
    with too few readings. The climb of exercise and a lone spike are no jumps.
    """
    change = np.diff(centi, prepend=centi[:1]).astype(np.int32)
    adjacent = good & np.roll(good, 1) & (np.diff(second, prepend=0) <= MAX_APART_SECONDS)
    adjacent[firsts] = False
    size = np.abs(change) * adjacent
    changes = np.add.reduceat(adjacent, firsts, dtype=np.int32)
    jitter = np.sqrt(np.add.reduceat(size * size, firsts) / np.maximum(changes, 1))

    counts = np.diff(firsts, append=len(centi))
    largest = np.flatnonzero(size == np.repeat(np.maximum.reduceat(size, firsts), counts))
    at = largest[np.searchsorted(largest, firsts)]
    around = np.clip(at[:, None] + WINDOW, firsts[:, None], (firsts + counts - 1)[:, None])
    before, after = np.split(centi[around].astype(float), 2, axis=1)
    climb = (before[:, -1] - before[:, 0] + after[:, -1] - after[:, 0]) / (len(WINDOW) - 2)
    lasting = (row_medians(after) - row_medians(before))[:, 0]
    is_jump = good[around].all(axis=1) & (2 * lasting * np.sign(change[at]) > size[at])

    known = changes >= MIN_CHANGES
    return np.where(known & is_jump, change[at] - climb, 0).round(), jitter * known
