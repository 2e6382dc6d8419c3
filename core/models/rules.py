"""The rules that clinicians and users apply by hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.models.interface import OUTCOMES, CycleView, Estimate
from core.models.priors import ANOVULATORY_SHARE, DAYS, bell, plausible

TEXTBOOK_CYCLE_DAYS, TEXTBOOK_LUTEAL_DAYS = 28, 14
COUNTING_ERROR_DAYS = 2.3

# Three over six, in hundredths of a degree.
ROUNDING_CENTI, CLEAR_RISE_CENTI, LOW_VALUES = 5, 20, 6


def _rows(chances: np.ndarray, days: int, p_none: float = ANOVULATORY_SHARE) -> np.ndarray:
    """The same forecast on each of `days` mornings."""
    return np.tile(np.r_[p_none, (1 - p_none) * chances], (days, 1))


def _counted(day: int | None, days: int) -> np.ndarray:
    return (
        np.full((days, OUTCOMES), np.nan)
        if day is None
        else _rows(bell(DAYS, day, COUNTING_ERROR_DAYS), days)
    )


def _usual_length(cycle: CycleView) -> int:
    return round(
        np.median([past.length_days for past in plausible(cycle.history)] or [TEXTBOOK_CYCLE_DAYS])
    )


class Calendar:
    """Fourteen days before the next period: the real one if it has come, else her usual one."""

    name = "calendar"

    def estimate(self, cycle: CycleView) -> Estimate:
        day = (len(cycle.nights) if cycle.closed else _usual_length(cycle)) - TEXTBOOK_LUTEAL_DAYS
        return Estimate(day) if day >= 1 else Estimate(reason="cycle too short")

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        return [
            _counted(_usual_length(cycle) - TEXTBOOK_LUTEAL_DAYS, len(cycle.nights))
            for cycle in cycles
        ]


class LastCycle:
    """The same day as in her last dated cycle."""

    name = "last-cycle"

    def estimate(self, cycle: CycleView) -> Estimate:
        day = self._day(cycle)
        if day is None:
            return Estimate(reason="no history")
        return (
            Estimate(reason="cycle too short")
            if cycle.closed and day > len(cycle.nights)
            else Estimate(day)
        )

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        return [_counted(self._day(cycle), len(cycle.nights)) for cycle in cycles]

    @staticmethod
    def _day(cycle: CycleView) -> int | None:
        return next(
            (past.ovulation_day for past in reversed(cycle.history) if past.ovulation_day), None
        )


@dataclass(frozen=True)
class Shift:
    first_low_day: int
    first_high_day: int
    confirmed_day: int
    cover_centi: int


def three_over_six(celsius: np.ndarray) -> Shift | None:
    """The Sensiplan temperature rule, on one value for each cycle day. Days with NaN are skipped."""
    measured = np.isfinite(celsius)
    days = (np.flatnonzero(measured) + 1).tolist()
    centi = (
        ((celsius[measured] * 100 + ROUNDING_CENTI / 2 + 1e-6) // ROUNDING_CENTI * ROUNDING_CENTI)
        .astype(int)
        .tolist()
    )
    for first in range(LOW_VALUES, len(centi)):
        cover = max(centi[first - LOW_VALUES : first])
        if needed := _values_to_confirm([value - cover for value in centi[first : first + 4]]):
            return Shift(days[first - LOW_VALUES], days[first], days[first + needed - 1], cover)
    return None


def _values_to_confirm(above: list[int]) -> int | None:
    if len(above) < 3 or above[0] <= 0:
        return None
    fallen = sum(value <= 0 for value in above[1:3])
    if not fallen and above[2] >= CLEAR_RISE_CENTI:
        return 3
    if len(above) < 4:
        return None
    slow_rise = not fallen and above[3] > 0
    one_fell_back = fallen == 1 and above[3] >= CLEAR_RISE_CENTI
    return 4 if slow_rise or one_fell_back else None


class ThreeOverSix:
    """Ovulation is dated to the day before the first of three high values."""

    name = "three-over-six"

    def estimate(self, cycle: CycleView) -> Estimate:
        if shift := self._shift(cycle):
            cover_line = (shift.first_low_day, shift.confirmed_day, shift.cover_centi / 100)
            return Estimate(shift.first_high_day - 1, cover_line=cover_line)
        return Estimate(
            reason="too few nights" if cycle.nights.count < LOW_VALUES + 3 else "rule not met"
        )

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        return [self._forecast(cycle) for cycle in cycles]

    def _forecast(self, cycle: CycleView) -> np.ndarray:
        """The calendar's guess, pushed on day by day until the rule is met."""
        rows = Calendar().forecast([cycle])[0]
        today = np.arange(1, len(rows) + 1)[:, None]
        rows[:, 1:] *= np.where(today - 4 > DAYS, 0.02, 1)
        rows[:, 1:] *= (1 - rows[:, :1]) / rows[:, 1:].sum(axis=1, keepdims=True)
        if shift := self._shift(cycle):
            rows[shift.confirmed_day - 1 :] = _rows(
                bell(DAYS, shift.first_high_day - 1, 1, tails=30), 1, p_none=0
            )
        return rows

    @staticmethod
    def _shift(cycle: CycleView) -> Shift | None:
        ill = np.isin(np.arange(1, len(cycle.nights) + 1), cycle.illness_days)
        return three_over_six(np.where(ill, np.nan, cycle.nights.night))
