"""Spells in which a sensor reads plausibly, but far below her own level. Finding one takes the days after it."""

import datetime as dt

from core.signal.nights import Nights
from core.signal.series import night_noise, rolling_quantile, spans
from core.types import DAY

LOW_CELSIUS, LOW_NOISES = 0.3, 3  # this far below her follicular level, and so many times her noise
MIN_DAYS = 3


def low_spells(nights: Nights) -> tuple[tuple[dt.date, dt.date], ...]:
    """The first and last morning of each."""
    if not len(nights):
        return ()
    floor = (
        rolling_quantile(nights.level, 30, 0.35)
        - LOW_CELSIUS
        - LOW_NOISES * night_noise(nights.level)
    )
    found = [(begin, end) for begin, end in spans(nights.level < floor) if end - begin >= MIN_DAYS]
    return tuple(
        (nights.first + begin * DAY, nights.first + (end - 1) * DAY) for begin, end in found
    )
