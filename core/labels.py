"""Labels: what one scorer says of one cycle, and how labels from a file find their cycles."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from core.cycles import Cycle
from core.settings import MAX_USABLE_DAYS

# Two starts this close are taken for one period. It is under half the length of a short cycle.
SAME_START_DAYS = 7


@dataclass(frozen=True)
class Label:
    """One scorer's answer for one cycle. A scorer that cannot tell gives no label."""

    ovulated: bool
    day: int | None = None  # of the cycle; a progesterone test can show ovulation and not its day
    chances: Mapping[int, float] = field(default_factory=dict)  # of being fertile, by cycle day

    @property
    def settled(self) -> bool:
        """Whether it says which days were fertile: it has a day, or says that there was none."""
        return self.day is not None or not self.ovulated


ANOVULATORY = Label(ovulated=False)

Labels = dict[int, Label]  # one scorer's for one user, by the index of her cycle


@dataclass(frozen=True)
class LabelRow:
    """One row of a file of labels. With daily chances, a cycle has a row for each morning."""

    user_id: str
    cycle_start: dt.date
    ovulation_date: dt.date | None  # None: anovulatory
    date: dt.date | None = None
    p_fertile: float | None = None


@dataclass(frozen=True)
class DatedLabel:
    """A label from outside, in its scorer's own dates, which may differ from the store's."""

    cycle_start: dt.date
    ovulation_date: dt.date | None  # None: anovulatory
    chances: Mapping[dt.date, float] = field(default_factory=dict)
    import_id: int = 0  # of two labels for one cycle, the later import's counts


class Mismatch(StrEnum):
    """Why a label from outside is not used. Each value completes "3 labels …"."""

    UNKNOWN_USER = "of users who are not in the store"
    NO_CYCLE = "with dates that fit none of her cycles"
    CYCLE_TAKEN = "in a cycle that another label fits better"


@dataclass(frozen=True)
class Matching:
    """One user's labels from outside, placed in her cycles."""

    labels: Labels
    unmatched: list[tuple[DatedLabel, Mismatch]]


def match_labels(cycles: Sequence[Cycle], dated: Sequence[DatedLabel]) -> Matching:
    """Gives each label to the cycle that holds its ovulation, or else that starts when it does."""
    rivals: dict[int, list[DatedLabel]] = {}
    unmatched = []
    for label in dated:
        index = _cycle_for(cycles, label)
        if index is None:
            unmatched.append((label, Mismatch.NO_CYCLE))
        else:
            rivals.setdefault(index, []).append(label)
    labels = {}
    for index, candidates in sorted(rivals.items()):
        best, *others = _best_first(candidates, cycles[index])
        labels[index] = _in_cycle_days(best, cycles[index])
        unmatched += [(label, Mismatch.CYCLE_TAKEN) for label in others]
    return Matching(labels, unmatched)


def _cycle_for(cycles: Sequence[Cycle], label: DatedLabel) -> int | None:
    if not cycles:
        return None
    nearest = min(range(len(cycles)), key=lambda index: _days_apart(label, cycles[index]))
    starts_alike = _days_apart(label, cycles[nearest]) <= SAME_START_DAYS
    ovulation = label.ovulation_date
    if ovulation is None:
        return nearest if starts_alike else None
    for index, cycle in enumerate(cycles):
        # Her record may stop before an ovulation that the scorer saw.
        runs_on = cycle.open and index == nearest and starts_alike
        if (ovulation in cycle or runs_on) and 1 <= cycle.day_of(ovulation) <= MAX_USABLE_DAYS:
            return index
    return None


def _best_first(labels: Sequence[DatedLabel], cycle: Cycle) -> list[DatedLabel]:
    def rank(label: DatedLabel) -> tuple[bool, int, int]:
        days = _days_apart(label, cycle)
        return days > SAME_START_DAYS, -label.import_id, days

    return sorted(labels, key=rank)


def _days_apart(label: DatedLabel, cycle: Cycle) -> int:
    return abs((label.cycle_start - cycle.start).days)


def _in_cycle_days(label: DatedLabel, cycle: Cycle) -> Label:
    chances = {cycle.day_of(date): p for date, p in label.chances.items() if date in cycle}
    if label.ovulation_date is None:
        return Label(False, None, chances)
    return Label(True, cycle.day_of(label.ovulation_date), chances)
