"""What the store already has, where an import's rows fall.

Rows are READING or ENTRY in order of user, and `keys` has the key for each user's number.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pyarrow as pa

from core.entries import EntryKind
from core.importers.merging.rows import Held
from core.importers.merging.staging import each_user
from core.importers.tables import ENTRY, NO_OFFSET, READING
from core.store.database import Cursor
from core.store.imported.tables import ENTRIES, KIND_CODE, NOON, READINGS, RowTable
from core.store.rows import among, groups
from core.types import Source

MAX_OFFSETS_APART_SECONDS = 26 * 3600
_NO_KEYS = np.zeros(0, np.int64)
_WORDS = " ".join(
    f"WHEN '{kind}' THEN {list(kind.traits.words)}" for kind in EntryKind if kind.traits.words
)


def held_readings(cursor: Cursor, rows: np.ndarray, keys: np.ndarray) -> dict[int, Held]:
    """By user's number, the stored readings at the clock times or the instants of these."""
    if not len(rows):
        return _held(rows, keys, {})
    has_offsets = (rows["offset"] != NO_OFFSET).any()
    near = _near(rows, keys, "taken_at", MAX_OFFSETS_APART_SECONDS if has_offsets else 0)
    stored = f"FROM (SELECT rowid AS place, * FROM readings WHERE {near}) AS held"
    found = f"{stored} SEMI JOIN imported USING (user_key, taken_at)"
    if has_offsets:
        found += f"""
            UNION {stored} SEMI JOIN imported ON held.user_key = imported.user_key
            AND held.taken_at - to_minutes(utc_offset_minutes)
                = imported.taken_at - to_minutes("offset")"""
    query = f"""
        SELECT user_key, epoch(taken_at)::UINTEGER AS "at", centi, enum_code(source) AS source,
            disturbed, coalesce(utc_offset_minutes, {NO_OFFSET}) AS "offset"
        FROM ({found}) ORDER BY user_key, taken_at, place"""
    cursor.register("imported", as_arrow(rows, keys, "offset"))
    readings = _rows(cursor.execute(query).fetchnumpy(), keys, READING)
    cursor.unregister("imported")
    return _held(readings, keys, _versioned_keys(cursor, READINGS, near))


def held_entries(cursor: Cursor, rows: np.ndarray, keys: np.ndarray) -> dict[int, Held]:
    """By user's number, the stored entries from the first date of these to the last."""
    if not len(rows):
        return _held(rows, keys, {})
    near = _near(rows, keys, "date + TIME '12:00'", 0)
    query = f"""
        SELECT user_key, {NOON} AS "at", {KIND_CODE} AS kind,
            coalesce(list_position(CASE kind {_WORDS} END, word), 0) AS word,
            coalesce(amount, 'NaN') AS amount, coalesce(end_date - date + 1, 0) AS days
        FROM entries WHERE {near} ORDER BY user_key, date"""
    entries = _rows(cursor.execute(query).fetchnumpy(), keys, ENTRY)
    return _held(entries, keys, _versioned_keys(cursor, ENTRIES, near))


def _near(rows: np.ndarray, keys: np.ndarray, time: str, margin_seconds: int) -> str:
    first = np.datetime64(int(rows["at"].min()) - margin_seconds, "s")
    last = np.datetime64(int(rows["at"].max()) + margin_seconds, "s")
    first_key, last_key = keys[rows["user"][[0, -1]]]
    return f"user_key BETWEEN {first_key} AND {last_key} AND {time} BETWEEN '{first}' AND '{last}'"


def _versioned_keys(cursor: Cursor, table: RowTable, near: str) -> dict[int, np.ndarray]:
    query = f"""SELECT DISTINCT user_key, {table.key} FROM {table.versions}
        WHERE {near} ORDER BY user_key"""
    users, row_keys = map(np.asarray, cursor.execute(query).fetchnumpy().values())
    return {user_key: row_keys[rows] for user_key, rows in groups(users)}


def _held(rows: np.ndarray, keys: np.ndarray, versioned: dict[int, np.ndarray]) -> dict[int, Held]:
    """Any other user has nothing."""
    result: dict[int, Held] = defaultdict(lambda: Held(rows[:0], _NO_KEYS))
    for number, own in each_user(rows).items():
        result[number] = Held(own, _NO_KEYS)
    for user_key, row_keys in versioned.items():
        number = int(np.searchsorted(keys, user_key))
        result[number] = Held(result[number].rows, row_keys)
    return result


def _rows(columns: dict[str, np.ndarray], keys: np.ndarray, dtype: np.dtype) -> np.ndarray:
    rows = np.zeros(len(columns["user_key"]), dtype)
    rows["user"] = np.searchsorted(keys, columns.pop("user_key"))
    for name, values in columns.items():
        rows[name] = values
    return rows


def as_arrow(rows: np.ndarray, keys: np.ndarray, *fields: str) -> pa.Table:
    """The rows with the columns user_key, taken_at and these fields."""
    taken_at = pa.array(rows["at"].astype(np.int64)).view(pa.timestamp("s"))
    columns = {name: rows[name].copy() for name in fields}
    return pa.table({"user_key": keys[rows["user"]], "taken_at": taken_at, **columns})


def sources_by_user(cursor: Cursor, first_key: int, last_key: int) -> dict[int, set[Source]]:
    """By key, the sources of which each of these users has readings."""
    query = "SELECT DISTINCT user_key, source FROM readings WHERE user_key BETWEEN ? AND ?"
    result: dict[int, set[Source]] = defaultdict(set)
    for key, source in cursor.execute(query, [first_key, last_key]).fetchall():
        result[key].add(Source(source))
    return result


def bleeding_dates(cursor: Cursor, keys: Collection[int]) -> dict[int, list[dt.date]]:
    """By key, the days of menstruation of those of these users who have any."""
    query = f"""SELECT user_key, list(date) FROM entries
        WHERE {among(keys)} AND kind = 'menstruation' GROUP BY user_key"""
    return dict(cursor.execute(query).fetchall())


def users_with_a_start(cursor: Cursor) -> set[int]:
    """The keys of the users who have logged menstruation, or have a cycle by a reviewer's start."""
    query = """SELECT user_key FROM entries WHERE kind = 'menstruation'
        UNION SELECT user_key FROM cycles"""
    return {key for (key,) in cursor.execute(query).fetchall()}
