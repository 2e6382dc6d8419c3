"""A recording of greenTEG's CORE or CALERA sensor, whose `cbt` is its estimate of the core."""

import re

from core.importers import cells
from core.importers.formats.declaration import Cells, Format, Row, plain_names
from core.importers.grids.grid import Grid
from core.importers.options import Field
from core.types import Source

TIME = r"time_utc_ofs_\d{4}"
MILLIDEGREES = 1000


def _clock(grid: Grid) -> dict[str, str]:
    """The name of the column of times, and the offset in its heading: time [UTC-OFS=+0200]."""
    names = plain_names(grid)
    position = next(at for at, name in enumerate(names) if re.fullmatch(TIME, name))
    sign = "-" if re.search(r"=\s*-", grid.header[position]) else "+"
    return {"time_column": names[position], "offset": sign + names[position][-4:]}


def _reading(row: Row) -> Cells:
    """A `cbt` of 0 says that the sensor had no value."""
    time, value = row[row["time_column"]], row["cbt_mc"]
    if not cells.is_blank(value) and not re.fullmatch(r"-?\d{1,6}([.,]0+)?", value):
        raise ValueError(f"“{value[:40]}” is not a number of millidegrees")
    millidegrees = 0 if cells.is_blank(value) else int(re.split("[.,]", value)[0])
    return {
        Field.DATE: time and f"{time} {row['offset']}",
        Field.TEMPERATURE: str(millidegrees / MILLIDEGREES) if millidegrees else "",
    }


RECORDING = Format("greenTEG", [TIME, "cbt_mc"], _reading, Source.CORE, from_above=_clock)
