"""The count of acknowledged commits, kept beside the store so that losing some is noticed.

DuckDB takes a journal that is cut short or missing for a crash before the commit, and says nothing.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

# Always this long and written in place, so that it needs no room on a full disk.
RECORD_BYTES = 64


class Condition(StrEnum):
    """How the store was when its count was last written. The values are stored."""

    OPEN = "open"  # or killed: the latest commits may be in the journal alone
    CLOSED = "closed"  # every commit is in the store's own file
    DAMAGED = "damaged"  # a query met a bad block


@dataclass(frozen=True)
class CommitCount:
    """How many commits a store has acknowledged."""

    store_id: str  # another store at the same path has a count of its own
    commits: int
    condition: Condition

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """Returns the count in a file, or None where there is none, as beside a copy."""
        try:
            store_id, commits, condition = path.read_text(encoding="ascii").split()
            return cls(store_id, int(commits), Condition(condition))
        except (FileNotFoundError, ValueError):
            return None

    def write(self, path: Path, sync: bool = True) -> None:
        """Writes the count, which the caller does only after the commit is on disk.

        A count that lags can miss a loss but never invents one. So a decision need not wait for
        `sync`, and a failure here does not fail a commit that is already safe.
        """
        record = f"{self.store_id} {self.commits} {self.condition}".ljust(RECORD_BYTES)
        with suppress(OSError):
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
            with os.fdopen(descriptor, "wb", buffering=0) as file:
                file.write(record.encode("ascii"))
                if sync:
                    os.fsync(descriptor)
