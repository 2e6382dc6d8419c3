import pytest

from core.services.analysis.refresh import refresh
from core.services.imports.importing import take_back
from core.services.review.queue import Claims
from core.store.queue import CycleFilter, counts, items, last_place, remember_place
from core.types import Action, Flag, Refusal
from tests.factories import act, add_user, menstruation, on, ring
from tests.importing import load

TODO = CycleFilter(status="todo")


@pytest.fixture
def store(store):
    add_user(store, "clean", ring([28, 33, 28], noise=0.15), menstruation(1, 29, 62))
    add_user(store, "late", ring([28, 28, 28], noise=0.15), menstruation(1, 35, 57))
    refresh(store, forecasts=False)
    return store


def listed(store, account="reviewer", **values):
    return [
        (item.user_id, item.start)
        for item in items(store, CycleFilter.parse(values), account, None, 99)
    ]


def test_a_likely_error_comes_first(store):
    assert listed(store)[:2] == [("late", on(35)), ("late", on(1))]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"of_user": "clean", "min_length": "30"}, [("clean", 29)]),
        ({"suggestion": "move_start", "order": "user"}, [("late", 1), ("late", 35)]),
        ({"of_user": " CLEAN ", "min_length": "30"}, [("clean", 29)]),
        ({"flag": "excluded"}, [("clean", 1)]),
        ({"funnel": "incomplete", "order": "user"}, [("clean", 62), ("late", 57)]),
        ({"status": "approved"}, [("clean", 29)]),
        ({"min_ovulation_day": "20", "max_luteal": "13"}, [("clean", 29)]),
        ({"max_density": "0.5"}, []),
    ],
)
def test_filters(store, values, expected):
    act(store, "clean", Action.FLAG, on(1), subject=Flag.EXCLUDED)
    act(store, "clean", Action.APPROVE, on(29))
    assert listed(store, **values) == [(user, on(day)) for user, day in expected]
    assert counts(store, CycleFilter.parse(values), "reviewer") == (len(expected), 1, 6, 0)


def test_a_misplaced_start_is_not_confused_with_a_spurious_one(store):
    add_user(store, "spotted", ring(noise=0.15), menstruation(1, 29, 41, 57))
    refresh(store, forecasts=False)
    assert {user for user, _ in listed(store, suggestion="remove_start")} == {"spotted"}
    assert {user for user, _ in listed(store, suggestion="move_start")} == {"late"}


def test_a_bad_filter_is_named():
    with pytest.raises(Refusal, match="min length cannot be “long”"):
        CycleFilter.parse({"min_length": "long"})


def test_a_question_waits_at_the_top_of_everyone_elses_queue(store):
    act(store, "clean", Action.SECOND_LOOK, on(1), account="asker", reason="Is the rise real?")
    assert ("clean", on(1)) not in listed(store, "asker", status="todo")
    assert listed(store, "other", status="todo")[0] == ("clean", on(1))
    act(store, "clean", Action.APPROVE, on(1), account="other")
    assert listed(store, status="second_look") == []


def test_no_two_reviewers_are_handed_one_cycle(store):
    claims = Claims(store)
    offered = {
        name: claims.upcoming(TODO, name, None) for name in "abcdefg"
    }  # all at the same moment
    handed = [claims.take(name, queued)[:1] for name, queued in offered.items()]
    assert len({each[0].key for each in handed[:6]}) == 6
    assert handed[0][0].user_id != handed[1][0].user_id
    assert handed[6] == []


def test_among_others_she_gets_the_cycle_that_was_to_follow(store):
    claims = Claims(store)
    claims.take("a", claims.upcoming(TODO, "a", None))
    current, following, *_ = claims.take("b", claims.upcoming(TODO, "b", None))
    claims.claim(
        "a", [(following.user_key, on(500))], []
    )  # she moves on, which frees cycles that rank higher
    assert claims.upcoming(TODO, "b", current.position)[0] == following


def test_past_the_end_come_the_skipped_ones(store):
    everything = items(store, TODO, "a", None, 99)
    assert Claims(store).upcoming(TODO, "a", everything[-2].position) == [
        everything[-1],
        *everything[:-2],
    ]


def test_a_sheet_holds_only_unremarkable_cycles_that_nobody_else_has(store):
    claims = Claims(store)
    assert [(item.user_id, item.start) for item in claims.sheet(TODO, "a", None, True)] == [
        ("clean", on(1)),
        ("clean", on(29)),
    ]
    assert claims.sheet(TODO, "b", None, True) == []


def test_a_place_is_forgotten_with_a_user_whose_import_is_taken_back(store):
    report = load(store, "date,kind\n2025-03-01,menstruation\n", user="mistake")
    remember_place(store, "a", "mistake", "user=mistake")
    assert last_place(store, "a") == "user=mistake"
    take_back(store, report.import_id, "admin")
    assert last_place(store, "a") == ""
