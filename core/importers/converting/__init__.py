"""From cells to readings, entries and users. Every format ends here, so all are read alike."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from core.importers.cells.arrays import Errors, Parsed
from core.importers.converting.entries import entries_in
from core.importers.converting.places import Context, WordCounts, place_rows, users_of
from core.importers.converting.readings import readings_in
from core.importers.converting.users import details_in, zones_in
from core.importers.options import Field
from core.importers.tables import ENTRY, READING, Chunk
from core.types import User


@dataclass(frozen=True)
class Converted:
    """What a chunk says. In `readings` and `entries`, `user` is a position in `user_ids`."""

    user_ids: list[str]
    readings: np.ndarray
    entries: np.ndarray
    users: dict[int, User]  # by line
    unreadable: dict[str, dict[int, str]]  # by table and line, the cause
    # The lines that speak against the whole table. Beside readings, those of entries do not.
    main_causes: dict[int, str]
    blank_readings: int = 0  # dated rows with no temperature
    word_counts: WordCounts = field(default_factory=dict)
    unread_types: Collection[str] = ()


def convert(chunk: Chunk, context: Context) -> Converted:
    """Reads every cell of a chunk."""
    user_ids, user = users_of(chunk, context)
    if not context.table.is_dated:
        return _of_users(chunk, user_ids, user)
    users = zones_in(chunk, user_ids, user)
    places = place_rows(chunk, context, user_ids, user, users.values())
    counts: WordCounts = {}
    readings, bad_readings, blank = readings_in(chunk, places, context, counts)
    entries = entries_in(chunk, places, context, counts)
    unreadable = {
        "readings": _by_line(chunk, bad_readings),
        "entries": _by_line(chunk, entries.lesser_errors | entries.errors),
    }
    main_table = "readings" if Field.TEMPERATURE in context.table.fields else "entries"
    unreadable[main_table] |= chunk.broken
    main_errors = bad_readings if len(readings) or bad_readings else entries.errors
    main_causes = _by_line(chunk, main_errors) | chunk.broken
    rows = user_ids, readings, entries.rows, users
    return Converted(*rows, unreadable, main_causes, blank, counts, chunk.unread_types)


def _of_users(chunk: Chunk, user_ids: list[str], user: Parsed) -> Converted:
    users, errors, totals = details_in(chunk, user_ids, user)
    causes = _by_line(chunk, {row: why for row, why in errors.items() if row not in totals})
    causes |= chunk.broken
    unreadable = {"users": causes | _by_line(chunk, totals)}
    return Converted(user_ids, np.zeros(0, READING), np.zeros(0, ENTRY), users, unreadable, causes)


def _by_line(chunk: Chunk, errors: Errors) -> dict[int, str]:
    return {int(chunk.lines[row]): cause for row, cause in errors.items()}
