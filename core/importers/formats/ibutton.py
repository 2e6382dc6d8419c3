"""An iButton's mission, from OneWireViewer or as a workbook. Neither says where it was worn."""

import re

import numpy as np

from core.importers.cells import dates, sequences
from core.importers.cells.stamps import split_stamps
from core.importers.formats.declaration import Cells, Format, Row, text_above
from core.importers.grids.grid import Grid
from core.importers.options import DateOrder, Field
from core.types import Source

NAME = "iButton"
MISSION_START = re.compile(r"Mission Start:\W*\w+ (\w+ +\d+) .*(\d{4})", re.IGNORECASE)
DATA_UNIT = re.compile(r"Data Unit:\s*(?:degrees |°)?([CF])", re.IGNORECASE)


def _reading(row: Row) -> Cells:
    # After a spreadsheet, the digits behind a decimal comma are in a column with no heading.
    value = f"{row['value']},{row['']}".replace(" ", "").strip(",")
    return {
        Field.DATE: row.first("date_time", "date"),
        Field.TIME: row["time"],
        Field.UNIT: row["unit"],
        Field.TEMPERATURE: value,
    }


def _unit(grid: Grid) -> dict[str, str]:
    stated = DATA_UNIT.search(text_above(grid))
    return {"unit": stated[1]} if stated else {}


def _date_order(grid: Grid) -> DateOrder | None:
    """A logger skips no day. Where that holds in both orders, the mission's start decides."""
    columns = (split_stamps(block.columns[0])[0].unique() for block in grid.blocks([0]))
    written = dict.fromkeys(text for column in columns for text in column.to_pylist())
    texts = list(filter(dates.needs_order, written))
    days = {order: list(sequences.readable(texts, order).values()) for order in DateOrder}
    days = {order: read for order, read in days.items() if read}
    fitting = [
        order
        for order, read in days.items()
        if len(read) == len(texts) and (np.diff(read) == 1).all()
    ]
    if len(fitting) != 1 and (start := MISSION_START.search(text_above(grid))):
        started = sequences.readable([" ".join(start.groups())], DateOrder.DAY_FIRST).values()
        fitting = [order for order in days for day in started if days[order][0] - day in (0, 1)]
    return fitting[0] if len(fitting) == 1 else None


TABLES = (
    Format(
        NAME,
        ["date_time", "unit", "value"],
        _reading,
        Source.SKIN,
        never="type|kind",
        date_order=_date_order,
        splits_decimals=True,
    ),
    Format(
        NAME,
        ["date", "time", "value"],
        _reading,
        Source.SKIN,
        title=r"ibutton|part number|\bDS19\d\d",
        date_order=_date_order,
        from_above=_unit,
    ),
)
