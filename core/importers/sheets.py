"""CSV, workbooks and Parquet, opened alike: a header, and blocks of rows that know their line numbers."""

import csv
import datetime as dt
import io
import itertools
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import python_calamine

from core.importers.columns import candidates
from core.importers.files import GIGABYTE, MAX_ROWS, File, check_limit, is_zip
from core.importers.options import NotATable
from core.types import Refusal

SAMPLE_ROWS = 60
SAMPLE_BYTES = 1 << 20
BLOCK_BYTES = 4 << 20
BLOCK_ROWS = 1 << 18
MAX_WORKBOOK_BYTES = GIGABYTE // 2  # unpacked; unlike the others, a workbook is read whole
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
OVERLONG = "the row has more cells than the header: is there a comma outside quotes?"

Rows = list[list[str]]


@dataclass(frozen=True)
class Block:
    lines: np.ndarray
    columns: dict[int, pa.Array]  # by position
    overlong: dict[int, list[str]]  # by line, the rows that have more cells than the header
    share_read: float  # of the file, by the end of this block


@dataclass(frozen=True)
class Sheet:
    name: str
    above: Rows  # a title, or a logger's settings
    header: list[str]
    sample: Rows  # the first rows below the header
    blocks: Callable[[Sequence[int]], Iterator[Block]]  # reads these columns, from the top each time


def open_sheets(file: File) -> list[Sheet]:
    magic = file.head(4)
    if magic == b"PAR1":
        return [_parquet(file)]
    if is_zip(file) or magic == b"\xd0\xcf\x11\xe0":
        return _workbook(file)
    return [_delimited(file)]


def _header_row(rows: Rows) -> tuple[tuple[int, int], int]:
    """How much like a header the likeliest row is, and its position: most known headings, then the usual width."""
    widths = Counter(map(len, rows))
    scores = [
        (len({field for cell in row for field in _fields(cell)}) * (len(row) > 1), widths[len(row)] * _is_words(row))
        for row in rows
    ]
    return max(scores), scores.index(max(scores))


@cache
def _fields(cell: str) -> frozenset:
    return frozenset(candidates(cell)) if re.search("[A-Za-z]", cell) else frozenset()


def _is_words(row: list[str]) -> bool:
    return sum(bool(cell.strip()) for cell in row) > 1


def _sheet(name: str, rows: Rows, position: int, blocks: Callable[[Sequence[int]], Iterator[Block]]) -> Sheet:
    return Sheet(name, rows[:position], [cell.strip() for cell in rows[position]], rows[position + 1 :], blocks)


def _parquet(file: File) -> Sheet:
    metadata = pq.read_metadata(file.path)
    check_limit(metadata.num_rows, MAX_ROWS, "rows")
    schema = metadata.schema.to_arrow_schema()
    texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]

    def blocks(positions: Sequence[int], size: int = BLOCK_ROWS) -> Iterator[Block]:
        done = 0
        with pq.ParquetFile(file.path, read_dictionary=texts, pre_buffer=False) as parquet:
            for batch in parquet.iter_batches(size, columns=[schema.names[at] for at in positions], use_threads=False):
                lines = np.arange(done + 1, (done := done + len(batch)) + 1, dtype=np.uint32)
                yield Block(lines, {at: batch[schema.names[at]] for at in positions}, {}, done / metadata.num_rows)

    first = itertools.islice(blocks(range(len(schema)), SAMPLE_ROWS), 1)
    rows = [
        row for block in first for row in zip(*(cells.to_pylist() for cells in block.columns.values()), strict=True)
    ]
    return Sheet(file.name, [], schema.names, [[_text(cell) for cell in row] for row in rows], blocks)


def _workbook(file: File) -> list[Sheet]:
    if is_zip(file):
        with zipfile.ZipFile(file.path) as archive:
            check_limit(sum(member.file_size for member in archive.infolist()), MAX_WORKBOOK_BYTES, "bytes of workbook")
    with file.path.open("rb") as stream:
        book = python_calamine.CalamineWorkbook.from_filelike(stream)
    sheets = []
    for name in book.sheet_names:
        rows = [[_text(cell) for cell in row] for row in book.get_sheet_by_name(name).to_python(skip_empty_area=False)]
        if rows:
            _, position = _header_row(rows[:SAMPLE_ROWS])
            label = file.name if len(book.sheet_names) == 1 else f"{file.name}, sheet {name}"
            sheets.append(_sheet(label, rows[: position + SAMPLE_ROWS], position, partial(_cells, rows, position + 1)))
    if not sheets:
        raise NotATable("It is empty.")
    return sheets


def _cells(rows: Rows, first: int, positions: Sequence[int]) -> Iterator[Block]:
    columns = {at: pa.array([row[at] for row in rows[first:]], pa.string()) for at in positions}
    yield Block(np.arange(first, len(rows)) + 1, columns, {}, 1.0)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, dt.datetime) and cell.microsecond > 990_000:  # a spreadsheet's times are fractions of a day
        return str(cell + dt.timedelta(microseconds=10_000))
    return "" if cell is None else str(cell)


def _delimited(file: File) -> Sheet:
    head = file.head(SAMPLE_BYTES)
    if len(head) == SAMPLE_BYTES and b"\0" not in head:
        head = head.rpartition(b"\n")[0]  # not in the middle of a character
    text = charset_normalizer.from_bytes(head, cp_isolation=ENCODINGS, threshold=1, enable_fallback=False).best()
    if text is None or "\0" in str(text):
        raise NotATable("It is not a table: CSV, TSV, xlsx, Parquet and Apple Health exports can be read.")
    if not str(text).strip():
        raise NotATable("It is empty.")
    lines = list(itertools.islice(io.StringIO(str(text), newline=None), SAMPLE_ROWS))
    splits = {delimiter: [_split(line, delimiter) for line in lines] for delimiter in ",;\t|"}
    delimiter = max(splits, key=lambda delimiter: _header_row(splits[delimiter])[0])
    _, position = _header_row(splits[delimiter])
    reader = csv.reader(lines[position:], delimiter=delimiter)
    header = next(reader)
    blocks = partial(_parsed, file, text.encoding, delimiter, position + reader.line_num, len(header))
    return _sheet(file.name, [*splits[delimiter][:position], header, *reader], position, blocks)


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
    overlong = {at: cells for at, cells in taken.items() if "".join(cells[width:]).strip()}
    rows = [([] if at in overlong else cells[:width]) for at, cells in taken.items()]
    extra = [[row[position] if position < len(row) else "" for row in rows] for position in range(width)]
    order = np.insert(
        np.arange(len(batch)), np.array(list(taken)) - np.arange(len(taken)), len(batch) + np.arange(len(taken))
    )
    return pa.concat_batches([batch, pa.record_batch(extra, schema=batch.schema)]).take(order), overlong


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
