"""The CSV export of the drip app."""

from core.importers.formats.named import Cells, Row, headings, is_yes, named
from core.importers.options import Field
from core.importers.sheets import Sheet
from core.importers.tables import Understood
from core.types import Source


def understand(sheet: Sheet) -> Understood | None:
    names = set(headings(sheet))
    if "date" in names and names & {"temperature.value", "bleeding.value", "sex.partner"}:
        return named(sheet, "drip", _translate, Source.BASAL)
    return None


def _translate(row: Row) -> Cells:
    flow = row.get("bleeding.value", "").strip()
    is_spotting = flow in ("0", "0.0") or (flow and is_yes(row.get("bleeding.exclude", "")))
    return {
        Field.DATE: row["date"],
        Field.TIME: row.get("temperature.time", ""),
        Field.TEMPERATURE: row.get("temperature.value", ""),
        Field.DISTURBED: row.get("temperature.exclude", ""),
        Field.MENSTRUATION: "spotting" if is_spotting else flow,
        Field.INTERCOURSE: row.get("sex.partner", ""),
    }
