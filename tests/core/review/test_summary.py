import numpy as np
import pytest

from core.review.summary import (
    aligned,
    average,
    counted,
    daily_profiles,
)
from core.types import Source
from tests.factories import analysed, menstruation, ring, thermometer


def cycles_of(*lengths, **curve):
    """These, and an open one."""
    return analysed(
        ring((*lengths, 28), **curve), entries=menstruation(*np.cumsum([1, *lengths]).tolist())
    )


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
