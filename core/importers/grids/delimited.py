"""CSV and its relatives. The delimiter is the one under which a header can be recognised."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from core.importers.columns import candidates
from core.importers.files import File
from core.importers.grids.grid import SAMPLE_ROWS, Block, Grid, grid_from, header_row
from core.importers.options import Field, NotATable
from core.types import Refusal

SAMPLE_BYTES = 1 << 20
BLOCK_BYTES = 4 << 20
WHOLE_DEGREES, DECIMALS = r"^\s*\d\d$", r"^\d\d?\s*$"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def open_delimited(file: File) -> Grid:
    text, encoding = _decoded_head(file)
    splits = {delimiter: _first_rows(text, delimiter) for delimiter in ",;\t|"}
    delimiter = max(splits, key=lambda delimiter: header_row(list(splits[delimiter].values()))[0])
    last_lines, rows = list(splits[delimiter]), list(splits[delimiter].values())
    _, position = header_row(rows)
    watched = (
        _open_to_decimal_commas(rows[position], rows[position + 1 :]) if delimiter == "," else []
    )
    blocks = partial(
        _parsed, file, encoding, delimiter, last_lines[position], len(rows[position]), watched
    )
    return grid_from(file.name, rows, position, blocks)


def _open_to_decimal_commas(header: list[str], rows: list[list[str]]) -> list[int]:
    """An unquoted 36,5 can fill a row exactly, and pass for 36 with a 5 in the next column.

    Returns the columns of temperatures where that shows, because the next column holds no numbers otherwise.
    """
    result = []
    for column in (
        at for at, heading in enumerate(header[:-1]) if Field.TEMPERATURE in candidates(heading)
    ):
        pairs = [
            row[column : column + 2]
            for row in rows
            if len(row) > column + 1 and row[column].strip()
        ]
        before_number = [first for first, second in pairs if re.match(DECIMALS, second)]
        split = [first for first in before_number if re.match(WHOLE_DEGREES, first)]
        if len(split) * 2 > len(pairs):
            raise Refusal(
                "Its decimal commas cannot be told from those between cells. Use points, or semicolons."
            )
        if split == before_number and not candidates(header[column + 1]):
            result.append(column)
    return result


def _without_split_decimals(
    batch: pa.RecordBatch, column: int
) -> tuple[pa.RecordBatch, dict[int, list[str]]]:
    """Such rows are set aside like overlong ones."""
    is_whole = pc.match_substring_regex(batch.column(column), WHOLE_DEGREES)
    split = pc.and_(is_whole, pc.match_substring_regex(batch.column(column + 1), DECIMALS))
    rows = {
        at: [cells[at].as_py() for cells in batch.columns]
        for at in pc.indices_nonzero(split).to_pylist()
    }
    return pa.record_batch(
        [pc.if_else(split, "", cells) for cells in batch.columns], schema=batch.schema
    ), rows


def _decoded_head(file: File) -> tuple[str, str]:
    head = file.head(SAMPLE_BYTES)
    if len(head) == SAMPLE_BYTES and b"\0" not in head:
        head = head.rpartition(b"\n")[0] or head  # not in the middle of a character
    matches = charset_normalizer.from_bytes(
        head, cp_isolation=ENCODINGS, threshold=math.inf, enable_fallback=False
    )
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or re.match(r"(?s)\s*<[?!]|%PDF|(?:.{0,30}\0){4}", str(match)):
        raise NotATable(
            "It is not a table: CSV, TSV, xlsx, Parquet and Apple Health exports can be read."
        )
    if not str(match).strip():
        raise NotATable("It is empty.")
    return str(match), "utf_8" if "utf_8" in match.could_be_from_charset else match.encoding


def _first_rows(text: str, delimiter: str) -> dict[int, list[str]]:
    """By the line on which each ends."""
    reader = csv.reader(
        io.StringIO(text[: csv.field_size_limit()], newline=None), delimiter=delimiter
    )
    return {reader.line_num: row for row in itertools.islice(reader, SAMPLE_ROWS)}  # noqa: B035


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter), [])


def _parsed(
    file: File,
    encoding: str,
    delimiter: str,
    skip: int,
    width: int,
    watched: list[int],
    positions: Sequence[int],
) -> Iterator[Block]:
    ragged: dict[int, list[str]] = {}  # by the parser's count of rows

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = _split(row.text, delimiter)
        return "skip"

    names = [str(position) for position in range(width)]
    with pa.OSFile(str(file.path)) as stream:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=BLOCK_BYTES,
                skip_rows=skip,
                column_names=names,
                encoding=encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        row = line = skip + 1
        for count, batch in enumerate(
            itertools.chain(reader, [pa.RecordBatch.from_pylist([], reader.schema)]), 1
        ):
            batch, overlong = _with_ragged(batch, ragged, row)
            heights = _heights(batch, delimiter, line)
            for column in watched:
                batch, split = _without_split_decimals(batch, column)
                overlong |= split
            lines = line + np.cumsum(heights) - heights
            columns = {position: batch.column(position) for position in positions}
            share = min(1, count * BLOCK_BYTES / stream.size())
            yield Block(
                lines, columns, {int(lines[at]): cells for at, cells in overlong.items()}, share
            )
            row, line = row + len(batch), line + int(heights.sum())


def _with_ragged(
    batch: pa.RecordBatch, ragged: dict[int, list[str]], first: int
) -> tuple[pa.RecordBatch, dict]:
    """Puts back the rows that the parser set aside: short ones filled up, overlong ones blank."""
    taken: dict[int, list[str]] = {}
    for number in sorted(ragged):
        if number - first <= len(batch) + len(taken):
            taken[number - first] = ragged.pop(number)
    if not taken:
        return batch, {}
    width = batch.num_columns
    overlong = {at: cells for at, cells in taken.items() if _is_overlong(cells, width)}
    rows = [([] if at in overlong else cells[:width]) for at, cells in taken.items()]
    extra = [
        [row[position] if position < len(row) else "" for row in rows] for position in range(width)
    ]
    order = np.insert(
        np.arange(len(batch)),
        np.array(list(taken)) - np.arange(len(taken)),
        len(batch) + np.arange(len(taken)),
    )
    return pa.concat_batches([batch, pa.record_batch(extra, schema=batch.schema)]).take(
        order
    ), overlong


def _is_overlong(cells: list[str], width: int) -> bool:
    """Empty cells at the end do no harm, unless an unquoted 36,5 has pushed them there."""
    surplus = cells[width:]
    return bool(
        "".join(surplus).strip() or (surplus and re.search(r"(^|\|)\d\d\|\d\d?\|", "|".join(cells)))
    )


def _heights(batch: pa.RecordBatch, delimiter: str, line: int) -> np.ndarray:
    """How many lines each row takes, since a quoted cell can hold line breaks."""
    heights = np.ones(len(batch), np.int64)
    for cells in batch.columns:
        if len(cells) and b"\n" in cells.buffers()[2].to_pybytes():
            swallowed = pc.index(
                pc.match_substring_regex(
                    cells, rf"\n[^\n]*\d[./-]\d+[./-]\d[^\n]*\{delimiter}[^\n]*\n"
                ),
                True,
            ).as_py()
            heights += pc.count_substring(cells, "\n").to_numpy()
            if swallowed >= 0:
                raise Refusal(
                    f"A quotation mark on line {line + heights[:swallowed].sum()} is never closed."
                )
    return heights
