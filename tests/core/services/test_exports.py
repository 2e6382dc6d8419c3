import csv
import datetime as dt
import io
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.cycles import effective_starts
from core.entries import Entry, EntryKind
from core.record import build_record
from core.review.corrected import corrected_entries
from core.services.access import search_access
from core.services.exports import TABLES
from core.store.database import Store
from core.types import Action, Decision, Flag, Source, User
from tests.factories import act, add_user, menstruation, on, ring
from tests.importing import exported, load, rows

REQUIRED = {
    "readings": "user_id,timestamp,temperature",
    "entries": "user_id,date,kind",
    "users": "user_id,age,height_cm,weight_kg,timezone",
    "cycles": "user_id,cycle_start,length_days,density,status,flags,ovulation_date,p_anovulatory",
    "estimates": "user_id,cycle_start,model,ovulation_date",
    "forecasts": "user_id,cycle_start,as_of,model,recommended,ovulation_date,"
    "p_fertile,fertile_avoid,fertile_conceive",
    "labels": "user_id,cycle_start,scorer,ovulation_date",
    "suggestions": "user_id,kind,date,new_date,end_date,confidence,reason",
}


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """A has three cycles, of which reviewers judged two. B has no readings, and C no start."""
    with Store(tmp_path_factory.mktemp("exports") / "store.duckdb") as store:
        add_user(store, "A", ring(), menstruation(1, 2, 29, 57))
        add_user(store, "B", entries=menstruation(1))
        add_user(store, "C", ring((3,)))
        act(
            store,
            "A",
            Action.SET_OVULATION,
            on(1),
            new_date=on(14),
            reason='=HYPERLINK("x"), she said',
        )
        act(store, "A", Action.APPROVE, on(1))
        act(store, "A", Action.FLAG, on(29), subject=Flag.ANOVULATORY)
        yield store


@pytest.mark.parametrize("table", TABLES)
def test_every_table_has_its_columns_in_both_formats_even_when_empty(store, reviewed, table):
    for each in (store, reviewed):
        header, *lines = csv.reader(io.StringIO(exported(each, table).decode()))
        parquet = pq.read_table(io.BytesIO(exported(each, table, parquet=True)))
        assert ",".join(header).startswith(REQUIRED.get(table, ""))
        assert (parquet.column_names, len(parquet)) == (header, len(lines) + (table == "access"))


def test_filters_choose_cycles_and_what_lies_in_them(reviewed):
    assert rows(reviewed, "cycles", "cycle_start", funnel="usable") == [str(on(1)), str(on(29))]
    assert rows(reviewed, "entries", "date", status="approved") == [str(on(1)), str(on(2))]
    assert len(rows(reviewed, "readings", "user_id", status="approved")) == 28 * 288
    assert set(rows(reviewed, "estimates", "cycle_start", flag="anovulatory")) == {str(on(29))}
    assert rows(reviewed, "audit", "action", flag="anovulatory") == ["flag"]
    assert rows(reviewed, "users", "user_id", flag="anovulatory") == ["A"]
    assert rows(reviewed, "readings", "user_id", flag="pregnant") == []
    assert len(rows(reviewed, "readings", "user_id", of_user="C")) == 3 * 288


def test_forecasts_have_a_row_for_each_model_and_day(reviewed):
    made = [
        row.split()
        for row in rows(reviewed, "forecasts", "recommended", "as_of", "model", status="approved")
    ]
    assert [as_of for recommended, as_of, _ in made if recommended == "true"] == [
        str(on(day)) for day in range(1, 29)
    ]
    assert len(made) == 28 * len({model for *_, model in made})


def test_only_the_symptothermal_rule_waits_for_mucus(reviewed):
    said = rows(reviewed, "forecasts", "model", "cannot_tell", "why_fertile", status="approved")
    assert {row for row in said if "mucus" in row} == {
        "symptothermal no mucus logged no mucus logged"
    }
    assert "last-cycle no history no history" in said


def test_the_training_set_labels_each_day_and_says_who_did(reviewed):
    days = rows(reviewed, "training", "phase", "fertile", "label", "labelled_by", of_user="A")
    phases = ["menstruation false"] * 2 + ["follicular false"] * 6 + ["follicular true"] * 5
    phases += ["ovulation true", "luteal true"] + ["luteal false"] * 13
    assert days[:28] == [f"{phase} reviewer reviewer" for phase in phases]
    assert days[40] == "anovulatory false reviewer reviewer"
    assert days[-1].startswith("luteal false model bayesian")
    assert rows(reviewed, "training", "fertile", of_user="B") == [""]


def test_labels_hold_what_each_scorer_says_of_the_chosen_cycles(reviewed):
    labels = rows(reviewed, "labels", "cycle_start", "scorer", "ovulation_date", status="approved")
    assert {f"{on(1)} reviewers {on(14)}", f"{on(1)} bayesian {on(15)}"} <= set(labels)
    assert {label.split()[0] for label in labels} == {str(on(1))}


def test_text_cannot_become_a_formula(reviewed):
    assert rows(reviewed, "audit", "reason")[0] == '\'=HYPERLINK("x"), she said'


def value_of(kind):
    """The value, unit and end date of an entry of this kind."""
    traits = kind.traits
    if traits.quantity:
        return 12.5, traits.quantity.unit, ""
    return next(iter(traits.words), ""), "", str(on(9)) if traits.lasts else ""


@settings(max_examples=8)
@given(
    readings=st.lists(
        st.tuples(
            st.datetimes(dt.datetime(2024, 1, 1), dt.datetime(2025, 1, 1)).map(
                lambda time: time.replace(microsecond=0)
            ),
            st.integers(-300, 4200).map(lambda centi: centi / 100),
            st.sampled_from(Source),
            st.booleans(),
            st.sampled_from(["", "+00:00", "-03:30"]),
        ),
        min_size=1,
        max_size=8,
        unique_by=lambda reading: reading[0].date(),
    ),
    kind=st.sampled_from(EntryKind),
    parquet=st.booleans(),
)
def test_what_is_exported_imports_to_the_same(readings, kind, parquet):
    ids = ["007", "7", "=x", "-7", "@a", "'b", 'Zoë, "Z"', "NA"]
    tables = {
        "readings": [["user_id", "timestamp", "temperature", "source", "disturbed", "utc_offset"]],
        "entries": [
            ["user_id", "date", "kind", "value", "unit", "end_date"],
            *([user_id, "2024-02-29", kind, *value_of(kind)] for user_id in ids),
        ],
        "users": [["user_id", "age"], *([user_id, 30.5] for user_id in ids)],
    }
    tables["readings"] += [[user_id, *reading] for user_id in ids for reading in sorted(readings)]
    texts = [io.StringIO() for _ in tables]
    for text, table in zip(texts, tables.values(), strict=True):
        csv.writer(text).writerows(table)
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(Path(folder, "a")) as first,
        Store(Path(folder, "b")) as second,
    ):
        load(first, *(text.getvalue() for text in texts))
        load(second, *(exported(first, table, parquet=parquet) for table in tables))
        assert [exported(second, table) for table in tables] == [
            exported(first, table) for table in tables
        ]
        assert (
            pq.read_table(io.BytesIO(exported(second, "users", parquet=True)))[
                "user_id"
            ].to_pylist()
            == ids
        )
        assert rows(second, "users", "user_id")[2:5] == ["'=x", "'-7", "'@a"]
        assert [float(text) for text in rows(second, "readings", "temperature", of_user="-7")] == [
            each[1] for each in sorted(readings)
        ]


days = st.integers(1, 40).map(on)
corrections = st.builds(
    Decision,
    st.sampled_from([Action.MOVE_START, Action.ADD_START, Action.REMOVE_START]),
    days,
    days,
)


@given(logged=st.sets(st.integers(1, 40)), decisions=st.lists(corrections, max_size=4))
def test_corrected_entries_give_the_corrected_starts(logged, decisions):
    record = build_record(User("A"), menstruation(*sorted(logged)), decisions, {})
    corrected = corrected_entries(record)
    assert effective_starts(corrected, []) == [cycle.start for cycle in record.cycles]
    assert {entry.date for entry in corrected} >= set(map(on, logged))


def test_corrected_entries_are_exported(store):
    add_user(store, "A", entries=menstruation(1, 2, 15, 30, 31))
    act(store, "A", Action.REMOVE_START, on(15))
    act(store, "A", Action.MOVE_START, on(30), new_date=on(29))
    expected = [
        f"{on(day)} {'spotting' if day == 15 else 'menstruation'}" for day in (1, 2, 15, 29, 30, 31)
    ]
    assert rows(store, "entries", "date", "kind", corrected=True) == expected


def test_corrected_entries_of_usable_cycles_import_to_those_cycles(store, tmp_path):
    add_user(store, "A", ring((28, 30, 28, 27, 10)), menstruation(1, 29, 30, 59, 87, 114))
    act(store, "A", Action.FLAG, on(29), subject=Flag.EXCLUDED)
    columns = ("user_id", "cycle_start", "length_days")
    with Store(tmp_path / "second.duckdb") as second:
        entries = exported(store, "entries", corrected=True, funnel="usable")
        load(second, entries, exported(store, "readings", funnel="usable"))
        usable = [rows(each, "cycles", *columns, funnel="usable") for each in (store, second)]
        assert usable[0] == usable[1] and len(usable[0]) == 3
        assert rows(second, "cycles", *columns) == rows(store, "cycles", *columns)
    assert str(on(30)) not in entries.decode()


def test_every_kind_of_entry_imports_again(store, tmp_path):
    lines = [",".join(map(str, ("A", on(1), kind, *value_of(kind)))) for kind in EntryKind]
    load(store, "\n".join(["user_id,date,kind,value,unit,end_date", *lines]))
    with Store(tmp_path / "second.duckdb") as second:
        load(second, exported(store, "entries"))
        assert exported(second, "entries") == exported(store, "entries")
        assert len(rows(second, "entries", "kind")) == len(EntryKind)


@pytest.mark.parametrize("corrected", [False, True])
def test_entries_carry_their_values_and_reach_into_later_cycles(store, corrected):
    drug = Entry(on(20), EntryKind.MEDICATION, "progestogen", end_date=on(33))
    blood = Entry(on(50), EntryKind.PROGESTERONE, amount=12.5)
    add_user(store, "A", entries=[*menstruation(1, 29), drug, blood])
    act(store, "A", Action.APPROVE, on(29))
    assert exported(store, "entries", corrected, status="approved").decode().splitlines() == [
        "user_id,date,kind,value,unit,end_date",
        f"A,{on(20)},medication,progestogen,,{on(33)}",
        f"A,{on(29)},menstruation,,,",
        f"A,{on(50)},progesterone,12.5,ng/mL,",
    ]


def test_the_access_log_names_the_users_of_an_export(store):
    for user_id in ("anna", "bea"):
        add_user(store, user_id, entries=menstruation(1))
    exported(store, "entries", of_user=" Anna")
    assert [each.event for each in search_access(store, "anna")] == ["export"]
    assert search_access(store, "bea") == []
