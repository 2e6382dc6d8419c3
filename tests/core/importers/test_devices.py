"""What each device means by its dates, and which tables of a whole export count."""

import json

import pytest

from core.importers.grids import json_records
from core.importers.options import Question
from core.types import Refusal
from tests.importing import EXAMPLES, entries, load, readings, rows, workbook, zipped

FITBIT = {
    "computed.csv": "sleep_end,nightly_temperature\n2024-01-02T07:10,33.9\n",
    "derived.csv": "timestamp,nightly temperature celsius,data source\n"
    "2024-01-02T00:00:00Z,33.9,App\n2024-01-03T00:00:00Z,34.1,App\n",
    "body.csv": "timestamp,temperature celsius,data source\n2024-01-04T09:00:00Z,36.1,Watch\n",
}


def test_fitbit_gives_each_night_once(store):
    report = load(store, zipped(FITBIT), user="A", timezone="America/New_York")
    assert readings(store, "source") == [
        "2024-01-02 07:10:00 33.9 skin",
        "2024-01-03 06:00:00 34.1 skin",
    ]
    assert report.passed_over[0].startswith("body.csv")
    assert "“body.csv”" in report.warning


def test_fitbits_body_temperature_is_of_the_skin(store):
    load(store, FITBIT["body.csv"], user="A", timezone="America/New_York")
    assert readings(store, "source") == ["2024-01-04 04:00:00 36.1 skin"]


def test_a_predicted_period_is_no_entry(store):
    load(store, EXAMPLES / "fitbit_periods.csv", user="A")
    assert entries(store)[-1] == "2025-04-01 menstruation"


def test_her_own_tables_in_a_devices_export_are_read(store):
    own = {"mine.csv": "Date,Period\n2024-01-01,yes\n", "bbt.csv": "Date,Temp\n2024-01-05,36.5\n"}
    load(store, zipped({"computed.csv": FITBIT["computed.csv"], **own}), user="A")
    assert rows(store, "readings", "temperature") == ["33.9", "36.5"]
    assert entries(store) == ["2024-01-01 menstruation"]


def test_oura_as_json_with_its_first_apis_dates_and_its_tags(store):
    tag = {
        "tag_type_code": "tag_generic_period",
        "start_day": "2024-01-01",
        "end_day": "2024-01-02",
    }
    export = {
        "sleep": [{"summary_date": "2023-12-31", "temperature_deviation": -0.2}],
        "data": [{"day": "2024-01-02", "temperature_deviation": 0.1, "contributors": {"a": 1}}],
        "tags": [tag, {"tag_type_code": "tag_sleep_alcohol", "start_day": "2024-01-05"}],
    }
    starts = "day;is_start;menstrual_flow\n2024-01-29;true;\n2024-02-09;false;\n"
    load(store, json.dumps(export), starts, user="A")
    assert readings(store) == ["2024-01-01 06:00:00 -0.2", "2024-01-02 06:00:00 0.1"]
    assert entries(store) == [
        "2024-01-01 menstruation",
        "2024-01-02 menstruation",
        "2024-01-05 alcohol",
        "2024-01-29 menstruation",
    ]


def test_whoops_journal_is_dated_by_the_morning(store):
    lines = [
        "Cycle start time,Question text,Answered yes",
        "2024-01-01 23:30:00,Menstruating?,true",
        "2024-01-03 00:40:00,Menstruating?,true",
        "2024-01-03 22:00:00,Menstruating?,false",
        "2024-01-09 22:00:00,Experience menstrual cramps?,true",
        "2024-01-09 22:00:00,Feeling sick or ill?,true",
    ]
    load(store, "\n".join(lines), user="A")
    assert entries(store) == [
        "2024-01-02 menstruation",
        "2024-01-03 menstruation",
        "2024-01-10 illness",
    ]


def test_clues_older_backup(store):
    day = {"day": "2024-01-01T00:00:00Z", "period": "spotting", "sex": ["protected", "high_drive"]}
    load(store, json.dumps({"data": [day], "settings": {}}), user="A", timezone="America/Lima")
    assert entries(store) == ["2024-01-01 intercourse", "2024-01-01 spotting"]


def test_greenteg_has_its_offset_in_a_heading_and_zero_for_no_value(store):
    load(store, EXAMPLES / "greenteg.csv", user="A", timezone="Europe/London")
    assert readings(store, "source")[0] == "2025-03-03 22:01:00 36.97 core"


def test_an_ibutton_workbook(store):
    title = [["Device Part Number:", "", "DS1925L"], ["Data Unit:", "", "degrees F"]]
    table = [["Date", "Time", "Value"], ["2024-01-13", "22:00:00", 93.2]]
    load(store, workbook(Mission=title + table), user="A")
    assert readings(store, "source") == ["2024-01-13 22:00:00 34 skin"]


def test_drip_means_the_rows_date_whenever_it_was_typed_and_has_mucus(store):
    header = "date,temperature.value,temperature.time,mucus.value,mucus.exclude"
    load(store, f"{header}\n2024-01-01,36.5,21:30,4,false\n2024-01-02,36.6,7:10,3,true\n", user="A")
    assert readings(store) == ["2024-01-01 06:00:00 36.5", "2024-01-02 07:10:00 36.6"]
    assert rows(store, "entries", "value") == ["eggwhite"]


def test_a_miscarriage_in_natural_cycles_is_one_loss(store):
    lines = [f"2024-01-0{day},,MISCARRIAGE_BLEEDING," for day in (3, 2, 1)]
    load(store, "\n".join(["Date,Temperature,Menstruation,Data Flag", *lines]), user="A")
    assert rows(store, "entries", "kind") == ["pregnancy_loss", "spotting", "spotting"]


def apple_flow(*days):
    records = [
        f'<Record type="HKCategoryTypeIdentifierMenstrualFlow" startDate="{time}" endDate="{time}" '
        'value="HKCategoryValueMenstrualFlowLight">'
        f'<MetadataEntry key="HKMenstrualCycleStart" value="{start}"/></Record>'
        for time, start in days
    ]
    return f"<HealthData>{''.join(records)}</HealthData>"


def test_apples_flow_that_starts_no_cycle_is_spotting(store):
    days = {"01": 0, "02": 1, "03": 0, "15": 0}
    load(store, apple_flow(*((f"2024-06-{d} 12:00:00 +0200", days[d]) for d in days)), user="A")
    kinds = ["spotting", "menstruation", "menstruation", "spotting"]
    assert rows(store, "entries", "kind") == kinds


def test_apples_midnights_of_another_season_need_her_zone(store):
    export = apple_flow(("2024-06-01 23:00:00 +0100", 1))
    with pytest.raises(Question, match="--timezone"):
        load(store, export, user="A")
    load(store, export, user="A", timezone="Europe/Rome")
    assert entries(store) == ["2024-06-02 menstruation"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"a":' * 40 + "1" + "}]" * 40, "more than 32 levels"),
        ("[" * 5000, "damaged JSON"),
        ('[{"a": "' + "x" * 9000 + '"}]', "at most 8,000 bytes"),
        ('{"a": 1}', "no list of records"),
    ],
    ids=["deep", "broken", "large", "no records"],
)
def test_json_past_a_limit_is_refused(store, monkeypatch, text, cause):
    monkeypatch.setattr(json_records, "MAX_JSON_BYTES", 8000)
    with pytest.raises(Refusal, match=cause):
        load(store, text, user="A")


def test_ouras_unknown_tags_are_named_and_can_be_given_a_meaning(store):
    tags = (
        "start_day;tag_type_code;custom_tag_name\n"
        "2024-01-01;custom;Periode\n"
        "2024-01-09;tag_generic_coffee;\n"
        "2024-01-20;custom;Pregnancy test\n"
        "2024-01-29;custom;Red days\n"
    )
    report = load(store, tags, user="A")
    assert entries(store) == ["2024-01-01 menstruation"]
    assert "“coffee”, “pregnancy test”, “red days” are not read" in report.notes[0]
    load(store, tags, user="A", words={"kind": {"red days": "menstruation"}})
    assert entries(store) == ["2024-01-01 menstruation", "2024-01-29 menstruation"]
