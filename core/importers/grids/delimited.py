"""CSV and its relatives. The delimiter is the one under which a header can be recognised."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from core.importers.files import File
from core.importers.grids import uneven
from core.importers.grids.grid import SAMPLE_ROWS, Block, Grid, grid_from
from core.importers.grids.header import find_header
from core.importers.options import NotATable, UnknownTable

SAMPLE_BYTES = 1 << 20
BLOCK_BYTES = 4 << 20
DELIMITERS = ",;\t|"
USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # of those that fit a file, the first is taken
ASK_ENCODING = (
    "Give its encoding (--encoding cp1250 for Central European, cp1251 for Cyrillic, "
    "cp932 for Japanese, gb18030 for Chinese, or any other)."
)
NO_TABLE = "It is not a table: CSV, TSV, xlsx, Parquet, JSON and Apple Health exports can be read."
_MARKUP_OR_BINARY = re.compile(rb"(?s)\s*<[?!]|%PDF|\x89PNG|\xff\xd8\xff|.*?\0\0\0")


def open_delimited(file: File, encoding: str | None, header_row: int | None) -> Grid:
    """The one grid of a text file."""
    text, encoding = _decoded_head(file, encoding)
    splits = {each: _first_rows(text, each, header_row) for each in DELIMITERS}
    headers = {each: find_header(list(splits[each].values()), header_row) for each in DELIMITERS}
    delimiter = max(DELIMITERS, key=lambda each: headers[each][1])
    position = headers[delimiter][0]
    last_lines, rows = list(splits[delimiter]), list(splits[delimiter].values())
    header, below = rows[position], rows[position + 1 :]
    watched = uneven.open_to_decimal_commas(header, below) if delimiter == "," else []
    reader = _Reader(file, encoding, delimiter, last_lines[position], len(header), watched)
    return grid_from(file.name, rows, position, reader.blocks)


def _decoded_head(file: File, encoding: str | None) -> tuple[str, str]:
    """The beginning of the file as text, and the encoding of all of it."""
    sample = _sample(file)
    if _MARKUP_OR_BINARY.match(sample):
        raise NotATable(NO_TABLE)
    # A given encoding is for all the files of an import, and some of those may be Unicode.
    names = [encoding, "utf_8", "utf_16"] if encoding else USUAL_ENCODINGS
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=names, threshold=math.inf, enable_fallback=False
    )
    fitting = {name: match for match in matches for name in match.could_be_from_charset}
    name = "utf_8" if "utf_8" in fitting else next(iter(fitting), None)
    if name is None:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise UnknownTable(f"It is not a table of text in {tried}. {ASK_ENCODING}", "encoding")
    text = str(fitting[name])
    if "\0" in text[:100]:
        raise NotATable(NO_TABLE)
    if not text.strip():
        raise NotATable("It is empty.")
    return text, name


def _sample(file: File) -> bytes:
    """The file's first lines, followed by the first that are more than ASCII if these are not."""
    with file.path.open("rb") as stream:
        head = stream.read(SAMPLE_BYTES)
        if b"\0" in head:
            return head  # UTF-16, in which a line does not end with its line feed
        head += stream.readline(SAMPLE_BYTES)
        if not head.isascii():
            return head
        later = iter(lambda: stream.read(SAMPLE_BYTES) + stream.readline(SAMPLE_BYTES), b"")
        return head + next(itertools.filterfalse(bytes.isascii, later), b"")


def _first_rows(text: str, delimiter: str, header_row: int | None) -> dict[int, list[str]]:
    """The rows to look for a header in and those just below, by the line on which each ends."""
    stream = io.StringIO(text[: csv.field_size_limit()], newline=None)
    reader = csv.reader(stream, delimiter=delimiter)
    rows = itertools.islice(reader, max(header_row or 0, 0) + SAMPLE_ROWS)
    return dict((reader.line_num, row) for row in rows)  # noqa: C402 (the key changes as it reads)


@dataclass(frozen=True)
class _Reader:
    """Streams the rows below the header."""

    file: File
    encoding: str
    delimiter: str
    skipped_lines: int
    width: int
    watched: list[int]  # the columns in which a decimal comma could split a cell unseen

    def blocks(self, positions: Sequence[int]) -> Iterator[Block]:
        ragged: dict[int, list[str]] = {}  # by the parser's count of rows
        row = line = self.skipped_lines + 1
        with pa.OSFile(str(self.file.path)) as stream:
            for count, batch in enumerate(self._batches(stream, ragged), start=1):
                batch, overlong = uneven.with_ragged_rows(batch, ragged, row)
                heights = uneven.heights(batch, self.delimiter, line)
                for column in self.watched:
                    batch, split = uneven.without_split_decimals(batch, column)
                    overlong |= split
                lines = line + np.cumsum(heights) - heights
                yield Block(
                    lines,
                    {position: batch.column(position) for position in positions},
                    {int(lines[at]): cells for at, cells in overlong.items()},
                    min(1, count * BLOCK_BYTES / stream.size()),
                )
                row, line = row + len(batch), line + int(heights.sum())

    def _batches(
        self, stream: pa.NativeFile, ragged: dict[int, list[str]]
    ) -> Iterator[pa.RecordBatch]:
        """The rows that are as wide as the header. The others are put into `ragged`."""

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number] = next(csv.reader([row.text], delimiter=self.delimiter), [])
            return "skip"

        names = [str(position) for position in range(self.width)]
        reading = pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=BLOCK_BYTES,
            skip_rows=self.skipped_lines,
            column_names=names,
            encoding=self.encoding,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        )
        as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        reader = pyarrow.csv.open_csv(stream, reading, parsing, as_text)
        yield from reader
        yield pa.RecordBatch.from_pylist([], reader.schema)  # takes the last ragged rows
