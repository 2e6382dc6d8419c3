from dataclasses import replace

import numpy as np
import pytest

from core.models.estimates import cycle_views, estimate_cycles
from core.models.forecast import Forecasts, Thresholds, derive
from core.models.interface import OUTCOMES
from core.models.reasons import Doubt
from tests.factories import during, menstruation, record_of, ring, warmed


def view_of(readings, starts=(1, 29, 57), index=1):
    record = record_of(readings, entries=menstruation(*starts))
    return cycle_views(record, record.cycles[index], estimate_cycles(record)[:index])[0]


def told(view, chances):
    """What a model that always gives these chances, by outcome, tells on each morning."""
    outcomes = np.zeros((1, len(view.nights), OUTCOMES))
    outcomes[..., list(chances)] = list(chances.values())
    return derive(view, outcomes, [Thresholds(avoid=0.02, conceive=0.6)])[0]


def days_where(mask):
    return (np.flatnonzero(mask) + 1).tolist()


def test_the_window_runs_from_five_days_before_a_sure_ovulation_to_one_after():
    mornings = told(view_of(ring()), {15: 1})
    assert (
        days_where(mornings["p_fertile"])
        == days_where(mornings["fertile_conceive"])
        == list(range(10, 17))
    )
    assert days_where(mornings["p_over"]) == list(range(16, 29))
    assert mornings["p_conception"][9:16] == pytest.approx(
        [0.10, 0.16, 0.14, 0.27, 0.31, 0.33, 0], abs=1e-3
    )
    # Day 17 waits for a third night after ovulation.
    assert days_where(mornings["fertile_avoid"]) == list(range(10, 18))


def test_the_day_and_the_fertile_chance_suppose_that_she_ovulates():
    morning = told(view_of(ring()), {0: 0.2, 12: 0.16, 14: 0.48, 18: 0.16})[7]
    assert (morning["low"], morning["day"], morning["high"]) == (12, 14, 18)
    assert (morning["p_fertile"], morning["p_none"]) == pytest.approx((0.2, 0.2), abs=1e-3)


def test_a_likely_anovulatory_cycle_has_no_free_day_and_no_named_one():
    mornings = told(view_of(ring()), {0: 0.9, 15: 0.1})
    assert mornings["fertile_avoid"].all() and not mornings["fertile_conceive"].any()


def test_no_answer_counts_as_fertile():
    mornings = told(view_of(ring()), dict.fromkeys(range(OUTCOMES), np.nan))
    assert np.isnan(mornings["p_fertile"]).all() and not mornings["day"].any()
    assert mornings["fertile_avoid"].all() and not mornings["fertile_conceive"].any()


@pytest.mark.parametrize(
    ("view", "doubt", "days"),
    [
        (lambda: view_of(ring().select(~during(ring(), 50, 52))), Doubt.NO_DATA_TODAY, [23, 24]),
        (lambda: view_of(warmed(ring(), 50, 50, 3)), Doubt.FEVER, [22, 23, 24, 25]),
        (lambda: replace(view_of(ring()), illness_days=(3,)), Doubt.FEVER, [3, 4, 5]),
        (lambda: view_of(ring(), index=0), Doubt.NO_HISTORY, list(range(1, 16))),
        (
            lambda: view_of(ring(), (1, 29, 42, 70), 2),
            Doubt.BLEEDING_CAME_EARLY,
            list(range(1, 16)),
        ),
        (lambda: view_of(ring(), starts=(1, 29)), Doubt.CYCLE_RUNNING_LONG, list(range(34, 57))),
        (
            lambda: view_of(ring().select(~during(ring(), 28, 42))),
            Doubt.TOO_FEW_NIGHTS,
            list(range(16, 29)),
        ),
    ],
)
def test_doubt_counts_as_fertile(view, doubt, days):
    mornings = told(view(), {15: 1})
    assert days_where(mornings["doubt"] == doubt) == days
    assert mornings["fertile_avoid"][np.array(days) - 1].all()


def test_forecasts_come_back_from_bytes():
    view = view_of(ring())
    forecasts = Forecasts(
        ("one", "other"), np.stack([told(view, {15: 1}), told(view, {0: 0.1, 12: 0.9})])
    )
    again = Forecasts.from_bytes(forecasts.to_bytes())
    assert again.models == forecasts.models and np.array_equal(
        again["other"], forecasts.mornings[1]
    )
