"""Rows of which imports have said different things, and what counts of each.

Such a row has a version for every import in force that held it. To change versions, put their keys
in the temporary table `unsettled`, call `open_versions`, change them, and call `settle`.
"""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from core.store.database import Cursor
from core.store.frozen.aside import keep_aside
from core.store.imported.repeats import repeats_of
from core.store.imported.tables import READINGS, RowTable, around, hold_keys
from core.store.rows import groups


@dataclass(frozen=True)
class RowChanges:
    """How the rows that count changed for one user."""

    user_key: int
    first_at: dt.datetime
    last_at: dt.datetime
    removed: int
    changed: int  # rows that have another value now, or are back


def _unsettled(cursor: Cursor, table: RowTable, source: str) -> str:
    """A subquery for the unsettled ones among a table's rows or among its versions."""
    near = around(cursor, table, "unsettled")
    keyed = f"SELECT *, {table.key} AS row_key, rowid AS place FROM {source} WHERE {near}"
    return f"(FROM ({keyed}) SEMI JOIN unsettled USING (user_key, row_key))"


def open_versions(cursor: Cursor, table: RowTable) -> None:
    """Gives versions to the unsettled rows that have none: their import's, and each repeat's."""
    cursor.execute(f"""
        CREATE OR REPLACE TEMP TABLE opened AS SELECT *, {table.as_version}
        FROM {_unsettled(cursor, table, table.name)}
        ANTI JOIN {_unsettled(cursor, table, table.versions)} USING (user_key, row_key)""")
    insert = f"INSERT INTO {table.versions} BY NAME SELECT * EXCLUDE (row_key, place)"
    cursor.execute(f"{insert} FROM opened")
    query = "SELECT user_key, row_key FROM opened ORDER BY user_key"
    users, keys = cursor.execute(query).fetchnumpy().values()
    opened = {user_key: keys[rows] for user_key, rows in groups(np.asarray(users))}
    for import_id, keys_by_user in repeats_of(cursor, table, "SELECT user_key FROM opened"):
        repeated = {user: own[np.isin(own, opened[user])] for user, own in keys_by_user.items()}
        if any(map(len, repeated.values())):
            hold_keys(cursor, "repeated", repeated)
            cursor.execute(f"""
                {insert} REPLACE ({import_id:d} AS import_id)
                FROM (FROM opened WHERE import_id < {import_id:d})
                SEMI JOIN repeated USING (user_key, row_key)""")


def settle(cursor: Cursor, table: RowTable) -> list[RowChanges]:
    """Makes the newest version of each unsettled row the one that counts."""
    counting = table.counting.format(chosen=_unsettled(cursor, table, table.versions))
    cursor.execute(f"CREATE OR REPLACE TEMP TABLE counting AS {counting}")
    stored = _unsettled(cursor, table, table.name)
    content = f"""
        SELECT user_key, {table.key} AS row_key, any_value({table.time})::TIMESTAMP AS time,
            sum(hash({table.values})) AS content"""
    query = f"""
        SELECT user_key, min(time), max(time),
            count(*) FILTER (new.content IS NULL), count(new.content)
        FROM ({content} FROM {stored} GROUP BY 1, 2) AS old
        FULL JOIN ({content} FROM counting GROUP BY 1, 2) AS new USING (user_key, row_key, time)
        WHERE old.content IS DISTINCT FROM new.content GROUP BY user_key"""
    changes = [RowChanges(*row) for row in cursor.execute(query).fetchall()]
    if table is READINGS:
        times = "SELECT user_key, taken_at FROM"
        keep_aside(cursor, f"{times} {stored} UNION ALL {times} counting")
    cursor.execute(f"DELETE FROM {table.name} WHERE rowid IN (SELECT place FROM {stored})")
    cursor.execute(f"INSERT INTO {table.name} BY NAME FROM counting")
    mark_pending(cursor, table, changes)
    return changes


def mark_pending(cursor: Cursor, table: RowTable, changes: list[RowChanges]) -> None:
    """Notes that these users' caches are out of date. Only readings have a span there."""
    if changes:
        users = [each.user_key for each in changes]
        firsts = [each.first_at if table is READINGS else None for each in changes]
        lasts = [each.last_at if table is READINGS else None for each in changes]
        add_pending(cursor, pa.table({"key": users, "first": firsts, "last": lasts}))


def add_pending(cursor: Cursor, spans: pa.Table) -> None:
    """Adds rows of a user's key, and the first and last time at which her readings changed."""
    cursor.from_arrow(spans).project("nextval('pending_ids'), *").insert_into("pending")


def renumber_twins(cursor: Cursor, users: str) -> None:
    """Closes the gaps among twins' numbers, for the users who meet the condition."""
    cursor.execute(f"""
        UPDATE reading_versions SET twin = number FROM (
            SELECT rowid AS place, dense_rank() OVER (
                PARTITION BY user_key, taken_at, source ORDER BY twin
            ) - 1 AS number
            FROM reading_versions WHERE {users}
        ) WHERE rowid = place AND twin != number""")
