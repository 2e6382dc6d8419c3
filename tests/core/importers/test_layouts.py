import datetime as dt

import pytest

from core.importers.grids import delimited
from core.importers.options import Question, parse_columns
from tests.importing import counted, entries, load, readings, rows, workbook


def periods(store):
    return [each[5:10] for each in entries(store) if each.endswith("menstruation")]


def diary(heading, values, first=dt.date(2024, 5, 10)):
    lines = [f"{first + dt.timedelta(day)},36.5,{value}" for day, value in enumerate(values)]
    return "\n".join([f"Date,Temp,{heading}", *lines])


@pytest.mark.parametrize(
    ("days", "starts"),
    [
        ([26, 27, 1, 2], ["05-12"]),
        ([26, 27, "", 2, 3], ["05-12"]),
        ([3, 4, 5], ["05-08"]),
        ([9, 10, 1, 12, 13], []),
        ([12, 13, 4, 15], []),
    ],
)
def test_cycle_days_mark_starts_and_a_slip_in_the_count_marks_none(store, days, starts):
    load(store, diary("Jour du cycle", days), user="A")
    assert periods(store) == starts


def test_the_day_of_a_study_is_no_cycle_day(store):
    report = load(store, diary("Day", [1, 2, 3]), user="A")
    assert periods(store) == []
    assert report.warning.startswith("“A” has readings but no menstruation start")
    assert "“Day”" in report.warning


@pytest.mark.parametrize(
    "header",
    [
        "Start;End",
        "Period start date;Period end date",
        "First day of period;Last day of period",
        "Von;Bis",
        "Menstruationsbeginn;Ende der Periode",
        "Date de début;Fin",
        "Premier jour des règles;Dernier jour des règles",
        "Inicio del periodo;Fin del periodo",
        "Inizio delle mestruazioni;Fine del ciclo",
    ],
)
def test_periods_as_first_and_last_day(store, header):
    lines = ["30.01.2024;01.02.2024", "27.02.2024;", "26.03.2024;29.03.2025", "23.04.2024;1.4.2024"]
    report = load(store, "\n".join([header, *lines]), user="A")
    assert periods(store) == ["01-30", "01-31", "02-01", "02-27"]
    assert [each.line for each in report.problems] == [4, 5]


@pytest.mark.parametrize(
    "text",
    ["start,end,hotel\n2024-01-01,2024-01-03,Sea", "cycle_start,ovulation_date\n2024-01-01,"],
)
def test_other_things_with_a_start_are_periods_only_if_the_person_says_so(store, text):
    with pytest.raises(Question, match="If its rows are periods") as asked:
        load(store, text, user="A")
    advised = str(asked.value).split("'")[-2]
    load(store, text, user="A", columns=parse_columns([advised]))
    assert periods(store)[0] == "01-01"


@pytest.mark.parametrize("header", ["Zyklusbeginn;Tag 1;Tag 2;Tag 3", "Start;1;2;3"])
def test_a_row_for_each_cycle(store, header):
    load(store, f"Frau;{header}\nA;30.01.2024;;36,4;36,5\nB;27.02.2024;36,6;;\n;;;;\n")
    assert readings(store, "user_id") == [
        "2024-01-31 06:00:00 36.4 A",
        "2024-02-01 06:00:00 36.5 A",
        "2024-02-27 06:00:00 36.6 B",
    ]
    assert periods(store) == ["01-30", "02-27"]


def test_a_log_of_types_and_values(store):
    lines = [
        "Date,Type,Value",
        "2024-01-01,Basal body temperature,97.7",
        "2024-01-01,Period,heavy",
        "2024-01-02,Period,none",
        "2024-01-02,Mood,calm",
        "2024-01-12,Ovulation test,negative",
        "2024-01-12,Cervical mucus,Egg white",
    ]
    report = load(store, "\n".join(lines), user="A")
    assert readings(store, "source") == ["2024-01-01 06:00:00 36.5 basal"]
    assert entries(store) == [
        "2024-01-01 menstruation",
        "2024-01-12 lh_negative",
        "2024-01-12 mucus",
    ]
    assert "“Mood” are not read" in report.notes[0]
    assert not report.problems


def test_cycle_days_with_no_dates_ask_for_day_one(store):
    text = "Day,BBT\n1,36.1\n2,36.2\n25,36.7\n1,36.3\n"
    with pytest.raises(Question, match="--day-one"):
        load(store, text, user="A")
    load(store, text, user="A", day_one=dt.date(2024, 3, 1))
    assert [each[5:10] for each in readings(store)] == ["03-01", "03-02", "03-25", "03-26"]
    assert periods(store) == ["03-01", "03-26"]


def test_cycle_days_beside_unknown_dates_ask_for_the_dates(store):
    with pytest.raises(Question, match="No column of dates"):
        load(store, "When,CD,BBT\n2024-01-01,1,36.1\n", user="A")


def test_a_cycle_start_holds_for_the_days_below_it(store):
    load(store, "Cycle start,Day,BBT\n2024-03-01,2,36.1\n,3,36.2\n", user="A")
    assert [each[5:10] for each in readings(store)] == ["03-02", "03-03"]
    assert periods(store) == ["03-01"]


def test_unknown_headings_are_found_under_a_title_and_the_row_can_be_chosen(store):
    with pytest.raises(Question, match="among “Wann”, “Grad”"):
        load(store, "Patientin;17\nWann;Grad\n13.01.2024;36,5\n", user="A")
    text = "Wann;Grad\nkalendarisch;im Mund\n13.01.2024;36,5\n14.01.2024;36,6\n"
    columns = parse_columns(["date=Wann", "temperature=Grad"])
    load(store, text, user="A", header_row=1, columns=columns, save_as="Praxis")
    load(store, text, user="B")
    assert rows(store, "readings", "user_id") == ["A", "A", "B", "B"]


def test_a_heading_can_settle_day_and_month(store):
    load(store, "Date (MM/DD/YYYY),Time hh:mm,Temp_F\n03/04/2024,21:00,97.7\n", user="A")
    assert readings(store) == ["2024-03-04 21:00:00 36.5"]


def test_an_unread_column_of_times_is_asked_about(store):
    text = "Date,Clk,Temp\n2024-03-04,21:00,36.5\n2024-03-04,22:00,36.6\n"
    with pytest.raises(Question, match="--column 'time=Clk'"):
        load(store, text, user="A")


def test_row_numbers_are_no_users_and_a_weekday_is_no_date(store):
    text = "ID;Wann;Tag;Wert\n1;13.01.2024;Sa;36,5\n2;14.01.2024;So;36,6\n"
    with pytest.raises(Question) as asked:
        load(store, text, user="A")
    assert not asked.value.top.columns.keys() & {"user_id", "date"}
    report = load(store, text, user="A", columns=parse_columns(["date=Wann", "temperature=Wert"]))
    assert report.user_count == 1


def test_a_time_that_is_mapped_beside_a_timestamp_is_used(store):
    text = "timestamp,woke,temp\n2024-01-13 21:00,6:45,36.5\n"
    load(store, text, user="A", columns=parse_columns(["time=woke"]))
    assert readings(store) == ["2024-01-13 06:45:00 36.5"]


def test_values_around_zero_are_deviations_whatever_the_heading(store):
    load(store, "date,Wrist temperature\n2024-01-01,-0.2\n2024-01-02,0.1\n", user="A")
    assert rows(store, "readings", "source") == ["deviation"] * 2


def test_midnight_in_a_loggers_workbook(store):
    cells = [[(45303 + hours / 24, "date"), 36 + hours / 100] for hours in (23, 24, 25, 30)]
    report = load(store, workbook(Log=[["Time", "Temp"], *cells]), user="A")
    assert readings(store)[1] == "2024-01-13 00:00:00 36.24"
    assert counted(report) == {"new": 4}


def test_windows_1252_whose_first_umlaut_comes_late(store, monkeypatch):
    monkeypatch.setattr(delimited, "SAMPLE_BYTES", 100)
    report = load(store, diary("Note", [""] * 30 + ["spät"]).encode("cp1252"), user="A")
    assert counted(report) == {"new": 31}


@pytest.mark.parametrize(("line", "order"), [(-1, 1), (1, 1), (1, -1)])
def test_a_wrong_year_at_the_end_of_a_diary(store, line, order):
    header, *lines = diary("Period", ["yes"] * 12).splitlines()
    lines = [header, *lines[::order]]
    lines[line] = lines[line].replace("2024", "2025")
    report = load(store, "\n".join(lines), user="A")
    assert [each.cause[-13:] for each in report.problems] == ["mistyped year"]
    assert len(readings(store)) == len(entries(store)) == 11


def test_totals_under_a_table_are_no_users(store):
    report = load(store, "Patientin;Alter\n1;30\n2;32\nSumme;62\nMittelwert:;31\n")
    assert rows(store, "users", "user_id") == ["1", "2"]
    assert len(report.problems) == 2


@pytest.mark.parametrize(
    ("header", "started", "ended"),
    [
        ("Date,Type,Value", "Period,started", "Period,ended"),
        ("Date,Type,Value", "Period started,", "Period ended,"),
        ("Date,Event", "Period start", "Period end"),
        ("Date,Period", "Start", "End"),
    ],
)
def test_a_period_runs_from_its_logged_start_to_its_logged_end(store, header, started, ended):
    events = [("03-28", started), ("02-29", ended), ("01-04", ended), ("01-01", started)]
    lines = [f"2024-{date},{event}" for date, event in events]
    report = load(store, "\n".join([header, *lines]), user="A")
    assert periods(store) == ["01-01", "01-02", "01-03", "01-04", "03-28"]
    [problem] = report.problems
    assert problem.line == 3 and "ends a period" in problem.cause


def test_a_length_beside_a_start_gives_the_days_of_the_period(store):
    lines = ["Start date,Period length,Cycle length", "2024-01-01,3,28", "2024-01-29,2 days,28"]
    load(store, "\n".join([*lines, "2024-02-26,,"]), user="A")
    assert periods(store) == ["01-01", "01-02", "01-03", "01-29", "01-30", "02-26"]


def test_a_length_in_a_diary_is_not_counted_from_each_day(store):
    load(store, "Date,Period,Period length\n2024-01-01,yes,2\n2024-01-02,yes,2", user="A")
    assert periods(store) == ["01-01", "01-02"]


def test_the_first_and_last_days_of_cycles_are_no_periods(store):
    text = "Start,End\n01/03/2024,28/03/2024\n29/03/2024,25/04/2024\n"
    with pytest.raises(Question, match="'cycle_start=Start' --column end_date="):
        load(store, text, user="A")
    load(store, text, user="A", columns=parse_columns(["cycle_start=Start", "end_date="]))
    assert periods(store) == ["03-01", "03-29"]


def test_of_two_columns_of_bleeding_the_person_chooses(store):
    with pytest.raises(Question, match="“Menstruation” and “Flow”"):
        load(store, "Date,Menstruation,Flow\n2024-01-01,,heavy\n", user="A")


@pytest.mark.parametrize("heading", ["Day of cycle", "day_of_cycle", "Day of the cycle"])
def test_the_word_of_in_a_heading_is_not_fahrenheit(store, heading):
    header = f"Date,Time of day,Temperature of the body,{heading}"
    load(store, f"{header}\n2024-05-10,07:10,36.5,Day 1", user="A")
    assert readings(store) == ["2024-05-10 07:10:00 36.5"]
    assert periods(store) == ["05-10"]


@pytest.mark.parametrize(
    ("heading", "cell"), [("T°", "36°5"), ("T (°C)", "36,5"), ("Temp ºF", "97,7")]
)
def test_degrees_as_people_write_them(store, heading, cell):
    load(store, f"Date;{heading};Flux\n13/05/2024;{cell};faibles", user="A")
    assert readings(store) == ["2024-05-13 06:00:00 36.5"]
    assert periods(store) == ["05-13"]


def test_a_logged_test_with_no_result_is_not_positive(store):
    log = """date,metric,value
        2024-05-10,Period,
        2024-05-21,Ovulation test,
        2024-05-22,Ovulation test,positive
        2024-05-23,LH positive,
        2024-06-05,Pregnancy test,"""
    load(store, log, user="A")
    assert entries(store) == [
        "2024-05-10 menstruation",
        "2024-05-22 lh_positive",
        "2024-05-23 lh_positive",
    ]


def test_a_period_that_starts_at_midnight_in_utc_starts_on_that_date(store):
    table = "start,end\n2024-04-13T00:00:00Z,2024-04-14T00:00:00Z"
    load(store, table, user="A", timezone="America/New_York")
    assert periods(store) == ["04-13", "04-14"]


def test_ids_that_differ_in_every_row_are_offered_as_users(store):
    table = "id,start,Day 1,Day 2\nA,2025-02-13,36.3,36.4\nB,2025-02-15,36.3,36.4"
    with pytest.raises(Question, match="--column 'user_id=id'"):
        load(store, table)
    load(store, table, columns=parse_columns(["user_id=id"]))
    assert rows(store, "users", "user_id") == ["A", "B"]
