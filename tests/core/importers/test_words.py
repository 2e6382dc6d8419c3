import json
import shlex

import pytest

from core.importers.options import Field, Question, parse_columns, parse_words
from core.importers.words import words_for
from core.services.imports.mappings import forget_mapping, saved_mappings
from core.types import Refusal
from tests.importing import entries, load, readings, rows

DIARIES = {
    "de": "Datum;Messzeit;Aufwachtemperatur;Periode;Störung\n3. März 2024;7:15;36,4;viel;ja\n"
    "4. März 2024;7:15;36,5;nein;nein",
    "fr": "Date;Heure de prise;Température basale (°C);Règles;Perturbée\n"
    "3 mars 2024;7h15;36,4;Abondantes;VRAI\n4 mars 2024;7h15;36,5;non;FAUX",
    "es": "Fecha;Hora;Temperatura basal;Regla;Alterada\n3 de marzo de 2024;7:15;36,4;Sí;fiebre\n"
    "4 de marzo de 2024;7:15;36,5;no;FALSO",
    "it": "Data;Ora;Temperatura basale;Mestruazioni;Esclusa\n3 marzo 2024;7.15;36,4;scarso;VERO\n"
    "4 marzo 2024;7.15;36,5;no;no",
}


@pytest.mark.parametrize("language", DIARIES)
def test_each_language_gives_the_same_store(store, language):
    report = load(store, DIARIES[language].encode("cp1252"), user="A")
    assert readings(store, "disturbed") == [
        "2024-03-03 07:15:00 36.4 true",
        "2024-03-04 07:15:00 36.5 false",
    ]
    assert (entries(store), report.problems) == (["2024-03-03 menstruation"], [])


def test_no_word_says_both_yes_and_no():
    noes = words_for("words", "no") | words_for("words", "negative")
    for group in ("yes", "flow", "spotting", "reason"):
        assert not noes & words_for("words", group)


def test_the_names_of_fields_are_those_that_mappings_store():
    assert " ".join(Field) == (
        "user_id timestamp date time utc_offset temperature unit source disturbed kind value "
        "end_date period_length cycle_day cycle_start age height_cm weight_kg timezone goal tags"
    )


def advised_words(question):
    return parse_words(shlex.split(str(question).rpartition("(--word ")[2].removesuffix(").")))


def test_another_language_and_encoding_is_mapped_and_saved(store):
    text = "Дата;Темп.;Месячные\n13.01.2024;36,5;не много\n14.01.2024;36,6;\n".encode("cp1251")
    columns = parse_columns(["date=Дата", "temperature=Темп.", "menstruation=Месячные"])
    with pytest.raises(Question, match="--encoding"):
        load(store, text, user="A", columns=columns)
    options = {"columns": columns, "encoding": "Windows-1251"}
    with pytest.raises(Question, match="“не много” is not known") as asked:
        load(store, text, user="A", **options)
    load(store, text, user="A", words=advised_words(asked.value), save_as="Клиника", **options)

    report = load(store, text, DIARIES["de"], user="B")
    assert "saved mapping “Клиника”" in report.files[0].description
    assert rows(store, "entries", "user_id") == ["A", "B", "B"]
    forget_mapping(store, "Клиника")
    assert saved_mappings(store) == []


def test_a_mapping_that_version_1_saved_still_applies(store):
    names = {"date": "Wann", "temperature": "Grad", "lh_positive": "Test", "menstruation": ""}
    store.set_setting("column_mappings", json.dumps({"Praxis": names}))
    load(store, "Wann;Grad;Test;Periode\n13.01.2024;36,5;ja;3\n", user="A")
    assert entries(store) == ["2024-01-13 lh_positive"]


def test_an_unknown_word_for_a_disturbance_is_a_question(store):
    text = "date,temp,disturbed\n2024-01-01,36.5,HAMIS\n2024-01-02,36.9,noisy street\n"
    with pytest.raises(Question, match="“HAMIS”, “noisy street” are not known"):
        load(store, text, user="A")
    load(store, text, user="A", words=parse_words(["hamis=no", "disturbed:*=yes"]))
    assert rows(store, "readings", "disturbed") == ["false", "true"]


def test_an_apps_export_in_a_foreign_spreadsheets_words(store):
    text = "date;bleeding.value;bleeding.exclude\n2024-01-01;2;HAMIS\n2024-01-09;1;IGAZ\n"
    with pytest.raises(Question, match="--word HAMIS=yes"):
        load(store, text, user="A")
    load(store, text, user="A", words=parse_words(["HAMIS=no", "IGAZ=yes"]))
    assert entries(store) == ["2024-01-01 menstruation", "2024-01-09 spotting"]


def bleeding(*values):
    lines = [f"2024-01-{day:02},{value}" for day, value in enumerate(values, start=1)]
    return "\n".join(["date,bleeding", *lines])


def test_one_slip_among_known_words_is_reported_but_a_repeated_word_is_asked_about(store):
    with pytest.raises(Question, match="“lots”"):
        load(store, bleeding("lots", "lots", *["no"] * 20), user="A")
    report = load(store, bleeding("heavy", "heavvy", *["no"] * 20), user="A")
    assert [each.line for each in report.problems] == [3]


def test_a_zero_among_blanks_is_a_question_and_among_zeros_a_no(store):
    with pytest.raises(Question, match="0 among blanks"):
        load(store, bleeding(2, 0, "", ""), user="A")
    load(store, bleeding(2, 0, "", ""), user="A", words=parse_words(["menstruation:0=spotting"]))
    load(store, bleeding(2, 0, 0, ""), user="B")
    assert rows(store, "entries", "user_id", "kind") == [
        "A menstruation",
        "A spotting",
        "B menstruation",
    ]


@pytest.mark.parametrize("pairs", [["date=A", "date=B"], ["colour=A"], ["date"]])
def test_a_mapping_that_cannot_hold_is_refused(pairs):
    with pytest.raises(Refusal):
        parse_columns(pairs)
