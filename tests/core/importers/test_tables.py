import datetime as dt
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.importers import files
from core.importers.grids import delimited
from core.importers.options import DateOrder, Field, Question
from core.types import Refusal
from tests.importing import counted, entries, load, readings, rows, workbook, written, zipped

CLEAN = "user_id,timestamp,temperature\n007,2024-01-12 06:30:00,36.5\n007,2024-01-13 06:30:00,37\n"
GERMAN = (
    "Zyklusblatt für Januar\n\nDatum;Uhrzeit;Körpertemperatur\n"
    "13.01.2024;6:30;37,0 °C\n;;\n12.01.2024;6:30;36,5\n"
)
TIMES = [dt.datetime(2024, 1, day, 6, 30) for day in (12, 13)]


def parquet(**columns):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink)
    return sink.getvalue()


SPELLINGS = {
    "clean": CLEAN,
    "tabs and old line ends": CLEAN.replace(",", "\t").replace("\n", "\r"),
    "byte-order mark": CLEAN.upper().encode("utf-8-sig"),
    "utf-16": GERMAN.encode("utf-16"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "fahrenheit": "Temp,Date/Time\n97.7,1/12/2024 6:30 AM\n98.6,1/13/2024 6:30 AM",
    "unit column": "date,time,temp,unit\n2024-01-12,06:30,97.7,°F\n2024-01-13,06:30,37,C\n",
    "offsets": CLEAN.replace(":00,", ":00+01:00,"),
    "ragged rows": "timestamp,temperature,note\n"
    "2024-01-12 06:30,36.5\n2024-01-13 06:30,37,fine,,\n",
    "line breaks": '"Temperature\n(°C)",Date,Note\n'
    '"36.5°C\n",12/01/2024 6:30,"a\nb"\n37°C,13/01/2024 6:30, \n',
    "parquet": parquet(
        user_id=["007"] * 2, timestamp=TIMES, temperature=pa.array([36.5, 37], pa.float32())
    ),
    "workbook": workbook(
        Notes=[["Ask about this"]],
        Diary=[
            ["January"],
            ["Date", "Time", "BBT"],
            [(45303, "date"), (0.270833333333, "time"), 36.5],
            [(45304, "date"), "6:30", "37,0"],
        ],
    ),
    "zip": zipped(
        {
            "../../a.csv": CLEAN,
            "__MACOSX/._a.csv": b"\0\5",
            "photo.jpg": b"\xff",
            "readme.txt": "Hello",
        }
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_store(store, spelling):
    report = load(store, SPELLINGS[spelling], user="007")
    assert readings(store, "user_id", "source") == [
        "2024-01-12 06:30:00 36.5 007 basal",
        "2024-01-13 06:30:00 37 007 basal",
    ]
    assert not report.problems


def test_a_diary_holds_temperatures_and_entries(store):
    diary = (
        "Date,Temp,Period,LH test,Sick\n2024-01-01,36.4,spotting,,\n"
        "2024-01-02, ,Heavy,neg,x\n2024-01-03,36.6,no,+,\n"
    )
    report = load(store, diary, user="A")
    assert readings(store) == ["2024-01-01 06:00:00 36.4", "2024-01-03 06:00:00 36.6"]
    assert entries(store) == [
        "2024-01-01 spotting",
        "2024-01-02 illness",
        "2024-01-02 lh_negative",
        "2024-01-02 menstruation",
        "2024-01-03 lh_positive",
    ]
    assert rows(store, "cycles", "cycle_start") == ["2024-01-02"]
    assert counted(report) == {"new": 2, "with no value": 1}


@pytest.mark.parametrize("block_bytes", [delimited.BLOCK_BYTES, 100])
def test_bad_rows_are_reported_by_line_and_the_rest_is_stored(store, monkeypatch, block_bytes):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block_bytes)
    lines = [f"{day}/10/2014,36.5," for day in range(10, 30)]
    lines[1] += '"two\nlines"'
    lines[2] = ""
    lines[3:10] = [
        "13/10/201,36.5,",
        "14/10/2014,warm,",
        "15/10/2014,365,",
        "16/10/2014,36,5,",
        "17/10/2041,36.5,",
        "18/10/2012,36.5",
        ",36.5,",
    ]
    report = load(
        store,
        written(store, "\n".join(["A title", "Date,Temperature,Note", *lines]), "diary.csv"),
        user="A",
    )
    expected = [
        "mistyped year",
        "not a temperature",
        "365 is no",
        "do not match",
        "mistyped",
        "mistyped",
        "date is missing",
    ]
    assert [(each.file, each.line) for each in report.problems] == [
        ("diary.csv", line) for line in range(7, 14)
    ]
    assert all(
        cause in problem.cause for cause, problem in zip(expected, report.problems, strict=True)
    )
    assert counted(report) == {"new": 12, "unreadable": 7}


def test_a_long_pause_is_no_mistyped_year(store):
    starts = [dt.date(2020, 1, 5) + dt.timedelta(days) for days in (0, 28, 56, 84, 112, 112 + 365)]
    report = load(
        store, "date,kind\n" + "".join(f"{start},menstruation\n" for start in starts), user="A"
    )
    assert counted(report, "entries") == {"new": 6}


def test_units_are_judged_for_each_user_and_a_cold_sensor_is_kept(store):
    values = {"C": (36.5, 21, 36.6, 98), "F": (97.7, 69.8, 97.88)}
    lines = [
        f"{user},2024-01-0{day + 1},{value}"
        for user in values
        for day, value in enumerate(values[user])
    ]
    report = load(store, "\n".join(["user,date,temp", *lines]))
    assert rows(store, "readings", "temperature") == ["36.5", "21", "36.6"] * 2
    assert [problem.line for problem in report.problems] == [5]
    assert report.implausible == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("user_id,timestamp,temperature\n", "no readings"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0", "not a table"),
        (b"PAR1 and no more", "damaged"),
        (zipped({"a.csv": CLEAN})[:-30], "damaged"),
        ("2024-01-12,36.5\n2024-01-13,36.6\n", "no header"),
        ("name,price\ntea,3\n", "No column of dates was recognised among “name”, “price”"),
        (
            "user_id,date,temp\nA,2024-01-01,36.5\nA,2024-01-02,x\nA,2024-01-03,y\n",
            r"2 of 3 rows\). On line 3",
        ),
        (
            'user,date,temp,note\nA,2024-01-01,36.5,"oh\nA,2024-01-02,36.6,\n',
            "line 2 is never closed",
        ),
        ("date,temp\n2024-01-01,36.5\n", "no column of user ids"),
        ("user,date,temp\nA,01/02/2024,36.5\n", "--date-order"),
        ("user,date,temp\nA,2024-01-01T05:00:00Z,36.5\n", "--timezone"),
        ("user,Time (UTC),temp\nA,2024-01-01 05:00,36.5\n", "--timezone"),
    ],
)
def test_a_refused_file_leaves_the_store_as_it_was(store, content, cause):
    beside = [] if cause == "no readings" else [CLEAN]
    with pytest.raises(Refusal, match=rf"bad\.csv.*{cause}"):
        load(store, *beside, written(store, content, "bad.csv"))
    assert rows(store, "users", "user_id") == readings(store) == []


def test_a_decimal_comma_that_fills_the_row_is_not_read_as_bleeding(store):
    with pytest.raises(Refusal, match="decimal commas cannot be told"):
        load(store, "date,temperature,bleeding\n2025-03-01,36,5\n2025-03-02,36,4\n", user="U")


@pytest.mark.parametrize(
    ("row", "cause"),
    [("11/01/2024,36.4,", "day and month swapped"), ("01/11/2024,36,8", "comma outside quotes")],
)
def test_a_slip_in_one_row_is_left_out_and_not_misread(store, row, cause):
    report = load(
        store,
        f"date,temp,notes\n30/10/2024,36.5,\n31/10/2024,36.5,ok\n{row}\n02/11/2024,37,\n",
        user="U",
    )
    assert [(each.line, cause in each.cause) for each in report.problems] == [(4, True)]
    assert len(readings(store)) == 3


def test_one_mistyped_date_does_not_settle_day_and_month(store):
    days = ["01/03", "02/03", "03/03", "04/03", "07/13", "08/03"]
    with pytest.raises(Question, match="Only “07/13/2024” settles"):
        load(store, "date,temp\n" + "".join(f"{day}/2024,36.4\n" for day in days), user="U")


def test_a_diarys_rough_times_and_reasons_for_disturbance_are_kept(store):
    load(
        store,
        "Datum;Uhrzeit;Temperatur;Störung\n"
        "13.03.2025;6.3;36,4;nein\n14.03.2025;ca. 7;36,9;Alkohol\n",
        user="U",
    )
    stored = (
        store.read()
        .execute("SELECT strftime(taken_at, '%H:%M'), disturbed FROM readings ORDER BY 1")
        .fetchall()
    )
    assert stored == [("06:30", False), ("07:00", True)]


def test_the_date_order_can_be_given(store):
    load(store, "date,temp\n01/02/2024,36.5\n", user="A", date_order=DateOrder.MONTH_FIRST)
    assert readings(store) == ["2024-01-02 06:00:00 36.5"]


def test_columns_can_be_mapped_and_the_mapping_saved(store):
    columns = {Field.USER: "Wer", Field.DATE: "Wann", Field.TEMPERATURE: "Wert"}
    with pytest.raises(Question) as asked:
        load(store, "Wer;Wann;Wert\nA;2024-01-01;36,5\n")
    assert asked.value.top.header == ["Wer", "Wann", "Wert"]
    with pytest.raises(Refusal, match="No table has a column"):
        load(store, CLEAN, columns={Field.TEMPERATURE: "Wert"})
    load(store, "Wer;Wann;Wert\nA;2024-01-01;36,5\n", columns=columns, save_as="Praxis")
    load(store, "Wert;Wann;Wer\n36,6;2024-01-02;A\n", CLEAN)
    assert rows(store, "readings", "temperature") == ["36.5", "36.6", "36.5", "37"]


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_BYTES", 100, "100 bytes"),
        ("MAX_UNPACKED_BYTES", 5000, "once unpacked"),
        ("MAX_FILES", 1, "1 files"),
    ],
)
def test_past_a_limit_nothing_is_unpacked(store, monkeypatch, limit, value, cause):
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(Refusal, match=cause):
        load(store, zipped({"a.csv": CLEAN * 100}))
