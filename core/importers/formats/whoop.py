"""Whoop's nights and journal in English, German or Spanish. Its cycles run from sleep to sleep."""

import re

from core.entries import EntryKind
from core.importers.formats.declaration import Cells, Format, Row, by_noon, morning_after
from core.importers.options import Field
from core.importers.words import unaccented
from core.types import Source

NAME = "Whoop"
START = ("cycle_start_time", "startzeit_des_zyklus", "hora_de_inicio_del_ciclo")
ZONE = ("cycle_timezone", "zeitzone_des_zyklus", "zona_horaria_del_ciclo")
WAKING = ("wake_onset", "beginn_des_aufwachens", "inicio_de_la_vigilia")
SKIN = ("skin_temp_celsius", "hauttemperatur_celsius", "temp_cutanea_grados_centigrados")
QUESTION = ("question_text", "fragetext", "texto_de_la_pregunta")
ANSWER = ("answered_yes", "beantwortet_mit_ja", "respondio_si")
# The wording of the questions changes. Those about cramps or contraception must not match.
SUBJECTS = {
    r"menstruat(ing|ion\W*$)|menstruier|menstruando|menstruacion\W*$": EntryKind.MENSTRUATION,
    r"\bspotting": EntryKind.SPOTTING,
    r"al[ck]ohol|alcool": EntryKind.ALCOHOL,
    r"\b(sick|ill|fever|krank|enferm[oa])\b": EntryKind.ILLNESS,
    r"\bplane\b|jet ?lag|flugzeug|\bavion\b": EntryKind.TRAVEL,
    r"\bsex(ual activity)?\b(?! drive)": EntryKind.INTERCOURSE,
}


def _night(row: Row) -> Cells:
    return {
        Field.DATE: row.first(*WAKING),
        Field.UTC_OFFSET: row.first(*ZONE),
        Field.TEMPERATURE: row.first(*SKIN),
    }


def _answer(row: Row) -> list[Cells]:
    question = unaccented(row.first(*QUESTION))
    kinds = [kind for subject, kind in SUBJECTS.items() if re.search(subject, question)]
    return [{Field.DATE: row.first(*START), kind: row.first(*ANSWER)} for kind in kinds]


TABLES = (
    Format(NAME, ["|".join(WAKING), "|".join(SKIN)], _night, Source.SKIN, by_noon),
    Format(NAME, ["|".join(START), "|".join(QUESTION)], _answer, retime=morning_after),
)
