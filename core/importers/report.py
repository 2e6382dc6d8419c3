"""What became of every row of an import."""

import datetime as dt
from dataclasses import dataclass, field
from enum import StrEnum
from typing import SupportsInt

import numpy as np

from core.importers.options import NotATable, Question, UnknownWord
from core.importers.tables import FoundTable, quoted

MAX_PROBLEMS = 100_000  # beyond these they are counted but not listed
NAMED_USERS = 5
TABLES = ("readings", "entries", "users")


class RowOutcome(StrEnum):
    """What became of one row. The store keeps each import's counts under these values."""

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
    """A row that was left out, or that changes a stored one."""

    file: str
    line: int
    outcome: RowOutcome
    cause: str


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
    """What an import read, what it left out, and whom it is about."""

    files: list[FoundTable]
    unread_files: list[NotATable]  # each says its name, and why
    counts: dict[str, dict[RowOutcome, int]] = field(
        default_factory=lambda: {table: dict.fromkeys(RowOutcome, 0) for table in TABLES}
    )
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unknown_words: list[UnknownWord] = field(default_factory=list)
    implausible: int = 0  # new readings that no sensor on a body would give
    user_count: int = 0
    users: list[UserSummary] = field(default_factory=list)  # the first few that it met
    without_start: list[str] = field(default_factory=list)  # users with readings but no cycle
    import_id: int | None = None  # None if nothing was stored

    def count(self, table: str, outcome: RowOutcome, rows: SupportsInt = 1) -> None:
        """Counts rows without listing them."""
        self.counts[table][outcome] += int(rows)

    def leave_out(self, table: str, outcome: RowOutcome, file: int, line: int, cause: str) -> None:
        """Counts a row, and lists it with its cause."""
        self.count(table, outcome)
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(Problem(self.files[file].name, int(line), outcome, cause))

    def total(self, *outcomes: RowOutcome) -> int:
        """The rows of all tables that have one of these outcomes, or any."""
        wanted = outcomes or tuple(RowOutcome)
        return sum(counts[outcome] for counts in self.counts.values() for outcome in wanted)

    @property
    def is_empty(self) -> bool:
        """Whether no row held anything."""
        return self.total() == self.total(RowOutcome.BLANK)

    @property
    def passed_over(self) -> list[str]:
        """The name of each file that was not read, with the reason."""
        return list(map(str, self.unread_files))

    @property
    def warning(self) -> str:
        """Says who has readings but no start, and where her periods may be. Empty if nobody."""
        if not self.without_start:
            return ""
        verb = "has" if len(self.without_start) == 1 else "have"
        who = quoted(self.without_start, NAMED_USERS)
        parts = [f"{who} {verb} readings but no menstruation start, and so no cycle."]
        headings = dict.fromkeys(name for each in self.files for name in each.unread_headings)
        if headings:
            parts.append(
                f"Periods may be in a column that was not read: {quoted(headings)} "
                "(--column menstruation=HEADING, or cycle_day=HEADING for a count of days)."
            )
        tables_first = sorted(self.unread_files, key=lambda each: not isinstance(each, Question))
        if names := [str(each).partition(": ")[0] for each in tables_first]:
            listed = quoted(names, characters=100)
            parts.append(f"Periods may be in a file that was passed over: {listed}.")
        if self.counts["entries"][RowOutcome.UNREADABLE]:
            parts.append("Periods may be among the entries that could not be read.")
        if len(parts) == 1:
            parts.append("Import a table of periods too.")
        return " ".join(parts)

    def summary(self) -> list[str]:
        """A line for each table that had rows."""
        lines = []
        for table, counts in self.counts.items():
            named = [each for each in RowOutcome if counts[each] or each not in SELDOM]
            outcomes = ", ".join(f"{counts[each]:,} {each}" for each in named)
            if any(counts.values()):
                lines.append(f"{table}: {sum(counts.values()):,} read, {outcomes}")
        return lines
