"""Stores as the first release wrote them. Never write them anew: migrate until they open again.

format-1-imports holds four imports: A's days 1 to 70 with her zone; her days 50 to 125 with her
age; B's autumn hour with details of A and C; and "ghost", taken back after a decision on her.
"""

import lzma
from pathlib import Path

import duckdb
import pytest

from core.services.access.accounts import check_password
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.services.imports.taking_back import take_back
from core.store.database import Store
from core.store.erasure import erased_among
from tests.factories import on
from tests.harness import PASSWORD
from tests.importing import exported, load, rows

COLUMNS = """SELECT table_name, column_name, data_type FROM duckdb_columns()
    WHERE NOT internal ORDER BY 1, column_index"""


def unpacked(name, folder):
    path = folder / f"{name}.duckdb"
    path.write_bytes(lzma.decompress(Path(__file__).with_name(f"{name}.duckdb.xz").read_bytes()))
    return path


@pytest.fixture
def first(tmp_path):
    with Store(unpacked("format-1", tmp_path)) as store:
        yield store


@pytest.fixture
def imported(tmp_path):
    with Store(unpacked("format-1-imports", tmp_path)) as store:
        yield store


def test_it_has_the_tables_of_a_new_store(first, store):
    assert first.read().execute(COLUMNS).fetchall() == store.read().execute(COLUMNS).fetchall()


def test_its_decisions_accounts_and_erasures_hold(first):
    refresh(first, forecasts=False)
    cycles = analysis_of(first, "kept").cycles
    assert [each.cycle.start for each in cycles] == [on(1), on(29), on(57)]
    assert (cycles[0].status, cycles[0].ovulation_date) == ("approved", on(14))
    assert check_password(first, "reviewer", PASSWORD)
    assert erased_among(first, ["kept", "gone"]) == {"gone"}


def test_every_reading_entry_and_decision_is_as_it_was(tmp_path):
    path, before = unpacked("format-1-imports", tmp_path), {}
    with duckdb.connect(path, read_only=True) as old:
        for table in "readings", "entries", "decisions", "imports":
            query = f"SELECT {', '.join(old.table(table).columns)} FROM {table}"
            before[query] = old.execute(query).fetchall()
    assert all(before.values())
    with Store(path) as store:
        assert {query: store.read().execute(query).fetchall() for query in before} == before


def test_every_status_and_confirmed_day_is_as_it_was(imported):
    statuses = ["approved", "approved", "second_look", "changed", "unreviewed"]
    assert rows(imported, "cycles", "status") == statuses
    days = rows(imported, "cycles", "ovulation_date", "ovulation_by")
    assert days[:2] == ["2025-03-13 confirmed", "2025-04-11 reviewer"]


def test_an_old_verdict_lapses_when_a_mark_changes(imported):
    marked = load(imported, f"date,temperature,disturbed\n{on(3)},36.40,x", user="A")
    assert rows(imported, "cycles", "status")[:2] == ["changed", "approved"]
    take_back(imported, marked.import_id, "test")
    assert rows(imported, "cycles", "status")[:2] == ["approved", "approved"]


def test_an_old_verdict_stays_lapsed_when_the_unmarked_version_is_taken_back(imported):
    readings, entries = (exported(imported, name, of_user="A") for name in ("readings", "entries"))
    load(imported, readings.replace(b"false", b"true", 1), entries)
    take_back(imported, 1, "test")
    assert rows(imported, "cycles", "status")[:2] == ["changed", "approved"]


def test_a_user_who_outlived_her_import_is_only_in_the_audit(imported):
    assert rows(imported, "users", "user_id") == ["A", "C", "B"]
    assert rows(imported, "audit", "user_id", "action")[0] == "ghost move_start"


def test_its_imports_can_be_taken_back(imported):
    def details():
        return rows(imported, "users", "user_id", "age", "weight_kg", "timezone")

    take_back(imported, 1, "test")
    assert rows(imported, "readings", "timestamp", of_user="A")[0] == f"{on(50)} 06:00:00"
    assert rows(imported, "entries", "date", "kind")[:2] == [
        f"{on(54)} intercourse",
        f"{on(57)} menstruation",
    ]
    assert details() == ["A 31 60 ", "C 25  ", "B   "]
    take_back(imported, 3, "test")
    assert details() == ["A 31  "]
    take_back(imported, 2, "test")
    assert details() == rows(imported, "readings", "timestamp") == []
