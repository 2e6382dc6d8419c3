"""What the exports of apps and devices share: each row is put into the words of a plain table."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from core.importers import cells
from core.importers.grids.grid import OVERLONG, Grid
from core.importers.options import DateOrder, Field
from core.importers.tables import Chunk, Understood
from core.types import Source

CHUNK_ROWS = 50_000

Row = dict[str, str]  # by its `headings`
Cells = dict[Field, str]
# Its line, its cells or why it has none, and how much of the file has been read.
Translated = tuple[int, Cells | str, float]


def headings(sheet: Grid) -> list[str]:
    """In lower case with underscores, however a spreadsheet or a newer version of the app spells them."""
    return [re.sub(r"\W+", "_", cells.tidy(heading)).strip("_") for heading in sheet.header]


def is_yes(text: str) -> bool:
    return cells.YES_OR_NO.get(cells.tidy(text), False)


def named(
    sheet: Grid,
    format: str,
    translate: Callable[[Row], Cells],
    source: Source | None,
    date_order: DateOrder | None = None,
    splits_decimals: bool = False,
) -> Understood:
    """`translate` is also given a blank row, to learn its fields."""
    names = headings(sheet)
    fields = list(translate(dict.fromkeys(names, "")))

    def rows() -> Iterator[Translated]:
        for block in sheet.blocks(range(len(sheet.header))):
            texts = [
                column.cast(pa.string()).fill_null("").to_pylist()
                for column in block.columns.values()
            ]
            for line, *row in zip(block.lines.tolist(), *texts, strict=True):
                if overlong := block.overlong.get(line):
                    row = [*overlong[: len(row) - 1], ",".join(overlong[len(row) - 1 :])]
                translated = translate(dict(zip(names, row, strict=True)))
                yield (
                    line,
                    OVERLONG if overlong and not splits_decimals else translated,
                    block.share_read,
                )

    return Understood(
        sheet.name,
        format,
        fields,
        partial(chunked, rows, fields),
        source=source,
        date_order=date_order,
    )


def chunked(
    translated: Callable[[], Iterable[Translated]], fields: Sequence[Field]
) -> Iterator[Chunk]:
    stream = iter(translated())
    while batch := list(itertools.islice(stream, CHUNK_ROWS)):
        rows = [(line, row) for line, row, _ in batch if isinstance(row, dict)]
        yield Chunk(
            np.array([line for line, _ in rows], np.int64),
            {
                field: pa.array([row.get(field, "") for _, row in rows], pa.string())
                for field in fields
            },
            {line: cause for line, cause, _ in batch if isinstance(cause, str)},
            batch[-1][2],
        )
