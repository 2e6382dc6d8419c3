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
from core.importers.options import Field, NotATable
from core.importers.sheets.sheet import SAMPLE_ROWS, Block, Sheet, header_row, sheet_from
from core.types import Refusal

SAMPLE_BYTES = 1 << 20
BLOCK_BYTES = 4 << 20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def open_delimited(file: File) -> Sheet:
    text, encoding = _decoded_head(file)
    splits = {delimiter: _first_rows(text, delimiter) for delimiter in ",;\t|"}
    delimiter = max(splits, key=lambda delimiter: header_row(list(splits[delimiter].values()))[0])
    last_lines, rows = list(splits[delimiter]), list(splits[delimiter].values())
    _, position = header_row(rows)
    if delimiter == ",":
        _check_decimal_commas(rows[position], rows[position + 1 :])
    blocks = partial(_parsed, file, encoding, delimiter, last_lines[position], len(rows[position]))
    return sheet_from(file.name, rows, position, blocks)


def _check_decimal_commas(header: list[str], rows: list[list[str]]) -> None:
    """An unquoted 36,5 can fill a row exactly, and would then pass for 36 and a 5 in the next column."""
    for column in (at for at, heading in enumerate(header[:-1]) if Field.TEMPERATURE in candidates(heading)):
        pairs = [",".join(row[column : column + 2]) for row in rows if "".join(row[column : column + 1]).strip()]
        split = [pair for pair in pairs if re.fullmatch(r"\s*\d\d,\d\d?\s*", pair)]
        if len(split) * 2 > len(pairs):
            raise Refusal(f"“{split[0]}” may be one temperature or two cells. Use decimal points, or semicolons.")


def _decoded_head(file: File) -> tuple[str, str]:
    head = file.head(SAMPLE_BYTES)
    if len(head) == SAMPLE_BYTES and b"\0" not in head:
        head = head.rpartition(b"\n")[0] or head  # not in the middle of a character
    matches = charset_normalizer.from_bytes(head, cp_isolation=ENCODINGS, threshold=math.inf, enable_fallback=False)
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or re.match(r"(?s)\s*<[?!]|%PDF|(?:.{0,30}\0){4}", str(match)):
        raise NotATable("It is not a table: CSV, TSV, xlsx, Parquet and Apple Health exports can be read.")
    if not str(match).strip():
        raise NotATable("It is empty.")
    return str(match), "utf_8" if "utf_8" in match.could_be_from_charset else match.encoding


def _first_rows(text: str, delimiter: str) -> dict[int, list[str]]:
    """By the line on which each ends."""
    reader = csv.reader(io.StringIO(text[: csv.field_size_limit()], newline=None), delimiter=delimiter)
    return {reader.line_num: row for row in itertools.islice(reader, SAMPLE_ROWS)}  # noqa: B035


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter), [])


def _parsed(
    file: File, encoding: str, delimiter: str, skip: int, width: int, positions: Sequence[int]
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
                use_threads=False, block_size=BLOCK_BYTES, skip_rows=skip, column_names=names, encoding=encoding
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        row = line = skip + 1
        for count, batch in enumerate(itertools.chain(reader, [pa.RecordBatch.from_pylist([], reader.schema)]), 1):
            batch, overlong = _with_ragged(batch, ragged, row)
            heights = _heights(batch, delimiter, line)
            lines = line + np.cumsum(heights) - heights
            columns = {position: batch.column(position) for position in positions}
            share = min(1, count * BLOCK_BYTES / stream.size())
            yield Block(lines, columns, {int(lines[at]): cells for at, cells in overlong.items()}, share)
            row, line = row + len(batch), line + int(heights.sum())


def _with_ragged(batch: pa.RecordBatch, ragged: dict[int, list[str]], first: int) -> tuple[pa.RecordBatch, dict]:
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
    extra = [[row[position] if position < len(row) else "" for row in rows] for position in range(width)]
    order = np.insert(
        np.arange(len(batch)), np.array(list(taken)) - np.arange(len(taken)), len(batch) + np.arange(len(taken))
    )
    return pa.concat_batches([batch, pa.record_batch(extra, schema=batch.schema)]).take(order), overlong


def _is_overlong(cells: list[str], width: int) -> bool:
    """Empty cells at the end do no harm, unless an unquoted 36,5 has pushed them there."""
    surplus = cells[width:]
    return bool("".join(surplus).strip() or (surplus and re.search(r"(^|\|)\d\d\|\d\d?\|", "|".join(cells))))


def _heights(batch: pa.RecordBatch, delimiter: str, line: int) -> np.ndarray:
    """How many lines each row takes, since a quoted cell can hold line breaks."""
    heights = np.ones(len(batch), np.int64)
    for cells in batch.columns:
        if len(cells) and b"\n" in cells.buffers()[2].to_pybytes():
            swallowed = pc.index(
                pc.match_substring_regex(cells, rf"\n[^\n]*\d[./-]\d+[./-]\d[^\n]*\{delimiter}[^\n]*\n"), True
            ).as_py()
            heights += pc.count_substring(cells, "\n").to_numpy()
            if swallowed >= 0:
                raise Refusal(f"A quotation mark on line {line + heights[:swallowed].sum()} is never closed.")
    return heights
