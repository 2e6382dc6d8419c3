"""Runs with other networks, inputs, sizes and starts, and two of them compared."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from core.entries import Entry, EntryKind
from core.models.networks.features import cycle_inputs
from core.models.networks.inputs import Input, without
from core.models.training.examples import simulated_examples
from core.services.analysis.forecasts import forecasts_of
from core.services.analysis.users import analysis_of
from core.services.models import training
from core.services.models.activation import activate
from core.services.models.run_settings import RunSettings
from core.services.models.runs import compare_runs, user_split
from core.services.models.scorers import Scorers
from core.services.models.scoring import evaluate
from core.services.models.versions import find_ensemble, shipped_ensemble
from core.simulate import Settings, simulate_user
from core.store.database import Store
from core.types import DAY, Refusal
from tests.core.services.test_models import USERS, add_users

SMALL = RunSettings("small", ["lstm"], ["history", "lh"], "small", start="fresh", epochs=2)
TUNED = RunSettings("tuned", ["transformer"], epochs=1, seed=1)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("runs") / "store.duckdb") as store:
        add_users(store, USERS)
        for settings in SMALL, TUNED:
            training.train(store, "admin", settings)
        yield store


@pytest.fixture(scope="module")
def cycle():
    view = simulated_examples(simulate_user(0, 1, Settings(thermometer_share=0)))[2].view
    date = view.nights.first + 11 * DAY
    signs = Entry(date, EntryKind.LH_POSITIVE), Entry(date, EntryKind.MUCUS, "watery")
    return replace(view, entries=(*signs, Entry(date, EntryKind.ALCOHOL)))


@pytest.mark.parametrize(
    ("choices", "fix"),
    [
        ({"size": "large"}, "choose a fresh start"),
        ({"left_out": ["curve"]}, "choose only lstm or transformer"),
        ({"networks": []}, "at least one"),
        ({"networks": ["gru"]}, "Choose from lstm"),
        ({"left_out": ["moon"]}, "Choose from curve"),
        ({"name": "../up"}, "lower-case letters"),
        ({"epochs": 0}, "from 1 to"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_fix(choices, fix):
    with pytest.raises(Refusal, match=fix):
        RunSettings(**choices)


@pytest.mark.parametrize("name", ["small", "shipped"])
def test_a_name_is_given_once(store, name):
    with pytest.raises(Refusal, match="Choose another name"):
        training.train(store, "admin", RunSettings(name))


@pytest.mark.parametrize("left_out", Input)
def test_each_input_is_one_that_the_networks_read(cycle, left_out):
    whole, less = cycle_inputs(cycle), cycle_inputs(without(cycle, [left_out]))
    assert not all(np.array_equal(whole[name], less[name], equal_nan=True) for name in whole)


def test_a_network_forecasts_without_what_it_was_trained_without(store, cycle):
    def notices(ensemble, other):
        first, second = ensemble.by_name()["lstm"].forecast([cycle, other])
        return not np.allclose(first, second)

    small = find_ensemble(store, "small")
    bare = replace(cycle, history=(), entries=cycle.entries[1:])
    assert notices(shipped_ensemble(), bare) and not notices(small, bare)
    assert notices(small, replace(cycle, entries=()))


def test_a_run_keeps_its_settings_curve_and_split(store):
    metadata = find_ensemble(store, "small").metadata
    assert (metadata.config, metadata.run.start) == (SMALL.config, "fresh")
    assert "simulated" not in metadata.trained_on
    [curve] = metadata.curves.values()
    assert (len(curve.fitting), len(curve.tuning)) == (2, 3)
    assert curve.kept_epoch == np.argmin(curve.tuning) > 0
    splits = [user_split(store, name) for name in ("small", "tuned")]
    assert Counter(splits[0].values()) == {"fitting": 5, "tuning": 1, "held_out": 1}
    assert len({user for split in splits for user in split if split[user] == "held_out"}) == 1


def test_a_version_with_one_network_is_whole(store):
    activate(store, "small", "admin", accept_losses=True)
    forecasts = forecasts_of(store, analysis_of(store, "U0"))[0]
    scored = evaluate(store).preferred.everyone.measures
    scorers = Scorers.of(store)
    activate(store, "shipped", "admin")
    assert scorers.get("lstm") and not scorers.get("transformer")
    assert Scorers.of(store).get("transformer")
    assert forecasts.models[:3] == ("combined", "bayesian", "lstm")
    assert "transformer" not in forecasts.models
    assert np.isfinite(forecasts.recommended["p_fertile"]).all()
    assert scored["lstm"]["answered"].value == 1


def test_two_runs_differ_by_paired_differences_on_unseen_users(store):
    there, back = compare_runs(store, "small", "tuned"), compare_runs(store, "tuned", "small")
    [brier] = [each for each in there.changes if each.in_place_of and each.measure == "brier"]
    [reverse] = [each for each in back.changes if each.in_place_of and each.measure == "brier"]
    assert (brier.in_place_of, brier.model, there.users) == ("lstm", "transformer", 1)
    assert brier.difference.value == pytest.approx(brier.after - brier.before, abs=1e-4)
    assert brier.difference.value == -reverse.difference.value < 0
    with pytest.raises(Refusal, match="Choose from reviewers"):
        compare_runs(store, "small", "tuned", against="lstm")
