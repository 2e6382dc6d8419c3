"""The details of users in a chunk."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from core.entries import Quantity
from core.goals import ImportedUser, read_goal, read_tags
from core.importers import cells
from core.importers.cells.arrays import Errors, Parsed, read_column, rows_where
from core.importers.converting.places import NO_ID
from core.importers.options import Field
from core.importers.tables import DETAILS, Chunk
from core.importers.words import word_key, words_for
from core.types import User

DETAIL_READERS: dict[Field, Callable[[str], Any]] = {
    Field.AGE: partial(cells.amount, quantity=Quantity("years", 5, 110)),
    Field.HEIGHT: partial(cells.amount, quantity=Quantity("cm", 80, 250)),
    Field.WEIGHT: partial(cells.amount, quantity=Quantity("kg", 20, 400)),
    Field.TIMEZONE: cells.timezone,
    Field.GOAL: read_goal,
    Field.TAGS: read_tags,
}


def details_in(
    chunk: Chunk, user_ids: list[str], user: Parsed
) -> tuple[dict[int, User], Errors, Errors]:
    """The users of a table by line, the rows with a bad detail, and the rows that are totals.

    A detail that cannot be read costs her no other.
    """
    columns = {
        str(field): read_column(chunk.cells[field], DETAIL_READERS[field], None)
        for field in DETAILS
        if field in chunk.cells
    }
    errors: Errors = {}
    for column in columns.values():
        errors |= column.errors | dict.fromkeys(rows_where(column.given & ~user.given), NO_ID)
    values = {name: column.values.tolist() for name, column in columns.items()}
    users: dict[int, User] = {}
    totals: Errors = {}
    for row in rows_where(user.given):
        user_id = user_ids[user.values[row]]
        if word_key(user_id.rstrip(":")) in words_for("words", "total"):
            totals[row] = f"“{user_id}” sums up the table, and is no user"
        else:
            details = {name: column[row] for name, column in values.items()}
            users[int(chunk.lines[row])] = ImportedUser(user_id, **details)
    return users, errors, totals


def zones_in(chunk: Chunk, user_ids: list[str], user: Parsed) -> dict[int, User]:
    """The first time zone that a dated table gives each user, by line."""
    if Field.TIMEZONE not in chunk.cells:
        return {}
    zone = read_column(chunk.cells[Field.TIMEZONE], cells.timezone, None)
    rows = np.flatnonzero(zone.given & user.given)
    _, firsts = np.unique(user.values[rows], return_index=True)
    return {
        int(chunk.lines[row]): User(user_ids[user.values[row]], timezone=zone.values[row])
        for row in rows[firsts]
    }
