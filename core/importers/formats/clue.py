"""Clue's JSON: a record for each measurement, or in older backups one for each day."""

from core.entries import EntryKind
from core.importers.formats.declaration import Cells, Format, Row, date_alone
from core.importers.grids.json_records import LIST_SEPARATOR
from core.importers.options import Field
from core.importers.words import word_key
from core.types import Source

NAME = "Clue"
# The categories whose options are the values of one kind.
CATEGORIES = {
    "period": EntryKind.MENSTRUATION,
    "spotting": EntryKind.SPOTTING,
    "discharge": EntryKind.MUCUS,
    "fluid": EntryKind.MUCUS,
}
# The options, in any other category, that are entries themselves.
OPTIONS = {
    **dict.fromkeys(["ovulation_test_pos", "ovulation_positive"], EntryKind.LH_POSITIVE),
    **dict.fromkeys(["ovulation_test_neg", "ovulation_negative"], EntryKind.LH_NEGATIVE),
    **dict.fromkeys(["pregnancy_test_pos", "pregnancy_positive"], EntryKind.PREGNANCY_POSITIVE),
    **dict.fromkeys(["pregnancy_test_neg", "pregnancy_negative"], EntryKind.PREGNANCY_NEGATIVE),
    **dict.fromkeys(["protected", "unprotected", "withdrawal"], EntryKind.INTERCOURSE),
    **dict.fromkeys(["fever", "cold_flu", "cold_or_flu"], EntryKind.ILLNESS),
    **dict.fromkeys(["drinks", "alcohol", "hangover"], EntryKind.ALCOHOL),
    "travel": EntryKind.TRAVEL,
}
NOT_SYMPTOMS = ("medication", "tags")  # "cold_flu" is a medicine too, and tags are her own words


def _measurement(row: Row) -> list[Cells]:
    date = date_alone(row["date"])
    category = word_key(row["type"])
    if category == "bbt":
        celsius = row.first("value_celsius", "value_temperature")
        return [_reading(date, celsius, row["value_excluded"])]
    return _entries(date, category, row["value_option"].lower())


def _day(row: Row) -> list[Cells]:
    date = date_alone(row["day"])
    entries = [cells for name, options in row.items() for cells in _entries(date, name, options)]
    if row["bbt_temperature"]:
        return [_reading(date, row["bbt_temperature"], row["bbt_is_questionable"]), *entries]
    return entries


def _reading(date: str, temperature: str, is_excluded: str) -> Cells:
    return {Field.DATE: date, Field.TEMPERATURE: temperature, Field.DISTURBED: is_excluded}


def _entries(date: str, category: str, cell: str) -> list[Cells]:
    options = [option for option in cell.split(LIST_SEPARATOR) if option not in ("", "atypical")]
    if category in CATEGORIES:
        return [{Field.DATE: date, CATEGORIES[category]: option} for option in options]
    if category in NOT_SYMPTOMS:
        return []
    # A test that is not known keeps its name, so that it is reported.
    kinds = [
        OPTIONS.get(option.removesuffix("_sex"), option if category == "tests" else "")
        for option in options
    ]
    return [{Field.DATE: date, Field.KIND: kind} for kind in kinds if kind]


TABLES = (
    Format(
        NAME, ["type", "date", "value_(option|celsius|temperature)"], _measurement, Source.BASAL
    ),
    Format(NAME, ["day", "period"], _day, Source.BASAL, json_only=True, never="temp.*"),
)
