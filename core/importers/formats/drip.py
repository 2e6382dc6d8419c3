"""The CSV export of the drip app."""

from core.entries import EntryKind
from core.importers.formats.declaration import Cells, Format, Row, that_morning
from core.importers.options import Field
from core.types import Source

# drip works its value out from feeling and texture: 0 dry, 1 nothing, 2 wet, 3 S, 4 S+.
# "Wet" there is Sensiplan's moist feeling with nothing to see, and S+ a slippery one or egg white.
MUCUS = {"0": "dry", "1": "dry", "2": "sticky", "3": "creamy", "4": "eggwhite"}
TEXTURE = {"1": "creamy", "2": "eggwhite"}


def _day(row: Row) -> Cells:
    flow = row["bleeding_value"]
    is_spotting = flow in ("0", "0.0") or (flow and row.is_yes("bleeding_exclude"))
    score = row["mucus_value"].removesuffix(".0")
    mucus = MUCUS.get(score, score) or TEXTURE.get(row["mucus_texture"].removesuffix(".0"), "")
    cells: Cells = {
        Field.DATE: row["date"],
        Field.TIME: row["temperature_time"],
        Field.TEMPERATURE: row["temperature_value"],
        EntryKind.MENSTRUATION: "spotting" if is_spotting else flow,
        EntryKind.INTERCOURSE: row["sex_partner"],
        EntryKind.MUCUS: "" if mucus and row.is_yes("mucus_exclude") else mucus,
    }
    if "temperature_exclude" in row:
        cells[Field.DISTURBED] = row["temperature_exclude"]
    return cells


DAYS = Format(
    "drip",
    ["date", "temperature_value|bleeding_value|sex_partner|mucus_value"],
    _day,
    Source.BASAL,
    that_morning,
    is_diary=True,
    never="time|unit",
)
