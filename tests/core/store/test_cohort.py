import pytest

from core.review.decisions import accepting, dismissing, seen_in
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.services.review.decisions import decide, undo
from core.store.cohort import cohort
from core.store.directory import listed_users
from core.types import Action, Flag
from tests.factories import act, add_user, menstruation, on, ring


@pytest.fixture
def filled(store):
    add_user(store, "clean", ring((26, 28, 30, 28)), menstruation(1, 27, 55, 85))
    add_user(store, "slipped", ring((28,) * 4), menstruation(1, 35, 57, 85))
    add_user(store, "diary only", None, menstruation(1, 29))
    refresh(store, forecasts=False)
    return store


def answer(store, how):
    analysis = analysis_of(store, "slipped")
    decide(store, "reviewer", "slipped", how(analysis.suggestions[0]), seen_in(analysis))


def test_counts_and_funnel(filled):
    act(filled, "clean", Action.FLAG, on(27), subject=Flag.EXCLUDED)
    act(filled, "clean", Action.APPROVE, on(1))
    data = cohort(filled)
    assert (data.users, data.readings) == (3, 2 * 112 * 288)
    assert data.funnel == {"usable": 3, "incomplete": 4, "excluded": 1, "in_doubt": 2}
    assert data.measures["length"] == {26: 1, 30: 1, 28: 1}
    assert data.cycles_per_user == {2: 1, 1: 1}
    assert (data.statuses["approved"], data.confirmed) == (1, 1)


def test_an_undone_answer_to_a_suggestion_is_not_counted(filled):
    assert cohort(filled).waiting == {"move_start": 2}
    answer(filled, dismissing)
    assert (cohort(filled).accepted, cohort(filled).dismissed) == ({}, {"move_start": 1})
    undo(filled, "reviewer")
    answer(filled, accepting)
    data = cohort(filled)
    assert (data.accepted, data.dismissed, data.waiting) == ({"move_start": 1}, {}, {})


def test_only_the_day_that_stands_counts_as_a_move(filled):
    estimated = (analysis_of(filled, "clean").cycles[0].estimated_date - on(0)).days
    for move in 2, -1, 2:
        act(filled, "clean", Action.SET_OVULATION, on(1), new_date=on(estimated + move))
    assert cohort(filled).moved_days == {2: 1}
    undo(filled, "reviewer")
    assert cohort(filled).moved_days == {-1: 1}


def test_the_list_has_each_users_figures_and_status(filled):
    act(filled, "diary only", Action.SECOND_LOOK, on(1), reason="Why no readings?")
    add_user(filled, "new")
    rows = [
        (row.user_id, row.status, row.cycles, row.median_length, row.suggested)
        for row in listed_users(filled)
    ]
    assert rows == [
        ("clean", "to_review", 4, 28, 0),
        ("diary only", "second_look", 2, 28, 0),
        ("new", "pending", None, None, None),
        ("slipped", "suggested", 4, 28, 2),
    ]
