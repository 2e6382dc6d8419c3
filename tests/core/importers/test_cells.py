import datetime as dt

import pyarrow as pa
import pytest

from core.importers.cells import dates, sequences
from core.importers.cells.stamps import read_stamps
from core.importers.grids.grid import grid_in_memory
from core.importers.options import DateOrder, Field, Question
from core.importers.plain import columns
from core.importers.plain.headings import source_in, unit_in
from core.importers.tables import NO_OFFSET
from core.types import Refusal


def find_columns(header, sample, chosen=None):
    return columns.find_columns(grid_in_memory("", [header, *sample], 0), chosen or {})


def stamp(text, time=None):
    read = read_stamps(pa.array([text]), time and pa.array([time]), lambda: DateOrder.DAY_FIRST)
    if errors := read.at.errors | read.time_errors:
        return errors[0]
    moment = dt.datetime(1970, 1, 1) + dt.timedelta(seconds=int(read.at.values[0]))
    return str(moment) + ("" if read.offset[0] == NO_OFFSET else f" {read.offset[0]:+}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-10-13T07:05:09.750", "2024-10-13 07:05:09"),
        ("2024-10-13 07:05", "2024-10-13 07:05:00"),
        ("2024-10-13", "2024-10-13 06:00:00"),
        ("20241013T070509Z", "2024-10-13 07:05:09 +0"),
        ("2024-10-13 07:05:09 -0330", "2024-10-13 07:05:09 -210"),
        ("2024-10-13T07:05:09+02:00", "2024-10-13 07:05:09 +120"),
        ("2024/10/13 7:05", "2024-10-13 07:05:00"),
        (" 13/10/2024\n7:05 ", "2024-10-13 07:05:00"),
        ("13.10.24, 7:05 Uhr", "2024-10-13 07:05:00"),
        ("So., 13. Oktober 2024", "2024-10-13 06:00:00"),
        ("Oct 13th, 2024 at 12:05\u202fAM", "2024-10-13 00:05:00"),
        ("13-Oct-24 12:05 pm", "2024-10-13 12:05:00"),
        ("13.10.2024 24:00", "2024-10-14 00:00:00"),
        ("dimanche 13 octobre 2024 à 7h05", "2024-10-13 07:05:00"),
        ("1er févr. 2024", "2024-02-01 06:00:00"),
        ("mar 5 mar 2024", "2024-03-05 06:00:00"),
        ("Mar 5, 2024", "2024-03-05 06:00:00"),
        ("13 de octubre de 2024, 7:05 p. m.", "2024-10-13 19:05:00"),
        ("domenica 13 ottobre 2024", "2024-10-13 06:00:00"),
        ("2024年10月13日 7:05", "2024-10-13 07:05:00"),
        ("45578.25", "2024-10-13 06:00:00"),
        ("13/10/201", "“13/10/201” has a mistyped year"),
        ("0201-10-13 07:05:00", "“0201-10-13T07:05:00” has a mistyped year"),
        ("31.09.2024", "“31.09.2024” is not a date in the calendar"),
        ("13.10.", "“13.10.” is not a date with a day, a month and a year"),
        ("2024-10-13 25:00", "“25:00” is not a time of day"),
    ],
)
def test_dates_and_times(text, expected):
    assert stamp(text) == expected


@pytest.mark.parametrize(
    "time", ["7:05", "07:05:00", "7.05", "0705", "7h05", "7:05 am", "1899-12-30 07:05:00"]
)
def test_a_time_in_its_own_column(time):
    assert stamp("2024-10-13 00:00:00", time) == "2024-10-13 07:05:00"


@pytest.mark.parametrize("text", ["-05:00", "-0500", "UTC-05:00", "-5", "-300", "-18000"])
def test_offsets(text):
    assert dates.offset_minutes(text) == -300


def test_one_date_settles_the_order_and_a_slip_does_not_unsettle_it():
    assert sequences.settle_order(["01/02/2024", "02/13/2024"]) == DateOrder.MONTH_FIRST
    assert (
        sequences.settle_order([f"{day}/02/2024" for day in range(10, 20)] + ["02/14/2024"])
        == DateOrder.DAY_FIRST
    )


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["01/02/2024", "02/02/2024"], "day or the month first"),
        (["13/02/2024", "02/14/2024"], "mix"),
        (["24-01-08", "24-01-09"], "begin with its year"),
    ],
)
def test_an_order_is_never_guessed(texts, cause):
    with pytest.raises(Refusal, match=cause):
        sequences.settle_order(texts)


@pytest.mark.parametrize(
    ("heading", "unit", "source"),
    [
        ("core.temp", None, "core"),
        ("Basaltemp", None, "basal"),
        ("Körpertemperatur in °C", "c", None),
        ("BBT (°F)", "f", "basal"),
        ("temp_f", "f", None),
        ("Wrist Temperature [degC]", "c", "skin"),
        ("Temperaturabweichung", None, "deviation"),
    ],
)
def test_temperature_headings(heading, unit, source):
    assert find_columns(["Room temperature", heading], []) == {Field.TEMPERATURE: 1}
    assert (unit_in(heading), source_in(heading)) == (unit, source)


def test_false_friends_are_not_read():
    header = ["ID", "Name", "Day", "Sex", "Source", "Date", "Temp F", "Temp C"]
    sample = [[str(n), "Anna", str(n), "F", "phone", f"2024-01-0{n}", "98", "36.7"] for n in (1, 2)]
    assert find_columns(header, sample) == {"cycle_day": 2, "date": 5, "temperature": 7}


def test_of_two_body_temperatures_the_person_chooses():
    with pytest.raises(Question, match="“Oral temp” and “BBT”"):
        find_columns(["Oral temp", "BBT"], [])
    assert find_columns(["Oral temp", "BBT"], [], {Field.TEMPERATURE: "bbt"}) == {
        Field.TEMPERATURE: 1
    }
