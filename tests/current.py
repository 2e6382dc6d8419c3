"""A user whose record runs up to today."""

import datetime as dt
from dataclasses import replace

import numpy as np

from tests.factories import add_user, during, menstruation, on, ring

LAST_DAY = 107  # of her record: day 23 of her fourth cycle, eight days after ovulation


def ago(days):
    return dt.date.today() - dt.timedelta(days)


def add_current_user(store, user_id, first_day=1, last_day=LAST_DAY):
    """Imports these days of her record, in which day LAST_DAY is today."""
    later = dt.date.today() - on(LAST_DAY)
    readings = ring((28,) * 4)
    readings = readings.select(during(readings, first_day, last_day))
    starts = menstruation(*(day for day in (1, 29, 57, 85) if first_day <= day <= last_day))
    add_user(
        store,
        user_id,
        replace(readings, times=readings.times + np.timedelta64(later.days, "D")),
        [replace(entry, date=entry.date + later) for entry in starts],
    )
