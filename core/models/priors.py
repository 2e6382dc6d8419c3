"""What the calendar alone says about the day of ovulation. Arrays run over DAYS."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from core.models.interface import OUTCOMES, PastCycle
from core.settings import MAX_USABLE_DAYS, MIN_USABLE_DAYS

DAYS = np.arange(1, OUTCOMES)
ANOVULATORY_SHARE = 0.08  # Lynch 2014: 5.5–12.8% of regular cycles
LUTEAL_DAYS = 12.8  # Bull 2019 found 12.4 by temperature; tests of urine give a little more
TEXTBOOK_CYCLE_DAYS = 28
HISTORY_CYCLES = 12

# The rest is tuned on the simulator, whose timings follow Bull 2019.
EARLIEST_DAY, RARER_EACH_DAY_BEFORE = 7, 5.0
# On the logarithm of the day: its mean, and its spread between women, within one, and over all.
TYPICAL_LOG_DAY, BETWEEN_WOMEN, WITHIN_WOMAN, OVERALL = np.log(15.5), 0.17, 0.12, 0.19
LATE_SHARE, LATE_LOG_DAY, LATE_SPREAD = 0.1, np.log(28), 0.6  # long and irregular cycles
FURTHEST_FROM_MEDIAN = 0.45  # an earlier day counts as no further: an unlogged period doubles it
USUAL_SPREAD_CYCLES = 3  # what WITHIN_WOMAN is worth against her own spread
USUAL_ANOVULATION_CYCLES = 6  # and ANOVULATORY_SHARE against her own
UNUSUAL_CYCLE_SHARE = 0.06  # of her cycles follow any woman's timing rather than her own
TAILS = 4
CORE_SPREAD = 0.9  # a t distribution's scale, as a share of its standard deviation

LUTEAL_SPREAD_DAYS, LUTEAL_TAILS = 1.85, 7
HER_LUTEAL_SPREAD_DAYS = 1.3  # within one woman, and about as much between women
SHORTEST_LUTEAL_DAYS, RARER_EACH_DAY_SHORTER = 6, 4.0
# From this many days on, a floor allows for pregnancy and for an unlogged period.
LONG_LUTEAL_DAYS, LONG_LUTEAL_CHANCE, LONGEST_LUTEAL_DAYS = 20, 1e-4, 400


def bell(values: np.ndarray, centre: float, scale: float, tails: float = TAILS) -> np.ndarray:
    """Student's t with `tails` degrees of freedom, scaled to sum to 1 over `values`."""
    density = (1 + ((values - centre) / scale) ** 2 / tails) ** (-(tails + 1) / 2)
    return density / density.sum()


def days_at(chances: np.ndarray, shares: Sequence[float]) -> list[int]:
    """The days by which these shares of the chances have passed."""
    so_far = np.cumsum(chances)
    return (np.searchsorted(so_far, np.multiply(shares, so_far[-1])) + 1).tolist()


def _around_day(log_day: float, spread: float, tails: float = TAILS) -> np.ndarray:
    too_early = RARER_EACH_DAY_BEFORE ** np.minimum(DAYS - EARLIEST_DAY, 0)
    chances = bell(np.log(DAYS), log_day, spread, tails) / DAYS * too_early
    return chances / chances.sum()


def _luteal_length(usual_days: float, spread_days: float) -> np.ndarray:
    days = np.arange(LONGEST_LUTEAL_DAYS)
    too_short = RARER_EACH_DAY_SHORTER ** np.minimum(days - SHORTEST_LUTEAL_DAYS, 0)
    floor = LONG_LUTEAL_CHANCE * (days >= LONG_LUTEAL_DAYS)
    return bell(days, usual_days, spread_days, LUTEAL_TAILS) * too_short + floor


ANY_WOMAN = (1 - LATE_SHARE) * _around_day(TYPICAL_LOG_DAY, OVERALL)
ANY_WOMAN += LATE_SHARE * _around_day(LATE_LOG_DAY, LATE_SPREAD)

# By days since ovulation: the chance that the cycle ends there, and that it lasts so long.
LUTEAL_LENGTH = _luteal_length(LUTEAL_DAYS, LUTEAL_SPREAD_DAYS)
LUTEAL_LASTS = np.cumsum(LUTEAL_LENGTH[::-1])[::-1] / LUTEAL_LENGTH.sum()


def by_luteal_days(table: np.ndarray, today: int | np.ndarray) -> np.ndarray:
    """A luteal table's value for each possible day of ovulation."""
    return table[np.maximum(today - DAYS, 0)]


def plausible(history: Sequence[PastCycle]) -> list[PastCycle]:
    """Her latest cycles of a usable length, oldest first."""
    usable = [past for past in history if MIN_USABLE_DAYS <= past.length_days <= MAX_USABLE_DAYS]
    return usable[-HISTORY_CYCLES:]


def usual_length(history: Sequence[PastCycle]) -> float:
    """Her median cycle length in days, or the textbook's while she has none."""
    lengths = [past.length_days for past in plausible(history)]
    return median(lengths or [TEXTBOOK_CYCLE_DAYS])


def her_day(history: Sequence[PastCycle]) -> np.ndarray:
    """The chances from her own mean and spread, drawn towards all women's while she has few."""
    earlier = [
        past.ovulation_day or max(past.length_days - LUTEAL_DAYS, EARLIEST_DAY)
        for past in plausible(history)
    ]
    if not earlier:
        return ANY_WOMAN
    cycles, middle = len(earlier), median(np.log(earlier))
    logs = np.clip(np.log(earlier), middle - FURTHEST_FROM_MEDIAN, middle + FURTHEST_FROM_MEDIAN)
    squares = USUAL_SPREAD_CYCLES * WITHIN_WOMAN**2 + cycles * logs.var()
    variance = squares / (USUAL_SPREAD_CYCLES + cycles - 1)
    precision = 1 / BETWEEN_WOMEN**2 + cycles / variance
    mean = (TYPICAL_LOG_DAY / BETWEEN_WOMEN**2 + logs.sum() / variance) / precision
    spread = CORE_SPREAD * np.sqrt(variance + 1 / precision)
    hers = _around_day(mean, spread, tails=TAILS + cycles / 2)
    return (1 - UNUSUAL_CYCLE_SHARE) * hers + UNUSUAL_CYCLE_SHARE * ANY_WOMAN


def her_luteal_length(history: Sequence[PastCycle]) -> np.ndarray:
    """Like LUTEAL_LENGTH, but around her own median as far as her dated cycles show it."""
    lengths = [
        past.length_days - past.ovulation_day for past in plausible(history) if past.ovulation_day
    ]
    known = [days for days in lengths if SHORTEST_LUTEAL_DAYS < days < LONG_LUTEAL_DAYS]
    if not known:
        return LUTEAL_LENGTH
    usual_days = np.average([np.median(known), LUTEAL_DAYS], weights=[len(known), 1])
    return _luteal_length(usual_days, HER_LUTEAL_SPREAD_DAYS * np.sqrt(1 + 1 / (1 + len(known))))


def her_anovulatory_share(history: Sequence[PastCycle]) -> float:
    """The chance that her next cycle is anovulatory."""
    known = [past.p_anovulatory for past in plausible(history) if past.p_anovulatory is not None]
    expected = USUAL_ANOVULATION_CYCLES * ANOVULATORY_SHARE
    return (expected + sum(known)) / (USUAL_ANOVULATION_CYCLES + len(known))
