"""The daily entries that Natural Cycles exports."""

from core.importers.formats.named import Cells, Row, headings, is_yes, named
from core.importers.grids.grid import Grid
from core.importers.options import Field
from core.importers.tables import Understood
from core.types import Source


def understand(sheet: Grid) -> Understood | None:
    names = set(headings(sheet))
    if names >= {"date", "temperature", "menstruation"} and names & {
        "data_flag",
        "menstruation_quantity",
        "skipped",
    }:
        return named(sheet, "Natural Cycles", _translate, Source.BASAL)
    return None


def _translate(row: Row) -> Cells:
    sex = row.get("had_sex", "")
    return {
        Field.DATE: row["date"],
        Field.TEMPERATURE: row["temperature"],
        Field.DISTURBED: str(
            "DEVIATION" in row.get("data_flag", "").upper() or is_yes(row.get("skipped", ""))
        ),
        Field.MENSTRUATION: row["menstruation"],
        Field.INTERCOURSE: "yes"
        if sex.strip().upper() in ("YES_PROTECTED", "YES_UNPROTECTED")
        else sex,
        Field.LH_TEST: row.get("lh_test", ""),
        Field.PREGNANCY_TEST: row.get("pregnancy_test", ""),
    }
