"""The daily entries that Natural Cycles exports."""

from core.entries import EntryKind
from core.importers.formats.declaration import Cells, Format, Row
from core.importers.options import Field
from core.types import Source

REASONS = {
    "DEVIATION_REASON_SICK": EntryKind.ILLNESS,
    "DEVIATION_REASON_ALCOHOL": EntryKind.ALCOHOL,
    "DEVIATION_REASON_SLEEP": EntryKind.POOR_SLEEP,
}


def _day(row: Row) -> Cells:
    flags = row["data_flag"].upper()
    return {
        Field.DATE: row["date"],
        Field.TEMPERATURE: row["temperature"],
        Field.DISTURBED: "yes" if "DEVIATION" in flags else row["skipped"],
        EntryKind.MENSTRUATION: row["menstruation"],
        EntryKind.INTERCOURSE: row["had_sex"],
        EntryKind.LH_POSITIVE: _result(row["lh_test"]),
        EntryKind.PREGNANCY_POSITIVE: _result(row["pregnancy_test"]),
        EntryKind.MUCUS: row["cervical_mucus_consistency"],
        **{kind: "yes" for reason, kind in REASONS.items() if reason in flags},
    }


def _result(text: str) -> str:
    """A day with no test is blank, so NO is a test that was negative."""
    return "negative" if text.upper() == "NO" else text


DAILY_ENTRIES = Format(
    "Natural Cycles",
    ["date", "temperature", "menstruation", "data_flag|menstruation_quantity|skipped"],
    _day,
    Source.BASAL,
    is_diary=True,
)
