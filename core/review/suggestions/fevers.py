"""Fever: far above the nights around it, for longer than exercise. Tuned on the simulator."""

import datetime as dt
from collections.abc import Collection
from statistics import median

import numpy as np

from core.review.suggestions.wording import during
from core.signal.nights import Nights
from core.signal.series import night_noise, rolling_quantile, row_medians, spans
from core.types import DAY, Suggestion, SuggestionKind

# Her usual level is this quantile of the nights within so many days.
FOLLICULAR_REACH_DAYS, FOLLICULAR_QUANTILE = 30, 0.3
LUTEAL_CELSIUS = 0.35  # a rise of this much over it needs no illness to explain it
LUTEAL_LEEWAY_CELSIUS = 0.2
SHORT_LUTEAL_NIGHTS = 4  # a warm spell this long may be a whole luteal phase

# A night is warm this far above the median of the week around it.
WEEK_DAYS, WARM_CELSIUS, WARM_NOISES = 7, 0.3, 2
SIDE_NIGHTS, WARMER_SIDE_SHARE = 5, 0.7

# Even odds of fever, as `_heat` measures it: this much, and so many times her noise.
EVEN_CELSIUS, EVEN_NOISES = 0.58, 4.5
STEEPNESS = 10  # the odds grow with this power of the heat
ILLNESS_ODDS = 10
WARMEST_DAY_WEIGHT, SECOND_DAY_WEIGHT = 1.5, 0.5
FULL_COVERAGE = 0.5  # a day recorded this well counts in full
READING_WORTH = 0.8  # a waking temperature may be a late morning or a glass of wine
LONGER_THAN_EXERCISE = 0.4  # of a day: enough to go by when the night was not recorded
EVENING_HOURS = slice(6, 12)


def fevers(nights: Nights, illness: Collection[dt.date]) -> list[Suggestion]:
    """The fevers in one source's nights. A logged illness lowers the bar."""
    level, noise = nights.level, night_noise(nights.level)
    luteal = rolling_quantile(level, FOLLICULAR_REACH_DAYS, FOLLICULAR_QUANTILE) + LUTEAL_CELSIUS
    nearby = np.fmin(rolling_quantile(level, WEEK_DAYS, 0.5), luteal)
    warm = level - nearby > max(WARM_CELSIUS, WARM_NOISES * noise)
    warm[1:-1] |= warm[:-2] & warm[2:]  # a missed night, or a tablet, does not end it
    found = []
    for begin, end in spans(warm):
        first, last = nights.first + begin * DAY, nights.first + (end - 1) * DAY
        excess = level[begin:end] - _usual(level, begin, end, luteal[begin])
        if 2 * np.nanmax(excess) < EVEN_CELSIUS:  # `_heat` is at most that
            continue
        heat = _heat(nights.between(first, last), excess)
        if heat < EVEN_CELSIUS:
            continue
        ill = any(first - DAY <= date <= last + DAY for date in illness)
        if _began_the_evening_before(nights, begin):
            first -= DAY
        odds = (heat / (EVEN_CELSIUS + EVEN_NOISES * noise)) ** STEEPNESS
        reason = (
            f"The temperature is up to {np.nanmax(excess):.1f} °C above her usual level "
            f"{during(first, last)}, for longer than exercise explains."
        )
        if ill:
            odds, reason = odds * ILLNESS_ODDS, f"{reason} She logged an illness."
        confidence = odds / (1 + odds)
        found.append(Suggestion(SuggestionKind.FEVER, first, confidence, reason, end_date=last))
    return found


def _usual(level: np.ndarray, begin: int, end: int, luteal: float) -> float:
    """Mostly the warmer of the spell's two sides, so that a luteal rise is no fever."""
    sides = level[max(begin - SIDE_NIGHTS, 0) : begin], level[end : end + SIDE_NIGHTS]
    cooler, warmer = sorted(_side_level(side, luteal) for side in sides)
    least = luteal if end - begin >= SHORT_LUTEAL_NIGHTS else cooler
    return max(cooler + WARMER_SIDE_SHARE * (warmer - cooler), least)


def _side_level(side: np.ndarray, luteal: float) -> float:
    """A side with too few nights may be luteal."""
    known = side[np.isfinite(side)]
    return min(median(known.tolist()), luteal + LUTEAL_LEEWAY_CELSIUS) if len(known) > 1 else luteal


def _heat(nights: Nights, excess: np.ndarray) -> float:
    """About twice the spell's excess, mostly by its warmest day that was well recorded."""
    has_warm_night = (excess + nights.night - nights.level > WARM_CELSIUS).any()
    if not has_warm_night and nights.coverage.sum() < LONGER_THAN_EXERCISE:
        return 0
    reading_worth = READING_WORTH**2 if len(nights) == 1 else READING_WORTH
    logger_worth = np.minimum(nights.coverage / FULL_COVERAGE, 1)
    worth = np.where(nights.coverage > 0, logger_worth, reading_worth)
    second, warmest = np.sort(np.nan_to_num(np.append(excess * worth, 0)))[-2:]
    return float(WARMEST_DAY_WEIGHT * warmest + SECOND_DAY_WEIGHT * second)


def _began_the_evening_before(nights: Nights, morning: int) -> bool:
    if morning == 0:
        return False
    evenings = row_medians(nights.hourly[max(morning - WEEK_DAYS, 0) : morning + 1, EVENING_HOURS])
    usual = row_medians(evenings[:-1].T)
    return bool(evenings[-1, 0] - usual[0, 0] > 2 * WARM_CELSIUS)
