"""Excel and OpenDocument workbooks, each of whose sheets may be a table."""

import zipfile
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.csv
import python_calamine

from core.importers.files import GIGABYTE, File, check_limit, is_zip
from core.importers.grids.grid import (
    SAMPLE_ROWS,
    Block,
    Grid,
    Rows,
    cell_text,
    grid_from,
    header_row,
)
from core.importers.options import NotATable

MAX_WORKBOOK_BYTES = GIGABYTE // 2  # unpacked; unlike the others, a workbook is read whole


def open_workbook(file: File) -> list[Grid]:
    if is_zip(file):
        with zipfile.ZipFile(file.path) as archive:
            check_limit(
                sum(member.file_size for member in archive.infolist()),
                MAX_WORKBOOK_BYTES,
                "bytes of workbook",
            )
    with file.path.open("rb") as stream:
        book = python_calamine.CalamineWorkbook.from_filelike(stream)
    sheets = []
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = [[cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
        if rows:
            _, position = header_row(rows[:SAMPLE_ROWS])
            label = file.name if len(book.sheet_names) == 1 else f"{file.name}, sheet {name}"
            sheets.append(
                grid_from(
                    label,
                    rows[: position + SAMPLE_ROWS],
                    position,
                    partial(_cells, rows, position + 1),
                )
            )
    if not sheets:
        raise NotATable("It is empty.")
    return sheets


def _cells(rows: Rows, first: int, positions: Sequence[int]) -> Iterator[Block]:
    columns = {at: pa.array([row[at] for row in rows[first:]], pa.string()) for at in positions}
    yield Block(np.arange(first, len(rows)) + 1, columns, {}, 1.0)
