"""The CSV export of the drip app."""

from core.importers.formats.named import Cells, Row, headings, is_yes, named
from core.importers.grids.grid import Grid
from core.importers.options import Field
from core.importers.tables import Understood
from core.types import Source


def understand(sheet: Grid) -> Understood | None:
    names = set(headings(sheet))
    if (
        "date" in names
        and names & {"temperature_value", "bleeding_value", "sex_partner"}
        and not names & {"time", "unit"}
    ):
        return named(sheet, "drip", _translate, Source.BASAL)
    return None


def _translate(row: Row) -> Cells:
    flow = row.get("bleeding_value", "").strip()
    is_spotting = flow in ("0", "0.0") or (flow and is_yes(row.get("bleeding_exclude", "")))
    return {
        Field.DATE: row["date"],
        Field.TIME: row.get("temperature_time", ""),
        Field.TEMPERATURE: row.get("temperature_value", ""),
        Field.DISTURBED: row.get("temperature_exclude", ""),
        Field.MENSTRUATION: "spotting" if is_spotting else flow,
        Field.INTERCOURSE: row.get("sex_partner", ""),
    }
