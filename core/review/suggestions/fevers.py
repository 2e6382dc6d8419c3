"""Fever: far above the nights around it, and lasting through the night or much of the day, as exercise does not."""

import datetime as dt
from collections.abc import Collection

import numpy as np

from core.review.suggestions.wording import during
from core.signal.nights import Nights
from core.signal.series import night_noise, rolling_quantile, row_medians, spans
from core.types import DAY, Suggestion, SuggestionKind

LUTEAL_CELSIUS = 0.35  # a rise of this much over her usual level needs no illness to explain it
SHORT_LUTEAL_NIGHTS = 4  # a warm spell this long may be a whole luteal phase
WARM_CELSIUS = 0.3
# Even odds of fever, as `_heat` measures it: this much, and so many times her noise.
EVEN_CELSIUS, EVEN_NOISES = 0.58, 4.5
READING_WORTH = (
    0.8  # a waking temperature may be a late morning or a glass of wine, above all a lone one
)
ILLNESS_ODDS = 10
LONGER_THAN_EXERCISE = 0.4  # of a day: enough to go by when the night was not recorded
EVENING_HOURS = slice(6, 12)


def fevers(nights: Nights, illness: Collection[dt.date]) -> list[Suggestion]:
    luteal, noise = (
        rolling_quantile(nights.level, 30, 0.3) + LUTEAL_CELSIUS,
        night_noise(nights.level),
    )
    warm = nights.level - np.fmin(rolling_quantile(nights.level, 7, 0.5), luteal) > max(
        WARM_CELSIUS, 2 * noise
    )
    warm[1:-1] |= warm[:-2] & warm[2:]  # a missed night, or a tablet, does not end it
    found = []
    for begin, end in spans(warm):
        first, last = nights.first + begin * DAY, nights.first + (end - 1) * DAY
        excess = nights.level[begin:end] - _usual(nights.level, begin, end, luteal[begin])
        heat = _heat(nights.between(first, last), excess)
        if heat < EVEN_CELSIUS:
            continue
        ill = any(first - DAY <= date <= last + DAY for date in illness)
        odds = (heat / (EVEN_CELSIUS + EVEN_NOISES * noise)) ** 10 * (ILLNESS_ODDS if ill else 1)
        first -= DAY * _began_the_evening_before(nights, begin)
        reason = (
            f"The temperature is up to {np.nanmax(excess):.1f} °C above her usual level "
            f"{during(first, last)}, for longer than exercise explains.{' She logged an illness.' if ill else ''}"
        )
        found.append(
            Suggestion(SuggestionKind.FEVER, first, odds / (1 + odds), reason, end_date=last)
        )
    return found


def _usual(level: np.ndarray, begin: int, end: int, luteal: float) -> float:
    """Mostly the warmer of the two sides, so that a luteal rise is no fever. A side without nights may be luteal."""
    sides = [
        side[np.isfinite(side)] for side in (level[max(begin - 5, 0) : begin], level[end : end + 5])
    ]
    cooler, warmer = sorted(
        min(float(np.median(side)), luteal + 0.2) if len(side) > 1 else luteal for side in sides
    )
    return max(
        cooler + 0.7 * (warmer - cooler), luteal if end - begin >= SHORT_LUTEAL_NIGHTS else cooler
    )


def _heat(nights: Nights, excess: np.ndarray) -> float:
    """About twice its excess, mostly by the warmest day. A day counts for less if few of its hours were recorded."""
    coverage = nights.coverage
    if (
        not (excess + nights.night - nights.level > WARM_CELSIUS).any()
        and coverage.sum() < LONGER_THAN_EXERCISE
    ):
        return 0
    worth = np.where(
        coverage > 0, np.minimum(2 * coverage, 1), READING_WORTH ** (2 if len(nights) == 1 else 1)
    )
    second, warmest = np.sort(np.nan_to_num(np.append(excess * worth, 0)))[-2:]
    return float(1.5 * warmest + 0.5 * second)


def _began_the_evening_before(nights: Nights, morning: int) -> bool:
    evenings = row_medians(nights.hourly[max(morning - 7, 0) : morning + 1, EVENING_HOURS])
    return morning > 0 and bool(
        evenings[-1, 0] - row_medians(evenings[:-1].T)[0, 0] > 2 * WARM_CELSIUS
    )
