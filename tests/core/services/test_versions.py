"""Rows sent again with other values, and imports taken back."""

import datetime as dt
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.entries import DRUG_WORDS
from core.importers.options import Question
from core.services.analysis.users import analysis_of
from core.services.imports.taking_back import preview_take_back, take_back
from core.services.imports.versions import replaced_values
from core.store import records
from core.store.database import Store
from core.types import Action, Refusal, Source
from tests.factories import act, diary, on
from tests.importing import EXAMPLES, counted, load, readings, rows

READINGS = "user_id,timestamp,temperature\n"
ENTRIES = "user_id,date,kind,value,unit,end_date\n"
numbers = itertools.count()


def statuses(store):
    return [str(each.status) for each in analysis_of(store, "A").cycles]


def withdrawn(store):
    with records.snapshot(store) as cursor:
        return records.stored_users(cursor, records.users(store))[0].withdrawn_bleeding


def test_a_corrected_value_counts_and_the_older_one_stays_visible(store):
    typo = load(store, diary(day_12=(37.4, "")), user="A")
    report = load(store, diary(), user="A")
    assert counted(report) == {"already there": 83, "changed": 1}
    assert report.problems[0].cause == "36.40 °C at 2025-03-12 06:00:00 replaces 37.40 °C"
    corrected = readings(store)
    assert corrected[11] == "2025-03-12 06:00:00 36.4"
    [older] = replaced_values(store, records.find_user(store, "A"), on(1), on(28))
    assert (older.old_celsius, older.new_value, older.replaced_by) == (37.4, "36.40 °C", 2)

    effects = take_back(store, typo.import_id, "test")
    assert (effects.readings.removed, effects.later_imports) == (0, {2: 84 + 12})
    assert readings(store) == corrected
    assert replaced_values(store, records.find_user(store, "A"), on(1), on(28)) == []


@pytest.mark.parametrize(
    "change",
    [
        {"day_12": (36.9, "")},
        {"day_12": (None, "x")},
        {"day_10": (36.42, ""), "day_11": (36.41, "")},  # swapped
    ],
)
def test_a_verdict_lapses_when_its_data_change_and_returns_with_them(store, change):
    load(store, diary(), user="A")
    for start in 1, 29:
        act(store, "A", Action.APPROVE, on(start))
    revision = load(store, diary(**change), user="A")
    assert statuses(store) == ["changed", "approved", "unreviewed"]
    take_back(store, revision.import_id, "test")
    assert statuses(store) == ["approved", "approved", "unreviewed"]


def test_only_a_file_that_can_mark_takes_a_mark_away(store):
    load(store, diary(day_1=(36.5, "x")), user="A")
    assert counted(load(store, READINGS + f"A,{on(1)},36.5")) == {"already there": 1}
    assert counted(load(store, READINGS + f"A,{on(1)},36.6")) == {"changed": 1}
    assert readings(store, "disturbed")[0].endswith("36.6 true")
    load(store, diary(day_1=(36.6, "")), user="A")
    assert readings(store, "disturbed")[0].endswith("36.6 false")


def test_a_file_that_contradicts_most_of_what_it_overlaps_is_refused_unless_overruled(store):
    wrong = load(store, diary(warmer=0.2), user="A")
    with pytest.raises(Question, match="84 of the 84 stored readings of A") as refused:
        load(store, diary(days=89), user="A")
    assert refused.value.option == "overrule"
    assert len(readings(store)) == 84
    assert counted(load(store, diary(days=89), user="A", overrule=True))["changed"] == 84
    right = readings(store)
    take_back(store, wrong.import_id, "test")
    assert (readings(store), len(right)) == (right, 89)


def test_marks_alone_contradict_nothing(store):
    load(store, diary(days=10), user="A")
    marks = {f"day_{day}": (None, "x") for day in range(1, 11)}
    assert counted(load(store, diary(days=10, **marks), user="A")) == {"changed": 10}


def test_another_source_is_a_newer_version(store):
    load(store, EXAMPLES / "ibutton.csv", user="A")
    report = load(store, EXAMPLES / "ibutton.csv", user="A", source=Source.CORE)
    assert counted(report) == {"changed": 12}
    assert rows(store, "readings", "source") == ["core"] * 12
    take_back(store, report.import_id, "test")
    assert rows(store, "readings", "source") == ["skin"] * 12


def test_each_drug_is_an_entry_and_any_other_value_is_a_version(store):
    def stored():
        return sorted(map(str, analysis_of(store, "A").record.entries))

    day = f"A,{on(1)}"
    first = f"{day},mucus,sticky,,\n{day},medication,letrozole,,{on(5)}\n{day},follicle,14,mm,\n"
    load(store, ENTRIES + first)
    before = stored()
    second = (
        f"{day},mucus,dry,,\n{day},mucus,eggwhite,,\n{day},follicle,14,mm,\n"
        f"{day},medication,letrozole,,{on(7)}\n{day},medication,hcg_trigger,,\n"
    )
    report = load(store, ENTRIES + second)
    expected = {"new": 1, "already there": 1, "changed": 2, "conflicting": 1}
    assert counted(report, "entries") == expected
    assert stored() == [
        "2025-03-01 follicle 14.0",
        "2025-03-01 medication hcg_trigger",
        "2025-03-01 medication letrozole 2025-03-07",
        "2025-03-01 mucus eggwhite",
    ]
    take_back(store, report.import_id, "test")
    assert stored() == before


def test_the_order_of_drugs_is_part_of_stored_keys():
    assert " ".join(DRUG_WORDS[:7]) == (
        "progestogen hcg_trigger letrozole clomiphene gonadotropin hormonal_contraception other"
    )


def test_a_period_that_a_later_diary_lacks_is_withdrawn_until_that_is_taken_back(store):
    load(store, diary(), user="A")
    load(store, diary(days=20), user="A")
    load(store, f"user_id,date,kind\nA,{on(1)},menstruation\nA,{on(60)},menstruation")
    assert withdrawn(store) == ()
    assert rows(store, "suggestions", "kind") == []
    later = load(store, diary(periods=(1, 57)), user="A")
    assert withdrawn(store) == tuple(map(on, range(29, 33)))
    assert rows(store, "suggestions", "kind", "date") == [f"remove_start {on(29)}"]
    take_back(store, later.import_id, "test")
    assert rows(store, "suggestions", "kind") == []


def test_removing_a_withdrawn_start_rests_on_the_diary_that_lacked_it(store):
    load(store, diary(), user="A")
    later = load(store, diary(periods=(1, 57)), user="A")
    act(store, "A", Action.REMOVE_START, on(29))
    take_back(store, later.import_id, "test", undo_decisions=True)
    assert rows(store, "cycles", "cycle_start") == [str(on(day)) for day in (1, 29, 57)]


def test_a_list_that_adds_entries_withdraws_none(store):
    def periods(*days):
        return "user_id,date,kind\n" + "".join(f"A,{on(day)},menstruation\n" for day in days)

    load(store, periods(29, 57, 85))
    load(store, periods(1, 113))
    assert withdrawn(store) == ()
    load(store, periods(1, 29, 85, 113))
    assert withdrawn(store) == (on(57),)


def test_readings_with_offsets_follow_a_zone_that_comes_and_goes(store):
    instants = ["2024-10-27T01:30+01:00", "2024-10-27T02:30+01:00", "2024-10-28T23:30+01:00"]
    load(store, READINGS + "".join(f"A,{at},36.{n + 1}\n" for n, at in enumerate(instants)))
    written = readings(store, "utc_offset")
    berlin = load(store, "user_id,timezone\nA,Europe/Berlin")
    assert readings(store, "utc_offset")[:2] == [
        "2024-10-27 02:30:00 36.1 UTC+02:00",
        "2024-10-27 02:30:00 36.2 UTC+01:00",
    ]
    tokyo = load(store, "user_id,timezone\nA,Asia/Tokyo")
    assert analysis_of(store, "A").record.span[1] == dt.date(2024, 10, 29)
    for each in berlin, tokyo:
        take_back(store, each.import_id, "test")
    assert readings(store, "utc_offset") == written


def test_a_zone_moves_a_time_only_while_an_import_has_its_offset_in_the_timestamp(store):
    load(store, "user_id,timestamp,temperature,utc_offset\nA,2024-11-03 06:00,36.5,UTC-05:00")
    load(store, "user_id,timestamp,temperature,utc_offset\nA,2024-11-04 06:00,36.6,UTC-05:00")
    written = readings(store, "utc_offset")
    load(store, "user_id,timezone\nA,Asia/Tokyo")
    assert readings(store, "utc_offset") == written

    stamped = load(store, READINGS + "A,2024-11-04T06:00-05:00,36.6")
    load(store, "user_id,timezone\nA,Europe/Berlin")
    assert readings(store, "utc_offset") == [written[0], "2024-11-04 12:00:00 36.6 UTC+01:00"]
    take_back(store, stamped.import_id, "test")
    assert readings(store, "utc_offset") == written


def test_a_diary_sent_every_night_adds_up_to_one_row(store):
    load(store, diary(), user="A")
    for days in range(70, 73):
        load(store, diary(days=days, periods=(1, 57)), user="A")
    assert store.read().execute("SELECT count(*) FROM diary_totals").fetchall() == [(1,)]
    assert withdrawn(store) == tuple(map(on, range(29, 33)))
    restored = load(store, diary(), user="A")
    assert withdrawn(store) == ()
    take_back(store, restored.import_id, "test")
    assert withdrawn(store) == tuple(map(on, range(29, 33)))


def test_a_user_leaves_with_her_last_import_and_her_decisions_wait_for_her(store):
    first = load(store, diary(), user="A")
    act(store, "A", Action.MOVE_START, on(29), new_date=on(28))
    assert len(rows(store, "cycles", "user_id")) == 3
    assert take_back(store, first.import_id, "test").gone == ["A"]
    for table in "users", "readings", "entries", "cycles":
        assert rows(store, table, "user_id") == []
    assert store.read().execute("SELECT count(*) FROM cycles").fetchall() == [(0,)]
    assert rows(store, "audit", "user_id", "action") == ["A move_start"]
    assert load(store, diary(), user="A").users[0].is_new
    assert analysis_of(store, "A").cycles[1].cycle.start == on(28)


def test_the_decisions_that_rested_on_an_import_are_shown_and_can_be_undone(store):
    load(store, diary(periods=range(1, 200, 28), days=200), user="A")
    act(store, "A", Action.NOTE, on(169), reason="Before it")
    foreign = load(store, f"user_id,date,kind\nA,{on(180)},menstruation").import_id
    act(store, "A", Action.APPROVE, on(1))
    act(store, "A", Action.REMOVE_START, on(169))
    shown = preview_take_back(store, foreign)
    assert [each.action for each in shown.decisions["A"]] == [Action.REMOVE_START]
    assert (shown.entries.removed, shown.entries.first_date) == (1, on(180))

    take_back(store, foreign, "test", undo_decisions=True, previewed=shown.digest)
    assert rows(store, "cycles", "cycle_start") == [str(on(day)) for day in range(1, 200, 28)]
    assert statuses(store)[0] == "approved"
    with pytest.raises(Refusal, match="already"):
        take_back(store, foreign, "test", undo_decisions=True, previewed=shown.digest)
    assert rows(store, "audit", "action").count("undo") == 1


def test_a_take_back_does_only_what_was_shown(store):
    number = load(store, diary(), user="A").import_id
    shown = preview_take_back(store, number)
    act(store, "A", Action.APPROVE, on(1))
    with pytest.raises(Refusal, match="has changed since"):
        take_back(store, number, "test", undo_decisions=True, previewed=shown.digest)
    assert (len(readings(store)), statuses(store)[0]) == (84, "approved")


def table(header, *columns):
    rows = st.lists(st.tuples(*map(st.sampled_from, columns)), min_size=1, max_size=3)
    return rows.map(lambda chosen: header + "".join(f"\n{{0}},{','.join(row)}" for row in chosen))


CLOCK = ["2024-10-27 02:30", "2024-10-28 06:00"]
INSTANTS = ["2024-11-03T06:00+01:00", "2024-11-03T07:00+02:00", "2024-11-04T06:00+02:00"]
VALUES = ["36.5", "36.6"]
FILES = st.one_of(
    table("user_id,timestamp,temperature,source", CLOCK + INSTANTS, VALUES, ["basal"]),
    table("user_id,timestamp,temperature,source,disturbed", CLOCK[1:], VALUES, ["basal"], "01"),
    table("user_id,date,kind,value", ["2024-10-27"], ["mucus,dry", "mucus,watery", "travel,"]),
    table("user_id,age,timezone", ["", "30", "31"], ["", "Europe/Berlin", "Europe/Helsinki"]),
)
HERS = [
    "age, timezone FROM users",
    "taken_at, centi, source, disturbed, utc_offset_minutes FROM readings",
    "date, kind, word FROM entries",
]


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("shared") / "store.duckdb") as store:
        yield store


@settings(max_examples=12)
@given(files=st.lists(FILES, min_size=3, max_size=5), gone=st.permutations(range(3)))
def test_taking_back_in_any_order_gives_the_store_that_never_had_them(shared_store, files, gone):
    def data(user_id):
        hers = "WHERE user_key IN (SELECT user_key FROM users WHERE user_id = ?) ORDER BY ALL"
        cursor = shared_store.read()
        return [cursor.execute(f"SELECT {each} {hers}", [user_id]).fetchall() for each in HERS]

    had, never = f"U{next(numbers)}", f"U{next(numbers)}"
    made = [load(shared_store, file.format(had)).import_id for file in files]
    for place in gone[:2]:
        take_back(shared_store, made[place], "test")
    for place, file in enumerate(files):
        if place not in gone[:2]:
            load(shared_store, file.format(never))
    assert data(had) == data(never)
