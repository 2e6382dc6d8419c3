"""Years that are mistyped but possible, such as 2041 for 2014, which would stretch a record."""

import datetime as dt
from itertools import pairwise

import numpy as np

from core.importers.cells.dates import EPOCH
from core.importers.cells.sequences import MAX_STRAY_ROWS, MIN_ROWS_FOR_A_STRAY, YEAR_DAYS
from core.signal.quality import DAY_SECONDS

APART_DAYS = 180
NEIGHBOURS_DAYS = 90
SLACK_DAYS = 3
FAR_YEARS = 10


def mistyped_years(rows: np.ndarray, today: dt.date) -> np.ndarray:
    """The positions of such rows among one user's, which are in order of time.

    Only a few rows that lie far from her others can be mistyped.
    """
    at = rows["at"]
    edges = [0, *(np.flatnonzero(np.diff(at) > APART_DAYS * DAY_SECONDS) + 1), len(rows)]
    small = [
        np.arange(start, end) for start, end in pairwise(edges) if end - start <= MAX_STRAY_ROWS
    ]
    strays = [
        island for island in small if _is_stray(rows, island, np.diff(edges), (today - EPOCH).days)
    ]
    return np.concatenate([np.zeros(0, np.int64), *strays])


def _is_stray(rows: np.ndarray, island: np.ndarray, sizes: np.ndarray, today: int) -> bool:
    """`sizes` are those of all her stretches of rows, this island among them."""
    days = rows["at"].astype(np.int64) // DAY_SECONDS
    is_larger = np.repeat(sizes, sizes) > len(island)
    day, others = days[island[0]], days[is_larger]
    if day > today + YEAR_DAYS:
        return True
    if len(others) < MIN_ROWS_FOR_A_STRAY * len(island):
        return False
    if (
        day > today + SLACK_DAYS >= others.min()
        or np.abs(others - day).min() > FAR_YEARS * YEAR_DAYS
    ):
        return True
    return _fits_between(day, _neighbours(rows, days, rows[island[0]], is_larger))


def _neighbours(
    rows: np.ndarray, days: np.ndarray, own: np.void, trusted: np.ndarray
) -> np.ndarray:
    """The days of the trusted rows just above and below this one, if its file is out of order."""
    in_file = np.flatnonzero(rows["file"] == own["file"])
    in_file = in_file[np.argsort(rows["line"][in_file], kind="stable")]
    steps = np.diff(days[in_file])
    if (steps >= 0).all() or (steps <= 0).all():
        return days[:0]
    others = in_file[trusted[in_file]]
    place = np.searchsorted(rows["line"][others], own["line"])
    return days[others[max(place - 1, 0) : place + 1]]


def _fits_between(day: int, neighbours: np.ndarray) -> bool:
    """Whether another year would put the day where its place in the file says."""
    if not len(neighbours) or np.ptp(neighbours) > NEIGHBOURS_DAYS:
        return False
    mended = day + round((neighbours.mean() - day) / YEAR_DAYS) * YEAR_DAYS
    return bool(neighbours.min() - SLACK_DAYS <= mended <= neighbours.max() + SLACK_DAYS)
