"""Scoring, training and activation, on a store."""

from dataclasses import replace

import pytest

from core.models.networks.metadata import rewrite_metadata
from core.models.registry import NETWORKS
from core.services.analysis.users import analysis_of
from core.services.models import training
from core.services.models.activation import activate, try_version
from core.services.models.run_settings import RunSettings
from core.services.models.scoring import evaluate, kept_report, worst_cycles
from core.services.models.user_scores import model_records
from core.services.models.versions import (
    active_ensemble,
    ensembles,
    find_ensemble,
    scoring_inputs,
    shipped_ensemble,
    versions_that_saw,
)
from core.store.database import Store
from core.store.models import add_weights
from core.types import Action, Flag, Refusal
from tests.factories import act, add_user, menstruation, on, ring

USERS = [f"U{number}" for number in range(7)]


def add_users(store, user_ids):
    """Three cycles each, the last one open, with ovulation on day 15."""
    for seed, user_id in enumerate(user_ids):
        add_user(store, user_id, ring(seed=seed), menstruation(1, 29, 57))


def cycles_scored(report):
    return {name: result.everyone.cycles for name, result in report.results.items()}


def test_a_confirmed_day_is_still_the_algorithms_and_no_model_meets_its_own_output(store):
    add_users(store, ["U"])
    act(store, "U", Action.APPROVE, on(1))
    assert cycles_scored(evaluate(store)) == {"algorithm": 3}
    act(store, "U", Action.SET_OVULATION, on(29), new_date=on(45))
    act(store, "U", Action.FLAG, on(57), subject=Flag.EXCLUDED)
    report = evaluate(store)
    assert cycles_scored(report) == {"reviewers": 1, "algorithm": 1}
    by_reviewers, by_algorithm = (result.everyone.measures for result in report.results.values())
    assert by_reviewers.keys() - by_algorithm.keys() == {"bayesian", "combined"}
    assert by_reviewers["bayesian"]["error_days"].value == 2
    assert training.training_labels(store).days(analysis_of(store, "U")) == {0: 15, 1: 17}
    assert training.training_labels(store, "reviewers").days(analysis_of(store, "U")) == {1: 17}


def test_one_day_set_by_a_reviewer_does_not_become_the_reference(store):
    add_users(store, ["U"])
    act(store, "U", Action.SET_OVULATION, on(29), new_date=on(45))
    assert evaluate(store).preferred.reference.scorer.name == "algorithm"


def test_a_kept_report_is_out_of_date_after_a_decision_or_new_data(store):
    add_users(store, ["U"])
    for change in lambda: act(store, "U", Action.APPROVE, on(1)), lambda: add_users(store, ["V"]):
        evaluate(store)
        assert kept_report(store).inputs == scoring_inputs(store)
        change()
        assert kept_report(store).inputs != scoring_inputs(store)


def test_the_worst_cycle_comes_first(store):
    add_users(store, ["U"])
    act(store, "U", Action.SET_OVULATION, on(1), new_date=on(15))
    act(store, "U", Action.SET_OVULATION, on(29), new_date=on(52))
    evaluate(store)
    worst = [miss for _, miss in worst_cycles(store, "reviewers", "combined")]
    assert [(miss.cycle_start, miss.wrongly_free_days > 0) for miss in worst] == [
        (on(29), True),
        (on(1), False),
    ]


def test_her_record_scores_the_algorithm_against_reviewers_only(store):
    add_users(store, ["U"])
    act(store, "U", Action.SET_OVULATION, on(29), new_date=on(44))
    records = {record.model: record for record in model_records(store, analysis_of(store, "U"))}
    assert (records["bayesian"].cycles, records["lstm"].cycles) == (1, 3)


def test_training_needs_users(store):
    add_users(store, USERS[:2])
    with pytest.raises(Refusal, match="needs 5 users"):
        training.train(store, "admin", RunSettings())


def add_timid_version(store):
    """The shipped weights, with thresholds that call no day free."""
    shipped, path = shipped_ensemble(), store.temp_dir / "draft.safetensors"
    thresholds = {
        name: replace(each, avoid=0) for name, each in shipped.metadata.thresholds.items()
    }
    path.write_bytes(shipped.path.read_bytes())
    metadata = replace(shipped.metadata, version="timid", thresholds=thresholds, fitted_users=2)
    rewrite_metadata(path, metadata)
    add_weights(store, "timid", path.read_bytes())


def test_a_version_that_loses_free_days_needs_consent_and_the_way_back_does_not(store):
    add_users(store, ["U"])
    add_timid_version(store)
    with pytest.raises(Refusal, match="shipped, which stays active"):
        activate(store, "timid", "admin")
    contrasts = try_version(store, "timid").contrasts
    assert [each.reference.scorer.name for each in contrasts] == ["algorithm", "truth"]
    for contrast in contrasts:
        [loss] = [each for each in contrast.losses if each.model == "combined"]
        assert (loss.measure, loss.after) == ("free", 0) and loss.before > 0.1

    activate(store, "timid", "admin", accept_losses=True)
    assert active_ensemble(store).metadata.version == "timid"
    activate(store, "shipped", "admin")
    assert active_ensemble(store) == shipped_ensemble()
    with pytest.raises(Refusal, match="no version"):
        activate(store, "../other", "admin")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("trained") / "store.duckdb") as store:
        add_users(store, USERS)
        yield store, training.train(store, "admin", RunSettings(epochs=1))


def test_a_new_version_keeps_its_free_days_and_waits(trained):
    store, trial = trained
    metadata = find_ensemble(store, trial.version).metadata
    assert active_ensemble(store).metadata.version == trial.active == "shipped"
    assert [ensemble.metadata for ensemble in ensembles(store)[1:]] == [metadata]
    assert "10 usable cycles of 5 users" in metadata.trained_on
    assert metadata.thresholds == shipped_ensemble().metadata.thresholds
    changes = trial.contrasts[0].changes
    [free] = [each for each in changes if (each.model, each.measure) == ("combined", "free")]
    assert free.after > 0.8 * free.before > 0
    assert not list(store.temp_dir.rglob("fitting"))


def test_the_same_seed_gives_the_same_weights_on_any_number_of_cores(trained, store):
    add_users(store, USERS)
    again = training.train(store, "admin", RunSettings(epochs=1), cores=2)
    assert repr(again.contrasts) == repr(trained[1].contrasts)


def test_enough_independent_labels_set_a_versions_own_thresholds(store, monkeypatch):
    monkeypatch.setattr(training, "MIN_CALIBRATION_CYCLES", 1)
    add_users(store, USERS[:5])
    for user_id in USERS[:5]:
        act(store, user_id, Action.SET_OVULATION, on(29), new_date=on(44))
    trial = training.train(store, "admin", RunSettings(epochs=1, labels="reviewers"))
    metadata = find_ensemble(store, trial.version).metadata
    assert metadata.trained_on.endswith("labelled by reviewers")
    assert metadata.thresholds["combined"].avoid == 0  # one cycle cannot show any day to be safe
    assert trial.needs_consent


def test_scores_before_and_after_activating_are_of_the_same_unseen_users(trained):
    store, trial = trained
    seen = [user_id for user_id in USERS if versions_that_saw(store, user_id) == [trial.version]]
    before = evaluate(store)
    assert evaluate(store, all_users=True).preferred.everyone.users == len(USERS)
    activate(store, trial.version, "admin", accept_losses=True)
    after, records = evaluate(store), model_records(store, analysis_of(store, seen[0]))
    activate(store, "shipped", "admin")
    assert len(seen) == before.skipped_users == after.skipped_users == 6
    assert before.preferred.everyone.users == after.preferred.everyone.users == 1
    assert trial.contrasts[0].users == 1
    assert {record.model for record in records if record.cycles}.isdisjoint(NETWORKS)
