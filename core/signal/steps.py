"""The size of a sensor's step, once its date is known."""

import datetime as dt

import numpy as np

from core.signal.nights import Nights
from core.types import DAY

SIDE_NIGHTS = 3  # more would reach into the next phase of the cycle
REACH_DAYS = 7  # how far they are looked for


def step_celsius(nights: Nights, date: dt.date) -> float:
    """How much higher the nights after the date are than those before; 0 if either side has none.

    The date's own night is left out, since the step may have come in the middle of it.
    """
    before = nights.between(date - REACH_DAYS * DAY, date - DAY).level
    after = nights.between(date + DAY, date + REACH_DAYS * DAY).level
    before = before[np.isfinite(before)][-SIDE_NIGHTS:]
    after = after[np.isfinite(after)][:SIDE_NIGHTS]
    if not (len(before) and len(after)):
        return 0.0
    return round(float(np.median(after) - np.median(before)), 2)
