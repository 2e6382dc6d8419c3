"""Rows in any order, given back user by user in bounded memory: an external sort by user."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.importers.files import check_limit

GROUP_ROWS = 1_000_000
MAX_ROWS_OF_ONE_USER = 20_000_000


class _SortedRun(NamedTuple):
    """Rows that were added together, in order of user."""

    users: np.ndarray
    edges: np.ndarray  # the rows of the scratch file at which each user begins, and the last ends


class Staging:
    """A scratch file of readings or entries."""

    def __init__(self, path: Path, dtype: np.dtype) -> None:
        self.size = 0
        self._path, self._dtype = path, dtype
        self._runs: list[_SortedRun] = []

    def add(self, rows: np.ndarray) -> None:
        """Appends rows, in any order."""
        if not len(rows):
            return
        rows = _by_user(rows)
        edges = user_edges(rows)
        self._runs.append(_SortedRun(rows["user"][edges[:-1]], edges + self.size))
        self.size += len(rows)
        with self._path.open("ab") as file:
            file.write(rows.data)

    def groups(self) -> Iterator[np.ndarray]:
        """Yields all rows of a few users at a time, by user and otherwise as they were added."""
        if not self._runs:
            return
        users = np.concatenate([run.users for run in self._runs])
        counts = np.concatenate([np.diff(run.edges) for run in self._runs])
        rows_of = np.bincount(users, counts).astype(np.int64)
        check_limit(rows_of.max(), MAX_ROWS_OF_ONE_USER, "rows of one user")
        group_of = (np.cumsum(rows_of) - rows_of) // GROUP_ROWS
        firsts = np.flatnonzero(np.diff(group_of, prepend=-1))
        lowest, highest = np.array([run.users[[0, -1]] for run in self._runs]).T
        for first, after in pairwise([*firsts, len(rows_of)]):
            runs = [self._runs[n] for n in np.flatnonzero((lowest < after) & (highest >= first))]
            spans = [run.edges[np.searchsorted(run.users, [first, after])] for run in runs]
            yield _by_user(self._read(spans))

    def _read(self, spans: list[np.ndarray]) -> np.ndarray:
        rows = np.empty(sum(end - start for start, end in spans), self._dtype)
        filled = 0
        with self._path.open("rb") as file:
            for start, end in spans:
                file.seek(start * self._dtype.itemsize)
                file.readinto(rows[filled : filled + end - start].view(np.uint8).data)
                filled += end - start
        return rows


def _by_user(rows: np.ndarray) -> np.ndarray:
    user = rows["user"]
    return rows if (user[1:] >= user[:-1]).all() else rows.take(np.argsort(user, kind="stable"))


def each_user(rows: np.ndarray) -> dict[int, np.ndarray]:
    """Splits rows that are in order of user, by her number."""
    return {
        int(rows["user"][start]): rows[start:end]
        for start, end in pairwise(user_edges(rows))
        if end > start
    }


def joined(parts: list[np.ndarray], dtype: np.dtype) -> np.ndarray:
    """Concatenates rows, without NumPy's slow copy of one field at a time."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(dtype)


def user_edges(rows: np.ndarray) -> np.ndarray:
    """The positions at which each user's rows begin, and then the number of rows."""
    user = rows["user"]
    changes = np.flatnonzero(user[1:] != user[:-1]) + 1
    return np.concatenate([[0], changes, [len(rows)]])
