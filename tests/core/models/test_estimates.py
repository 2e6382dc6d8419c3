from dataclasses import replace

import numpy as np
import pytest

from core.entries import Entry, EntryKind
from core.models.estimates import estimate_cycles
from core.models.rules import three_over_six
from core.types import Action, Decision, Source
from tests.factories import during, menstruation, on, record_of, ring, thermometer, warmed

LOW = [36.4, 36.5, 36.45, 36.4, 36.5, 36.4]


def estimate(*readings, entries=None):
    return estimate_cycles(record_of(*readings, entries=entries or menstruation(1, 29)))[
        0
    ].recommended


@pytest.mark.parametrize(
    ("high", "confirmed_day"),
    [
        ([36.6, 36.6, 36.7], 9),  # the third is 0.2 above the line, which floats would deny
        ([36.6, 36.6, 36.6], None),
        ([36.6, 36.6, 36.6, 36.55], 10),  # exception 1
        ([36.6, 36.5, 36.6, 36.7], 10),  # exception 2
        ([36.6, 36.5, 36.6, 36.6], None),  # they do not combine
        ([36.6, 36.5, 36.5, 36.8], None),
        ([36.6, None, 36.6, 36.7], 10),  # a missing day is skipped
        ([36.52, 36.6, 36.7], None),  # rounds down to the line
    ],
)
def test_three_over_six(high, confirmed_day):
    shift = three_over_six(np.array(LOW + high, float))
    assert (shift and shift.confirmed_day) == confirmed_day
    assert not shift or (shift.first_high_day, shift.cover_centi) == (7, 3650)


@pytest.mark.parametrize("length", [22, 28, 111])
def test_it_dates_the_rise_in_short_and_long_cycles(length):
    found = estimate(ring([length, 28], noise=0.2), entries=menstruation(1, length + 1))
    assert found.day == length - 13
    assert found.interval[0] <= found.day <= found.interval[1]
    assert found.p_anovulatory < 0.05
    assert found.shift_celsius == pytest.approx(0.35, abs=0.06)


def test_a_level_cycle_is_anovulatory():
    found = estimate(ring(shift=0))
    assert found.anovulatory
    assert found.day is None


def test_a_flat_cycle_too_short_to_judge_gets_no_day_from_the_calendar():
    assert estimate(ring([10, 28], shift=0), entries=menstruation(1, 11)).day is None


def test_missing_nights_are_cannot_tell_and_not_anovulatory():
    readings = ring()
    found = estimate(readings.select(~during(readings, 13, 29)))
    assert (found.day, found.p_anovulatory, found.reason) == (None, None, "too few nights")


def test_a_fever_just_before_the_shift_does_not_pull_it_forward():
    assert estimate(warmed(ring(), 11, 13, 2)).day == 15


def test_a_marked_fever_is_kept_out_of_detection():
    record = record_of(warmed(ring(noise=0.2), 12, 16, 0.35), entries=menstruation(1, 29))
    marked = record.with_decisions([Decision(Action.FEVER, on(12), end_date=on(17), id=1)])
    before, after = (estimate_cycles(each)[0] for each in (record, marked))
    assert before.by_model["three-over-six"].day < 13 < after.by_model["three-over-six"].day
    assert after.recommended.day > 13
    assert (after.forecast_key, after.as_history) == (before.forecast_key, before.as_history)


@pytest.mark.parametrize(("last_day", "day"), [(14, None), (21, 15)])
def test_an_open_cycle_is_dated_once_its_shift_is_clear(last_day, day):
    readings = ring([28])
    found = estimate(readings.select(during(readings, 1, last_day)), entries=menstruation(1))
    assert found.day == day
    assert not found.anovulatory


def test_a_positive_lh_test_settles_a_rise_hidden_by_a_gap():
    readings = ring()
    gappy = readings.select(~during(readings, 11, 21))
    assert (
        estimate(gappy, entries=[*menstruation(1, 29), Entry(on(17), EntryKind.LH_POSITIVE)]).day
        > estimate(gappy).day + 1
    )


def test_a_change_of_sensor_is_no_shift():
    skin = thermometer([34.2] * 12, Source.SKIN)
    readings = ring(shift=0)
    assert estimate(skin, readings.select(during(readings, 13, 40))).day is None


def test_calendar_and_last_cycle():
    first, second, third = estimate_cycles(
        record_of(ring([30, 26, 28]), entries=menstruation(1, 31, 57))
    )
    assert [each.by_model["calendar"].day for each in (first, second, third)] == [17, 13, 15]
    assert [each.by_model["last-cycle"].day for each in (first, second, third)] == [None, 17, 13]


def test_one_new_night_leaves_earlier_cycles_as_they_were():
    readings, entries = ring(), menstruation(1, 29, 57)
    known = estimate_cycles(record_of(readings.select(during(readings, 1, 70)), entries=entries))
    again = estimate_cycles(
        record_of(readings.select(during(readings, 1, 71)), entries=entries), known
    )
    assert [new is old for new, old in zip(again, known, strict=True)] == [True, True, False]


def test_estimates_of_another_user_are_not_reused():
    record = record_of(ring(), entries=menstruation(1, 29))
    older = replace(record, user=replace(record.user, age=45))
    assert estimate_cycles(older)[0].forecast_key != estimate_cycles(record)[0].forecast_key


@pytest.mark.parametrize("length", [170, 200])
def test_a_cycle_too_long_to_fit_whole_is_dated_from_its_last_days(length):
    assert estimate(ring([length, 28]), entries=menstruation(1, length + 1)).day == length - 13


def test_such_a_cycle_with_no_rise_does_not_blame_its_nights():
    found = estimate(ring([170, 28], shift=0), entries=menstruation(1, 171))
    assert found.reason == "no clear rise in its first or last 60 days"


def test_a_rise_that_may_be_a_step_is_cannot_tell_and_not_anovulatory():
    found = estimate(warmed(ring(shift=0, noise=0.02), 22, 99, 0.3))
    assert (found.day, found.p_anovulatory) == (None, None)
    assert found.reason == "the only rise may be a sensor step"
