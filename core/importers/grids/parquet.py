"""Parquet, whose columns keep their types. Its rows are numbered from 1."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from core.importers.files import MAX_ROWS, File, check_limit
from core.importers.grids.grid import SAMPLE_ROWS, Block, Grid, cell_text

BLOCK_ROWS = 1 << 18


def open_parquet(file: File) -> Grid:
    metadata = pq.read_metadata(file.path)
    check_limit(metadata.num_rows, MAX_ROWS, "rows")
    schema = metadata.schema.to_arrow_schema()
    texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]

    def blocks(positions: Sequence[int], size: int = BLOCK_ROWS) -> Iterator[Block]:
        done = 0
        with pq.ParquetFile(file.path, read_dictionary=texts, pre_buffer=False) as parquet:
            for batch in parquet.iter_batches(
                size, columns=[schema.names[at] for at in positions], use_threads=False
            ):
                lines = np.arange(done + 1, (done := done + len(batch)) + 1, dtype=np.uint32)
                yield Block(
                    lines,
                    {at: batch[schema.names[at]] for at in positions},
                    {},
                    done / metadata.num_rows,
                )

    first = itertools.islice(blocks(range(len(schema)), SAMPLE_ROWS), 1)
    rows = [
        row
        for block in first
        for row in zip(*(cells.to_pylist() for cells in block.columns.values()), strict=True)
    ]
    return Grid(
        file.name, [], schema.names, [[cell_text(cell) for cell in row] for row in rows], blocks
    )
