"""What passes between the steps of an import: found tables, chunks of cells, and typed rows."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa

from core.entries import EntryKind
from core.importers.options import (
    AnyField,
    ColumnNames,
    DateOrder,
    Field,
    SavedMapping,
    TableTop,
    Words,
)
from core.types import Source

SOURCES = tuple(Source)
KINDS = tuple(sorted(EntryKind, key=lambda kind: kind.traits.code))
NO_SOURCE = len(SOURCES)
NO_OFFSET = np.iinfo(np.int16).min

# `at` is in seconds since 1970 on her wall clock, and offsets are in minutes east of UTC.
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
    ],
    align=True,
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

# A user's details. Each is named as in ImportedUser, with a reader in `converting.users`.
DETAILS = (Field.AGE, Field.HEIGHT, Field.WEIGHT, Field.TIMEZONE, Field.GOAL, Field.TAGS)
DATE_FIELDS = (Field.TIMESTAMP, Field.DATE, Field.CYCLE_START, Field.END_DATE)

# Turns the times that a format writes into the times that it means, all in seconds since 1970.
Retime = Callable[[np.ndarray], np.ndarray]


class Precedence(IntEnum):
    """Which table counts where a device's export has the same nights in several."""

    MAIN = 0
    FILLS_GAPS = 1  # gives the nights that the tables before it lack
    LAST_RESORT = 2  # is read only if no other table of the device has temperatures


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of a table as they are written, with a column for each field."""

    lines: np.ndarray
    cells: dict[AnyField, pa.Array]
    broken: dict[int, str]  # by line, why it is not among the rows
    share_read: float  # of the file, by the end of this chunk
    unread_types: Collection[str] = ()  # in a log, the types of the rows that were passed over


@dataclass(frozen=True)
class FoundTable:
    """A table in a file, and how it will be read."""

    name: str
    format: str
    fields: Collection[AnyField]
    chunks: Callable[[], Iterator[Chunk]]  # from the top each time
    top: TableTop | None = None
    layout: str = ""  # where it is not a row for each date or user
    source: Source | None = None
    date_order: DateOrder | None = None
    retime: Retime | None = None
    precedence: Precedence = Precedence.MAIN
    mapping: SavedMapping | None = None  # all that the person said of it; named if it was saved
    unread_headings: Collection[str] = ()

    @property
    def columns(self) -> ColumnNames:
        """The heading of each field, in a table whose columns the person can map."""
        return self.top.columns if self.top else {}

    @property
    def words(self) -> Words:
        """What the person says that its own words stand for."""
        return self.mapping.words if self.mapping else {}

    @property
    def chosen_fields(self) -> list[AnyField]:
        """The fields whose columns the person mapped herself."""
        columns = self.mapping.columns if self.mapping else {}
        return [field for field, heading in columns.items() if heading]

    @property
    def is_dated(self) -> bool:
        """Whether it holds readings or entries, rather than users."""
        return any(field in self.fields for field in DATE_FIELDS)

    @property
    def description(self) -> str:
        """Its format and, for a plain table, which columns are read and which are not."""
        text = f"{self.format} ({self.layout})" if self.layout else self.format
        read = [
            str(field) if heading == field else f"“{heading}” as {field}"
            for field, heading in self.columns.items()
        ]
        if read:
            text += f" with {', '.join(read)}"
        if self.mapping and self.mapping.name:
            text += f", by the saved mapping “{self.mapping.name}”"
        if self.unread_headings:
            text += f"; not read: {quoted(self.unread_headings)}"
        return text


def quoted(texts: Collection[str], most: int = 12, characters: int = 40) -> str:
    """A file's own words as a short list in quotation marks."""
    shown = ", ".join(f"“{text[:characters]}”" for text in list(texts)[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"
