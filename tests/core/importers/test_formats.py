import pytest

from core.importers.formats import apple_records
from core.types import Refusal, Source
from tests.importing import EXAMPLES, counted, entries, load, readings, rows, written, zipped


@pytest.mark.parametrize(
    ("names", "format", "first", "disturbed"),
    [
        (
            ["users.csv", "readings.csv", "entries.csv"],
            "Table",
            "2025-03-03 06:30:00 36.42 basal",
            0,
        ),
        (["diary.csv"], "Table", "2025-03-03 06:30:00 36.42 basal", 0),
        (["drip.csv"], "drip", "2025-03-03 06:30:00 36.42 basal", 1),
        (["natural_cycles.csv"], "Natural Cycles", "2025-03-03 06:00:00 36.42 basal", 1),
        (["oura_readiness.csv", "oura_tags.csv"], "Oura", "2025-03-03 06:00:00 -0.08 deviation", 0),
        (["fitbit.csv", "entries.csv"], "Fitbit", "2025-03-03 06:30:00 34.42 skin", 0),
        (["fitbit.csv", "fitbit_periods.csv"], "Fitbit", "2025-03-03 06:30:00 34.42 skin", 0),
        (["whoop_cycles.csv", "whoop_journal.csv"], "Whoop", "2025-03-03 06:30:00 34.42 skin", 0),
        (["clue.json"], "Clue", "2025-03-03 06:00:00 36.42 basal", 0),
        (["apple_health.xml"], "Apple Health", "2025-03-03 06:30:00 36.42 basal", 0),
    ],
)
def test_the_examples_hold_the_same_cycle(store, names, format, first, disturbed):
    report = load(store, *(EXAMPLES / name for name in names), user="007", timezone="Europe/Berlin")
    assert (report.files[0].format, report.problems) == (format, [])
    assert readings(store, "source")[0] == first
    assert rows(store, "readings", "disturbed").count("true") == disturbed
    cycles = rows(store, "cycles", "cycle_start", "length_days", "ovulation_date")
    assert cycles[0] in [f"2025-03-03 28 2025-03-{day}" for day in (15, 16, 17)]


def test_drip(store):
    lines = [
        "date,temperature.value,temperature.exclude,bleeding.value,bleeding.exclude,sex.partner,note.value",
        '1/14/2022,36.6,TRUE,2,true,False,a 5"" nail',
        "1/13/2022,,,0,false,true,",
        "1/12/2022,36.5,false,1,FALSE,,",
    ]
    load(store, "\n".join(lines), user="A")
    assert readings(store, "disturbed") == [
        "2022-01-12 06:00:00 36.5 false",
        "2022-01-14 06:00:00 36.6 true",
    ]
    assert entries(store) == [
        "2022-01-12 menstruation",
        "2022-01-13 intercourse",
        "2022-01-13 spotting",
        "2022-01-14 spotting",
    ]


def test_natural_cycles(store):
    lines = [
        "Date,Temperature,Menstruation,LH test,Pregnancy test,Had sex,Data Flag",
        "2024-01-01,97.7,SPOTTING,NO,NO,NO,PAIN_CRAMPS",
        '2024-01-02,98.6,,YES,YES,YES_PROTECTED,"MOOD_SAD,DEVIATION_REASON_SICK"',
        "2024-01-03,,OTHER,,,,",
    ]
    report = load(store, "\n".join(lines), user="A")
    assert rows(store, "readings", "temperature", "disturbed") == ["36.5 false", "37 true"]
    assert rows(store, "entries", "kind") == [
        "lh_negative",
        "pregnancy_negative",
        "spotting",
        "illness",
        "intercourse",
        "lh_positive",
        "pregnancy_positive",
    ]
    assert [(each.line, each.cause) for each in report.problems] == [
        (4, "“OTHER” is not a known word for bleeding")
    ]


def test_oura_in_fahrenheit_is_scaled_and_its_other_tables_are_passed_over(store):
    export = {
        "trends.csv": "date,Temperature Trend Deviation,Temperature Deviation (°F)\n"
        "2024-01-01,1,-0.9\n",
        "dailyreadiness.csv": "day;temperature_deviation;timestamp\n"
        "2024-01-02;0.2;2024-01-02T00:00:00+00:00\n",
        "temperature.csv": "timestamp;skin_temp\n2024-01-01T01:00:00Z;34.1\n",
        "personalinfo.csv": "id;age;height\nabc;31;1.7\n",
    }
    report = load(store, zipped(export), user="A", timezone="America/Los_Angeles")
    assert readings(store, "source") == [
        "2024-01-01 06:00:00 -0.5 deviation",
        "2024-01-02 06:00:00 0.2 deviation",
    ]
    assert len(report.passed_over) == 2


def test_a_fitbit_night_belongs_to_the_morning_on_which_it_ends(store):
    nights = ["2024-01-01T07:10,NaN", "2024-01-02T07:10:30,33.987", "2024-01-03T13:15,34.2"]
    load(store, "\n".join(["sleep_end,nightly_temperature", *nights]), user="A")
    assert readings(store) == ["2024-01-02 07:10:30 33.99", "2024-01-03 12:00:00 34.2"]


@pytest.mark.parametrize(
    ("started", "date"), [("Thu Oct 11", "2012-10-11"), ("Sat Nov 10", "2012-11-10")]
)
def test_an_ibutton_mission_settles_its_date_order(store, started, date):
    text = (
        "1-Wire/iButton Part Number: DS1922L\r\n"
        f"Mission Start:  {started} 13:14:00 CST 2012\n"
        "High Alarm:  85 °C\n\r\n"
        "Date/Time,Unit,Value\r\n11/10/12 1:14:00 PM,C,36,924\r\n11/10/12 2:14:00 PM,F,98.6\r\n"
    )
    load(store, text.encode("latin-1"), user="A", source=Source.CORE)
    assert readings(store, "source") == [f"{date} 13:14:00 36.92 core", f"{date} 14:14:00 37 core"]


@pytest.mark.parametrize("header_end", ["Value", "Value,"])
def test_the_ibutton_example(store, header_end):
    load(store, (EXAMPLES / "ibutton.csv").read_text().replace("Value", header_end), user="A")
    assert readings(store, "source")[::11] == [
        "2025-03-03 22:00:01 21.56 skin",
        "2025-03-04 03:30:01 34.5 skin",
    ]


def record(type, value, start, end=None, inside="", more=""):
    times = f'startDate="2024-01-{start}:00 +0200" endDate="2024-01-{end or start}:00 +0200"'
    return (
        f' <Record type="HK{type}" sourceName="Anna\x0bs Watch" {more} {times} value="{value}"'
        + (f">\n  {inside}\n </Record>" if inside else "/>")
    )


BASAL, FLOW = "QuantityTypeIdentifierBasalBodyTemperature", "CategoryTypeIdentifierMenstrualFlow"
LH = "CategoryTypeIdentifierOvulationTestResult"
HEALTH = "\n".join(
    [
        '<?xml version="1.0"?>\n<!DOCTYPE HealthData [\n<!ATTLIST Record type CDATA #REQUIRED\n'
        "]>\n<HealthData>",
        ' <Me HKCharacteristicTypeIdentifierDateOfBirth="1991-02-03"/>',
        record(LH, "HKCategoryValueOvulationTestResultNovel", "15 12:00"),
        *[record(BASAL, 97.7, "10 07:30", more='unit="degF"')] * 2,
        record("QuantityTypeIdentifierHeartRate", 61, "10 07:30", more='unit="count/min"'),
        record("QuantityTypeIdentifierBodyTemperature", 38.9, "11 21:00", more='unit="degC"'),
        record(
            "QuantityTypeIdentifierAppleSleepingWristTemperature",
            35.1,
            "11 23:30",
            "12 08:00",
            more='unit="degC"',
        ).replace("endDate", "startDate"),
        record(
            FLOW,
            "HKCategoryValueVaginalBleedingLight",
            "02 01:00",
            "04 00:59",
            '<MetadataEntry key="HKMenstrualCycleStart" value="1"/>',
        ),
        record(FLOW, "HKCategoryValueMenstrualFlowNone", "04 12:00"),
        record(
            "CategoryTypeIdentifierIntermenstrualBleeding",
            "HKCategoryValueNotApplicable",
            "09 00:30",
        ),
        record(LH, "HKCategoryValueOvulationTestResultEstrogenSurge", "13 12:00"),
        record(LH, "HKCategoryValueOvulationTestResultLuteinizingHormoneSurge", "14 12:00"),
        "</HealthData>\n",
    ]
)


@pytest.mark.parametrize("block_bytes", [apple_records.BLOCK_BYTES, 97])
def test_apple_health(store, monkeypatch, block_bytes):
    monkeypatch.setattr(apple_records, "BLOCK_BYTES", block_bytes)
    export = zipped(
        {
            "export/export_cda.xml": '<?xml version="1.0"?><ClinicalDocument/>',
            "export/导出.xml": HEALTH,
        }
    )
    report = load(
        store, written(store, export, "Anna Berg.zip"), user="A", timezone="Europe/Berlin"
    )
    assert readings(store, "source", "disturbed") == [
        "2024-01-10 06:30:00 36.5 basal false",
        "2024-01-11 20:00:00 38.9 basal true",
        "2024-01-12 07:00:00 35.1 skin false",
    ]
    assert entries(store) == [
        "2024-01-02 menstruation",
        "2024-01-03 menstruation",
        "2024-01-08 spotting",
        "2024-01-13 monitor",
        "2024-01-14 lh_positive",
    ]
    assert [problem.line for problem in report.problems] == [7]
    store.read().execute("CHECKPOINT")
    assert not any(private in store.path.read_bytes() for private in (b"Anna", b"1991-02-03"))


def test_apple_health_exported_in_another_season_adds_no_reading(store):
    load(store, HEALTH, user="A")
    in_winter = HEALTH.replace("07:30:00 +0200", "06:30:00 +0100")
    assert "new" not in counted(load(store, in_winter, user="A"))


def test_apple_health_cut_short_is_refused(store):
    with pytest.raises(Refusal, match="cut short"):
        load(store, HEALTH[:-100], user="A")
