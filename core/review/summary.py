"""What one user's cycles have in common: which of them count, their phases and their averages."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from core.models.treatment import CONTRACEPTION
from core.review.analysis import DISTURBANCES, Analysis, ReviewedCycle
from core.review.funnel import DEFAULT_LIMITS
from core.signal.nights import Nights
from core.types import DAY, Flag, Source, SuggestionKind

RECENT_CYCLES = 12
SETTLED_DAYS = 3  # the temperature takes this long to follow a change of phase
HOURS = 24
# Until a reviewer has answered one of these, the cycle's length may be wrong.
UNSETTLING = (
    SuggestionKind.MOVE_START,
    SuggestionKind.ADD_START,
    SuggestionKind.REMOVE_START,
    SuggestionKind.PREGNANT,
)


def in_question(reviewed: ReviewedCycle) -> bool:
    """Whether an open suggestion would change the cycle's length, or make it a pregnancy."""
    return any(suggestion.kind in UNSETTLING for suggestion in reviewed.suggestions)


def is_pregnancy(reviewed: ReviewedCycle) -> bool:
    """Whether a reviewer flagged the cycle as a pregnancy."""
    return Flag.PREGNANT in reviewed.verdict.flags


def is_outside_her_cycles(reviewed: ReviewedCycle) -> bool:
    """Whether it is a pregnancy, flagged or on record, or time on hormonal contraception."""
    is_on_record = reviewed.has_outcome or reviewed.has_positive_test
    return is_pregnancy(reviewed) or is_on_record or CONTRACEPTION in reviewed.hormonal_drugs


def has_counted_length(reviewed: ReviewedCycle) -> bool:
    """Whether the cycle's length says anything about her. A length needs no temperatures."""
    is_her_own = not (is_outside_her_cycles(reviewed) or reviewed.hormonal_drugs)
    is_excluded = Flag.EXCLUDED in reviewed.verdict.flags
    return is_her_own and not (reviewed.cycle.open or is_excluded or in_question(reviewed))


def has_counted_temperatures(reviewed: ReviewedCycle) -> bool:
    """Whether the cycle's phases and curve say anything about her, whatever a study's limits."""
    if is_outside_her_cycles(reviewed) or reviewed.is_warmed:
        return False
    return not reviewed.unusable_within(DEFAULT_LIMITS) and not in_question(reviewed)


def recent_cycles(analysis: Analysis) -> Sequence[ReviewedCycle]:
    """Her cycles as far back as it takes to have RECENT_CYCLES counted lengths."""
    counted = [index for index, each in enumerate(analysis.cycles) if has_counted_length(each)]
    first = counted[-RECENT_CYCLES] if len(counted) > RECENT_CYCLES else 0
    return analysis.cycles[first:]


def counted_lengths(analysis: Analysis) -> list[int]:
    """The lengths in days behind her median."""
    return [each.cycle.days for each in recent_cycles(analysis) if has_counted_length(each)]


def counted(analysis: Analysis) -> list[ReviewedCycle]:
    """The recent cycles behind her overlays, and the medians of her phases."""
    return list(filter(has_counted_temperatures, recent_cycles(analysis)))


def usual_luteal_days(analysis: Analysis) -> float | None:
    """The median length of her luteal phase."""
    known = [days for each in counted(analysis) if (days := luteal_days(each)) is not None]
    return median(known) if known else None


def trusted(analysis: Analysis, source: Source) -> Nights:
    """Her nights without faults, fevers and disturbances, whether marked or only suggested."""
    suggested = [
        (each.date, each.end_date or each.date)
        for each in analysis.suggestions
        if each.kind in (SuggestionKind.FEVER, *DISTURBANCES)
    ]
    return analysis.record.corrected_nights(source).without(suggested)


def follicular_days(reviewed: ReviewedCycle) -> int | None:
    """The days up to and including ovulation."""
    return reviewed.cycle.day_of(reviewed.ovulation_date) if reviewed.ovulation_date else None


def luteal_days(reviewed: ReviewedCycle) -> int | None:
    """The days after ovulation, once the cycle has closed."""
    day = follicular_days(reviewed)
    return reviewed.cycle.days - day if day and not reviewed.cycle.open else None


def shift_celsius(reviewed: ReviewedCycle) -> float | None:
    """The size of the rise, in a cycle that has an ovulation day."""
    estimate = reviewed.results.estimates.recommended
    return estimate.shift_celsius if reviewed.ovulation_date and estimate.day else None


def aligned(
    nights: Nights, cycles: Sequence[ReviewedCycle], days: np.ndarray, on_ovulation: bool
) -> np.ndarray:
    """Her nightly °C as [cycle, days], by cycle day or by days from each cycle's ovulation."""
    result = np.full((len(cycles), len(days)), np.nan)
    for row, reviewed in zip(result, cycles, strict=True):
        level = nights.between(reviewed.cycle.start, reviewed.cycle.last_day).level
        origin = (follicular_days(reviewed) or 0) if on_ovulation else 0
        index = origin + days - 1
        inside = (index >= 0) & (index < len(level))
        row[inside] = level[index[inside]]
    return result


def average(rows: np.ndarray, least: float = 1) -> np.ndarray:
    """The mean of each column that has at least so many values, and NaN for the others."""
    present = np.isfinite(rows).sum(axis=0)
    return np.nansum(rows, axis=0) / np.where(present >= max(least, 1), present, np.nan)


def daily_profiles(
    nights: Nights, cycles: Sequence[ReviewedCycle]
) -> tuple[np.ndarray, np.ndarray]:
    """Her mean °C in each hour from noon, follicular and luteal. It is NaN without a logger."""
    follicular, luteal = [np.zeros((0, HOURS))], [np.zeros((0, HOURS))]
    for reviewed in cycles:
        cycle, ovulation = reviewed.cycle, reviewed.ovulation_date
        if not ovulation:
            continue
        low_from = min(cycle.date_of(SETTLED_DAYS), ovulation)
        follicular.append(_logged(nights.between(low_from, ovulation)))
        high_from = ovulation + SETTLED_DAYS * DAY
        if high_from < cycle.last_day:
            luteal.append(_logged(nights.between(high_from, cycle.last_day - DAY)))
    low = average(np.concatenate(follicular), SETTLED_DAYS)
    high = average(np.concatenate(luteal), SETTLED_DAYS)
    return low, high


def _logged(nights: Nights) -> np.ndarray:
    return nights.hourly[(nights.coverage > 0) & np.isfinite(nights.level)]
