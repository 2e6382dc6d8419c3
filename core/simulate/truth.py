"""What really happened to a simulated user."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from core.entries import Entry
from core.types import Readings, SuggestionKind, User


@dataclass(frozen=True)
class Timing:
    """The length of one cycle, and its day of ovulation."""

    length_days: int
    ovulation_day: int | None  # None: anovulatory
    pregnant: bool = False


def starts_of(timings: Sequence[Timing]) -> list[int]:
    """Days from the first start to each."""
    return list(accumulate((timing.length_days for timing in timings[:-1]), initial=0))


@dataclass(frozen=True)
class TrueCycle:
    """A cycle as it was, whatever she logged."""

    start: dt.date
    last_day: dt.date
    ovulation_date: (
        dt.date | None
    )  # None: anovulatory. In the open cycle it may lie after `last_day`
    pregnant: bool
    open: bool

    @property
    def days(self) -> int:
        """How many of its days the record holds."""
        return (self.last_day - self.start).days + 1

    @property
    def settled(self) -> bool:
        """Whether the record runs long enough to say if she ovulated."""
        return not self.open or (
            self.ovulation_date is not None and self.ovulation_date <= self.last_day
        )


@dataclass(frozen=True)
class Episode:
    """Dates with a `fever`, a Cause, or a sensor that is `stuck`, `jumping` or `offset`."""

    kind: str
    first: dt.date
    last: dt.date


@dataclass(frozen=True)
class LoggingError:
    """A `late`, `early`, `missing` or `spurious` start, and the suggestion that puts it right."""

    kind: str
    fix: SuggestionKind
    date: dt.date
    new_date: dt.date | None = None


@dataclass(frozen=True)
class Truth:
    """All that happened to her, and all that she logged wrongly."""

    cycles: tuple[TrueCycle, ...]
    fevers: tuple[Episode, ...]
    faults: tuple[Episode, ...]
    errors: tuple[LoggingError, ...]
    disturbances: tuple[Episode, ...]


@dataclass(frozen=True)
class SimulatedUser:
    """What an import would bring of her, and the truth behind it."""

    user: User
    readings: Readings
    entries: tuple[Entry, ...]
    truth: Truth
