"""CSV, workbooks and Parquet, opened alike."""

from core.importers.files import File, is_zip
from core.importers.grids.delimited import open_delimited
from core.importers.grids.grid import Grid
from core.importers.grids.parquet import open_parquet
from core.importers.grids.workbook import open_workbook


def open_grids(file: File) -> list[Grid]:
    magic = file.head(4)
    if magic == b"PAR1":
        return [open_parquet(file)]
    if is_zip(file) or magic == b"\xd0\xcf\x11\xe0":
        return open_workbook(file)
    return [open_delimited(file)]
