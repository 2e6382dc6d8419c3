"""Taking an import back, as if it had never been made.

A row is stored once, under the first import that held it. So each import notes the stored rows that it repeats, and
these pass to it when the earlier one is taken back.
"""

import json
import zlib
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from core.importers.tables import DETAILS, KINDS, VARIETIES
from core.store.database import Cursor, utc_now
from core.store.rows import append, with_batch

USERS_AT_ONCE = 100
# core.importers.tables.row_keys, in SQL.
ROW_KEYS = {
    "readings": f"epoch(taken_at)::BIGINT * {VARIETIES} + enum_code(source)",
    "entries": f"epoch(date + TIME '12:00')::BIGINT * {VARIETIES} + list_position({list(map(str, KINDS))}, kind) - 1",
}


def note_repeats(
    cursor: Cursor, import_id: int, table: str, row_keys: Mapping[int, np.ndarray]
) -> None:
    """`row_keys` are by user's key. Those of a logger differ by a steady step, and so pack into almost nothing."""
    packed = {
        user: zlib.compress(np.diff(keys, prepend=0).data, 1)
        for user, keys in row_keys.items()
        if len(keys)
    }
    rows = [
        {"user_key": user, "import_id": import_id, "of_table": table, "row_keys": packed[user]}
        for user in packed
    ]
    append(cursor, "repeats", rows)


def forget_repeats(cursor: Cursor, import_id: int) -> None:
    cursor.execute("DELETE FROM repeats WHERE import_id = ?", [import_id])


def take_back(cursor: Cursor, import_id: int) -> bool:
    """Removes what only this import held, and its users of whom nothing is left. False if there is none to."""
    query = "UPDATE imports SET taken_back_at = ? WHERE id = ? AND taken_back_at IS NULL RETURNING report"
    reports = cursor.execute(query, [utc_now(), import_id]).fetchall()
    if not reports:
        return False
    forget_repeats(cursor, import_id)
    for table in ROW_KEYS:
        _pass_on(cursor, import_id, table)
    spans = "SELECT user_key, min(taken_at), max(taken_at) FROM readings WHERE import_id = ? GROUP BY user_key"
    cursor.execute(f"INSERT INTO pending (user_key, first_at, last_at) {spans}", [import_id])
    cursor.execute(
        "INSERT INTO pending (user_key) SELECT DISTINCT user_key FROM entries WHERE import_id = ?",
        [import_id],
    )
    for table in ROW_KEYS:
        cursor.execute(f"DELETE FROM {table} WHERE import_id = ?", [import_id])
    _clear_details(cursor, json.loads(reports[0][0])["stated"])
    _remove_empty_users(cursor)
    return True


def _pass_on(cursor: Cursor, import_id: int, table: str) -> None:
    """Each row goes to the earliest import that repeated it."""
    query = f"""
        SELECT import_id, list((user_key, row_keys) ORDER BY user_key) FROM repeats
        WHERE import_id > $1 AND of_table = $2 AND user_key IN (SELECT user_key FROM {table} WHERE import_id = $1)
        GROUP BY import_id ORDER BY import_id
    """
    update = f"""
        UPDATE {table} SET import_id = ? FROM batch
        WHERE import_id = ? AND user_key BETWEEN ? AND ? AND user_key = her_key AND {ROW_KEYS[table]} = row_key
    """
    for heir, repeats in cursor.execute(query, [import_id, table]).fetchall():
        for first in range(0, len(repeats), USERS_AT_ONCE):
            users, packed = zip(*repeats[first : first + USERS_AT_ONCE], strict=True)
            keys = [np.frombuffer(zlib.decompress(each), np.int64).cumsum() for each in packed]
            columns = {
                "her_key": np.repeat(users, list(map(len, keys))),
                "row_key": np.concatenate(keys),
            }
            with_batch(cursor, pa.table(columns), update, [heir, import_id, users[0], users[-1]])


def _clear_details(cursor: Cursor, stated: Mapping[str, list[int]]) -> None:
    """Those that no other import stated too."""
    standing = cursor.execute("SELECT report FROM imports WHERE taken_back_at IS NULL").fetchall()
    others = [json.loads(report)["stated"] for (report,) in standing]
    for name in DETAILS:
        keys = list(set(stated[name]).difference(*(other[name] for other in others)))
        cursor.execute(
            f"UPDATE users SET {name} = NULL WHERE user_key IN (SELECT unnest(?::INTEGER[]))",
            [keys],
        )
        cursor.execute("INSERT INTO pending (user_key) SELECT unnest(?::INTEGER[])", [keys])


def _remove_empty_users(cursor: Cursor) -> None:
    query = """
        DELETE FROM users
        WHERE import_id IN (SELECT id FROM imports WHERE taken_back_at IS NOT NULL)
            AND age IS NULL AND height_cm IS NULL AND weight_kg IS NULL AND timezone IS NULL
            AND user_key NOT IN (SELECT user_key FROM decisions)
            AND user_key NOT IN (SELECT user_key FROM entries)
            AND user_key NOT IN (SELECT user_key FROM readings)
        RETURNING user_key
    """
    keys = [row[0] for row in cursor.execute(query).fetchall()]
    for table in ("pending", "days", "cycles", "forecasts", "places"):
        cursor.execute(
            f"DELETE FROM {table} WHERE user_key IN (SELECT unnest(?::INTEGER[]))", [keys]
        )
