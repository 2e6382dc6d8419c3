"""What really happened to a simulated user."""

import datetime as dt
from dataclasses import dataclass

from core.entries import Entry
from core.types import Readings, SuggestionKind, User


@dataclass(frozen=True)
class Timing:
    length_days: int
    ovulation_day: int | None  # None: anovulatory
    pregnant: bool = False


@dataclass(frozen=True)
class TrueCycle:
    start: dt.date
    last_day: dt.date
    ovulation_date: (
        dt.date | None
    )  # None: anovulatory. In the open cycle it may lie after `last_day`
    pregnant: bool
    open: bool

    @property
    def settled(self) -> bool:
        """Whether the record runs long enough to say if she ovulated."""
        return not self.open or (
            self.ovulation_date is not None and self.ovulation_date <= self.last_day
        )


@dataclass(frozen=True)
class Episode:
    """A fever, or a sensor that is `stuck`, `jumping` or `offset`, from the first date to the last."""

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
    cycles: tuple[TrueCycle, ...]
    fevers: tuple[Episode, ...]
    faults: tuple[Episode, ...]
    errors: tuple[LoggingError, ...]


@dataclass(frozen=True)
class SimulatedUser:
    user: User
    readings: Readings
    entries: tuple[Entry, ...]
    truth: Truth
