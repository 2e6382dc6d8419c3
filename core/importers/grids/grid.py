"""A header, and blocks of rows that know their line numbers."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from core.importers.options import ColumnNames, TableTop

SAMPLE_ROWS = 60
MAX_COLUMNS = 2000
OVERLONG = "the cells do not match the header: is there a comma outside quotes?"
# A spreadsheet's times are fractions of a day, and can fall this short of a whole second.
ROUNDING = dt.timedelta(milliseconds=10)

Rows = list[list[str]]


@dataclass(frozen=True)
class Block:
    """Consecutive rows of a grid."""

    lines: np.ndarray
    columns: dict[int, pa.Array]  # by position
    overlong: dict[int, list[str]]  # by line, the rows that have more cells than the header
    share_read: float  # of the file, by the end of this block


ReadBlocks = Callable[[Sequence[int]], Iterator[Block]]  # these columns, from the top each time


@dataclass(frozen=True)
class Grid:
    """The cells of one table as a file has them, before anything is known of their meaning."""

    name: str
    above: Rows  # a title, or a logger's settings
    header: list[str]
    sample: Rows  # the first rows below the header
    blocks: ReadBlocks
    is_json: bool = False

    def first_values(self, position: int) -> list[str]:
        """The cells of a column in the sample that are not empty."""
        cells = (row[position].strip() for row in self.sample if position < len(row))
        return [cell for cell in cells if cell]

    def top(self, columns: ColumnNames) -> TableTop:
        """Its first rows, to show beside the way in which its columns are read."""
        return TableTop(self.above, self.header, self.sample, columns)


def grid_from(name: str, rows: Rows, position: int, blocks: ReadBlocks) -> Grid:
    """The grid whose header is the row at this position."""
    header = [cell.strip() for cell in rows[position]]
    sample = rows[position + 1 : position + 1 + SAMPLE_ROWS]
    return Grid(name, rows[:position], header, sample, blocks)


def grid_in_memory(name: str, rows: Rows, position: int, first_line: int = 1) -> Grid:
    """A grid of rows that have all been read, and are equally wide."""
    blocks = partial(_one_block, rows[position + 1 :], first_line + position + 1)
    return grid_from(name, rows, position, blocks)


def cell_text(cell: object) -> str:
    """A typed cell as a CSV file would have it."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, dt.datetime) and (cell + ROUNDING).second != cell.second:
        return str(cell + ROUNDING)
    return "" if cell is None else str(cell)


def _one_block(rows: Rows, first_line: int, positions: Sequence[int]) -> Iterator[Block]:
    columns = {at: pa.array([row[at] for row in rows], pa.string()) for at in positions}
    yield Block(np.arange(len(rows)) + first_line, columns, {}, 1.0)
