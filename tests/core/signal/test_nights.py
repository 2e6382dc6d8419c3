from dataclasses import replace

import numpy as np
import pytest

from core.signal.cadence import is_logger
from core.signal.days import summarise
from core.signal.nights import nights
from core.signal.quality import Mark, marks
from core.types import Readings, Source
from tests.factories import during, menstruation, on, record_of, ring, warmed


def nights_of(readings):
    return nights(readings.source, summarise(readings))


def spot(*pairs):
    times, centi = zip(*pairs, strict=True)
    return Readings(
        Source.BASAL, np.array(times, "M8[s]"), np.array(centi, "i2"), np.zeros(len(times), bool)
    )


def test_a_night_belongs_to_its_morning_and_noon_is_the_last_moment_of_it():
    result = nights_of(
        spot(("2025-03-01T23:00", 3640), ("2025-03-03T12:00", 3650), ("2025-03-04T00:00", 3660))
    )
    assert result.first == on(2)
    assert result.level.tolist() == [36.4, 36.5, 36.6]


def test_of_several_thermometer_readings_the_one_nearest_waking_counts():
    result = nights_of(
        spot(("2025-03-01T15:00", 3720), ("2025-03-01T22:00", 3690), ("2025-03-02T06:30", 3640))
    )
    assert result.level.tolist() == [36.4]


def test_a_day_worn_only_in_daytime_does_not_read_as_a_rise():
    readings = ring([28], shift=0)
    hour = (readings.times.astype(int) // 3600) % 24
    level = nights_of(readings.select(~(during(readings, 15, 18) & (hour < 9)))).level
    assert np.nanmax(level[5:-1]) - np.nanmin(level[5:-1]) < 0.05


def test_later_readings_change_no_earlier_night():
    readings = ring([28], noise=0.2)
    early = nights_of(readings.select(readings.times <= np.datetime64(f"{on(15)}T12:00")))
    np.testing.assert_array_equal(early.level, nights_of(readings).level[:15])


def test_a_sensor_on_a_shelf_is_marked_with_its_cooling_and_gives_no_night():
    readings = warmed(ring([10]), 4, 6, -15)
    mark = marks(readings)
    assert (mark[during(readings, 4, 6)] == Mark.OFF_BODY).all()
    assert np.count_nonzero(mark) == 3 * 288 + 2 * 4  # and twenty minutes either side
    assert np.isnan(nights_of(readings).between(on(5), on(6)).level).all()


@pytest.mark.parametrize(("hours", "stuck"), [(5, False), (7, True)])
def test_one_value_for_six_hours_is_a_stuck_sensor(hours, stuck):
    readings = ring([3])
    centi = readings.centi.copy()
    centi[288 : 288 + hours * 12] = 3671
    assert (Mark.STUCK in marks(replace(readings, centi=centi))) is stuck


def test_a_jump_and_a_disturbed_reading_are_marked():
    readings = ring([2])
    readings.centi[100] += 150
    readings.disturbed[200] = True
    mark = marks(readings)
    assert (mark[100], mark[200], mark[300]) == (Mark.JUMPING, Mark.DISTURBED, Mark.GOOD)


def delayed(readings, first_day, last_day, hours):
    """With her body clock so many hours late on those days."""
    moved = np.roll(readings.centi, hours * 12)
    return replace(
        readings, centi=np.where(during(readings, first_day, last_day), moved, readings.centi)
    )


@pytest.mark.parametrize("hours", [6, 9, 12, -7])
def test_night_shifts_are_found_and_do_not_move_her_level(hours):
    result = nights_of(delayed(ring([28], shift=0), 15, 20, hours))
    assert (np.abs(result.shift_hours[15:18]) >= 4).all()
    assert not result.shift_hours[:14].any()
    assert result.level[15:20] == pytest.approx(result.level[10], abs=0.03)
    assert result.night[15:20] == pytest.approx(result.night[10], abs=0.04)


def test_the_amplitude_is_half_the_daily_swing():
    assert nights_of(ring([10], shift=0)).amplitude[2:-1] == pytest.approx(0.35, abs=0.02)


def test_a_step_is_a_jump_but_a_climb_or_a_spike_is_not():
    readings = ring([8], shift=0, noise=0.01)
    readings.centi[2 * 288 + 100 :] += 30
    readings.centi[4 * 288 + 100 : 4 * 288 + 130] += np.r_[0:100:10, 100:0:-5].astype("i2")
    readings.centi[6 * 288 + 100] += 40
    assert nights_of(readings).jump[1:8] == pytest.approx([0, 0.3, 0, 0, 0, 0, 0], abs=0.06)


@pytest.mark.parametrize("minutes", [5, 10, 30, 60, 120])
def test_a_logger_with_no_gap_is_complete_at_any_interval(minutes):
    readings = ring().select(slice(None, None, minutes // 5))
    record = record_of(readings, entries=menstruation(1, 29))
    half = record_of(readings.select(during(readings, 15, 40)), entries=menstruation(1, 29))
    assert is_logger(readings)
    assert record.tally(record.cycles[0]).density == 1
    assert half.tally(half.cycles[0]).density == 0.5
    assert record.nights[Source.CORE].coverage[1:28].all()


def test_a_feverish_day_of_extra_readings_spoils_no_diary():
    mornings = [(f"{on(day)}T06:00", 3640) for day in range(1, 30)]
    feverish = [(f"{on(10)}T{hour}:00", 3850) for hour in range(13, 23)]
    readings = spot(*sorted(mornings + feverish))
    record = record_of(readings, entries=menstruation(1, 29))
    assert not is_logger(readings)
    assert record.tally(record.cycles[0]).density == 1
    assert record.nights[Source.BASAL].level.tolist() == [36.4] * 29


def test_the_fingerprint_sees_a_mark_and_two_values_that_swap_days():
    plain = spot((f"{on(1)}T06:00", 3640), (f"{on(2)}T06:00", 3670))
    swapped = replace(plain, centi=plain.centi[::-1])
    marked = replace(plain, disturbed=np.array([True, False]))
    totals = [summarise(each)["fingerprint"].sum() for each in (plain, swapped, marked)]
    assert totals[0] == 443_121_018_366  # verdicts in stores rest on it
    assert len(set(totals)) == 3
