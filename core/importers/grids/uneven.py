"""Rows of a CSV file that do not match its header: too short, too long, or over several lines."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.importers.grids.grid import Rows
from core.importers.options import Field
from core.importers.plain.headings import candidates
from core.types import Refusal

WHOLE_DEGREES, DECIMALS = r"^\s*\d\d$", r"^\d\d?\s*$"

SetAside = dict[int, list[str]]  # the cells of rows that cannot be read, by position in the batch


def open_to_decimal_commas(header: list[str], rows: Rows) -> list[int]:
    """The columns of temperatures in which an unquoted 36,5 can be told from 36 and a 5 beside it.

    Such a cell can fill a row exactly. It shows where the next column holds no numbers otherwise.
    """
    result = []
    for column, heading in enumerate(header[:-1]):
        if Field.TEMPERATURE not in candidates(heading):
            continue
        pairs = [row[column : column + 2] for row in rows if len(row) > column + 1]
        pairs = [pair for pair in pairs if pair[0].strip()]
        before_number = [first for first, second in pairs if re.match(DECIMALS, second)]
        split = [first for first in before_number if re.match(WHOLE_DEGREES, first)]
        if len(split) * 2 > len(pairs):
            raise Refusal(
                "Its decimal commas cannot be told from those between cells. "
                "Use points, or semicolons."
            )
        if split == before_number and not candidates(header[column + 1]):
            result.append(column)
    return result


def without_split_decimals(batch: pa.RecordBatch, column: int) -> tuple[pa.RecordBatch, SetAside]:
    """Blanks the rows in which a decimal comma has split this column's cell, and returns them."""
    is_whole = pc.match_substring_regex(batch.column(column), WHOLE_DEGREES)
    is_split = pc.and_(is_whole, pc.match_substring_regex(batch.column(column + 1), DECIMALS))
    positions = pc.indices_nonzero(is_split).to_pylist()
    rows = {at: [cells[at].as_py() for cells in batch.columns] for at in positions}
    blanked = [pc.if_else(is_split, "", cells) for cells in batch.columns]
    return pa.record_batch(blanked, schema=batch.schema), rows


def with_ragged_rows(
    batch: pa.RecordBatch, ragged: dict[int, list[str]], first_row: int
) -> tuple[pa.RecordBatch, SetAside]:
    """Puts back the rows that the parser set aside: short ones filled up, overlong ones blank."""
    taken: SetAside = {}
    for number in sorted(ragged):
        if number - first_row <= len(batch) + len(taken):
            taken[number - first_row] = ragged.pop(number)
    if not taken:
        return batch, {}
    width = batch.num_columns
    overlong = {at: cells for at, cells in taken.items() if _is_overlong(cells, width)}
    rows = [[] if at in overlong else cells for at, cells in taken.items()]
    columns = [[row[at] if at < len(row) else "" for row in rows] for at in range(width)]
    both = pa.concat_batches([batch, pa.record_batch(columns, schema=batch.schema)])
    places = np.array(list(taken)) - np.arange(len(taken))
    order = np.insert(np.arange(len(batch)), places, len(batch) + np.arange(len(taken)))
    return both.take(order), overlong


def heights(batch: pa.RecordBatch, delimiter: str, first_line: int) -> np.ndarray:
    """How many lines each row takes, since a quoted cell can hold line breaks."""
    whole_dated_row = rf"\n[^\n]*\d[./-]\d+[./-]\d[^\n]*\{delimiter}[^\n]*\n"
    result = np.ones(len(batch), np.int64)
    for cells in batch.columns:
        if not len(cells) or b"\n" not in cells.buffers()[2].to_pybytes():
            continue
        result += pc.count_substring(cells, "\n").to_numpy()
        swallowing = pc.index(pc.match_substring_regex(cells, whole_dated_row), True).as_py()
        if swallowing >= 0:
            line = first_line + result[:swallowing].sum()
            raise Refusal(f"A quotation mark on line {line} is never closed.")
    return result


def _is_overlong(cells: list[str], width: int) -> bool:
    """Empty cells at the end do no harm, unless an unquoted 36,5 has pushed them there."""
    surplus = cells[width:]
    has_split_decimal = re.search(r"(^|\|)\d\d\|\d\d?\|", "|".join(cells))
    return bool("".join(surplus).strip() or (surplus and has_split_decimal))
