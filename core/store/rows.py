"""Rows in and out in bulk."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from core.store.database import Cursor


def among(keys: Iterable[int]) -> str:
    """A condition on user_key that zone maps can use."""
    numbers = sorted(int(key) for key in keys)
    if len(numbers) < 2:
        return f"user_key = {numbers[0]}" if numbers else "false"
    return f"user_key BETWEEN {numbers[0]} AND {numbers[-1]} AND user_key IN ({', '.join(map(str, numbers))})"


def append(cursor: Cursor, table: str, rows: pa.Table | Sequence[Mapping]) -> None:
    if len(rows):
        cursor.from_arrow(
            rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows)
        ).insert_into(table)


def groups(keys: np.ndarray) -> Iterator[tuple[int, slice]]:
    """Each value in a sorted array, with where it stands."""
    edges = (
        np.r_[0, np.flatnonzero(keys[1:] != keys[:-1]) + 1, len(keys)].tolist() if len(keys) else []
    )
    for first, after in pairwise(edges):
        yield int(keys[first]), slice(first, after)
