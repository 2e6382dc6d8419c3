"""Rows going into the store."""

import datetime as dt
import json
from dataclasses import astuple, dataclass

import numpy as np
import pyarrow as pa

from core.importers.staging import user_edges
from core.importers.tables import DETAILS, ENTRY, KINDS, NO_OFFSET, READING, SOURCES
from core.store import records
from core.store.database import Cursor, Store, utc_now
from core.store.rows import with_batch
from core.types import Source, User

MAX_OFFSETS_APART_SECONDS = 26 * 3600


@dataclass(frozen=True)
class PastImport:
    id: int
    made_at: dt.datetime
    account: str
    report: dict  # counts, formats and the keys of users: nothing that names a person or a file
    taken_back_at: dt.datetime | None
    user_id: str | None  # if it was of one user, who is still there


def past_imports(store: Store, limit: int) -> list[PastImport]:
    """Newest first."""
    rows = store.read().execute("FROM imports ORDER BY id DESC LIMIT ?", [limit]).fetchall()
    reports = [json.loads(report) for _, _, _, report, _ in rows]
    ids = {
        user.key: user.user_id
        for user in records.users(store, [r["user_key"] for r in reports if "user_key" in r])
    }
    return [
        PastImport(id, made_at, account, report, taken, ids.get(report.get("user_key")))
        for (id, made_at, account, _, taken), report in zip(rows, reports, strict=True)
    ]


def next_import_id(cursor: Cursor) -> int:
    return cursor.execute("SELECT coalesce(max(id), 0) + 1 FROM imports").fetchall()[0][0]


def record_import(cursor: Cursor, import_id: int, account: str, report: dict) -> None:
    cursor.execute(
        "INSERT INTO imports VALUES (?, ?, ?, ?, NULL)",
        [import_id, utc_now(), account, json.dumps(report)],
    )


def stored_users(cursor: Cursor) -> list[User]:
    query = f"SELECT {records.USER_COLUMNS} FROM users ORDER BY user_key"
    return [User(*row) for row in cursor.execute(query).fetchall()]


def new_keys(cursor: Cursor, count: int) -> list[int]:
    return sorted(
        row[0]
        for row in cursor.execute("SELECT nextval('user_keys') FROM range(?)", [count]).fetchall()
    )


def save_users(cursor: Cursor, users: list[User], import_id: int) -> None:
    """Adds those who are new, and sets the details of the others."""
    if not users:
        return
    names = ["user_id", *DETAILS, "user_key"]
    types = [pa.string(), pa.float64(), pa.float64(), pa.float64(), pa.string(), pa.int32()]
    batch = pa.table(
        list(zip(*map(astuple, users), strict=True)),
        schema=pa.schema(zip(map(str, names), types, strict=True)),
    )
    details = ", ".join(f"{name} = batch.{name}" for name in DETAILS)
    with_batch(
        cursor,
        batch,
        f"UPDATE users SET {details} FROM batch WHERE users.user_key = batch.user_key",
    )
    with_batch(
        cursor,
        batch,
        "INSERT INTO users BY NAME SELECT *, ? AS import_id FROM batch ANTI JOIN users USING (user_key)",
        [import_id],
    )
    with_batch(cursor, batch, "INSERT INTO pending (user_key) SELECT user_key FROM batch")


def add_readings(cursor: Cursor, rows: np.ndarray, keys: np.ndarray, import_id: int) -> None:
    """In order of user and time. `keys` gives the key for each number in rows["user"], here and below."""
    batch = _batch(rows, keys, "centi", "source", "disturbed", "offset")
    batch = batch.set_column(
        3,
        "source",
        pa.DictionaryArray.from_arrays(batch["source"].chunk(0), list(map(str, SOURCES))),
    )
    columns = f'user_key, taken_at, centi, source, disturbed, nullif("offset", {NO_OFFSET}), ?'
    with_batch(cursor, batch, f"INSERT INTO readings SELECT {columns} FROM batch", [import_id])
    edges = user_edges(rows)
    spans = "SELECT user_key, min(taken_at), max(taken_at) FROM batch GROUP BY user_key"
    ends = batch.take(np.r_[edges[:-1], edges[1:] - 1])
    with_batch(cursor, ends, f"INSERT INTO pending (user_key, first_at, last_at) {spans}")


def add_entries(cursor: Cursor, rows: np.ndarray, keys: np.ndarray, import_id: int) -> None:
    batch = _batch(rows, keys, "kind")
    query = "INSERT INTO entries (user_key, date, kind, import_id) SELECT user_key, taken_at::DATE, (?::VARCHAR[])[kind + 1], ? FROM batch"
    with_batch(cursor, batch, query, [list(KINDS), import_id])
    with_batch(cursor, batch, "INSERT INTO pending (user_key) SELECT DISTINCT user_key FROM batch")


def readings_at(cursor: Cursor, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The stored readings at the clock times or the instants of these, in order of user and time."""
    if not len(rows):
        return np.zeros(0, READING)
    has_offsets = (rows["offset"] != NO_OFFSET).any()
    near = "FROM readings WHERE user_key BETWEEN $1 AND $2 AND taken_at BETWEEN $3::TIMESTAMP_S AND $4::TIMESTAMP_S"
    query = (
        f"FROM (SELECT rowid AS place, * {near}) AS held SEMI JOIN batch USING (user_key, taken_at)"
    )
    if has_offsets:
        query += f"""
            UNION FROM (SELECT rowid AS place, * {near}) AS held SEMI JOIN batch ON held.user_key = batch.user_key
            AND held.taken_at - to_minutes(utc_offset_minutes) = batch.taken_at - to_minutes("offset")"""
    margin = MAX_OFFSETS_APART_SECONDS if has_offsets else 0
    times = np.array(
        [int(rows["at"].min()) - margin, int(rows["at"].max()) + margin], "M8[s]"
    ).tolist()
    columns = f"""user_key, epoch(taken_at)::UINTEGER AS "at", centi, enum_code(source) AS source, disturbed,
        coalesce(utc_offset_minutes, {NO_OFFSET}) AS "offset" """
    query = f"SELECT {columns} FROM ({query}) ORDER BY user_key, taken_at, place"
    found = with_batch(
        cursor, _batch(rows, keys, "offset"), query, [*keys[rows["user"][[0, -1]]].tolist(), *times]
    )
    return _rows(found, keys, READING)


def entries_of(cursor: Cursor, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """All the stored entries of the users in `rows`, in order of user."""
    query = """
        SELECT user_key, epoch(date + TIME '12:00')::UINTEGER AS "at", list_position(?::VARCHAR[], kind) - 1 AS kind
        FROM entries SEMI JOIN batch USING (user_key) ORDER BY user_key
    """
    return _rows(with_batch(cursor, _batch(rows, keys), query, [list(KINDS)]), keys, ENTRY)


def sources_by_user(cursor: Cursor, first_key: int, last_key: int) -> dict[int, set[Source]]:
    query = """
        SELECT user_key, list(source)
        FROM (SELECT DISTINCT user_key, source FROM readings WHERE user_key BETWEEN ? AND ?) GROUP BY user_key
    """
    return {
        key: set(map(Source, sources))
        for key, sources in cursor.execute(query, [first_key, last_key]).fetchall()
    }


def _batch(rows: np.ndarray, keys: np.ndarray, *fields: str) -> pa.Table:
    taken_at = pa.array(rows["at"].astype(np.int64)).view(pa.timestamp("s"))
    return pa.table(
        {
            "user_key": keys[rows["user"]],
            "taken_at": taken_at,
            **{name: rows[name].copy() for name in fields},
        }
    )


def _rows(found: dict[str, np.ndarray], keys: np.ndarray, dtype: np.dtype) -> np.ndarray:
    rows = np.zeros(len(found["user_key"]), dtype)
    rows["user"] = np.searchsorted(keys, found.pop("user_key"))
    for name, values in found.items():
        rows[name] = values
    return rows
