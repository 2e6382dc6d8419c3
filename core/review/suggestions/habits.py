"""What her diary and her way of wearing the sensor say about the days on which a period began.

All figures are tuned on the simulator.
"""

import numpy as np

from core.signal.nights import Nights
from core.signal.series import blurred, spans

# What becomes of a true start in the diary: logged so many days off, or not at all.
SLIPS = np.arange(-10, 11)
SHARE_BY_DAYS_OFF = {0: 0.87, 1: 0.008, 2: 0.007, 3: 0.008, 4: 0.008, 8: 0.007, 10: 0.0005}
SLIP_SHARE = np.interp(np.abs(SLIPS), list(SHARE_BY_DAYS_OFF), list(SHARE_BY_DAYS_OFF.values()))
UNLOGGED_SHARE = 0.035
SPURIOUS_PER_DAY = 0.0012
SAME_END_SHARE = 0.5  # of slipped starts: the last day is still right, if she logs every day

# By the number of days logged, up to the longest that is told apart.
PERIOD_DAYS = np.arange(15)
ANY_PERIOD = np.array([0, 30, 3, 8, 17, 21, 12, 5, 2, 1, 0.4, 0.2, 0.1, 0.1, 0.2]) / 100
SPURIOUS_PERIOD = np.array([0, 55, 26, 9, 4, 3, 1.5, 0.7, 0.3, 0.2, 0.1, 0.05, 0.05, 0.05, 0.05])
SPURIOUS_PERIOD = SPURIOUS_PERIOD / 100
# How much the days that she logs vary: hardly at all if she logs only the first.
PERIOD_SPREAD_DAYS, FIRST_DAY_SPREAD_DAYS = 1.1, 0.3

MIN_RING_OUT_HOURS = 30
RING_OUT_DELAY = np.array(
    [0.01, 0.07, 0.7, 0.19, 0.03]
)  # from two days before a start to two after
NOON_HOURS = 12
# What is assumed before her record: so many breaks at so many starts, and on so many other days.
ASSUMED_BREAKS, ASSUMED_STARTS, ASSUMED_DAYS_PER_BREAK = 0.25, 0.6, 100


def slip_odds(period_days: np.ndarray) -> np.ndarray:
    """The odds that each logged start is true, SLIPS days off, against its being spurious."""
    days = period_days.clip(1, PERIOD_DAYS[-1])[:, None]
    spread = np.where(days > 1, PERIOD_SPREAD_DAYS, FIRST_DAY_SPREAD_DAYS)
    alike = np.exp(-0.5 * ((PERIOD_DAYS - days) / spread) ** 2)
    alike /= alike.sum(axis=1, keepdims=True)
    by_her_others = (alike.sum(axis=0) - alike + ANY_PERIOD) / len(days)  # [start, PERIOD_DAYS]
    whole = np.take_along_axis(by_her_others, days, axis=1)
    same_end = np.take_along_axis(by_her_others, (days - SLIPS).clip(1, PERIOD_DAYS[-1]), axis=1)
    likelihood = whole + SAME_END_SHARE * np.mean(days > 1) * (same_end - whole)
    return SLIP_SHARE * likelihood / (SPURIOUS_PER_DAY * SPURIOUS_PERIOD[days])


def ring_out_odds(nights: Nights, logged: np.ndarray) -> np.ndarray:
    """For each day, how much a break in wearing, or the lack of one, speaks for a start."""
    if not nights.coverage.any():  # a thermometer is not taken out
        return np.ones(len(nights))
    began, hidden = _breaks(nights)
    fit = blurred(began, RING_OUT_DELAY[::-1])
    hidden[1:] &= hidden[:-1] & (fit[1:] == 0)
    seen = logged[~hidden[logged]]
    habit = (np.count_nonzero(fit[seen]) + ASSUMED_BREAKS) / (len(seen) + ASSUMED_STARTS)
    other_breaks = max(began.sum() - habit * len(logged), 0)
    by_chance = (other_breaks + 1) / (np.count_nonzero(~hidden) + ASSUMED_DAYS_PER_BREAK)
    return np.where(hidden, 1, 1 - habit + habit * fit / by_chance)


def _breaks(nights: Nights) -> tuple[np.ndarray, np.ndarray]:
    """The dates on which a long break in wearing began, and all that lie in one."""
    began, hidden = np.zeros(len(nights)), np.zeros(len(nights), bool)
    for begin, end in spans(np.isnan(nights.hourly).ravel()):
        if end - begin >= MIN_RING_OUT_HOURS:
            # Rows begin at noon on the day before.
            first, last = max(begin - NOON_HOURS, 0) // 24, (end - NOON_HOURS) // 24
            began[first] = begin > 0 and end < nights.hourly.size
            hidden[first : last + 1] = True
    return began, hidden
