from dataclasses import replace

import numpy as np
import pytest

from core.signal.days import summarise
from core.signal.nights import nights
from core.signal.quality import Mark, marks
from core.types import Readings, Source
from tests.factories import during, on, ring, warmed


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
