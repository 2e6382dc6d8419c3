"""Bulk accept, and the funnel's limits."""

import pytest

from core.entries import Entry, EntryKind
from core.review.analysis import Provenance
from core.review.batches import BatchRule
from core.review.funnel import START_FIXES, FunnelLimits
from core.review.verdicts import Status
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.services.review import batches, checking
from core.services.review.decisions import undo
from core.store.cohort import cohort
from core.store.limits import set_funnel_limits
from core.store.queue import CycleFilter, counts
from core.types import Action, Refusal, SuggestionKind
from tests.factories import act, add_user, menstruation, on, ring

STARTS = BatchRule(START_FIXES, 0.9)
TRUE = [1, 29, 57, 85, 113, 141]
LOGGED = {
    "late": [1, 29, 64, 85, 113, 141],
    "missing": [1, 29, 85, 113, 141],
    "both": [1, 29, 43, 57, 85, 141],
}


@pytest.fixture
def mislogged(store):
    for user_id, days in LOGGED.items():
        add_user(store, user_id, ring([28] * 6), menstruation(*days))
    return store


def starts(store, user_id):
    return [(each.start - on(0)).days for each in analysis_of(store, user_id).record.cycles]


def is_mended(store, user_id):
    return starts(store, user_id) == pytest.approx(TRUE, abs=1)


def accept(store, rule=STARTS):
    return batches.accept(store, "admin", batches.preview(store, rule)).batch


def cached_cycles(store):
    return store.read().execute("FROM cycles ORDER BY user_key, cycle_start").fetchall()


def test_a_batch_is_what_was_previewed_happens_once_and_can_be_undone(mislogged):
    store = mislogged
    previewed = batches.preview(store, STARTS)
    before = cached_cycles(store)
    assert previewed.counts == {"move_start": 1, "add_start": 2, "remove_start": 1}
    assert previewed.cycles_touched == cohort(store).funnel["in_doubt"] == 6

    batch = batches.accept(store, "admin", previewed).batch
    assert (batch.accepted, batch.rule) == (4, STARTS)
    assert all(is_mended(store, user_id) for user_id in LOGGED)
    figures = cohort(store)
    assert figures.funnel == {"usable": 15, "incomplete": 3}
    assert figures.statuses == {Status.UNREVIEWED: 18}
    assert (figures.accepted.total(), figures.automatic.total()) == (0, 4)
    published = cached_cycles(store)
    with store.write() as cursor:
        cursor.execute("INSERT INTO pending (user_key) SELECT user_key FROM users")
    refresh(store, forecasts=False)
    assert cached_cycles(store) == published

    with pytest.raises(Refusal, match="Nothing in this preview"):
        batches.accept(store, "admin", previewed)
    assert not batches.preview(store, STARTS).changes
    for step in None, batch.step:
        with pytest.raises(Refusal):  # the workbench's undo is not for batches
            undo(store, "admin", step)

    assert batches.undo_batch(store, "admin", batch.step) == 4
    refresh(store, forecasts=False)
    assert cached_cycles(store) == before
    with pytest.raises(Refusal, match="already been undone"):
        batches.undo_batch(store, "admin", batch.step)
    assert accept(store).accepted == 4


def test_a_batch_gives_way_to_people(mislogged):
    store = mislogged
    act(store, "late", Action.NOTE, on(29), reason="She is sure of this date.")
    previewed = batches.preview(store, STARTS)
    assert previewed.left_open == 1
    act(store, "missing", Action.APPROVE, on(29))
    accepted = batches.accept(store, "admin", previewed)
    assert (accepted.batch.accepted, accepted.skipped_users) == (2, 1)
    assert [starts(store, each) for each in ("late", "missing")] == [*LOGGED.values()][:2]

    act(store, "both", Action.APPROVE, on(29))
    assert batches.undo_batch(store, "admin", accepted.batch.step) == 1
    assert starts(store, "both") == [1, 29, 57, 85, 141]
    assert analysis_of(store, "both").cycles[1].status is Status.APPROVED


def test_a_preview_does_not_outlive_an_import(mislogged):
    previewed = batches.preview(mislogged, STARTS)
    add_user(mislogged, "missing", entries=menstruation(57))
    with pytest.raises(Refusal, match="Preview again"):
        batches.accept(mislogged, "admin", previewed)


def test_a_checked_sample_gives_an_error_rate_and_wrong_ones_stay_undone(mislogged, monkeypatch):
    store = mislogged
    step = accept(store).step
    monkeypatch.setattr(checking, "SAMPLE_SIZE", 3)
    sample = checking.sample_to_check(store, step)
    shown = [each.decision.id for each in sample]
    assert checking.check(store, "reviewer", step, shown, shown[:1]) == []
    with pytest.raises(Refusal, match="checked meanwhile"):
        checking.check(store, "reviewer", step, shown, [])
    batch = batches.find_batch(store, step)
    rate = checking.error_rate(batch)
    assert batch.in_force == 3
    assert (rate.share, rate.low, rate.high) == pytest.approx((1 / 3, 0.0084, 0.9057), abs=1e-4)
    again = batches.preview(store, STARTS)
    assert (again.changes, again.left_open) == ([], 1)


def test_an_automatic_flag_is_neither_confirmed_nor_a_reviewers_label(store):
    add_user(store, "flat", ring(shift=0), menstruation(1, 29, 57))
    accept(store, BatchRule((SuggestionKind.ANOVULATORY,), 0.5))
    first = analysis_of(store, "flat").cycles[0]
    assert (first.anovulatory, first.provenance) == (True, Provenance.AUTOMATIC)
    assert first.status is Status.UNREVIEWED
    act(store, "flat", Action.APPROVE, on(1))
    assert analysis_of(store, "flat").cycles[0].provenance is Provenance.CONFIRMED


def test_new_limits_reach_the_cohort_the_queue_and_every_analysis(store):
    add_user(store, "U", ring([24, 28, 36, 28]), menstruation(1, 25, 53, 89))
    refresh(store, forecasts=False)
    assert not any(each.unusable for each in analysis_of(store, "U").cycles[:3])
    set_funnel_limits(store, FunnelLimits(0.5, 25, 35))
    refresh(store, forecasts=False)
    act(store, "U", Action.APPROVE, on(1))
    steps = [each.unusable for each in analysis_of(store, "U").cycles]
    assert steps == ["length", None, "length", "incomplete"]
    assert cohort(store).funnel == {"length": 2, "usable": 1, "incomplete": 1}
    assert counts(store, CycleFilter(funnel="usable"), "").chosen == 1


@pytest.mark.parametrize(
    "limits", [(1.1, 10, 150), (float("nan"), 10, 150), (0, 40, 30), (0, 10, 151)]
)
def test_impossible_limits_are_refused(limits):
    with pytest.raises(Refusal):
        FunnelLimits(*limits)


def test_a_cycle_with_a_logged_loss_is_not_usable(store):
    loss = Entry(on(55), EntryKind.PREGNANCY_LOSS)
    add_user(store, "U", ring([56, 28]), [*menstruation(1, 57), loss])
    assert analysis_of(store, "U").cycles[0].unusable == "pregnant"
