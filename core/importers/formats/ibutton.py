"""An iButton's mission as OneWireViewer saves it. The file does not say where the logger was worn."""

import re
from contextlib import suppress

from core.importers import dates
from core.importers.formats.named import Cells, Row, headings, named
from core.importers.options import DateOrder, Field
from core.importers.sheets import Sheet
from core.importers.tables import Understood
from core.types import Source

MISSION_START = re.compile(r"Mission Start:\W*\w+ (\w+ +\d+) .*(\d{4})", re.IGNORECASE)


def understand(sheet: Sheet) -> Understood | None:
    if headings(sheet)[:3] == ["date/time", "unit", "value"]:
        return named(sheet, "iButton", _translate, Source.SKIN, _date_order(sheet), splits_decimals=True)
    return None


def _translate(row: Row) -> Cells:
    return {Field.TIMESTAMP: row["date/time"], Field.UNIT: row["unit"], Field.TEMPERATURE: row["value"]}


def _date_order(sheet: Sheet) -> DateOrder | None:
    """The one order, if there is just one, that puts the first reading on the day when the mission started."""
    start = MISSION_START.search("\n".join(" ".join(row) for row in sheet.above))
    first = next((row[0].split()[0] for row in sheet.sample if row and row[0].strip()), "")
    fitting = []
    for order in DateOrder:
        with suppress(ValueError):
            if start and 0 <= dates.days(first, order) - dates.days(" ".join(start.groups()), order) <= 1:
                fitting.append(order)
    return fitting[0] if len(fitting) == 1 else None
