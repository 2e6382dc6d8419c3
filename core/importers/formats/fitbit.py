"""Fitbit's nightly skin temperature. Its columns relative to a baseline go unused: the baseline absorbs the shift."""

import re

from core.importers.formats.named import Cells, Row, headings, named
from core.importers.grids.grid import Grid
from core.importers.options import Field
from core.importers.tables import Understood
from core.types import Source

AFTERNOON = re.compile(r"(?<=[T ])(1[2-9]|2\d):[\d:.]+$")


def understand(sheet: Grid) -> Understood | None:
    if {"sleep_end", "nightly_temperature"} <= set(headings(sheet)):
        return named(sheet, "Fitbit", _translate, Source.SKIN)
    return None


def _translate(row: Row) -> Cells:
    # Days run from noon to noon, so a sleep that ends later would otherwise count for the next morning.
    return {
        Field.TIMESTAMP: AFTERNOON.sub("12:00", row["sleep_end"]),
        Field.TEMPERATURE: row["nightly_temperature"],
    }
