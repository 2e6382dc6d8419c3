"""Fitbit's skin temperatures and periods, from Google Takeout.

Its columns relative to a baseline go unused: that is a running median, which absorbs the rise.
"""

from core.entries import EntryKind
from core.importers.formats.declaration import Cells, Format, Row, by_noon, date_alone
from core.importers.options import Field
from core.importers.tables import Precedence
from core.types import Source

NAME = "Fitbit"


def _computed_night(row: Row) -> Cells:
    return {Field.DATE: row["sleep_end"], Field.TEMPERATURE: row["nightly_temperature"]}


def _derived_night(row: Row) -> Cells:
    """Its timestamp is midnight in UTC, which stands for the date of the morning."""
    date = date_alone(row["timestamp"])
    return {Field.DATE: date, Field.TEMPERATURE: row["nightly_temperature_celsius"]}


def _wrist_reading(row: Row) -> Cells:
    """The file is called body_temperature, but a watch measures the skin."""
    return {Field.DATE: row["timestamp"], Field.TEMPERATURE: row["temperature_celsius"]}


def _period(row: Row) -> list[Cells]:
    if not row["period_start_date"] or "predict" in row["period_source"].lower():
        return []
    first, last = row["period_start_date"], row["period_end_date"]
    return [{Field.DATE: first, Field.END_DATE: last, EntryKind.MENSTRUATION: "yes"}]


TABLES = (
    Format(NAME, ["sleep_end", "nightly_temperature"], _computed_night, Source.SKIN, by_noon),
    Format(
        NAME,
        ["timestamp", "nightly_temperature_celsius"],
        _derived_night,
        Source.SKIN,
        precedence=Precedence.FILLS_GAPS,
    ),
    Format(
        NAME,
        ["timestamp", "temperature_celsius", "data_source"],
        _wrist_reading,
        Source.SKIN,
        precedence=Precedence.LAST_RESORT,
    ),
    Format(NAME, ["period_start_date", "period_end_date", "period_source"], _period),
)
