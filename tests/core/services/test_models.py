"""Scoring, training and today's forecast, on a store."""

import datetime as dt

import pytest

from core.models.networks.metadata import NETWORKS
from core.models.scoring import EVERYONE
from core.services.analysis.today import current_forecast, model_records
from core.services.analysis.users import analysis_of
from core.services.models import training
from core.services.models.references import Reference, read_truth, training_labels, truth_key
from core.services.models.scoring import evaluate, is_current, kept_report
from core.services.models.versions import activate, active_ensemble, ensembles, versions_that_saw
from core.store.database import Store
from core.types import Action, Flag, Refusal
from tests.factories import act, add_user, during, menstruation, on, ring

USERS = [f"U{number}" for number in range(7)]


def add_users(store, user_ids):
    """Three cycles each, the last one open, with ovulation on day 15."""
    for seed, user_id in enumerate(user_ids):
        add_user(store, user_id, ring(seed=seed), menstruation(1, 29, 57))


def cycles_scored(report):
    return {
        reference: result.groups[EVERYONE].cycles for reference, result in report.results.items()
    }


def test_a_confirmed_day_is_still_the_algorithms_and_no_model_meets_its_own_output(store):
    add_users(store, ["U"])
    act(store, "U", Action.APPROVE, on(1))
    assert cycles_scored(evaluate(store, None)) == {Reference.ALGORITHM: 3}
    act(store, "U", Action.SET_OVULATION, on(29), new_date=on(45))
    act(store, "U", Action.FLAG, on(57), subject=Flag.EXCLUDED)
    report = evaluate(store, None)
    assert cycles_scored(report) == {Reference.REVIEWERS: 1, Reference.ALGORITHM: 1}
    by_reviewers, by_algorithm = (
        result.groups[EVERYONE].measures for result in report.results.values()
    )
    assert by_reviewers.keys() - by_algorithm.keys() == {"bayesian", "combined"}
    assert by_reviewers["bayesian"]["error_days"][0] == 2
    assert training_labels(analysis_of(store, "U")) == {0: 15, 1: 17}


def test_a_kept_report_is_out_of_date_after_a_decision_or_new_data(store):
    add_users(store, ["U"])
    for change in lambda: act(store, "U", Action.APPROVE, on(1)), lambda: add_users(store, ["V"]):
        evaluate(store, None)
        assert is_current(store, kept_report(store))
        change()
        assert not is_current(store, kept_report(store))


def test_the_worst_cycle_comes_first(store):
    add_users(store, ["U"])
    truth = {truth_key("U", on(1)): 15, truth_key("U", on(29)): 24}
    worst = evaluate(store, truth).results[Reference.TRUTH].worst["combined"]
    assert [(miss.start, miss.wrongly_free_days > 0) for miss in worst] == [
        (on(29), True),
        (on(1), False),
    ]


def test_a_truth_that_matches_no_cycle_is_refused(store):
    add_users(store, ["U"])
    with pytest.raises(Refusal, match="nothing to score"):
        evaluate(store, {truth_key("someone else", on(1)): 15})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("user_id,start\n", "columns"),
        ("user_id,cycle_start,ovulation_date\nU,2025-03-01,\nU,1 April,\n", "line 3"),
        ("user_id,cycle_start,ovulation_date\nU,2025-03-01,2025-02-01\n", "before the start"),
    ],
)
def test_a_bad_truth_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "truth.csv").write_text(text)
    with pytest.raises(Refusal, match=cause):
        read_truth(tmp_path / "truth.csv")


def test_a_truth_file_may_come_from_a_spreadsheet(tmp_path):
    text = "\ufeffUser_ID;Cycle_Start;Ovulation_Date\r\n007;2025-03-01;2025-03-15\r\n;;\r\n\r\nNA;2025-03-01;\r\n"
    (tmp_path / "truth.csv").write_bytes(text.encode())
    assert read_truth(tmp_path / "truth.csv") == {
        truth_key("007", on(1)): 15,
        truth_key("NA", on(1)): 0,
    }


def test_a_free_day_is_never_carried_to_a_day_without_data(store):
    add_user(store, "U", ring().select(during(ring(), 1, 78)), menstruation(1, 29, 57))
    add_user(store, "U", ring().select(during(ring(), 81, 81)))
    analysis = analysis_of(store, "U")
    free, gap, later = (current_forecast(store, analysis, on(day)) for day in (78, 80, 400))
    assert (free.fertile_avoid, free.cannot_tell, free.ovulation_date) == (False, "", on(71))
    assert "simulated" in free.training_note and "not a contraceptive" in free.warning
    for forecast in gap, later:
        assert (forecast.fertile_avoid, forecast.cannot_tell, forecast.p_fertile) == (
            True,
            "no data today",
            None,
        )
    assert (later.as_of, later.last_data) == (on(400), on(81))
    assert current_forecast(store, analysis, dt.date(2020, 1, 1)) is None

    act(store, "U", Action.FLAG, on(57), subject=Flag.PREGNANT)
    pregnant = current_forecast(store, analysis_of(store, "U"), on(78))
    assert (pregnant.fertile_avoid, pregnant.p_fertile) == (True, None)
    assert "pregnancy" in pregnant.cannot_tell


def test_her_record_scores_the_algorithm_against_reviewers_only(store):
    add_users(store, ["U"])
    act(store, "U", Action.SET_OVULATION, on(29), new_date=on(44))
    records = {record.model: record for record in model_records(store, analysis_of(store, "U"))}
    assert (records["bayesian"].cycles, records["lstm"].cycles) == (1, 3)


def test_training_needs_users(store):
    add_users(store, USERS[:2])
    with pytest.raises(Refusal, match="needs 5 users"):
        training.train(store, "admin")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("trained") / "store.duckdb") as store:
        add_users(store, USERS)
        yield store, training.train(store, "admin", epochs=2)


def test_a_new_version_is_compared_with_the_active_one_and_waits(trained):
    store, metadata = trained
    assert active_ensemble(store).metadata.version == metadata.rival == "shipped"
    assert [ensemble.metadata for ensemble in ensembles(store)[1:]] == [metadata]
    assert tuple(metadata.scores) == tuple(metadata.rival_scores) == NETWORKS
    assert "10 usable cycles of 5 users" in metadata.trained_on
    assert not list(store.temp_dir.rglob("fitting"))


def test_the_same_seed_gives_the_same_weights(trained, store):
    add_users(store, USERS)
    assert training.train(store, "admin", epochs=2).scores == trained[1].scores


def test_an_active_version_is_not_scored_on_the_users_that_it_saw(trained):
    store, metadata = trained
    seen = [user_id for user_id in USERS if versions_that_saw(store, user_id) == [metadata.version]]
    activate(store, metadata.version, "admin")
    report, records = evaluate(store, None), model_records(store, analysis_of(store, seen[0]))
    activate(store, "shipped", "admin")
    assert (
        len(seen),
        report.skipped_users,
        report.results[Reference.ALGORITHM].groups[EVERYONE].users,
    ) == (6, 6, 1)
    assert {record.model for record in records if record.cycles}.isdisjoint(NETWORKS)
    with pytest.raises(Refusal, match="no version"):
        activate(store, "../other", "admin")
