import pytest

from core.services.analysis.refresh import refresh
from core.services.imports.taking_back import take_back
from core.services.review.colleagues import mark_read, unread_answers
from core.services.review.decisions import undo, undoable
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


def test_a_question_comes_next_to_one_who_is_mid_queue_until_she_has_seen_it(store):
    claims, everything = Claims(store), items(store, TODO, "a", None, 99)
    place, last = everything[1].position, everything[-1]
    act(store, last.user_id, Action.SECOND_LOOK, last.start, account="asker", reason="Real?")
    first, second, *rest = claims.upcoming(TODO, "a", place)
    assert (first.key, first.out_of_turn, second) == (last.key, True, everything[2])
    assert last.key not in [item.key for item in rest]
    assert claims.upcoming(TODO, "asker", place)[0] == everything[2]
    claims.note_question_shown("a", last.key)
    assert claims.upcoming(TODO, "a", place)[0] == everything[2]


def test_each_answer_waits_for_the_asker_until_it_is_read_or_undone(store):
    act(store, "clean", Action.SECOND_LOOK, on(1), account="asker", reason="Real?")
    act(store, "clean", Action.NOTE, on(1), account="asker", reason="See day 14")
    act(store, "clean", Action.APPROVE, on(29), account="other")
    assert unread_answers(store, "asker") == []
    act(store, "clean", Action.NOTE, on(1), account="other", reason="Looking")
    [answer] = unread_answers(store, "asker")
    assert (answer.user_id, answer.account, answer.reason) == ("clean", "other", "Looking")
    assert unread_answers(store, "other") == []
    mark_read(store, answer)
    act(store, "clean", Action.APPROVE, on(1), account="other")
    assert [each.action for each in unread_answers(store, "asker")] == [Action.APPROVE]
    undo(store, "other")
    assert unread_answers(store, "asker") == []


def test_undo_passes_over_a_user_who_was_taken_back(store):
    [approval] = act(store, "clean", Action.APPROVE, on(1))
    report = load(store, "date,kind\n2025-03-01,menstruation\n", user="mistake")
    act(store, "mistake", Action.ADD_START, on(20))
    take_back(store, report.import_id, "admin")
    assert undoable(store, "reviewer") == {"clean": [approval]}
    assert list(undo(store, "reviewer")) == ["clean"]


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
