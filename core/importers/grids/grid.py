"""A header, and blocks of rows that know their line numbers."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core.importers.columns import candidates
from core.importers.options import DATE_FIELDS

SAMPLE_ROWS = 60
OVERLONG = "the cells do not match the header: is there a comma outside quotes?"

Rows = list[list[str]]


@dataclass(frozen=True)
class Block:
    lines: np.ndarray
    columns: dict[int, pa.Array]  # by position
    overlong: dict[int, list[str]]  # by line, the rows that have more cells than the header
    share_read: float  # of the file, by the end of this block


@dataclass(frozen=True)
class Grid:
    name: str
    above: Rows  # a title, or a logger's settings
    header: list[str]
    sample: Rows  # the first rows below the header
    blocks: Callable[
        [Sequence[int]], Iterator[Block]
    ]  # reads these columns, from the top each time


def header_row(rows: Rows) -> tuple[tuple[bool, int, int], int]:
    """How much like a header the likeliest row is, and its position: most known headings, then the usual width."""
    widths = Counter(map(len, rows))
    known = [
        set() if holds_a_date(row) else {field for cell in row for field in _fields(cell)}
        for row in rows
    ]
    scores = [
        (
            len(fields) > 1 and bool(fields & DATE_FIELDS),
            len(fields) * _is_words(row),
            widths[len(row)] * _is_words(row),
        )
        for row, fields in zip(rows, known, strict=True)
    ]
    return max(scores), scores.index(max(scores))


def holds_a_date(row: list[str]) -> bool:
    return any(re.match(r"\s*\d+[./-]\d+[./-]\d+", cell) for cell in row)


@lru_cache(maxsize=4096)
def _fields(cell: str) -> frozenset:
    return frozenset(candidates(cell)) if re.search("[A-Za-z]", cell) else frozenset()


def _is_words(row: list[str]) -> bool:
    return sum(bool(cell.strip()) for cell in row) > 1


def grid_from(
    name: str, rows: Rows, position: int, blocks: Callable[[Sequence[int]], Iterator[Block]]
) -> Grid:
    return Grid(
        name,
        rows[:position],
        [cell.strip() for cell in rows[position]],
        rows[position + 1 :],
        blocks,
    )


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if (
        isinstance(cell, dt.datetime) and cell.microsecond > 990_000
    ):  # a spreadsheet's times are fractions of a day
        return str(cell + dt.timedelta(microseconds=10_000))
    return "" if cell is None else str(cell)
