"""What her diary and her way of wearing the sensor say about the days on which a period began."""

from collections.abc import Sequence

import numpy as np

from core.signal.nights import Nights
from core.signal.series import blurred, spans

# What becomes of a true start in the diary: logged so many days off, or not at all.
SLIPS = np.arange(-10, 11)
SLIP_SHARE = np.interp(
    np.abs(SLIPS), [0, 1, 2, 3, 4, 8, 10], [0.87, 0.008, 0.007, 0.008, 0.008, 0.007, 0.0005]
)
UNLOGGED_SHARE = 0.035
SPURIOUS_PER_DAY = 0.0012
SAME_END_SHARE = (
    0.5  # of slipped starts: the last day is still right, if she logs more than the first
)

# By the number of days logged, up to the longest that is told apart.
PERIOD_DAYS = np.arange(15)
ANY_PERIOD = np.array([0, 30, 3, 8, 17, 21, 12, 5, 2, 1, 0.4, 0.2, 0.1, 0.1, 0.2]) / 100
SPURIOUS_PERIOD = (
    np.array([0, 55, 26, 9, 4, 3, 1.5, 0.7, 0.3, 0.2, 0.1, 0.05, 0.05, 0.05, 0.05]) / 100
)

MIN_RING_OUT_HOURS = 30
RING_OUT_DELAY = np.array(
    [0.01, 0.07, 0.7, 0.19, 0.03]
)  # from two days before the start to two after


def slip_odds(period_days: np.ndarray) -> np.ndarray:
    """[logged start, SLIPS]: the odds that the true start lies that many days later, against a spurious entry."""
    days = period_days.clip(1, PERIOD_DAYS[-1])
    alike = np.exp(
        -0.5 * ((PERIOD_DAYS - days[:, None]) / np.where(days > 1, 1.1, 0.3)[:, None]) ** 2
    )
    alike /= alike.sum(axis=1, keepdims=True)
    hers = (alike.sum(axis=0) - alike + ANY_PERIOD) / len(days)  # going by her other periods
    each = np.arange(len(days))[:, None]
    whole, same_end = (
        hers[each, days[:, None]],
        hers[each, (days[:, None] - SLIPS).clip(1, PERIOD_DAYS[-1])],
    )
    likelihood = whole + SAME_END_SHARE * np.mean(days > 1) * (same_end - whole)
    return SLIP_SHARE * likelihood / (SPURIOUS_PER_DAY * SPURIOUS_PERIOD[days, None])


def ring_out_odds(nights: Nights, logged: Sequence[int] | np.ndarray) -> np.ndarray:
    """For each day, how much a break in wearing, or the lack of one, speaks for a start. Near 1 if she takes none."""
    days = len(nights)
    began, hidden = np.zeros(days), np.zeros(days, bool)
    for begin, end in spans(np.isnan(nights.hourly).ravel()):
        if end - begin >= MIN_RING_OUT_HOURS:
            first, last = (
                max(begin - 12, 0) // 24,
                (end - 12) // 24,
            )  # rows begin at noon on the day before
            began[first] = begin > 0 and end < nights.hourly.size
            hidden[first : last + 1] = True
    fit = blurred(began, RING_OUT_DELAY[::-1])
    hidden[1:] &= hidden[:-1] & (fit[1:] == 0)
    seen = np.asarray(logged)[~hidden[logged]]
    hits = np.count_nonzero(fit[seen])
    habit = (hits + 0.25) / (len(seen) + 0.6)
    by_chance = (max(began.sum() - habit * len(logged), 0) + 1) / (np.count_nonzero(~hidden) + 100)
    habit *= nights.coverage.any()  # a thermometer is not taken out
    return np.where(hidden, 1, 1 - habit + habit * fit / by_chance)
