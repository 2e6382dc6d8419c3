"""Spells in which a sensor reads far below her own level. Finding one takes the days after it."""

import datetime as dt

from core.signal.nights import Nights
from core.signal.series import night_noise, rolling_quantile, spans
from core.types import DAY

# Tuned on the simulator. Her follicular level is this quantile of the nights within so many days.
REACH_DAYS, FOLLICULAR_QUANTILE = 30, 0.35
LOW_CELSIUS, LOW_NOISES = 0.3, 3  # a low night is this far below it, and so many times her noise
MIN_DAYS = 3


def low_spells(nights: Nights) -> tuple[tuple[dt.date, dt.date], ...]:
    """The first and the last morning of each low spell."""
    if not len(nights):
        return ()
    follicular = rolling_quantile(nights.level, REACH_DAYS, FOLLICULAR_QUANTILE)
    floor = follicular - LOW_CELSIUS - LOW_NOISES * night_noise(nights.level)
    return tuple(
        (nights.first + begin * DAY, nights.first + (end - 1) * DAY)
        for begin, end in spans(nights.level < floor)
        if end - begin >= MIN_DAYS
    )
