import datetime as dt

import pytest

from core.entries import EntryKind
from core.importers.labels import read_labels
from core.labels import LabelRow
from core.types import Refusal
from tests.importing import counted, entries, exported, load, rows, written

HEADER = "user_id,date,kind,value,unit,end_date\n"


def values(store):
    return [each.strip() for each in rows(store, "entries", "kind", "value", "unit", "end_date")]


def a_value_of(kind):
    if quantity := kind.traits.quantity:
        return f"{quantity.high} {quantity.unit}"
    return kind.traits.words[-1] if kind.traits.words else ""


def test_every_kind_imports_as_a_row_and_as_a_column_and_its_export_imports_again(store):
    load(store, HEADER + "".join(f"A,2024-01-01,{k},{a_value_of(k)},,\n" for k in EntryKind))
    marks = ",".join(a_value_of(kind) or "yes" for kind in EntryKind)
    load(store, f"date,{','.join(EntryKind)}\n2024-01-01,{marks}\n", user="B")
    assert sorted(rows(store, "entries", "kind")) == sorted([*EntryKind] * 2)
    assert values(store)[: len(EntryKind)] == values(store)[len(EntryKind) :]
    again = load(store, exported(store, "entries"))
    assert counted(again, "entries") == {"already there": 2 * len(EntryKind)}


def test_units_convert_and_end_dates_are_kept_or_spread(store):
    lines = [
        "A,2024-01-01,progesterone,40,nmol/l,",
        "A,2024-01-02,follicle,18.5,,",
        "A,2024-01-03,medication,Letrozole,,2024-01-07",
        "A,2024-01-04,travel,,,2024-01-05",
    ]
    load(store, HEADER + "\n".join(lines))
    assert values(store) == [
        "progesterone 12.58 ng/mL",
        "follicle 18.5 mm",
        "medication letrozole  2024-01-07",
        "travel",
        "travel",
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("progesterone,900,ng/mL,", "is not between 0 and 500"),
        ("progesterone,12,,", "needs its unit"),
        ("progesterone,12,mg,", "is not in ng/mL or nmol/L"),
        ("follicle,,,", "is missing"),
        ("mucus,purple,,", "not a known word for mucus"),
        ("medication,other,,2023-12-31", "ends before it begins"),
        ("headache,,,", "not a known kind"),
    ],
)
def test_a_bad_value_is_left_out_with_its_line(store, row, cause):
    report = load(store, f"{HEADER}A,2024-01-01,birth,,,\nA,2024-01-02,{row}\n")
    assert [(each.line, cause in each.cause) for each in report.problems] == [(3, True)]
    assert values(store) == ["birth"]


def test_a_diarys_signs_and_tests(store):
    header = "Datum;Zervixschleim;Ovulationstest;Progesteron (nmol/L);Alkohol;Schmierblutung"
    load(store, f"{header}\n13.01.2024;spinnbar;negativ;10;nein;braun\n", user="A")
    assert values(store) == [
        "lh_negative",
        "mucus eggwhite",
        "progesterone 3.145 ng/mL",
        "spotting",
    ]


def test_a_bad_time_costs_the_reading_but_not_the_period(store):
    lines = ["2024-01-01,forgot,36.4,heavy", "2024-01-02,6:30,36.5,", "2024-01-03,6:30,36.5,"]
    report = load(store, "\n".join(["date,time,temp,flow", *lines]), user="A")
    assert entries(store) == ["2024-01-01 menstruation"]
    assert counted(report) == {"new": 2, "unreadable": 1}


def test_periods_after_today_are_left_out(store):
    today = dt.date.today()
    days = [today + dt.timedelta(days) for days in (-1, 2, 27, 31, 55, 59)]
    report = load(store, "start,end\n{},{}\n{},{}\n{},{}\n".format(*days), user="A")
    assert entries(store) == [f"{days[0]} menstruation", f"{today} menstruation"]
    assert [each.line for each in report.problems if "after today" in each.cause] == [2, 3, 4]


def test_labels_are_read_like_any_table(store):
    text = "Truth\nUser ID;Cycle start;Ovulation date\n007;13.01.2024;27.01.2024\n007;10.02.2024;\n"
    assert read_labels(written(store, text.encode("utf-16"))) == [
        LabelRow("007", dt.date(2024, 1, 13), dt.date(2024, 1, 27)),
        LabelRow("007", dt.date(2024, 2, 10), None),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A,2024-01-13,soon", "is not a date"),
        ("A,2024-01-13,2024-01-12", "before"),
        (",2024-01-13,", "id"),
    ],
)
def test_one_bad_label_refuses_the_file(store, row, cause):
    with pytest.raises(Refusal, match=f"On line 2, .*{cause}"):
        read_labels(written(store, f"user_id,cycle_start,ovulation_date\n{row}\n"))
