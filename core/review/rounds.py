"""Blind reading: a round, its readers' answers, and when they agree."""

import datetime as dt
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from statistics import median_low

from core.cycles import Cycle
from core.labels import ANOVULATORY, Label

LABEL_PREFIX, READER_SEPARATOR = "round/", ":"  # in scorers' names


class AnswerKind(StrEnum):
    """What a reader can say of a cycle. The values are stored."""

    OVULATION = "ovulation"
    ANOVULATORY = "anovulatory"
    CANNOT_TELL = "cannot_tell"


@dataclass(frozen=True)
class ReaderAnswer:
    """What one reader said of one cycle."""

    kind: AnswerKind
    day: int | None = None  # of ovulation, counted from the start that she was shown

    @property
    def label(self) -> Label | None:
        """The answer as a scorer's label. "Cannot tell" is none."""
        if self.kind is AnswerKind.CANNOT_TELL:
            return None
        return Label(True, self.day) if self.day else ANOVULATORY


@dataclass(frozen=True)
class SampledCycle:
    """One cycle of a round, with the boundaries that it had when it was drawn."""

    number: int  # its place in the order of reading, from 1
    user_key: int
    user_id: str
    cycle: Cycle

    @property
    def middle_day(self) -> dt.date:
        """The day by which it is followed through corrections of its starts."""
        return self.cycle.date_of((self.cycle.days + 1) // 2)


@dataclass(frozen=True)
class Round:
    """A sample of cycles that several readers label blind."""

    id: int
    name: str
    chosen_by: str  # the queue's filter, in words
    seed: int
    tolerance_days: int  # readers whose days are further apart disagree
    adjudicators: list[str]  # the last is the present one
    account: str
    made_at: dt.datetime  # UTC, as are the other times
    closed_at: dt.datetime | None
    readers: Mapping[str, dt.datetime | None]  # when each handed in

    @property
    def finished(self) -> list[str]:
        """The readers who have handed in. Nobody but its reader sees any other answer."""
        return [reader for reader, handed_in_at in self.readers.items() if handed_in_at]

    @property
    def has_labels(self) -> bool:
        """Whether enough readers have handed in to agree or disagree."""
        return len(self.finished) > 1

    @property
    def label_name(self) -> str:
        """The name of the round's own labels. No reader or imported set can take it."""
        return f"{LABEL_PREFIX}{self.name}"

    def scorer_name(self, reader: str) -> str:
        """The name of a reader's labels. No imported set can take it, because of the colon."""
        return f"{reader}{READER_SEPARATOR}{self.name}"


def disagree(answers: Collection[ReaderAnswer], tolerance_days: int) -> bool:
    """Whether answers differ in kind, or their days by more than the tolerance."""
    days = [answer.day for answer in answers if answer.day]
    are_far_apart = bool(days) and max(days) - min(days) > tolerance_days
    return are_far_apart or len({answer.kind for answer in answers}) > 1


def consensus(answers: Collection[ReaderAnswer]) -> ReaderAnswer:
    """The one answer that stands for several that agree: the median day, or the earlier of two."""
    days = [answer.day for answer in answers if answer.day]
    return ReaderAnswer(AnswerKind.OVULATION, median_low(days)) if days else next(iter(answers))
