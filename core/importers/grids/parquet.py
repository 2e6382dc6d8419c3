"""Parquet, whose columns keep their types. Its rows are numbered from 1."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from core.importers.files import MAX_ROWS, File, check_limit
from core.importers.grids.grid import SAMPLE_ROWS, Block, Grid, cell_text

BLOCK_ROWS = 1 << 18


def open_parquet(file: File) -> Grid:
    """The one grid of a Parquet file."""
    with pq.ParquetFile(file.path) as parquet:
        check_limit(parquet.metadata.num_rows, MAX_ROWS, "rows")
        schema = parquet.schema_arrow
        first = next(parquet.iter_batches(SAMPLE_ROWS), None)
    rows = first.to_pylist() if first else []
    sample = [[cell_text(cell) for cell in row.values()] for row in rows]
    return Grid(file.name, [], schema.names, sample, partial(_blocks, file, schema))


def _blocks(file: File, schema: pa.Schema, positions: Sequence[int]) -> Iterator[Block]:
    names = {position: schema.names[position] for position in positions}
    texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
    wanted = list(names.values())
    done = 0
    with pq.ParquetFile(file.path, read_dictionary=texts, pre_buffer=False) as parquet:
        for batch in parquet.iter_batches(BLOCK_ROWS, columns=wanted, use_threads=False):
            lines = np.arange(done + 1, done + len(batch) + 1, dtype=np.uint32)
            done += len(batch)
            columns = {position: batch[name] for position, name in names.items()}
            yield Block(lines, columns, {}, done / parquet.metadata.num_rows)
