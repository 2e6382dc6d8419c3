from dataclasses import replace

import numpy as np
import pytest

from core.entries import Entry, EntryKind
from core.models.estimates import cycle_views, estimate_cycles
from core.models.forecast import Forecasts, Thresholds, derive
from core.models.interface import OUTCOMES
from core.models.reasons import Doubt, Sign, why_fertile
from core.signal.quality import Mark
from core.types import DAY
from tests.factories import during, menstruation, record_of, ring, warmed


def view_of(readings, starts=(1, 29, 57), index=1):
    record = record_of(readings, entries=menstruation(*starts))
    return cycle_views(record, record.cycles[index], estimate_cycles(record)[:index])[0]


def logging(view, kind, *days, word="", **fields):
    dates = [view.nights.first + (day - 1) * DAY for day in days]
    return replace(
        view, entries=(*view.entries, *(Entry(date, kind, word, **fields) for date in dates))
    )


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
        [0.10, 0.16, 0.14, 0.27, 0.31, 0.33, 0.03], abs=1e-3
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
        (lambda: logging(view_of(ring()), EntryKind.ILLNESS, 3), Doubt.FEVER, [3, 4, 5]),
        (lambda: view_of(ring(shift=0)), Doubt.NO_HISTORY, list(range(1, 16))),
        (
            lambda: view_of(ring((28, 52, 28)), (1, 29, 55, 81), 2),
            Doubt.NO_RISE_BEFORE_THIS_BLEEDING,
            list(range(1, 16)),
        ),
        (
            lambda: logging(view_of(ring()), EntryKind.ILLNESS, 16),
            Doubt.RISE_MAY_BE_A_DISTURBANCE,
            list(range(21, 27)),
        ),
        (
            lambda: logging(view_of(ring()), EntryKind.MEDICATION, 3, word="letrozole"),
            Doubt.UNDER_TREATMENT,
            list(range(3, 29)),
        ),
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


@pytest.mark.parametrize(
    ("kind", "word", "sign", "days"),
    [
        (EntryKind.LH_POSITIVE, "", Sign.LH_POSITIVE, [21, 22, 23, 24]),
        (EntryKind.MONITOR, "peak", Sign.MONITOR, [21, 22, 23, 24]),
        (EntryKind.MONITOR, "high", Sign.MONITOR, [21, 22]),
        (EntryKind.MUCUS, "eggwhite", Sign.MUCUS, [21, 22, 23]),
    ],
)
def test_a_sign_counts_as_fertile_however_sure_a_model_is(kind, word, sign, days):
    mornings = told(logging(view_of(ring()), kind, 21, word=word), {10: 1})
    assert days_where(mornings["fertile_avoid"][14:]) == [day - 14 for day in days]
    assert why_fertile(mornings[20]) == sign.reason


def test_every_fertile_morning_gives_a_reason():
    mornings = told(view_of(ring()), {14: 0.5, 16: 0.5})
    assert [bool(why_fertile(each)) for each in mornings] == mornings["fertile_avoid"].tolist()


def test_stored_codes_never_change():
    assert [Doubt.NO_DATA_TODAY, Doubt.BLEEDING_CAME_EARLY, Doubt.MODEL_FAILED] == [1, 7, 11]
    assert [Sign.LH_POSITIVE, Sign.REVIEWERS_DAY, Sign.MONITOR, Sign.MUCUS] == [1, 2, 3, 4]
    assert Sign.ULTRASOUND == 5
    assert {mark.name: mark.value for mark in Mark} == {
        "GOOD": 0,
        "DISTURBED": 1,
        "OFF_BODY": 2,
        "STUCK": 3,
        "JUMPING": 4,
    }
