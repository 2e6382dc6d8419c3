"""The nouns that every layer shares. Dates and times are the user's own."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

DAY = dt.timedelta(days=1)

# Told what is going on, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """A Progress for callers with nobody to tell."""


class Refusal(Exception):
    """A request that cannot be met. Its message tells a person the cause and any fix."""


class Role(StrEnum):
    """What an account may do. Each role may do all that the ones before it may."""

    VIEWER = "viewer"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Source(StrEnum):
    """Where a temperature was taken, most trusted first."""

    CORE = "core"
    BASAL = "basal"
    SKIN = "skin"
    DEVIATION = "deviation"


@dataclass(frozen=True)
class User:
    """The person whose cycles are recorded, known only by a pseudonym."""

    user_id: str
    age: float | None = None
    height_cm: float | None = None
    weight_kg: float | None = None
    timezone: str | None = None
    key: int = 0  # what the store's other tables call her


@dataclass(frozen=True)
class Readings:
    """One user's readings from one source, in order of time."""

    source: Source
    times: np.ndarray  # datetime64[s]
    centi: np.ndarray  # hundredths of a degree Celsius, int16
    disturbed: np.ndarray  # bool: the user said not to trust it

    def __len__(self) -> int:
        return len(self.times)

    def select(self, which: np.ndarray | slice) -> Self:
        """The readings at these positions."""
        return type(self)(self.source, self.times[which], self.centi[which], self.disturbed[which])


class Flag(StrEnum):
    """What a reviewer can say of a whole cycle."""

    ANOVULATORY = "anovulatory"
    PREGNANT = "pregnant"
    HARDWARE_FAULT = "hardware_fault"
    EXCLUDED = "excluded"


class DisturbanceKind(StrEnum):
    """What can move the temperature without ovulation, short of a fever."""

    WARM_SPELL = "warm_spell"  # a slight cold, a warm holiday
    LOW_SPELL = "low_spell"  # a sensor that sits badly: its end looks like a rise
    FLAT_RHYTHM = "flat_rhythm"  # warm nights and cool days, as after alcohol
    SHIFTED_RHYTHM = "shifted_rhythm"  # night shifts, jet lag
    SENSOR_STEP = "sensor_step"  # all readings move from one day on, as with a new sensor


@dataclass(frozen=True)
class Disturbance:
    """Days on which the temperature moved for another reason. A sensor step has one: its first."""

    kind: DisturbanceKind
    first: dt.date
    last: dt.date


class Action(StrEnum):
    """What a decision does. The values are stored and exported."""

    MOVE_START = "move_start"  # from `date` to `new_date`
    ADD_START = "add_start"  # at `date`
    REMOVE_START = "remove_start"  # at `date`; the bleeding there counts as spotting
    FEVER = "fever"  # `date` to `end_date`
    DISTURBANCE = "disturbance"  # `date` to `end_date`; `subject` is a DisturbanceKind
    # The entry on `date` of the kind `subject`, with its `word`, `amount` and `end_date`.
    ADD_ENTRY = "add_entry"
    STRIKE_ENTRY = "strike_entry"
    # These are about the cycle that ran from `date` to `end_date` when they were made.
    SET_OVULATION = "set_ovulation"  # on `new_date`
    CLEAR_OVULATION = "clear_ovulation"
    FLAG = "flag"  # `subject` is a Flag
    UNFLAG = "unflag"
    NOTE = "note"
    SECOND_LOOK = "second_look"  # `reason` is the question
    APPROVE = "approve"  # `new_date` is the day shown, and `subject` the version of its model
    # These are about something else on the record.
    DISMISS = "dismiss"  # the `suggestion` with these dates
    ASSESS = "assess"  # `reason` is the text of her letter, and `subject` the name under it
    UNDO = "undo"  # the decision `undoes`


class SuggestionKind(StrEnum):
    """What a suggestion proposes. The values are stored and exported."""

    MOVE_START = "move_start"
    ADD_START = "add_start"
    REMOVE_START = "remove_start"
    FEVER = "fever"
    WARM_SPELL = "warm_spell"
    LOW_SPELL = "low_spell"
    FLAT_RHYTHM = "flat_rhythm"
    SHIFTED_RHYTHM = "shifted_rhythm"
    SENSOR_STEP = "sensor_step"
    ANOVULATORY = "anovulatory"
    PREGNANT = "pregnant"
    HARDWARE_FAULT = "hardware_fault"


@dataclass(frozen=True)
class Suggestion:
    """A decision that the software proposes. Its dates are as in the matching Action."""

    kind: SuggestionKind
    date: dt.date
    confidence: float
    reason: str
    new_date: dt.date | None = None
    end_date: dt.date | None = None


@dataclass(frozen=True)
class Decision:
    """One line of the append-only log."""

    action: Action
    date: dt.date
    new_date: dt.date | None = None
    end_date: dt.date | None = None
    subject: str = ""
    reason: str = ""
    suggestion: SuggestionKind | None = None  # the kind that this accepts or dismisses
    estimated_date: dt.date | None = None  # the estimate that SET_OVULATION overruled
    basis: str = ""  # the boundaries and data that a verdict was given for
    undoes: int | None = None
    id: int = 0
    step: int = 0  # decisions made with one keystroke share it, and are undone together
    account: str = ""
    made_at: dt.datetime = dt.datetime.min  # UTC
    marks_through: int = 0  # a verdict from format 1 allows for the marks up to this id
    word: str = ""  # of the entry that is typed in or struck out
    amount: float | None = None  # likewise, in the unit of its kind
    automatic: bool = False  # made or undone with a whole batch, and not looked at by anyone
