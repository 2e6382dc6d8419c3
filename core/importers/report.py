"""What became of every row of an import."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from core.importers.tables import Understood

MAX_PROBLEMS = 100_000  # beyond these they are counted but not listed
TABLES = ("readings", "entries", "users")


class Outcome(StrEnum):
    NEW = "new"
    KNOWN = "already there"
    CONFLICTING = "conflicting"
    UNREADABLE = "unreadable"
    ERASED = "of erased users"


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    outcome: Outcome
    cause: str


@dataclass(frozen=True)
class Sample:
    """The first user's rows, to look at before anything is stored."""

    user_id: str
    readings: np.ndarray  # READING
    entries: np.ndarray  # ENTRY


@dataclass
class Report:
    files: list[Understood]
    passed_over: list[str]
    counts: dict[str, dict[Outcome, int]] = field(
        default_factory=lambda: {table: dict.fromkeys(Outcome, 0) for table in TABLES}
    )
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sample: Sample | None = None
    import_id: int | None = None  # None if nothing was stored

    def count(self, table: str, outcome: Outcome, rows: int = 1) -> None:
        self.counts[table][outcome] += int(rows)

    def leave_out(self, table: str, outcome: Outcome, file: int, line: int, cause: str) -> None:
        self.count(table, outcome)
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(Problem(self.files[file].name, int(line), outcome, cause))

    def total(self, *outcomes: Outcome) -> int:
        return sum(counts[outcome] for counts in self.counts.values() for outcome in outcomes or Outcome)

    def summary(self) -> list[str]:
        """A line for each table that had rows."""
        return [
            f"{table}: {sum(counts.values()):,} read, "
            + ", ".join(f"{rows:,} {outcome}" for outcome, rows in counts.items() if rows or outcome != Outcome.ERASED)
            for table, counts in self.counts.items()
            if any(counts.values())
        ]
