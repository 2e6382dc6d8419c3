"""Batches of rows as the bytes of a file. The first, which is always there, gives the columns."""

import io
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from core.importers.cells import FORMULA
from core.importers.report import ImportReport

CSV_THREADS = 2  # turning values into text takes longer than finding them


def as_csv(batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    """The pieces of a CSV file in which no text can be taken for a formula."""
    writing: deque[Future[bytes]] = deque()
    with ThreadPoolExecutor(CSV_THREADS) as pool:
        for number, batch in enumerate(batches):
            writing.append(pool.submit(_safe_csv, batch, header=number == 0))
            if len(writing) > CSV_THREADS:
                yield writing.popleft().result()
    yield from (piece.result() for piece in writing)


def as_parquet(batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    """The pieces of a Parquet file."""
    first, sink = next(batches), _Drain()
    times = [each.name for each in first.schema if pa.types.is_timestamp(each.type)]
    with parquet.ParquetWriter(
        sink,
        first.schema,
        compression="zstd",
        use_dictionary=[name for name in first.schema.names if name not in times],
        column_encoding=dict.fromkeys(times, "DELTA_BINARY_PACKED"),  # they rise in even steps
    ) as writer:
        for batch in filter(len, chain([first], batches)):
            writer.write_batch(batch)
            yield sink.drain()
    yield sink.drain()


def problems_as_csv(report: ImportReport) -> Iterator[bytes]:
    """The rows that an import left out, as the pieces of a CSV file."""
    schema = pa.schema(
        {"file": pa.string(), "line": pa.int64(), "outcome": pa.string(), "cause": pa.string()}
    )
    return as_csv(iter([pa.RecordBatch.from_pylist(list(map(vars, report.problems)), schema)]))


def _safe_csv(batch: pa.RecordBatch, header: bool) -> bytes:
    safe = pa.record_batch(list(map(_as_text_only, batch.columns)), names=batch.schema.names)
    try:
        return _csv(safe, header, "none")
    except pa.ArrowInvalid:  # Arrow quotes all text or none, and some of this needs it
        return _csv(safe, header, "needed")


def _csv(batch: pa.RecordBatch, header: bool, quoting: str) -> bytes:
    sink = io.BytesIO()
    csv.write_csv(
        batch,
        sink,
        csv.WriteOptions(include_header=header, quoting_style=quoting, quoting_header="none"),
    )
    return sink.getvalue()


def _as_text_only(column: pa.Array) -> pa.Array:
    """An apostrophe keeps a spreadsheet from running text. Numbers are not text: -0.2 stays."""
    if not pa.types.is_string(column.type):
        return column
    texts = column.dictionary_encode()
    return pc.replace_substring_regex(texts.dictionary, f"^({FORMULA})", r"'\1").take(texts.indices)


class _Drain(io.RawIOBase):
    """A file that gives up what has been written to it so far."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)
