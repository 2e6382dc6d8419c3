"""Rows in and out in bulk."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from core.store.database import Cursor

FEW_ROWS = 3  # go in sooner as parameters than as an Arrow table


def among(keys: Iterable[int]) -> str:
    """A condition on user_key that zone maps can use."""
    numbers = sorted(int(key) for key in keys)
    if len(numbers) < 2:
        return f"user_key = {numbers[0]}" if numbers else "false"
    listed = ", ".join(map(str, numbers))
    return f"user_key BETWEEN {numbers[0]} AND {numbers[-1]} AND user_key IN ({listed})"


def append(cursor: Cursor, table: str, rows: pa.Table | Sequence[Mapping]) -> None:
    """Inserts rows whose columns are in the table's order. Their names do not matter."""
    if not isinstance(rows, pa.Table) and 0 < len(rows) <= FEW_ROWS:
        places = ", ".join(f"({', '.join('?' * len(row))})" for row in rows)
        cells = (cell for row in rows for cell in row.values())
        values = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
        cursor.execute(f"INSERT INTO {table} VALUES {places}", values)
    elif len(rows):
        batch = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows)
        cursor.from_arrow(batch).insert_into(table)


def groups(keys: np.ndarray) -> Iterator[tuple[int, slice]]:
    """Yields each value in a sorted array, with where it stands."""
    if not len(keys):
        return
    changes = np.flatnonzero(keys[1:] != keys[:-1]) + 1
    for first, after in pairwise([0, *changes.tolist(), len(keys)]):
        yield int(keys[first]), slice(first, after)
