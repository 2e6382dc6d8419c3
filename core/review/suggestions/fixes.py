"""From judged starts to suggestions, each with what a reviewer can see on the chart."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.models.doubts import EARLY_BLEEDING_DAYS
from core.review.suggestions.habits import SLIPS
from core.review.suggestions.starts import Starts
from core.review.suggestions.wording import days, on
from core.settings import MIN_START_SPACING_DAYS
from core.signal.series import blurred, spans
from core.types import Suggestion, SuggestionKind

# Tuned on the simulator.
NEAR = np.ones(5)  # a fix is right when it is within two days
MIN_MOVE_DAYS = 2
SURELY_RIGHT = 0.9
LEAST_DAILY_CHANCE = 0.02  # of a missing start
# A new start needs so many nights within these days before it, and again after it.
MIN_NIGHTS, DAYS_BEFORE, DAYS_AFTER = 2, 8, 10
# A fall is judged on these days from the start, and is at least this share of her shift.
BEFORE_FALL, AFTER_FALL, MIN_FALL = (-7, -2), (2, 9), 0.4
RING_OUT_ODDS = 5
# For each chance that the model gives, how often such fixes were right. Fitted on 3,720 simulated
# users of all the benchmark's scenarios; see docs/suggestions.md.
RIGHT_BY_CHANCE = {0: 0, 0.4: 0.3, 0.7: 0.53, 0.87: 0.7, 0.92: 0.9, 0.97: 0.96, 0.99: 0.99, 1: 1}


def start_suggestions(starts: Starts) -> list[Suggestion]:
    """The starts to move, remove and add, with calibrated confidences."""
    judged = [_move_or_remove(starts, int(index)) for index in np.flatnonzero(~starts.placed)]
    return [_calibrated(fix) for fix in (*filter(None, judged), *_additions(starts))]


def _calibrated(fix: Suggestion) -> Suggestion:
    right = np.interp(fix.confidence, list(RIGHT_BY_CHANCE), list(RIGHT_BY_CHANCE.values()))
    return replace(fix, confidence=float(right))


def _move_or_remove(starts: Starts, index: int) -> Suggestion | None:
    day, chances = starts.logged[index], starts.slipped[index]
    if chances[SLIPS == 0] > SURELY_RIGHT:
        return None
    spurious = 1 - float(chances.sum())
    slip, moved = _likeliest(chances * (np.abs(SLIPS) >= MIN_MOVE_DAYS))
    if spurious > moved:
        return Suggestion(
            SuggestionKind.REMOVE_START, starts.date(day), spurious, _why_remove(starts, index)
        )
    new_day = day + SLIPS[slip]
    if not (_has_room(starts, new_day, index) and _is_recorded(starts, new_day)):
        return None
    reason = _why_move(starts, index, new_day)
    return Suggestion(
        SuggestionKind.MOVE_START, starts.date(day), moved, reason, starts.date(new_day)
    )


def _additions(starts: Starts) -> Iterator[Suggestion]:
    for begin, end in spans(starts.unlogged > LEAST_DAILY_CHANCE):
        offset, chance = _likeliest(starts.unlogged[begin:end])
        day = begin + offset
        if (signs := _signs(starts, day)) and _has_room(starts, day) and _is_recorded(starts, day):
            reason = f"{signs} around {on(starts.date(day))}, but no period is logged."
            yield Suggestion(SuggestionKind.ADD_START, starts.date(day), chance, reason)


def _likeliest(chances: np.ndarray) -> tuple[int, float]:
    """The best day to name, and the chance that it is near enough."""
    near = blurred(chances, NEAR)
    best = int(np.argmax((near + chances / 2) * (chances > 0)))
    return best, float(near[best])


def _has_room(starts: Starts, day: int, moving: int | None = None) -> bool:
    if moving is None:
        apart = np.abs(starts.logged - day)
    else:
        apart = np.r_[day - starts.logged[:moving], starts.logged[moving + 1 :] - day]
    return not starts.barred[day] and bool((apart >= MIN_START_SPACING_DAYS).all())


def _nights(starts: Starts, first: int, last: int) -> np.ndarray:
    heights = starts.height[max(first, 0) : last + 1]
    return heights[np.isfinite(heights)]


def _is_recorded(starts: Starts, day: int) -> bool:
    before, after = _nights(starts, day - DAYS_BEFORE, day), _nights(starts, day, day + DAYS_AFTER)
    return min(len(before), len(after)) >= MIN_NIGHTS


def _falls(starts: Starts, day: int) -> bool:
    before, after = (
        _nights(starts, day + first, day + last) for first, last in (BEFORE_FALL, AFTER_FALL)
    )
    return bool(len(before) and len(after) and np.median(before) - np.median(after) > MIN_FALL)


def _signs(starts: Starts, day: int) -> str:
    """The signs of a period at that day, in words; empty if there are none."""
    ring_out = starts.ring_out[day] > RING_OUT_ODDS
    if _falls(starts, day):
        return (
            "The temperature falls and the sensor is taken out"
            if ring_out
            else "The temperature falls"
        )
    return "The sensor is taken out, as it is for her periods," if ring_out else ""


def _why_move(starts: Starts, index: int, new_day: int) -> str:
    slip = int(new_day - starts.logged[index])
    side = "after" if slip > 0 else "before"
    when = f"{on(starts.date(new_day))}, {days(abs(slip))} {side} the logged start"
    signs = _signs(starts, new_day)
    return (
        f"{signs} around {when}."
        if signs
        else f"Her cycles fit her usual pattern if the period began on {when}."
    )


def _why_remove(starts: Starts, index: int) -> str:
    day = starts.logged[index]
    reasons = []
    if _is_recorded(starts, day) and not _falls(starts, day):
        reasons.append("no luteal phase ends there")
    if (
        len(apart := np.abs(np.delete(starts.logged, index) - day))
        and apart.min() < EARLY_BLEEDING_DAYS
    ):
        reasons.append(f"it is only {days(apart.min())} from another period")
    if 2 * starts.period_days[index] <= np.median(starts.period_days):
        reasons.append(f"it lasts only {days(starts.period_days[index])}")
    why = "; ".join(reasons) or "it does not fit her usual cycle length"
    return f"The bleeding on {on(starts.date(day))} looks like spotting: {why}."
