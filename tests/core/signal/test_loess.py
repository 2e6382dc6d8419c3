from dataclasses import replace

import numpy as np
import pytest
from statsmodels.nonparametric.smoothers_lowess import lowess

from core.signal.loess import smooth, without_rhythm
from core.signal.quality import marks
from tests.factories import during, on, ring, thermometer, warmed


def curve(readings, span_days=3):
    return smooth(readings, marks(readings), span_days)


@pytest.mark.parametrize("span_days", [1, 3, 7])
@pytest.mark.parametrize("hour", [0, 5, 9, 16, 21])
@pytest.mark.parametrize("noise", [0, 0.03])
def test_a_level_signal_stays_level_at_the_ends_and_beside_gaps(span_days, hour, noise):
    readings, cut = ring([30], shift=0, noise=noise), hour * 12
    kept = np.r_[cut : 11 * 288 + cut, 15 * 288 + cut // 2 : 29 * 288 - cut]
    assert np.nanmax(np.abs(curve(readings.select(kept), span_days)[1] - 36.9)) < 0.03


@pytest.mark.parametrize("lengths", [[28], [28, 30, 26]])
def test_it_matches_the_exact_fit(lengths):
    readings = ring(lengths, noise=0.1)
    readings = readings.select(slice(None, None, len(lengths)))  # the exact fit is slow
    days = readings.times.astype(int) / 86_400
    exact = lowess(
        without_rhythm(days, readings.centi / 100),
        days - days[0],
        3 / sum(lengths),
        2,
        return_sorted=False,
    )
    times, celsius = curve(readings)
    assert np.nanmax(np.abs(celsius - np.interp(times.astype(int) / 86_400, days, exact))) < 0.025


def test_it_does_not_bridge_a_long_gap():
    readings = ring([28])
    times, celsius = curve(readings.select(~during(readings, 10, 12)))
    before = np.flatnonzero(times < np.datetime64(on(13)))[-1]
    assert times[before] < np.datetime64(on(10))
    assert np.isnan(celsius[before])


def test_spikes_do_not_move_it():
    readings = ring([14], shift=0)
    centi = readings.centi.copy()
    for first in (1000, 1300, 2500):
        centi[first : first + 24] += (150 * np.sin(np.linspace(0, np.pi, 24))).astype("i2")
    assert np.nanmax(np.abs(curve(replace(readings, centi=centi))[1] - 36.9)) < 0.03


@pytest.mark.parametrize("days", [1, 2, 3, 4])
def test_it_stays_within_the_readings_through_a_fever(days):
    celsius = curve(warmed(ring([28], shift=0), 12, 11 + days, 2))[1]
    assert 36.8 < np.nanmin(celsius) < np.nanmax(celsius) < 39


def test_once_a_day_readings_are_smoothed_and_keep_their_shift():
    celsius = curve(thermometer([36.4, 36.5] * 7 + [36.8, 36.9] * 7))[1]
    assert celsius[2:9] == pytest.approx(36.45, abs=0.03)
    assert celsius[18:25] == pytest.approx(36.85, abs=0.03)


@pytest.mark.parametrize("values", [[], [36.5]])
def test_too_few_readings_give_no_curve(values):
    assert not len(curve(thermometer(values))[0])


def test_the_curve_stays_among_readings_in_tenths():
    random = np.random.default_rng(0)
    for _ in range(300):
        celsius = (np.repeat([36.3, 36.6], 14) + random.normal(0, 0.04, 28)).round(1)
        fitted = curve(thermometer(celsius))[1]
        assert (
            celsius.min() - 1e-9 <= np.nanmin(fitted) <= np.nanmax(fitted) <= celsius.max() + 1e-9
        )
