"""An iButton's mission as OneWireViewer saves it. The file does not say where the logger was worn."""

import re

import numpy as np

from core.importers.cells import dates
from core.importers.cells.arrays import split_stamps
from core.importers.formats.named import Cells, Row, headings, named
from core.importers.grids.grid import Grid
from core.importers.options import DateOrder, Field
from core.importers.tables import Understood
from core.types import Source

MISSION_START = re.compile(r"Mission Start:\W*\w+ (\w+ +\d+) .*(\d{4})", re.IGNORECASE)


def understand(sheet: Grid) -> Understood | None:
    if headings(sheet)[:3] == ["date_time", "unit", "value"]:
        return named(
            sheet, "iButton", _translate, Source.SKIN, _date_order(sheet), splits_decimals=True
        )
    return None


def _translate(row: Row) -> Cells:
    # A decimal comma is not quoted, and after a spreadsheet the decimals are in a column with no heading.
    value = f"{row['value']},{row.get('', '')}".replace(" ", "").strip(",")
    return {Field.TIMESTAMP: row["date_time"], Field.UNIT: row["unit"], Field.TEMPERATURE: value}


def _date_order(sheet: Grid) -> DateOrder | None:
    """A logger skips no day. Where that holds in both orders, the day on which its mission started decides."""
    stamps = (
        stamp
        for block in sheet.blocks([0])
        for stamp in split_stamps(block.columns[0])[0].to_pylist()
    )
    texts = list(dict.fromkeys(filter(dates.needs_order, stamps)))
    days = {order: list(dates.readable(texts, order).values()) for order in DateOrder}
    fitting = [
        order
        for order in DateOrder
        if len(days[order]) == len(texts) > 0 and (np.diff(days[order]) == 1).all()
    ]
    if len(fitting) != 1 and (
        start := MISSION_START.search("\n".join(" ".join(row) for row in sheet.above))
    ):
        started = dates.readable([" ".join(start.groups())], DateOrder.DAY_FIRST).values()
        fitting = [
            order
            for order in DateOrder
            if any(0 <= first - day <= 1 for first in days[order][:1] for day in started)
        ]
    return fitting[0] if len(fitting) == 1 else None
