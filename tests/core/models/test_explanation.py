"""An explanation's numbers are the model's own, and a morning's know nothing later."""

import datetime as dt
from dataclasses import replace

import numpy as np
import pytest

from core.entries import Entry, EntryKind
from core.models.explanation.explain import answer_without, explain
from core.models.explanation.questions import ForecastQuestion
from core.models.forecast import Thresholds
from core.models.interface import OUTCOMES
from core.models.outside import Outside
from core.models.registry import OWN_NAMES, estimators
from core.services.analysis.explanations import explain_estimate, explain_forecast, overruling
from core.services.analysis.forecasts import forecasts_of
from core.services.analysis.users import analysis_of
from core.store.database import Store
from core.types import Action, Flag
from dashboard.components.explanation_words import night_groups, sentence
from dashboard.figures.curves import Unit, scale_for
from tests.factories import act, add_user, during, menstruation, on, ring, warmed

READINGS = warmed(
    ring(noise=0.1), 64, 64, 2
)  # a fever over the nights to days 8 and 9 of her third cycle
STARTS = menstruation(1, 29, 57, 85)
LH, ALCOHOL = Entry(on(70), EntryKind.LH_POSITIVE), Entry(on(67), EntryKind.ALCOHOL)
THIRD, MORNING = 2, 20


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    users = {
        "whole": (READINGS, [*STARTS, LH, ALCOHOL]),
        "marked": (READINGS, STARTS),
        "warm spell": (warmed(ring(noise=0.1), 63, 66, 0.45), STARTS),
        "no test": (READINGS, [*STARTS, ALCOHOL]),
        "no past": (READINGS.select(during(READINGS, 56, 99)), [*STARTS[THIRD:], LH, ALCOHOL]),
        "other future": (
            warmed(READINGS, 56 + MORNING + 1, 99, -0.5),
            [*menstruation(1, 29, 57, 80), LH, ALCOHOL, Entry(on(78), EntryKind.MUCUS, "watery")],
        ),
        "open": (READINGS.select(during(READINGS, 1, 80)), STARTS[:3]),
    }
    with Store(tmp_path_factory.mktemp("why") / "store.duckdb") as store:
        for user_id, (readings, entries) in users.items():
            add_user(store, user_id, readings, entries)
        yield store


def forecast(store, user_id, name, morning=MORNING, index=THIRD):
    return explain_forecast(store, analysis_of(store, user_id), index, name, morning)


def words(explanation):
    return sentence(explanation, scale_for(explanation.question.view.nights, Unit.CELSIUS))


@pytest.mark.parametrize("name", OWN_NAMES)
def test_a_mornings_answer_and_its_map_are_those_of_the_lane(store, name):
    [lanes] = forecasts_of(store, analysis_of(store, "whole"), [THIRD])
    for morning in 1, 13, MORNING:
        explained = forecast(store, "whole", name, morning)
        assert explained.answer.morning.tobytes() == lanes[name][morning - 1].tobytes()
    so_far = explained.beliefs.cumsum(axis=1)
    medians = np.where(so_far[:, -1] > 0, 1 + (so_far < 0.5).sum(axis=1), 0)
    assert medians.tolist() == lanes[name]["day"][:MORNING].tolist()


@pytest.mark.parametrize("name", OWN_NAMES)
def test_a_mornings_explanation_knows_nothing_later(store, name):
    one, other = (forecast(store, user_id, name) for user_id in ("whole", "other future"))
    assert words(one) == words(other)
    assert one.without.keys() == other.without.keys()
    np.testing.assert_equal(vars(one.workings), vars(other.workings))
    np.testing.assert_equal([one.beliefs, one.attention], [other.beliefs, other.attention])


def test_estimates_are_those_of_the_lanes_with_a_reviewers_marks_in_them(store):
    act(store, "marked", Action.FEVER, on(73), end_date=on(74))
    analysis = analysis_of(store, "marked")
    lanes = analysis.results[THIRD].estimates.by_model
    for name in (model.name for model in estimators()):
        answer, lane = explain_estimate(store, analysis, THIRD, name).answer, lanes[name]
        assert (answer.day, answer.interval, answer.reason) == (
            lane.day,
            lane.interval,
            lane.reason,
        )
    explained = explain_estimate(store, analysis, THIRD, "bayesian")
    assert explained.workings.sizes.shift_celsius == lanes["bayesian"].shift_celsius
    assert ("17–18", "left out", "marked by a reviewer, or a sensor fault") in night_groups(
        explained
    )


def test_an_estimate_that_leans_on_her_history_says_so_and_shows_that_fit(store):
    analysis = analysis_of(store, "warm spell")
    lane = analysis.results[THIRD].estimates.recommended
    explained = explain_estimate(store, analysis, THIRD, "bayesian")
    assert "allowing for a warm spell" in words(explained)
    assert "her history weighed in" in words(explained)
    assert explained.workings.sizes.disturbances == lane.disturbances
    assert explained.workings.sizes.shift_celsius == lane.shift_celsius


def test_the_bayesian_model_shows_its_weights_and_its_rise(store):
    explained = forecast(store, "whole", "bayesian")
    fitted, shift = explained.workings.fitted, explained.workings.sizes.shift_celsius
    assert words(explained) == (
        "Ovulation probably came on day 15, at her usual time: "
        f"5 nights since then fit a rise of +{shift:.2f}\N{NO-BREAK SPACE}°C from her baseline."
    )
    assert fitted[-1] - fitted[9] == pytest.approx(shift, abs=0.01)
    assert shift == pytest.approx(0.35, abs=0.03)
    assert ("8–9", "left out", "fever, or logged as ill") in night_groups(explained)
    assert explained.workings.weights[[10, 11, 12]] == pytest.approx([0.15, 0.15, 1], abs=0.02)


@pytest.mark.parametrize("name", OWN_NAMES)
def test_a_model_is_credited_only_with_what_it_has(store, name):
    explained = forecast(store, "whole", name)
    is_rule = name in ("three-over-six", "symptothermal")
    assert (explained.workings.fitted is not None) == (name == "bayesian")
    assert (explained.workings.weights is not None) == (name == "bayesian" or is_rule)
    assert (explained.workings.shift is not None) == is_rule
    assert (explained.workings.celsius is None) == (name in ("calendar", "last-cycle"))
    assert (explained.attention is not None) == name.endswith("transformer")
    assert bool(explained.members) == (name == "combined")


def test_a_pools_members_answer_as_in_their_own_lanes(store):
    pooled = forecast(store, "whole", "combined")
    assert sum(member.share for member in pooled.members) == pytest.approx(1)
    for member in pooled.members:
        own = forecast(store, "whole", member.name).answer
        assert member.answer.chances == pytest.approx(own.chances)


def test_attention_is_shared_among_the_mornings_so_far_and_leaves_the_network_alone(store):
    explained = forecast(store, "whole", "conv-transformer")
    assert explained.attention.shape == (MORNING,)
    assert explained.attention.sum() == pytest.approx(1)
    again = explain(explained.question)
    np.testing.assert_equal(
        [again.attention, again.beliefs], [explained.attention, explained.beliefs]
    )


@pytest.mark.parametrize("name", ["combined", "bayesian"])
def test_without_a_sign_is_what_she_would_have_been_told_had_she_not_logged_it(store, name):
    explained, never_logged = (forecast(store, each, name, 14) for each in ("whole", "no test"))
    assert explained.without["LH tests"].chances == pytest.approx(never_logged.answer.chances)
    assert explained.answer.chances != pytest.approx(never_logged.answer.chances, abs=0.05)


def test_without_her_history_is_what_a_new_user_would_have_been_told(store):
    explained = forecast(store, "whole", "bayesian", 6)
    new = forecast(store, "no past", "bayesian", 6, index=0)
    assert explained.without["her history"].chances == pytest.approx(new.answer.chances, abs=0.005)
    assert explained.answer.chances != pytest.approx(new.answer.chances, abs=0.02)
    assert "her history" not in new.without


class WarmestNight:
    name, label, version = "warmest", "Warmest night", "1"

    def forecast(self, cycles):
        warmest = [np.nan_to_num(cycle.nights.hourly).max(axis=1).argmax() for cycle in cycles]
        return [
            np.tile(np.eye(OUTCOMES)[row + 1], (len(cycle.nights), 1))
            for row, cycle in zip(warmest, cycles, strict=True)
        ]


class Broken(WarmestNight):
    def forecast(self, cycles):
        raise ZeroDivisionError


def test_an_outside_model_is_explained_through_the_interface_even_if_it_fails(store):
    view = forecast(store, "whole", "calendar").question.view
    question = ForecastQuestion(Outside.around(WarmestNight()), view, Thresholds())
    assert explain(question).answer.day in (8, 9)
    assert answer_without(question, [8, 9]).day > 15
    assert np.isfinite(view.nights.hourly[7]).all()
    failed = explain(replace(question, model=Outside.around(Broken())))
    assert words(failed) == "It names no day (model failed)."
    assert not failed.beliefs.any()


def test_only_today_says_that_a_reviewer_overrules_it(store, monkeypatch):
    monkeypatch.setattr(store, "now", lambda: dt.datetime.combine(on(80), dt.time(12)).astimezone())

    def overruled(morning):
        return overruling(store, analysis_of(store, "open"), THIRD, "combined", morning)

    assert not overruled(24)
    act(store, "open", Action.FLAG, on(57), subject=Flag.HARDWARE_FAULT)
    assert (overruled(23), overruled(24)) == ("", "flagged as a hardware fault")
    assert not forecast(store, "open", "combined", 24).answer.morning["fertile_avoid"]


def test_the_recommended_forecast_names_the_rise_in_the_nights_that_it_was_given(store):
    explained = forecast(store, "marked", "combined", index=1)
    nights = explained.workings.celsius
    shift = np.median(nights[15:]) - np.median(nights[9:15])
    assert f"+{shift:.2f}\N{NO-BREAK SPACE}°C from her baseline for 5 nights" in words(explained)
    assert "baseline" not in words(forecast(store, "marked", "combined", 10, index=1))
