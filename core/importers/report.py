"""What became of every row of an import."""

import datetime as dt
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self, SupportsInt

import numpy as np

from core.importers.tables import Understood
from core.signal.quality import DAY_SECONDS

MAX_PROBLEMS = 100_000  # beyond these they are counted but not listed
SAMPLE_SECONDS = 183 * DAY_SECONDS
TABLES = ("readings", "entries", "users")


class RowOutcome(StrEnum):
    NEW = "new"
    KNOWN = "already there"
    CHANGED = "changed"
    CONFLICTING = "conflicting"
    UNREADABLE = "unreadable"
    BLANK = "with no value"
    ERASED = "of erased users"


SELDOM = (RowOutcome.BLANK, RowOutcome.ERASED)  # named only where there are any


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    outcome: RowOutcome
    cause: str


@dataclass(frozen=True)
class Sample:
    """The first user's rows, to look at before anything is stored."""

    user_id: str
    readings: np.ndarray  # READING
    entries: np.ndarray  # ENTRY

    @classmethod
    def of(cls, user_id: str, readings: np.ndarray, entries: np.ndarray) -> Self:
        """Her first readings, and the entries around them."""
        first = int((readings if len(readings) else entries)["at"][0])
        return cls(
            user_id,
            *(
                rows[abs(rows["at"].astype(np.int64) - first) < SAMPLE_SECONDS]
                for rows in (readings, entries)
            ),
        )

    @property
    def first_date(self) -> dt.date:
        return np.r_[self.readings["at"], self.entries["at"]].min().astype("M8[s]").item().date()


@dataclass(frozen=True)
class UserSummary:
    """What an import gives one user, to look at before anything is stored."""

    user_id: str
    is_new: bool
    first_date: dt.date | None
    last_date: dt.date | None
    readings: int
    entries: int
    starts: tuple[dt.date, ...]  # within those dates, stored ones too
    curve_dates: np.ndarray  # datetime64[D]
    curve_celsius: np.ndarray  # the median of each of these days


@dataclass
class ImportReport:
    files: list[Understood]
    passed_over: list[str]
    counts: dict[str, dict[RowOutcome, int]] = field(
        default_factory=lambda: {table: dict.fromkeys(RowOutcome, 0) for table in TABLES}
    )
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    implausible: int = 0  # new readings that no sensor on a body would give
    sample: Sample | None = None
    users: list[UserSummary] = field(default_factory=list)  # the first few that it met
    without_start: list[str] = field(default_factory=list)  # users with readings but no cycle
    import_id: int | None = None  # None if nothing was stored

    def count(self, table: str, outcome: RowOutcome, rows: SupportsInt = 1) -> None:
        self.counts[table][outcome] += int(rows)

    def leave_out(self, table: str, outcome: RowOutcome, file: int, line: int, cause: str) -> None:
        self.count(table, outcome)
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(Problem(self.files[file].name, int(line), outcome, cause))

    def total(self, *outcomes: RowOutcome) -> int:
        return sum(
            counts[outcome] for counts in self.counts.values() for outcome in outcomes or RowOutcome
        )

    @property
    def is_empty(self) -> bool:
        return self.total() == self.total(RowOutcome.BLANK)

    def summary(self) -> list[str]:
        """A line for each table that had rows."""
        return [
            f"{table}: {sum(counts.values()):,} read, "
            + ", ".join(
                f"{rows:,} {outcome}"
                for outcome, rows in counts.items()
                if rows or outcome not in SELDOM
            )
            for table, counts in self.counts.items()
            if any(counts.values())
        ]


Report, Outcome = ImportReport, RowOutcome
