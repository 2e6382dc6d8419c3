"""Rows in any order, given back user by user in bounded memory: an external sort by user."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from core.importers.files import check_limit

GROUP_ROWS = 1_000_000
MAX_ROWS_OF_ONE_USER = 20_000_000


class Staging:
    def __init__(self, path: Path, dtype: np.dtype) -> None:
        self.size = 0
        self._path, self._dtype = path, dtype
        self._runs: list[
            tuple[np.ndarray, np.ndarray]
        ] = []  # its users, and the rows at which they begin and end

    def add(self, rows: np.ndarray) -> None:
        if len(rows):
            rows = by_user(rows)
            edges = user_edges(rows)
            self._runs.append((rows["user"][edges[:-1]], edges + self.size))
            self.size += len(rows)
            with self._path.open("ab") as file:
                file.write(rows.data)

    def groups(self) -> Iterator[np.ndarray]:
        """All the rows of a few users at a time, in order of user and otherwise as they were added."""
        if not self._runs:
            return
        users, counts = zip(*((users, np.diff(edges)) for users, edges in self._runs), strict=True)
        rows_of = np.bincount(np.concatenate(users), np.concatenate(counts)).astype(np.int64)
        check_limit(rows_of.max(), MAX_ROWS_OF_ONE_USER, "rows of one user")
        firsts = np.flatnonzero(np.diff((np.cumsum(rows_of) - rows_of) // GROUP_ROWS, prepend=-1))
        lowest, highest = np.array([(each[0], each[-1]) for each in users]).T
        for first, after in pairwise([*firsts, len(rows_of)]):
            runs = [
                self._runs[run] for run in np.flatnonzero((lowest < after) & (highest >= first))
            ]
            spans = [edges[np.searchsorted(users, [first, after])] for users, edges in runs]
            rows, filled = np.empty(rows_of[first:after].sum(), self._dtype), 0
            with self._path.open("rb") as file:
                for start, end in spans:
                    file.seek(start * self._dtype.itemsize)
                    file.readinto(
                        rows[filled : (filled := filled + end - start)].view(np.uint8).data
                    )
            yield by_user(rows)


def by_user(rows: np.ndarray) -> np.ndarray:
    user = rows["user"]
    return rows if (user[1:] >= user[:-1]).all() else rows.take(np.argsort(user, kind="stable"))


def each_user(rows: np.ndarray) -> dict[int, np.ndarray]:
    """`rows` are in order of user."""
    return {
        int(rows["user"][start]): rows[start:end]
        for start, end in pairwise(user_edges(rows))
        if end > start
    }


def joined(parts: list[np.ndarray], dtype: np.dtype) -> np.ndarray:
    """np.concatenate, without its slow copy of one field at a time."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(dtype)


def user_edges(rows: np.ndarray) -> np.ndarray:
    user = rows["user"]
    return np.r_[0, np.flatnonzero(user[1:] != user[:-1]) + 1, len(rows)]
