"""Oura's nightly deviations, tags and period starts, as CSV or as its API's JSON."""

import re

from core.entries import EntryKind
from core.importers.formats.declaration import Cells, Format, Row, next_day
from core.importers.options import Field
from core.types import Source

NAME = "Oura"
DEVIATION = "temperature_deviation(_[cf])?"
# By the end of a tag's code, which begins with tag_generic_ or tag_sleep_.
TAGS = {
    "period": EntryKind.MENSTRUATION,
    "spotting": EntryKind.SPOTTING,
    "sex": EntryKind.INTERCOURSE,
    **dict.fromkeys(["sick", "cold", "flu", "fever"], EntryKind.ILLNESS),
    **dict.fromkeys(["alcohol", "beer", "wine", "liquor", "hangover"], EntryKind.ALCOHOL),
    **dict.fromkeys(["travel", "airplane", "jet_lag"], EntryKind.TRAVEL),
    "insomnia": EntryKind.POOR_SLEEP,
}


def _night(row: Row) -> Cells:
    """The day is the morning's. The timestamp beside it is midnight in UTC, and no real time."""
    celsius = row.first("temperature_deviation", "temperature_deviation_c")
    return {
        Field.DATE: row.first("day", "date", "summary_date"),
        Field.TEMPERATURE: celsius or row["temperature_deviation_f"],
        Field.UNIT: "C" if celsius else "F",
    }


def _tags(row: Row) -> list[Cells]:
    """A tag that she made herself is known by the name that she gave it."""
    codes = row.first("custom_tag_name", "custom_name", "tag_type_code", "tags").split(";")
    names = [re.sub("^tag_[a-z]+_", "", code.lower()) for code in codes]
    kinds = [TAGS.get(name, name) for name in names]
    dates: Cells = {Field.DATE: row.first("start_day", "day"), Field.END_DATE: row["end_day"]}
    return [dates | {Field.KIND: kind} for kind in kinds if kind]


def _period_day(row: Row) -> Cells:
    flow = row["menstrual_flow"]
    return {
        Field.DATE: row["day"],
        EntryKind.MENSTRUATION: "yes" if row.is_yes("is_start") else flow,
    }


TABLES = (
    Format(NAME, ["day|date", DEVIATION], _night, Source.DEVIATION),
    # The first API dated a night by the day before waking.
    Format(NAME, ["summary_date", DEVIATION], _night, Source.DEVIATION, next_day),
    Format(NAME, ["tag_type_code", "start_day"], _tags, has_tags=True),
    Format(NAME, ["id", "day", "text", "timestamp", "tags"], _tags, has_tags=True),
    Format(NAME, ["day", "is_start", "menstrual_flow|cycle_statistics"], _period_day),
)
