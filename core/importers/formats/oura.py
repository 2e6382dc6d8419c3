"""Oura's trends, daily readiness and tags. The day is the morning's; the timestamp beside it is no real time."""

import re
from functools import partial

from core.importers.columns import unit_in
from core.importers.formats.named import Cells, Row, headings, named
from core.importers.grids.grid import Grid
from core.importers.options import Field
from core.importers.tables import Understood
from core.types import Source

DEVIATION = re.compile(r"temperature_deviation(_[cf])?")


def understand(sheet: Grid) -> Understood | None:
    names = headings(sheet)
    if {"tag_type_code", "start_day"} <= set(names):
        return named(sheet, "Oura", _tag, None)
    day = next((name for name in ("day", "date", "summary_date") if name in names), None)
    deviation = next(filter(DEVIATION.fullmatch, names), None)
    if day and deviation:
        return named(sheet, "Oura", partial(_night, day, deviation), Source.DEVIATION)
    return None


def _night(day: str, deviation: str, row: Row) -> Cells:
    return {
        Field.DATE: row[day],
        Field.TEMPERATURE: row[deviation],
        Field.UNIT: unit_in(deviation) or "C",
    }


def _tag(row: Row) -> Cells:
    is_period = row["tag_type_code"].strip().lower() == "tag_generic_period"
    return {Field.DATE: row["start_day"], Field.MENSTRUATION: str(is_period)}
