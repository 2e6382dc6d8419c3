import numpy as np
import pytest

from core.models.agreement.tallies import TRADE_THRESHOLDS
from core.models.forecast import MORNING, Forecasts
from core.models.interface import Estimate
from core.models.scoring import EVERYONE, LEADS, Case, Evaluation, fertile_days
from core.models.training.calibration import choose_thresholds


def case(chances, ovulation_day=15, estimate=None, earlier_cycles=0):
    mornings = np.zeros((1, len(chances)), MORNING)
    mornings["p_fertile"], mornings["day"] = chances, 13
    mornings["fertile_avoid"], mornings["fertile_conceive"] = ~(chances < 0.02), chances >= 0.6
    return Case(
        ovulation_day,
        earlier_cycles,
        {"model": estimate} if estimate else {},
        Forecasts(("model",), mornings),
    )


def scored(*users):
    evaluation = Evaluation(["model"])
    for cases in users:
        evaluation.add(cases)
    return evaluation.result()


def values(group):
    return {name: measure[0] for name, measure in group.measures["model"].items()}


TWO_DAYS_EARLY = fertile_days(13, 32).astype(float)


def test_a_window_two_days_early():
    group = scored([case(TWO_DAYS_EARLY)])[EVERYONE]
    expected = {
        "sensitivity": 5 / 7,  # its 2 false alarms are 8% of the 25 other days
        "brier": 4 / 32,
        "free": 25 / 32,
        "wrongly_free": 2 / 25,
        "named_right": 5 / 7,
        "cycles_hit": 1,
        "error_ahead_days": 2,
    }
    assert {name: values(group)[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert group.curves["model"]["error_by_lead"] == [2] * len(LEADS)
    assert group.curves["model"]["observed"][::9] == pytest.approx([2 / 25, 5 / 7], abs=1e-4)


def test_a_constant_chance_finds_no_more_than_its_false_alarms():
    assert values(scored([case(np.full(28, 0.25))])[EVERYONE])["sensitivity"] == pytest.approx(0.08)


def test_unanswered_days_are_counted_and_not_scored():
    measured = values(scored([case(np.full(32, np.nan)), case(TWO_DAYS_EARLY)])[EVERYONE])
    assert (measured["answered"], measured["brier"]) == (0.5, 4 / 32)


def test_estimates_give_their_error_beside_the_share_dated():
    none = Estimate(p_anovulatory=0.9)
    pairs = [
        (15, Estimate(16)),
        (15, Estimate(12)),
        (15, Estimate(reason="fever")),
        (15, none),
        (0, none),
    ]
    group = scored([case(TWO_DAYS_EARLY, day, estimate) for day, estimate in pairs])[EVERYONE]
    expected = {
        "error_days": 2,
        "bias_days": -1,
        "dated": 0.5,
        "false_anovulation": 0.25,
        "anovulation_found": 1,
    }
    assert {name: values(group)[name] for name in expected} == expected
    assert (group.cycles, group.anovulatory_cycles) == (4, 1)


def test_cycles_are_grouped_by_their_history():
    groups = scored([case(TWO_DAYS_EARLY, earlier_cycles=count) for count in range(6)])
    assert {name: group.cycles for name, group in groups.items()} == {
        EVERYONE: 6,
        "no-history": 1,
        "short-history": 2,
        "long-history": 3,
    }


def test_more_cycles_of_the_same_users_do_not_narrow_an_interval():
    users = [[case(TWO_DAYS_EARLY, day)] for day in range(10, 20)]
    once, often = (
        scored(*[cases * times for cases in users])[EVERYONE].measures["model"]["brier"]
        for times in (1, 9)
    )
    assert once == often and once[1] < once[0] < once[2]


@pytest.mark.parametrize(("days", "lowest", "highest"), [(100, 0, 0), (400_000, 0.003, 0.005)])
def test_the_avoid_threshold_keeps_wrongly_free_days_rare_and_is_cautious_on_few(
    days, lowest, highest
):
    rng, mornings = np.random.default_rng(0), np.zeros(days, MORNING)
    mornings["p_fertile"] = rng.uniform(0, 0.02, days)
    assert (
        lowest
        <= choose_thresholds(mornings, rng.random(days) < mornings["p_fertile"]).avoid
        <= highest
    )


def test_the_trade_curve_counts_free_days_under_each_threshold():
    chances = np.r_[np.full(9, 0.004), np.full(7, 0.04), np.full(16, 0.0)]  # days 10–16 are fertile
    curves = scored([case(chances)])[EVERYONE].curves["model"]
    points = dict(
        zip(TRADE_THRESHOLDS, zip(curves["free"], curves["wrongly_free"], strict=True), strict=True)
    )
    assert points[0.001] == (16 / 32, 0)
    assert points[0.01] == (25 / 32, 0)
    assert points[0.05] == (1, 7 / 32)


def test_models_are_ranked_by_paired_differences_and_only_if_they_answer():
    evaluation = Evaluation(["blunt", "sharp", "shy"])
    for sureness in np.linspace(0.3, 0.9, 12):  # users differ far more than the two models do
        truth = fertile_days(15, 32)
        shy = np.where(np.arange(32) < 3, 0.0, np.nan)
        said = [case(each) for each in (truth * (sureness - 0.02), truth * sureness, shy)]
        mornings = np.vstack([each.forecasts.mornings for each in said])
        evaluation.add([Case(15, 0, {}, Forecasts(("blunt", "sharp", "shy"), mornings))])
    group = evaluation.result()[EVERYONE]
    ranking = group.rankings["brier"]
    assert (ranking.best, list(ranking.behind)) == ("sharp", ["blunt"])
    assert ranking.behind["blunt"].excludes_zero
    assert group.measures["blunt"]["brier"].low < group.measures["sharp"]["brier"].high
