"""What one user's cycles have in common, and where they lie outside the usual limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from core.review.analysis import Analysis, ReviewedCycle
from core.signal.nights import Nights
from core.types import DAY, Flag, SuggestionKind

# FIGO 2018. Shortest and longest may differ by 7 days from age 26 to 41, and by 9 before and after.
NORMAL_LENGTH_DAYS = (24, 38)
STEADY_AGES, STEADY_VARIATION_DAYS, VARIATION_DAYS = (26, 41), 7, 9
SHORT_LUTEAL_DAYS = 10  # ASRM 2021: this or less
REPEATED = 2
MIN_CYCLES, RECENT_CYCLES = 3, 12

SETTLED_DAYS = 3  # the temperature takes this long to follow a change of phase
# Until a reviewer has answered one of these, the cycle's length may be wrong.
UNSETTLING = (
    SuggestionKind.MOVE_START,
    SuggestionKind.ADD_START,
    SuggestionKind.REMOVE_START,
    SuggestionKind.PREGNANT,
)


class Judgement(Enum):
    USUAL = auto()
    UNUSUAL = auto()
    CANNOT_TELL = auto()


@dataclass(frozen=True)
class Finding:
    judgement: Judgement
    title: str
    detail: str


def in_question(reviewed: ReviewedCycle) -> bool:
    return any(suggestion.kind in UNSETTLING for suggestion in reviewed.suggestions)


def counted(analysis: Analysis) -> list[ReviewedCycle]:
    """The cycles behind her averages and findings."""
    return [
        reviewed
        for reviewed in analysis.cycles
        if not (
            reviewed.unusable or Flag.PREGNANT in reviewed.verdict.flags or in_question(reviewed)
        )
    ]


def trusted(analysis: Analysis, nights: Nights) -> Nights:
    """Without low spells and fevers, marked or only suggested, which would bend her average curve."""
    suggested = [
        (each.date, each.end_date or each.date)
        for each in analysis.suggestions
        if each.kind is SuggestionKind.FEVER
    ]
    return nights.without(
        (*analysis.record.fevers, *suggested, *analysis.record.faulty(nights.source))
    )


def follicular_days(reviewed: ReviewedCycle) -> int | None:
    return reviewed.cycle.day_of(reviewed.ovulation_date) if reviewed.ovulation_date else None


def luteal_days(reviewed: ReviewedCycle) -> int | None:
    day = follicular_days(reviewed)
    return reviewed.cycle.days - day if day and not reviewed.cycle.open else None


def shift_celsius(reviewed: ReviewedCycle) -> float | None:
    estimate = reviewed.results.estimates.recommended
    return estimate.shift_celsius if reviewed.ovulation_date and estimate.day else None


def findings(cycles: Sequence[ReviewedCycle], age: float | None) -> list[Finding]:
    """From the most recent of her counted cycles."""
    recent = cycles[-RECENT_CYCLES:]
    lengths = [reviewed.cycle.days for reviewed in recent]
    luteal = [days for reviewed in recent if (days := luteal_days(reviewed)) is not None]
    anovulatory = [
        reviewed.anovulatory
        for reviewed in recent
        if reviewed.anovulatory or reviewed.ovulation_date
    ]
    return [
        _length(lengths),
        _regularity(lengths, age),
        _luteal_phase(luteal),
        _ovulation(anovulatory),
    ]


def _too_few(title: str, has: int, kind: str) -> Finding:
    return Finding(
        Judgement.CANNOT_TELL,
        title,
        f"This needs {MIN_CYCLES} {kind}, and she has {has or 'none'}.",
    )


def _length(lengths: Sequence[int]) -> Finding:
    if len(lengths) < MIN_CYCLES:
        return _too_few("Cycle length", len(lengths), "usable cycles")
    median, (low, high) = float(np.median(lengths)), NORMAL_LENGTH_DAYS
    detail = f"The median is {median:g} days. From {low} to {high} is usual."
    if low <= median <= high:
        return Finding(Judgement.USUAL, "Normal cycle length", detail)
    return Finding(Judgement.UNUSUAL, "Short cycles" if median < low else "Long cycles", detail)


def _regularity(lengths: Sequence[int], age: float | None) -> Finding:
    if len(lengths) < MIN_CYCLES:
        return _too_few("Regularity", len(lengths), "usable cycles")
    limit = (
        STEADY_VARIATION_DAYS
        if age and STEADY_AGES[0] <= int(age) <= STEADY_AGES[1]
        else VARIATION_DAYS
    )
    detail = (
        f"From {min(lengths)} to {max(lengths)} days. A difference of up to {limit} days is usual."
    )
    if max(lengths) - min(lengths) <= limit:
        return Finding(Judgement.USUAL, "Regular cycles", detail)
    return Finding(Judgement.UNUSUAL, "Irregular cycles", detail)


def _luteal_phase(luteal: Sequence[int]) -> Finding:
    short = sum(days <= SHORT_LUTEAL_DAYS for days in luteal)
    if short < REPEATED and len(luteal) < MIN_CYCLES:
        return _too_few("Luteal phase", len(luteal), "usable cycles with an ovulation day")
    detail = (
        f"It lasts {SHORT_LUTEAL_DAYS} days or less in {short or 'none'} of {len(luteal)} cycles."
    )
    if short < REPEATED:
        return Finding(Judgement.USUAL, "No repeated short luteal phase", detail)
    return Finding(Judgement.UNUSUAL, "Short luteal phase", detail)


def _ovulation(anovulatory: Sequence[bool]) -> Finding:
    without = sum(anovulatory)
    if without < REPEATED and len(anovulatory) < MIN_CYCLES:
        return _too_few("Ovulation", len(anovulatory), "cycles that can be judged")
    detail = f"Signs of ovulation are missing in {without or 'none'} of {len(anovulatory)} cycles."
    if without < REPEATED:
        return Finding(Judgement.USUAL, "No repeated anovulation", detail)
    return Finding(Judgement.UNUSUAL, "Repeated anovulation", detail)


def aligned(
    nights: Nights, cycles: Sequence[ReviewedCycle], days: np.ndarray, on_ovulation: bool
) -> np.ndarray:
    """[cycle, days]: nightly °C by cycle day, or by days from ovulation, which each cycle must then have."""
    result = np.full((len(cycles), len(days)), np.nan)
    for row, reviewed in zip(result, cycles, strict=True):
        level = nights.between(reviewed.cycle.start, reviewed.cycle.last_day).level
        index = days - 1 + (follicular_days(reviewed) or 0) * on_ovulation
        inside = (index >= 0) & (index < len(level))
        row[inside] = level[index[inside]]
    return result


def average(rows: np.ndarray, least: float = 1) -> np.ndarray:
    """Of each column that has at least so many values."""
    present = np.isfinite(rows).sum(axis=0)
    return np.nansum(rows, axis=0) / np.where(present >= max(least, 1), present, np.nan)


def daily_profiles(
    nights: Nights, cycles: Sequence[ReviewedCycle]
) -> tuple[np.ndarray, np.ndarray]:
    """Her mean °C in each hour from noon, in the follicular and in the luteal phase. NaN without a logger."""
    follicular, luteal = [np.zeros((0, 24))], [np.zeros((0, 24))]
    for reviewed in cycles:
        if ovulation := reviewed.ovulation_date:
            follicular.append(
                _logged(
                    nights.between(min(reviewed.cycle.date_of(SETTLED_DAYS), ovulation), ovulation)
                )
            )
            if (settled := ovulation + SETTLED_DAYS * DAY) < reviewed.cycle.last_day:
                luteal.append(_logged(nights.between(settled, reviewed.cycle.last_day - DAY)))
    return average(np.concatenate(follicular), SETTLED_DAYS), average(
        np.concatenate(luteal), SETTLED_DAYS
    )


def _logged(nights: Nights) -> np.ndarray:
    return nights.hourly[(nights.coverage > 0) & np.isfinite(nights.level)]
