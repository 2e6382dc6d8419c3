"""What every model is given and what it answers. Days count from 1, the first of menstruation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self, runtime_checkable

import numpy as np

from core.entries import Entry, EntryKind
from core.settings import ANOVULATORY_CHANCE, MAX_USABLE_DAYS
from core.signal.nights import Nights
from core.types import DisturbanceKind, Source, User

# A forecast's columns: 0 is "no ovulation this cycle", d is "on day d".
OUTCOMES = MAX_USABLE_DAYS + 1
INTERVAL_SHARES = (0.1, 0.5, 0.9)  # the median day, and the interval that holds 80% around it


@dataclass(frozen=True)
class PastCycle:
    """An earlier cycle, as the recommended estimate saw it when it closed, with no marks."""

    length_days: int
    ovulation_day: int | None
    p_anovulatory: float | None  # None: cannot tell
    source: Source
    baseline_celsius: float | None  # the follicular `Nights.level`, after any sensor step
    shift_celsius: float | None
    noise_celsius: float | None
    flattening_celsius: float | None = None


@dataclass(frozen=True, eq=False)
class CycleView:
    """One cycle as a model sees it, through one source."""

    user: User
    nights: Nights  # a row for each cycle day
    closed: bool  # whether the next menstruation has come. Hindsight: for estimates only
    history: tuple[PastCycle, ...]  # oldest first
    entries: tuple[Entry, ...] = ()  # of this cycle, and any from before it that still act
    grid: np.ndarray | None = None  # [days, 288] in °C, for forecasts only; see `five_minute_grid`

    def day_of(self, entry: Entry) -> int:
        """The cycle day of an entry, which is 0 or less before the cycle began."""
        return (entry.date - self.nights.first).days + 1

    def grades(self, kind: EntryKind) -> np.ndarray:
        """For each day, the place of its entry's word among the kind's words; −1 with no entry."""
        result = np.full(len(self.nights), -1)
        words = kind.traits.words
        for entry in self.entries:
            if entry.kind is kind and 1 <= (day := self.day_of(entry)) <= len(result):
                result[day - 1] = words.index(entry.word) if entry.word in words else 0
        return result

    def logged(self, kind: EntryKind) -> np.ndarray:
        """For each day, whether it has an entry of this kind."""
        return self.grades(kind) >= 0


@dataclass(frozen=True)
class SeenDisturbance:
    """A stretch of a cycle that a model puts down to something other than ovulation."""

    kind: DisturbanceKind
    first_day: int
    last_day: int  # for a sensor step, the same as the first
    celsius: float  # how far it moves the level; the estimate is corrected for that
    chance: float
    marked: bool = False  # by a reviewer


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
    flattening_celsius: float | None = None  # what the luteal phase took off her daily amplitude
    rival_day: int | None = None  # the ovulation day of a second plausible rise
    disturbances: tuple[SeenDisturbance, ...] = ()
    by_history: bool = False  # the cycle alone was unclear, so her earlier ones weighed in

    @property
    def anovulatory(self) -> bool:
        """Whether the model takes the cycle to be anovulatory."""
        return self.p_anovulatory is not None and self.p_anovulatory >= ANOVULATORY_CHANCE

    def later_by(self, days: int) -> Self:
        """The estimate of a stretch that began so many days into its cycle, in cycle days."""
        disturbances = (
            replace(each, first_day=each.first_day + days, last_day=each.last_day + days)
            for each in self.disturbances
        )
        return replace(
            self,
            day=self.day and self.day + days,
            rival_day=self.rival_day and self.rival_day + days,
            interval=self.interval and (self.interval[0] + days, self.interval[1] + days),
            chances=tuple((day + days, chance) for day, chance in self.chances),
            disturbances=tuple(disturbances),
        )


class Model(Protocol):
    """What a model must have. One that can also look back is an `Estimator`."""

    @property
    def name(self) -> str:
        """Its name in exports and on the command line: lower-case letters, digits and hyphens."""

    @property
    def label(self) -> str:
        """What screens call it."""

    @property
    def version(self) -> str:
        """Any text that changes whenever its results do. Stores then compute them again."""

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """For each cycle, [days, OUTCOMES]: the chances by noon of each day, or a row of NaN."""


@runtime_checkable
class Estimator(Model, Protocol):
    """A model that also judges a cycle with all of it in view."""

    def estimate(self, cycle: CycleView) -> Estimate:
        """Where ovulation was, or why the model cannot tell."""
