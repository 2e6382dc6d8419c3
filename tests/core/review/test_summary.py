import numpy as np
import pytest

from core.review.analysis import analyse, find
from core.review.summary import (
    Judgement,
    aligned,
    average,
    counted,
    daily_profiles,
    findings,
    luteal_days,
)
from core.types import Action, Decision, Flag, Source
from tests.factories import analysed, menstruation, on, ring, thermometer


def cycles_of(*lengths, **curve):
    """These, and an open one."""
    return analysed(
        ring((*lengths, 28), **curve), entries=menstruation(*np.cumsum([1, *lengths]).tolist())
    )


def unusual(analysis, age=30):
    return [
        each.title
        for each in findings(counted(analysis), age)
        if each.judgement is Judgement.UNUSUAL
    ]


@pytest.mark.parametrize(
    "lengths, age, expected",
    [
        ((24, 24, 31), 30, []),
        ((38, 38, 38), 30, []),
        ((23, 23, 23), 30, ["Short cycles"]),
        ((39, 39, 39), 30, ["Long cycles"]),
        ((26, 28, 34), 41, ["Irregular cycles"]),
        ((26, 28, 35), 42, []),
        ((26, 28, 35), None, []),
        ((26, 28, 36), 22, ["Irregular cycles"]),
    ],
)
def test_limits_of_length_and_regularity(lengths, age, expected):
    assert unusual(cycles_of(*lengths), age) == expected


@pytest.mark.parametrize("days, expected", [(10, ["Short luteal phase"]), (11, [])])
def test_a_luteal_phase_of_ten_days_is_short(days, expected):
    analysis = cycles_of(28, 28, 28, luteal_days=days)
    assert [luteal_days(reviewed) for reviewed in analysis.cycles] == [days, days, days, None]
    assert unusual(analysis) == expected


def test_repeated_anovulation():
    assert unusual(cycles_of(28, 28, shift=0)) == ["Repeated anovulation"]


def test_too_few_cycles_cannot_tell():
    assert {each.judgement for each in findings(counted(cycles_of(28, 45)), 30)} == {
        Judgement.CANNOT_TELL
    }


@pytest.mark.parametrize("flag", [Flag.PREGNANT, Flag.EXCLUDED, Flag.HARDWARE_FAULT])
def test_flagged_cycles_stay_out_of_her_averages(flag):
    record = cycles_of(28, 28, 60, 28).record.with_decisions(
        [Decision(Action.FLAG, on(57), subject=flag, id=1)]
    )
    assert [reviewed.cycle.days for reviewed in counted(analyse(record, find(record)))] == [
        28,
        28,
        28,
    ]


def test_an_unlogged_period_does_not_make_her_irregular():
    analysis = analysed(ring((28,) * 6), entries=menstruation(1, 29, 85, 113, 141))
    assert len(counted(analysis)) == 3 and unusual(analysis) == []


def test_cycles_of_any_length_rise_together_when_aligned_on_ovulation():
    analysis = cycles_of(24, 30, 36)
    nights, cycles = analysis.record.nights[Source.CORE], counted(analysis)
    before, after = aligned(nights, cycles, np.array([-1, 5]), on_ovulation=True).T
    assert after - before == pytest.approx([0.35] * 3, abs=0.04)
    by_start = aligned(nights, cycles, np.array([24, 25]), on_ovulation=False)
    assert np.isnan(by_start).tolist() == [[False, True], [False, False], [False, False]]
    assert np.isnan(average(by_start, least=3)).tolist() == [False, True]


def test_daily_profiles_are_a_shift_apart_and_lowest_before_dawn():
    analysis = cycles_of(28, 28)
    follicular, luteal = daily_profiles(analysis.record.nights[Source.CORE], counted(analysis))
    assert luteal - follicular == pytest.approx([0.35] * 24, abs=0.04)
    assert (follicular.argmin() + 12) % 24 == 3


def test_a_thermometer_gives_no_daily_profile():
    readings = thermometer([36.4] * 15 + [36.8] * 13)
    analysis = analysed(readings, entries=menstruation(1, 29))
    assert counted(analysis)[0].ovulation_date
    assert np.isnan(daily_profiles(analysis.record.nights[Source.BASAL], counted(analysis))).all()
