"""Blind rounds: the sample, answers as scorers, adjudication, and changes in mid-round."""

import pytest

from core.review.rounds import AnswerKind
from core.review.standings import Standing
from core.services.access.accounts import set_disabled
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.services.frozen import as_frozen, freeze, summary_of
from core.services.imports.taking_back import take_back
from core.services.models.comparison import compare
from core.services.models.label_sets import import_labels
from core.services.models.reference import Reference
from core.services.models.scorers import Scorers
from core.services.publication import gather
from core.services.review.decisions import undo
from core.services.review.filters import QueueFilter
from core.services.rounds.planning import find_round, set_adjudicator
from core.services.rounds.reading import (
    assignment_in,
    blinded_record,
    close_round,
    give_answer,
    hand_in,
    is_blind,
)
from core.services.rounds.results import results_of
from core.services.upkeep.backups import erase
from core.store.queue import counts
from core.store.rounds import sample_of
from core.types import DAY, Action, Refusal
from dashboard.components.frozen_words import differences
from dashboard.publication.methods import methods
from tests.factories import act, on
from tests.importing import exported, load, written
from tests.rounds import USERS, answer, begin, fill


@pytest.fixture
def filled(store):
    fill(store)
    return store


def outcomes(store):
    found = results_of(store, find_round(store, "pilot")).outcomes
    return [(each.standing, each.settled and each.settled.day) for each in found]


def test_the_stored_kinds_of_answer_never_change():
    assert list(AnswerKind) == ["ovulation", "anovulatory", "cannot_tell"]


def test_the_sample_follows_the_seed_and_a_bad_plan_is_refused(filled):
    rounds = [begin(filled, name=name, seed=seed) for name, seed in [("a", 1), ("b", 1), ("c", 5)]]
    first, again, other = (sample_of(filled, each.id) for each in rounds)
    assert first == again != other
    hers = begin(filled, name="hers", chosen=QueueFilter(of_user=USERS[0]), cycles=2)
    assert {each.user_id for each in sample_of(filled, hers.id)} == {USERS[0]}
    assert hers.chosen_by == "one user"
    for changes, message in [
        ({"name": "a"}, "already"),
        ({"cycles": 5}, "too few closed cycles: 4"),
        ({"readers": ["admin", "ADMIN"]}, "two or more"),
        ({"readers": ["admin", "viewer"]}, "not an enabled reviewer"),
    ]:
        with pytest.raises(Refusal, match=message):
            begin(filled, **changes)


def test_answers_become_scorers_once_handed_in_and_the_adjudicator_settles_the_rest(filled):
    store, read = filled, begin(filled)
    answer(store, "reviewer", 15, 15, "anovulatory", "cannot_tell")
    answer(store, "admin", 17, 18, "anovulatory", 15)
    with pytest.raises(Refusal, match="inside this cycle"):
        answer(store, "admin", 29)
    assert not Scorers.of(store).get("reviewer:pilot")
    assert {standing for standing, _ in outcomes(store)} == {Standing.UNREAD}

    for reader in ["reviewer", "reviewer", "admin"]:
        hand_in(store, read, reader)
    with pytest.raises(Refusal, match="final"):
        answer(store, "admin", 15)
    assert store.read().execute("SELECT count(*) FROM labels").fetchall() == [(7,)]
    assert not any(analysis_of(store, each).record.decisions for each in USERS)
    agreed, disputed = Standing.AGREED, (Standing.DISPUTED, None)
    assert outcomes(store) == [(agreed, 15), disputed, (agreed, None), disputed]
    assert counts(store, QueueFilter(disputed_in="pilot").resolved(store), "judge").chosen == 2
    results = results_of(store, find_round(store, "pilot"), Scorers.of(store).find("lh"))
    between = results.between_readers["admin", "reviewer"]
    assert (between.cycles, between.measures["within_2"].value) == (3, 0.5)
    assert between.measures["kappa_anovulatory"].value == 1
    assert between.day_pairs == compare(store, "admin:pilot", "reviewer:pilot").agreement.day_pairs
    assert results.models["bayesian"].cycles == 2

    second = sample_of(store, read.id)[1]
    ruling = (store, second.user_id, Action.SET_OVULATION, second.cycle.start)
    act(*ruling, account="admin", new_date=second.cycle.date_of(17))
    assert outcomes(store)[1] == disputed
    act(*ruling, account="judge", new_date=second.cycle.date_of(16))
    set_adjudicator(store, "pilot", "reviewer", "admin")
    assert outcomes(store)[1] == (Standing.ADJUDICATED, 16)
    undo(store, "judge")
    assert outcomes(store)[1] == disputed


def test_the_rounds_label_is_a_scorer_that_a_frozen_set_keeps_as_it_was(filled):
    store, read = filled, begin(filled)
    answer(store, "reviewer", 15, 15, "anovulatory", "cannot_tell")
    answer(store, "admin", 17, 20, "anovulatory", "cannot_tell")
    hand_in(store, read, "reviewer")
    early = freeze(store, "early", "admin")
    hand_in(store, read, "admin")
    assert differences(summary_of(store, early)) == ["1 blind reading handed in"]
    assert "round/pilot" not in str(exported(as_frozen(store, "early"), "labels"))
    assert compare(store, "round/pilot", "reviewer:pilot").agreement.cycles == 2

    second = sample_of(store, read.id)[1]
    ruling = (store, second.user_id, Action.SET_OVULATION, second.cycle.start)
    act(*ruling, account="admin", new_date=second.cycle.date_of(18))
    freeze(store, "paper", "admin")
    before = exported(store, "labels")
    act(*ruling, account="judge", new_date=second.cycle.date_of(19))
    measures = compare(store, "round/pilot", "reviewer:pilot").agreement.measures
    assert measures["mae_days"].value == 2
    assert exported(as_frozen(store, "paper"), "labels") == before

    study = gather(as_frozen(store, "paper"))
    assert "2 days gave the label in 3, and an adjudicator" in methods(study, "here")
    pairs = {(first.name, second.name) for first, second in study.agreements}
    assert {("admin:pilot", "reviewer:pilot"), ("bayesian", "round/pilot")} <= pairs
    scorers = Scorers.of(store)
    reference = Reference.of(scorers, scorers.find("round/pilot"))
    scored = {each.name for each in scorers.all if reference.can_score(each)}
    assert "bayesian" in scored and scored.isdisjoint({"admin:pilot", "reviewers"})


def test_a_reader_ranks_below_an_imported_set_and_is_known_to_have_read_no_test(filled):
    store, read = filled, begin(filled)
    answer(store, "admin", 15)
    hand_in(store, read, "admin")
    labels = f"user_id,cycle_start,ovulation_date\n{USERS[0]},{on(1)},{on(15)}\n"
    import_labels(store, [written(store, labels)], "clinic", "admin")
    scorers = Scorers.of(store)
    *_, clinic, reader = scorers.others
    assert (clinic.name, reader.name) == ("clinic", "admin:pilot")
    assert Reference.of(scorers, clinic).signs_read and not Reference.of(scorers, reader).signs_read


def test_a_round_outlasts_a_moved_start_an_erasure_and_a_disabled_reader(filled):
    store, read = filled, begin(filled)
    answer(store, "reviewer", 15, 15, 15, 15)
    give_answer(store, "pilot", "reviewer", 4, None)
    assert assignment_in(store, "pilot", "reviewer").unanswered_after(4).number == 4
    answer(store, "reviewer", 15, 15, 15, 15)
    act(store, USERS[0], Action.MOVE_START, on(29), account="judge", new_date=on(31))
    answer(store, "admin", 15, 15, 15, 15)
    erase(store, USERS[1], "admin")
    for table in "round_cycles", "round_answers":
        assert len(store.read().execute(f"SELECT DISTINCT user_key FROM {table}").fetchall()) == 1
    set_disabled(store, "reviewer", True, "admin")

    close_round(store, read, "admin")
    assert not is_blind(store, "reviewer") and not is_blind(store, "admin")
    assert outcomes(store) == [(Standing.AGREED, 15)] * 2
    rows = Scorers.of(store).label_rows(analysis_of(store, USERS[0]))
    hers = [(start, date) for start, scorer, date in rows if scorer == "reviewer:pilot"]
    assert hers == [(on(1), on(15)), (on(31), on(29) + 14 * DAY)]


def test_a_user_who_leaves_with_a_take_back_leaves_the_round(filled):
    store = filled
    load(store, "user_id,date,kind\nthird,2025-01-01,menstruation\nthird,2025-01-29,menstruation\n")
    refresh(store)
    read = begin(store, cycles=5)
    answer(store, "reviewer", *[15] * 5)
    [hers] = [each for each in sample_of(store, read.id) if each.user_id == "third"]
    assert blinded_record(store, hers).cycles[0].days == 28

    take_back(store, 1, "admin")
    left = assignment_in(store, "pilot", "reviewer")
    assert len(left.sample) == len(left.answers) == 4
    with pytest.raises(Refusal, match="no longer in the round"):
        give_answer(store, "pilot", "reviewer", hers.number, None)
    close_round(store, read, "admin")
    assert len(outcomes(store)) == 4
