"""CSV, workbooks, Parquet and JSON, each opened as grids: a header above rows of cells."""

from core.importers.files import File, is_zip
from core.importers.grids.delimited import open_delimited
from core.importers.grids.grid import Grid
from core.importers.grids.json_records import is_json, open_json
from core.importers.grids.parquet import open_parquet
from core.importers.grids.workbook import open_workbook

PARQUET_MAGIC = b"PAR1"
OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"


def open_grids(file: File, encoding: str | None, header_row: int | None) -> list[Grid]:
    """The grids in a file, whose kind is told by its content."""
    magic = file.head(4)
    if magic == PARQUET_MAGIC:
        return [open_parquet(file)]
    if is_zip(file) or magic == OLD_EXCEL_MAGIC:
        return open_workbook(file, header_row)
    if is_json(file):
        return open_json(file)
    return [open_delimited(file, encoding, header_row)]
