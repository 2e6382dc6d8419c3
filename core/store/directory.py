"""The list of users, a page at a time."""

import datetime as dt
from typing import NamedTuple

from core.store.database import Store

PAGE_USERS = 25


class Listed(NamedTuple):
    """The fields are also what the list can be sorted by."""

    user_id: str
    age: float | None
    cycles: int
    median_length: float | None
    first_start: dt.date | None
    last_day: dt.date | None
    unapproved: int
    suggested: int
    pending: bool


def matching(store: Store, search: str) -> int:
    query = "SELECT count(*) FROM users WHERE contains(lower(user_id), lower(?))"
    return store.read().execute(query, [search]).fetchall()[0][0]


def listed(store: Store, search: str, sort: str, descending: bool, page: int) -> list[Listed]:
    """Pages count from 1."""
    query = f"""SELECT user_id, age, count(cycle_start), median(length_days) FILTER (unusable IS NULL),
            min(cycle_start), max(last_day), count(*) FILTER (status != 'approved'), count(*) FILTER (suggested != ''),
            user_key IN (SELECT user_key FROM pending)
        FROM users LEFT JOIN cycles USING (user_key) WHERE contains(lower(user_id), lower(?))
        GROUP BY user_key, user_id, age
        ORDER BY {Listed._fields.index(sort) + 1} {"DESC" if descending else "ASC"} NULLS LAST, user_id
        LIMIT {PAGE_USERS} OFFSET {(page - 1) * PAGE_USERS:d}"""
    return [Listed(*row) for row in store.read().execute(query, [search]).fetchall()]
