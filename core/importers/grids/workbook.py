"""Excel and OpenDocument workbooks, each of whose worksheets may be a table."""

import datetime as dt
import zipfile
from collections.abc import Sequence

import python_calamine

from core.importers.files import GIGABYTE, File, check_limit, is_zip
from core.importers.grids.grid import SAMPLE_ROWS, Grid, Rows, cell_text, grid_in_memory
from core.importers.grids.header import find_header
from core.importers.options import NotATable

MAX_WORKBOOK_BYTES = GIGABYTE // 2  # unpacked; a workbook is read whole


def open_workbook(file: File, header_row: int | None) -> list[Grid]:
    """A grid for each worksheet that has rows."""
    if is_zip(file):
        with zipfile.ZipFile(file.path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(unpacked, MAX_WORKBOOK_BYTES, "bytes of workbook")
    with file.path.open("rb") as stream:
        book = python_calamine.CalamineWorkbook.from_filelike(stream)
    grids = []
    for name in book.sheet_names:
        worksheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = _texts(worksheet.to_python(skip_empty_area=False))
        if len(rows) >= (header_row or 1):
            position, _ = find_header(rows[: (header_row or 0) + SAMPLE_ROWS], header_row)
            label = file.name if len(book.sheet_names) == 1 else f"{file.name}, sheet {name}"
            grids.append(grid_in_memory(label, rows, position))
    if not grids:
        raise NotATable(f"It has no row {header_row}." if header_row else "It is empty.")
    return grids


def _texts(rows: Sequence[Sequence[object]]) -> Rows:
    columns = [map(cell_text, _with_midnights(cells)) for cells in zip(*rows, strict=True)]
    return [list(row) for row in zip(*columns, strict=True)]


def _with_midnights(column: Sequence[object]) -> Sequence[object]:
    """calamine gives a time of exactly 00:00 as a date, which among times means midnight."""
    kinds = list(map(type, column))
    if kinds.count(dt.datetime) < max(kinds.count(dt.date), 1):
        return column
    return [
        dt.datetime.combine(cell, dt.time()) if type(cell) is dt.date else cell for cell in column
    ]
