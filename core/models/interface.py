"""What every model is given and what it answers. Days count from 1, the first day of menstruation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from core.settings import ANOVULATORY_CHANCE, MAX_USABLE_DAYS
from core.signal.nights import Nights
from core.types import DisturbanceKind, Source, User

# A forecast's columns: 0 is "no ovulation this cycle", d is "on day d".
OUTCOMES = MAX_USABLE_DAYS + 1


@dataclass(frozen=True)
class PastCycle:
    """An earlier cycle, as the recommended estimate saw it on the day it closed. No reviewer's mark is in it."""

    length_days: int
    ovulation_day: int | None
    p_anovulatory: float | None  # None: cannot tell
    source: Source
    baseline_celsius: float | None  # the follicular `Nights.level`
    shift_celsius: float | None
    noise_celsius: float | None


@dataclass(frozen=True)
class CycleView:
    """One cycle as a model sees it, through one source."""

    user: User
    nights: Nights  # a row for each cycle day
    closed: (
        bool  # whether the next menstruation followed the last day. Hindsight: for estimates only
    )
    history: tuple[PastCycle, ...]  # oldest first
    lh_days: tuple[int, ...] = ()
    illness_days: tuple[int, ...] = ()
    pregnancy_test_days: tuple[int, ...] = ()
    grid: np.ndarray | None = None  # [days, 288] in °C, for forecasts only; see `five_minute_grid`


@dataclass(frozen=True)
class SeenDisturbance:
    """A stretch of a cycle that a model puts down to something other than ovulation."""

    kind: DisturbanceKind
    first_day: int
    last_day: int  # for a sensor step, the same as the first
    celsius: float  # how far it moves the level; the estimate is corrected for that
    chance: float


@dataclass(frozen=True)
class Estimate:
    """Where ovulation was. With no `day`, `reason` says why."""

    day: int | None = None
    reason: str = ""
    interval: tuple[int, int] | None = None  # holds 80% of the probability
    chances: tuple[
        tuple[int, float], ...
    ] = ()  # (day, probability) given that she ovulated; small ones left out
    p_anovulatory: float | None = None  # None: cannot tell
    cover_line: tuple[int, int, float] | None = None  # first day, last day, °C
    baseline_celsius: float | None = None
    shift_celsius: float | None = None
    noise_celsius: float | None = None
    rival_day: int | None = None  # the ovulation day of a second plausible rise
    disturbances: tuple[SeenDisturbance, ...] = ()

    @property
    def anovulatory(self) -> bool:
        return self.p_anovulatory is not None and self.p_anovulatory >= ANOVULATORY_CHANCE


class Forecaster(Protocol):
    @property
    def name(self) -> str: ...

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """For each cycle, [days, OUTCOMES]: what was known by noon of each day. A row of NaN is "cannot tell"."""
        ...


class Estimator(Forecaster, Protocol):
    def estimate(self, cycle: CycleView) -> Estimate: ...
