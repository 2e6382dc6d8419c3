from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.entries import Entry, EntryKind
from core.models.ensemble import SHIPPED_WEIGHTS, Ensemble
from core.models.reasons import Doubt
from core.models.registry import NETWORKS
from core.models.scoring import EVERYONE, Case, Evaluation
from core.models.training.examples import simulated_examples
from core.record import build_record
from core.review.analysis import analyse
from core.review.results import find
from core.services.analysis.forecasts import views_for_forecast
from core.signal.days import summarise
from core.simulate import Settings, Timing, simulate_user, simulate_users
from core.types import DAY, Action, Decision, User
from tests.factories import during, menstruation, on, ring, thermometer, warmed

EVENTFUL = Settings(
    thermometer_share=0,
    fever_rate=0.5,
    fault_rate=0.2,
    lh_testing_share=0.5,
    monitor_share=0.4,
    mucus_share=0.4,
    disturbance_rate=0.7,
    error_rate=0.2,
)
TIMINGS = [Timing(27, 13), Timing(33, 20), Timing(26, None), Timing(45, 15, pregnant=True)]


@pytest.fixture(scope="module")
def ensemble():
    return Ensemble.load()


def forecasts(ensemble, sources, entries, decisions=(), user=None):
    """By the start of the cycle."""
    record = build_record(
        user or User("U"), entries, decisions, {each.source: summarise(each) for each in sources}
    )
    analysis = analyse(record, find(record))
    made = ensemble.forecast(
        [views_for_forecast(analysis, index, sources) for index in range(len(record.cycles))]
    )
    return {cycle.start: each for cycle, each in zip(record.cycles, made, strict=True)}


@settings(max_examples=25)
@given(
    number=st.integers(0, 99),
    day=st.integers(0, 130),
    uses=st.sets(st.sampled_from([0, 1]), min_size=1),
)
def test_no_forecast_changes_when_the_future_is_removed(ensemble, number, day, uses):
    one = simulate_user(number, 1, EVENTFUL, TIMINGS)
    spots = simulate_user(number, 1, replace(EVENTFUL, thermometer_share=1), TIMINGS).readings
    sources = [(one.readings, spots)[each] for each in sorted(uses)]
    today = one.truth.cycles[0].start + day * DAY
    noon = np.datetime64(today) + np.timedelta64(12, "h")
    entries = [
        *one.entries,
        Entry(today, EntryKind.INTERCOURSE),
    ]  # so that her record reaches today

    whole = forecasts(ensemble, sources, entries, user=one.user)
    so_far = [each.select(each.times <= noon) for each in sources]
    then = forecasts(
        ensemble, so_far, [entry for entry in entries if entry.date <= today], user=one.user
    )

    assert max(then) + then[max(then)].mornings.shape[1] * DAY == today + DAY
    for start, said in then.items():
        assert (
            said.mornings.tobytes() == whole[start].mornings[:, : said.mornings.shape[1]].tobytes()
        )


def test_a_reviewers_fever_and_ovulation_day_are_no_inputs(ensemble):
    sources, entries = [warmed(ring(), 38, 40, 0.5)], menstruation(1, 29, 57)
    marks = [
        Decision(Action.FEVER, on(38), end_date=on(40), id=1),
        Decision(Action.SET_OVULATION, on(29), on(48), id=2),
    ]
    plain, marked = (forecasts(ensemble, sources, entries, decisions) for decisions in ((), marks))
    assert [each.to_bytes() for each in plain.values()] == [
        each.to_bytes() for each in marked.values()
    ]


@pytest.mark.parametrize(
    "sources", [[], [thermometer([36.5] * 40)], [ring([200])]], ids=["none", "spots", "overlong"]
)
def test_the_recommended_forecaster_answers_every_day(ensemble, sources):
    [said] = forecasts(
        ensemble, sources, [*menstruation(1), Entry(on(200), EntryKind.SPOTTING)]
    ).values()
    assert said.recommended.shape == (200,) and np.isfinite(said.recommended["p_fertile"]).all()
    assert np.isfinite([said[name]["p_fertile"] for name in NETWORKS]).all()
    assert said.mornings["fertile_avoid"][:, 150:].all() and said.recommended["fertile_avoid"].all()


def test_each_morning_is_told_from_the_source_with_most_nights_so_far(ensemble):
    spots, logger = thermometer([36.5] * 10), ring([28]).select(during(ring([28]), 6, 28))
    by_spots, by_logger, by_both = (
        forecasts(ensemble, sources, [*menstruation(1), Entry(on(28), EntryKind.SPOTTING)])[
            on(1)
        ].recommended
        for sources in ([spots], [logger], [logger, spots])
    )
    assert np.array_equal(by_both[:14], by_spots[:14]) and np.array_equal(
        by_both[14:], by_logger[14:]
    )
    assert by_both["doubt"][12] == Doubt.NO_DATA_TODAY


def test_only_the_convolutional_networks_read_the_five_minute_series(ensemble):
    [example] = simulated_examples(simulate_user(1, 1, EVENTFUL, [Timing(28, 14), Timing(28, 14)]))
    with_grid, without = ensemble.forecast([example.views, [replace(example.view, grid=None)]])
    changed = {
        name for name in ensemble.models if with_grid[name].tobytes() != without[name].tobytes()
    }
    assert changed == {"combined", "conv-lstm", "conv-transformer"}


def test_the_shipped_weights_are_small_and_beat_the_calendar_safely(ensemble):
    evaluation = Evaluation(ensemble.models)
    for one in simulate_users(
        60, 5, Settings(error_rate=0, thermometer_share=0, irregular_share=0, disturbance_rate=0)
    ):
        examples = simulated_examples(one)
        said = zip(examples, ensemble.forecast([each.views for each in examples]), strict=True)
        evaluation.add(
            [Case(each.ovulation_day, len(each.view.history), {}, made) for each, made in said]
        )
    scores = {
        model: {k: v[0] for k, v in each.items()}
        for model, each in evaluation.result()[EVERYONE].measures.items()
    }
    assert SHIPPED_WEIGHTS.stat().st_size < 5e6
    assert all(
        scores[name]["brier"] < 0.08 < scores["calendar"]["brier"]
        for name in ("combined", *NETWORKS)
    )
    assert scores["combined"]["wrongly_free"] < 0.005 and scores["combined"]["free"] > 0.4
