"""The rules that clinicians and users apply by hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.entries import MUCUS_WORDS, EntryKind
from core.models.interface import OUTCOMES, CycleView, Estimate
from core.models.priors import ANOVULATORY_SHARE, DAYS, bell, usual_length
from core.signal.series import held_for

NO_MUCUS = "no mucus logged"

TEXTBOOK_LUTEAL_DAYS = 14  # from the day of ovulation to the first day of the next period
COUNTING_ERROR_DAYS = 2.3

# Three over six, in hundredths of a degree.
ROUNDING_CENTI, CLEAR_RISE_CENTI = 5, 20
LOW_VALUES, HIGH_VALUES = 6, 3
# Until a rule is met, an ovulation longer ago than this would have met it, and is this much rarer.
SHOWN_WITHIN_DAYS, UNSHOWN_SHARE = 4, 0.02
MET_ERROR_DAYS, MET_TAILS = 1, 30

# The symptothermal rule. The peak is the last day of her best mucus, creamy or better.
LEAST_PEAK_GRADE = MUCUS_WORDS.index("creamy")
DAYS_AFTER_PEAK = 3


def _rows(chances: np.ndarray, days: int, p_none: float = ANOVULATORY_SHARE) -> np.ndarray:
    """The same forecast on each of `days` mornings."""
    return np.tile(np.r_[p_none, (1 - p_none) * chances], (days, 1))


def _counted(day: int | None, days: int) -> np.ndarray:
    if day is None:
        return np.full((days, OUTCOMES), np.nan)
    return _rows(bell(DAYS, day, COUNTING_ERROR_DAYS), days)


def _calendar_day(length_days: float) -> int:
    next_start = round(length_days) + 1
    return next_start - TEXTBOOK_LUTEAL_DAYS


class Calendar:
    """Fourteen days before the next period: the real one if it has come, else her usual one."""

    name = "calendar"
    label = "Calendar"
    version = "2"

    def estimate(self, cycle: CycleView) -> Estimate:
        """The day counted back from the next period."""
        day = _calendar_day(len(cycle.nights) if cycle.closed else usual_length(cycle.history))
        return Estimate(day) if day >= 1 else Estimate(reason="cycle too short")

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """The day counted back from her usual length, on every morning."""
        days = [_calendar_day(usual_length(cycle.history)) for cycle in cycles]
        return [_counted(day, len(cycle.nights)) for day, cycle in zip(days, cycles, strict=True)]


class LastCycle:
    """The same day as in her last dated cycle."""

    name = "last-cycle"
    label = "Last cycle"
    version = "1"

    def estimate(self, cycle: CycleView) -> Estimate:
        """Her last day of ovulation, if this cycle has room for it."""
        day = _last_day(cycle)
        if day is None:
            return Estimate(reason="no history")
        if cycle.closed and day > len(cycle.nights):
            return Estimate(reason="cycle too short")
        return Estimate(day)

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """Her last day of ovulation, on every morning."""
        return [_counted(_last_day(cycle), len(cycle.nights)) for cycle in cycles]


def _last_day(cycle: CycleView) -> int | None:
    days = [past.ovulation_day for past in cycle.history if past.ovulation_day]
    return days[-1] if days else None


@dataclass(frozen=True)
class Shift:
    """Where three over six is met."""

    first_low_day: int
    first_high_day: int
    confirmed_day: int
    cover_centi: int

    @property
    def ovulation_day(self) -> int:
        """The day before the first high value."""
        return self.first_high_day - 1

    def as_estimate(self) -> Estimate:
        """The day of ovulation, with the cover line."""
        cover_line = (self.first_low_day, self.confirmed_day, self.cover_centi / 100)
        return Estimate(self.ovulation_day, cover_line=cover_line)


def three_over_six(celsius: np.ndarray) -> Shift | None:
    """The Sensiplan temperature rule, on one value for each cycle day. NaN days are skipped."""
    measured = np.isfinite(celsius)
    days = (np.flatnonzero(measured) + 1).tolist()
    exact = (celsius[measured] * 100).round(4)
    centi = ((exact + ROUNDING_CENTI / 2) // ROUNDING_CENTI * ROUNDING_CENTI).astype(int).tolist()
    for first in range(LOW_VALUES, len(centi)):
        cover = max(centi[first - LOW_VALUES : first])
        above = [value - cover for value in centi[first : first + HIGH_VALUES + 1]]
        if needed := _values_to_confirm(above):
            return Shift(days[first - LOW_VALUES], days[first], days[first + needed - 1], cover)
    return None


def _values_to_confirm(above: list[int]) -> int | None:
    if len(above) < HIGH_VALUES or above[0] <= 0:
        return None
    fallen = sum(value <= 0 for value in above[1:HIGH_VALUES])
    if not fallen and above[HIGH_VALUES - 1] >= CLEAR_RISE_CENTI:
        return HIGH_VALUES
    if len(above) == HIGH_VALUES:
        return None
    slow_rise = not fallen and above[HIGH_VALUES] > 0
    one_fell_back = fallen == 1 and above[HIGH_VALUES] >= CLEAR_RISE_CENTI
    return HIGH_VALUES + 1 if slow_rise or one_fell_back else None


def bracketed(cycle: CycleView) -> np.ndarray:
    """The mornings that she would bracket on a chart: ill, or after alcohol or poor sleep."""
    after_a_bad_night = cycle.logged(EntryKind.ALCOHOL) | cycle.logged(EntryKind.POOR_SLEEP)
    return cycle.logged(EntryKind.ILLNESS) | held_for(after_a_bad_night, 1)


def shift_in(cycle: CycleView) -> Shift | None:
    """Three over six, without the bracketed mornings."""
    return three_over_six(np.where(bracketed(cycle), np.nan, cycle.nights.night))


def _not_met(cycle: CycleView) -> Estimate:
    too_few = cycle.nights.count < LOW_VALUES + HIGH_VALUES
    return Estimate(reason="too few nights" if too_few else "rule not met")


def _until_met(cycle: CycleView, ovulation_days: np.ndarray) -> np.ndarray:
    """The calendar's guess, pushed on until the rule gives a morning its day of ovulation."""
    [rows] = Calendar().forecast([cycle])
    today = DAYS[: len(rows), None]
    rows[:, 1:] *= np.where(today - SHOWN_WITHIN_DAYS > DAYS, UNSHOWN_SHARE, 1)
    rows[:, 1:] *= (1 - rows[:, :1]) / rows[:, 1:].sum(axis=1, keepdims=True)
    for day in set(ovulation_days.tolist()) - {0}:
        chances = bell(DAYS, day, MET_ERROR_DAYS, MET_TAILS)
        rows[ovulation_days == day] = _rows(chances, 1, p_none=0)
    return rows


class ThreeOverSix:
    """Ovulation is dated to the day before the first of three high values."""

    name = "three-over-six"
    label = "Three over six"
    version = "2"

    def estimate(self, cycle: CycleView) -> Estimate:
        """The day and the cover line where the rule is first met."""
        shift = shift_in(cycle)
        return shift.as_estimate() if shift else _not_met(cycle)

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """The calendar's guess until the rule is met."""
        return [_until_met(cycle, self._met(cycle)) for cycle in cycles]

    @staticmethod
    def _met(cycle: CycleView) -> np.ndarray:
        days = np.zeros(len(cycle.nights), int)
        if shift := shift_in(cycle):
            days[shift.confirmed_day - 1 :] = shift.ovulation_day
        return days


class Symptothermal:
    """Three over six and the third day after the mucus peak, whichever comes later."""

    name = "symptothermal"
    label = "Symptothermal"
    version = "1"

    def estimate(self, cycle: CycleView) -> Estimate:
        """Halfway between the peak and the day before the rise, once both signs agree."""
        if not cycle.logged(EntryKind.MUCUS).any():
            return Estimate(reason=NO_MUCUS)
        met = self._met(cycle)
        return Estimate(int(met[met > 0][0])) if met.any() else _not_met(cycle)

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """No answer until she logs mucus, then the calendar's guess until both signs agree."""
        forecasts = [_until_met(cycle, self._met(cycle)) for cycle in cycles]
        for cycle, rows in zip(cycles, forecasts, strict=True):
            rows[np.maximum.accumulate(cycle.grades(EntryKind.MUCUS)) < 0] = np.nan
        return forecasts

    @staticmethod
    def _met(cycle: CycleView) -> np.ndarray:
        """The day of ovulation on each morning after the evening on which both signs agree."""
        grades, today = cycle.grades(EntryKind.MUCUS), np.arange(1, len(cycle.nights) + 1)
        is_best = (grades >= LEAST_PEAK_GRADE) & (grades == np.maximum.accumulate(grades))
        peak = np.maximum.accumulate(np.where(is_best, today, 0))
        shift = shift_in(cycle)
        if not shift:
            return np.zeros(len(today), int)
        met = (peak > 0) & (today > np.maximum(shift.confirmed_day, peak + DAYS_AFTER_PEAK))
        # Mucus that returns once both signs have agreed no longer counts.
        day = (peak[np.argmax(met)] + shift.ovulation_day + 1) // 2
        return np.maximum.accumulate(met) * day
