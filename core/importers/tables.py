"""The three tables that every importer yields, a chunk of a file at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from core.entries import EntryKind
from core.importers.options import ColumnNames, DateOrder, Field
from core.types import Source, User

SOURCES = tuple(Source)
KINDS = tuple(EntryKind)
NO_SOURCE = len(SOURCES)
VARIETIES = 16  # above the number of sources, and of kinds
NO_OFFSET = np.iinfo(np.int16).min

# `at` is in seconds since 1970 on her wall clock, `offset` in minutes east of UTC.
_PLACE = [("user", "<i4"), ("at", "<u4"), ("line", "<u4"), ("file", "<u2")]
READING = np.dtype(
    [
        *_PLACE,
        ("centi", "<i2"),
        ("offset", "<i2"),
        ("written_offset", "<i2"),  # the one in its timestamp, before the move to her zone
        ("source", "u1"),
        ("disturbed", "?"),
        ("can_mark", "?"),  # its file has a way to say that a reading is disturbed
    ]
)
ENTRY = np.dtype(
    [
        *_PLACE,
        ("kind", "u1"),  # its code
        ("word", "u1"),  # its place among the kind's words, from 1; 0 for none
        ("amount", "<f8"),  # in the kind's unit; NaN for none
        ("days", "<u2"),  # from its date to its end date, both counted; 0 for no end date
    ]
)

DETAILS = (Field.AGE, Field.HEIGHT, Field.WEIGHT, Field.TIMEZONE)


def row_keys(rows: np.ndarray) -> np.ndarray:
    """A number for each of one user's readings or entries, from its time and its source or kind."""
    return (
        rows["at"].astype(np.int64) * VARIETIES + rows["kind" if rows.dtype == ENTRY else "source"]
    )


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of a file, as written."""

    lines: np.ndarray
    cells: dict[Field, pa.Array]
    broken: dict[int, str]  # by line, why it is not among the rows
    share_read: float  # of the file, by the end of this chunk


@dataclass(frozen=True)
class Understood:
    """A table in a file, and how it will be read."""

    name: str
    format: str
    fields: Collection[Field]
    chunks: Callable[[], Iterator[Chunk]]  # from the top each time
    headings: Sequence[str] = ()  # these two only where the person may map the columns herself
    columns: ColumnNames = field(default_factory=dict)
    source: Source | None = None
    unit: str | None = None
    date_order: DateOrder | None = None
    in_utc: bool = False

    @property
    def description(self) -> str:
        """Its format and, for a plain table, which columns are read and which are not."""
        read = ", ".join(
            str(field) if heading == field else f"“{heading}” as {field}"
            for field, heading in self.columns.items()
        )
        unused = ", ".join(f"“{heading}”" for heading in self.unused_headings)
        return self.format + f" with {read}" * bool(read) + f"; not read: {unused}" * bool(unused)

    @property
    def unused_headings(self) -> list[str]:
        return [
            heading for heading in self.headings if heading and heading not in self.columns.values()
        ]

    @property
    def date_field(self) -> Field | None:
        """None in a table of users."""
        return next(
            (field for field in (Field.TIMESTAMP, Field.DATE) if field in self.fields), None
        )


@dataclass(frozen=True)
class Tables:
    """What a Chunk says. In `readings` and `entries`, `user` is a position in `user_ids`."""

    user_ids: list[str]
    readings: np.ndarray
    entries: np.ndarray
    users: dict[int, User]  # by line
    unreadable: dict[str, dict[int, str]]  # by table and line, the cause
    blank_readings: int = 0  # dated rows with no temperature
