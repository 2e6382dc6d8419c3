import datetime as dt
import itertools
import random
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.importers.grids import delimited
from core.importers.merging import staging
from core.importers.options import Options
from core.services.imports.importing import import_files
from core.services.imports.taking_back import take_back
from core.services.upkeep.backups import erase
from core.store.database import Store
from core.types import Action, Refusal
from tests.factories import act
from tests.importing import EXAMPLES, counted, entries, exported, load, readings, rows, written

HEADER = "user_id,timestamp,temperature\n"
CLEAN = [EXAMPLES / f"{name}.csv" for name in ("readings", "entries", "users")]
CLOCK_CHANGES = [
    ("Europe/Berlin", dt.datetime(2024, 3, 31, 1, tzinfo=dt.UTC)),
    ("Europe/Berlin", dt.datetime(2024, 10, 27, 1, tzinfo=dt.UTC)),
    ("America/New_York", dt.datetime(2024, 3, 10, 7, tzinfo=dt.UTC)),
    ("America/New_York", dt.datetime(2024, 11, 3, 6, tzinfo=dt.UTC)),
    ("Australia/Sydney", dt.datetime(2024, 4, 6, 16, tzinfo=dt.UTC)),
]
numbers = itertools.count()


def night(user="A", first=dt.datetime(2024, 1, 1, 22), count=96):
    return [
        f"{user},{first + dt.timedelta(minutes=5 * n)},{36 + n % 50 / 100:g}\n"
        for n in range(count)
    ]


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("shared") / "store.duckdb") as store:
        yield store


def test_importing_again_adds_nothing(store):
    load(store, *CLEAN)
    before = readings(store), entries(store)
    report = load(store, *CLEAN)
    assert report.total() == report.total("already there")
    assert (readings(store), entries(store)) == before


def test_a_detail_sent_again_counts_but_not_twice_in_one_import(store):
    load(store, *CLEAN)
    report = load(store, "user_id,age\n007,45\n007,46\n")
    assert [problem.cause for problem in report.problems] == [
        "age 45 replaces 31",
        "age is 46 here, but 45 came first in this import and is kept",
    ]
    assert rows(store, "users", "age", "timezone") == ["45 Europe/Berlin"]


def test_users_left_with_readings_but_no_start_are_named(store):
    load(store, "user_id,date,kind\nA,2024-01-01,menstruation\n")
    report = load(store, HEADER + "".join(night("A") + night("B")), dry_run=True)
    assert report.without_start == ["B"]
    assert [(each.is_new, len(each.starts)) for each in report.users] == [(False, 1), (True, 0)]


def test_rows_in_any_order_are_stored_by_user_and_time(store, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(staging, "GROUP_ROWS", 200)
    lines = [line for user in "ABCDE" for line in night(user)]
    shuffled = random.Random(1).sample(lines + lines[:40], len(lines) + 40)
    assert counted(load(store, HEADER + "".join(shuffled))) == {"new": 480, "already there": 40}
    stored = store.read().execute("SELECT user_key, taken_at FROM readings").fetchall()
    assert stored == sorted(stored)
    assert sorted(rows(store, "readings", "user_id", "timestamp", "temperature")) == [
        line.strip().replace(",", " ") for line in lines
    ]


def test_sources_that_no_file_names(store):
    load(store, HEADER + "".join(night()))
    load(store, HEADER + "A,2024-01-09 03:00:00,36.4\n")
    load(store, HEADER + "".join(f"A,2024-01-0{day} 05:00:00,36.9\n" for day in range(2, 8)))
    assert rows(store, "readings", "source").count("basal") == 6
    load(store, EXAMPLES / "fitbit.csv", user="A")
    without_source = HEADER + "".join(
        f"A,{row.replace(' ', 'T', 1).replace(' ', ',')}\n" for row in readings(store)
    )
    assert counted(load(store, without_source)) == {"already there": 96 + 1 + 6 + 30}


@settings(max_examples=25)
@given(
    change=st.sampled_from(CLOCK_CHANGES),
    values=st.lists(st.sampled_from([36.5, 36.6, 36.7]), min_size=12, max_size=12),
    spellings=st.permutations(["clock", "offset", "utc"]),
    has_zone=st.booleans(),
    backwards=st.booleans(),
)
def test_clock_changes_lose_and_double_nothing(
    shared_store, change, values, spellings, has_zone, backwards
):
    (zone, instant), user = change, f"U{next(numbers)}"
    times = [
        (instant + dt.timedelta(minutes=20 * step)).astimezone(ZoneInfo(zone))
        for step in range(-6, 6)
    ]
    spell = {
        "clock": lambda time: time.replace(tzinfo=None),
        "offset": str,
        "utc": lambda time: time.astimezone(dt.UTC),
    }
    expected = sorted(f"{time:%F %T} {value}" for time, value in zip(times, values, strict=True))
    outcomes = []
    for spelling in spellings:
        lines = [
            f"{user},{spell[spelling](time)},{value}\n"
            for time, value in zip(times, values, strict=True)
        ]
        timezone = zone if has_zone or spelling == "utc" else None
        outcomes.append(
            counted(
                load(
                    shared_store,
                    HEADER + "".join(lines[:: -1 if backwards else 1]),
                    timezone=timezone,
                )
            )
        )
    outcomes.append(counted(load(shared_store, exported(shared_store, "readings", of_user=user))))
    assert outcomes == [{"new": 12}] + [{"already there": 12}] * 3
    assert (
        sorted(rows(shared_store, "readings", "timestamp", "temperature", of_user=user)) == expected
    )


def test_two_values_for_one_time_conflict_outside_the_autumn_hour(store):
    report = load(store, HEADER + "A,2024-10-20 02:30:00,36.5\nA,2024-10-20 02:30:00,36.6\n")
    assert counted(report) == {"new": 1, "conflicting": 1}


def test_a_table_of_users_gives_its_zones_to_the_files_beside_it(store):
    load(
        store,
        HEADER + "007,2024-07-01T22:30:00Z,36.5\n",
        EXAMPLES / "users.csv",
        timezone="Asia/Tokyo",
    )
    assert readings(store, "utc_offset") == ["2024-07-02 00:30:00 36.5 UTC+02:00"]


def test_a_dry_run_reports_the_same_and_stores_nothing(store):
    preview = load(store, *CLEAN, dry_run=True)
    assert rows(store, "users", "user_id") == []
    [summary] = preview.users
    assert (summary.user_id, summary.readings, summary.entries) == ("007", 30, 7)
    assert summary.curve_celsius[0] == 36.42
    assert preview.counts == load(store, *CLEAN).counts


def test_an_import_that_is_stopped_leaves_nothing(store):
    def stop(stage, done, total):
        if stage == "Storing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_files(store, CLEAN, Options(), "test", stop)
    assert store.read().execute("SELECT count(*) FROM readings").fetchall() == [(0,)]
    assert not [path for path in store.temp_dir.rglob("*") if path.is_file()]


def test_new_readings_keep_decisions_and_taking_them_back_restores_the_record(store):
    load(store, *CLEAN[:2])
    act(store, "007", Action.MOVE_START, dt.date(2025, 3, 31), new_date=dt.date(2025, 3, 30))
    act(store, "007", Action.APPROVE, dt.date(2025, 3, 3))
    before = [exported(store, table) for table in ("readings", "entries", "users", "cycles")]
    more = HEADER + "".join(night("007", dt.datetime(2025, 3, 10, 22)) + night("other"))
    number = load(
        store, more, CLEAN[2], "user_id,date,kind\nother,2024-01-01,menstruation\n"
    ).import_id
    assert rows(store, "cycles", "cycle_start", "status")[:2] == [
        "2025-03-03 changed",
        "2025-03-30 unreviewed",
    ]
    take_back(store, number, "test")
    assert [
        exported(store, table) for table in ("readings", "entries", "users", "cycles")
    ] == before
    with pytest.raises(Refusal, match="already"):
        take_back(store, number, "test")


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_taking_back_keeps_what_another_import_held(store, tmp_path, order):
    def files(number):
        days = [
            dt.datetime(2025, 3, day, 22)
            for day in (1, 2 + number, 2 + (number + 1) % 3, 10 + number)
        ]
        return (
            HEADER + "".join(line for day in days for line in night("007", day)),
            "user_id,date,kind\n" + "".join(f"007,{day.date()},spotting\n" for day in days),
            "user_id,age,height_cm\n007,30," + "170" * (number == 0),
        )

    numbers = [load(store, *files(number)).import_id for number in range(3)]
    for step, gone in enumerate(order, 1):
        take_back(store, numbers[gone], "test")
        with Store(tmp_path / f"without-{step}.duckdb") as without:
            for number in order[step:]:
                load(without, *files(number))
            for table in "readings", "entries", "users":
                assert exported(store, table) == exported(without, table)


def test_an_erased_user_does_not_come_back(store):
    load(store, *CLEAN)
    erase(store, "007", "test")
    report = load(store, *CLEAN, written(store, HEADER + "".join(night())))
    assert counted(report) == {"new": 96, "of erased users": 30}
    assert rows(store, "users", "user_id") == ["A"]


def test_the_demo_takes_no_import(store):
    store.set_setting("demo", "true")
    with pytest.raises(Refusal, match="demo"):
        load(store, *CLEAN)
