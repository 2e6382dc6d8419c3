"""What the calendar alone says about the day of ovulation. Arrays run over DAYS."""

from collections.abc import Sequence

import numpy as np

from core.models.interface import OUTCOMES, PastCycle
from core.settings import MAX_USABLE_DAYS, MIN_USABLE_DAYS

DAYS = np.arange(1, OUTCOMES)
ANOVULATORY_SHARE = 0.08  # Lynch 2014: 5.5–12.8% of regular cycles
LUTEAL_DAYS = 12.8  # Bull 2019 found 12.4 by temperature; tests of urine give a little more
EARLIEST_DAY = 7
HISTORY_CYCLES = 12

# On the logarithm of the day: its mean, and its spread between women and within one.
TYPICAL_LOG_DAY, BETWEEN_WOMEN, WITHIN_WOMAN = np.log(15.5), 0.17, 0.12


def bell(values: np.ndarray, centre: float, scale: float, tails: float = 4) -> np.ndarray:
    """Student's t with `tails` degrees of freedom, scaled to sum to 1 over `values`."""
    density = (1 + ((values - centre) / scale) ** 2 / tails) ** (-(tails + 1) / 2)
    return density / density.sum()


def around_day(log_day: float, spread: float, tails: float = 4) -> np.ndarray:
    chances = (
        bell(np.log(DAYS), log_day, spread, tails)
        / DAYS
        * np.minimum(1, 5.0 ** (DAYS - EARLIEST_DAY))
    )
    return chances / chances.sum()


ANY_WOMAN = 0.9 * around_day(TYPICAL_LOG_DAY, 0.19) + 0.1 * around_day(np.log(28), 0.6)

# By days from ovulation to the last day of the cycle. The floor allows for pregnancy and for an unlogged period.
LUTEAL_LENGTH = bell(np.arange(400), LUTEAL_DAYS, 1.8) * np.minimum(
    1, 4.0 ** (np.arange(400).clip(max=6) - 6)
)
LUTEAL_LENGTH[20:] += 1e-4
LUTEAL_LASTS = np.cumsum(LUTEAL_LENGTH[::-1])[::-1] / LUTEAL_LENGTH.sum()


def by_luteal_days(table: np.ndarray, today: int | np.ndarray) -> np.ndarray:
    """Look a luteal table up for each possible day of ovulation."""
    return table[np.clip(today - DAYS, 0, 200)]


def plausible(history: Sequence[PastCycle]) -> list[PastCycle]:
    return [past for past in history if MIN_USABLE_DAYS <= past.length_days <= MAX_USABLE_DAYS][
        -HISTORY_CYCLES:
    ]


def her_day(history: Sequence[PastCycle]) -> np.ndarray:
    """Her own mean and spread, drawn towards those of all women while she has few cycles."""
    days = np.log(
        [
            past.ovulation_day or max(past.length_days - LUTEAL_DAYS, EARLIEST_DAY)
            for past in plausible(history)
        ]
    )
    if not len(days):
        return ANY_WOMAN
    days = np.clip(
        days, np.median(days) - 0.45, np.median(days) + 0.45
    )  # an unlogged period doubles a cycle
    variance = (3 * WITHIN_WOMAN**2 + len(days) * days.var()) / (2 + len(days))
    precision = 1 / BETWEEN_WOMEN**2 + len(days) / variance
    mean = (TYPICAL_LOG_DAY / BETWEEN_WOMEN**2 + days.sum() / variance) / precision
    return (
        0.94 * around_day(mean, 0.9 * np.sqrt(variance + 1 / precision), tails=4 + len(days) / 2)
        + 0.06 * ANY_WOMAN
    )


def her_anovulatory_share(history: Sequence[PastCycle]) -> float:
    known = [past.p_anovulatory for past in plausible(history) if past.p_anovulatory is not None]
    return (6 * ANOVULATORY_SHARE + sum(known)) / (6 + len(known))
