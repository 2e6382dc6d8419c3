"""Stored rows that a later import held too.

A row is stored once, under the first import that held it. Each later one notes its key, and gets
the row when the earlier one is taken back.
"""

import zlib
from collections.abc import Iterator, Mapping

import numpy as np

from core.store.database import Cursor
from core.store.imported.tables import RowTable, around, hold_keys
from core.store.rows import append

USERS_AT_ONCE = 100


def note_repeats(
    cursor: Cursor, table: RowTable, import_id: int, keys_by_user: Mapping[int, np.ndarray]
) -> None:
    """Notes rising keys. A logger's differ by a steady step, and so pack into almost nothing."""
    rows = [
        {
            "user_key": user_key,
            "import_id": import_id,
            "of_table": table.name,
            "row_keys": zlib.compress(np.diff(keys, prepend=0).data, level=1),
        }
        for user_key, keys in keys_by_user.items()
        if len(keys)
    ]
    append(cursor, "repeats", rows)


def repeats_of(
    cursor: Cursor, table: RowTable, users_query: str, after_import: int = 0
) -> Iterator[tuple[int, dict[int, np.ndarray]]]:
    """Yields an import with the keys that it repeated of a few users, oldest import first."""
    query = f"""
        SELECT import_id, list((user_key, row_keys) ORDER BY user_key) FROM repeats
        WHERE import_id > ? AND of_table = ? AND user_key IN ({users_query})
        GROUP BY import_id ORDER BY import_id"""
    for import_id, packed in cursor.execute(query, [after_import, table.name]).fetchall():
        for first in range(0, len(packed), USERS_AT_ONCE):
            few = packed[first : first + USERS_AT_ONCE]
            yield import_id, {user_key: _unpacked(keys) for user_key, keys in few}


def _unpacked(keys: bytes) -> np.ndarray:
    return np.frombuffer(zlib.decompress(keys), np.int64).cumsum()


def pass_on(cursor: Cursor, table: RowTable, import_id: int) -> dict[int, int]:
    """Gives each of an import's rows to the first that repeated it. Returns how many each got."""
    query = f"""SELECT user_key, min({table.key}), max({table.key}) FROM {table.name}
        WHERE import_id = ? GROUP BY user_key"""
    spans = {key: span for key, *span in cursor.execute(query, [import_id]).fetchall()}
    users = f"SELECT user_key FROM user_versions WHERE import_id = {import_id:d}"
    passed: dict[int, int] = {}
    for heir, keys_by_user in repeats_of(cursor, table, users, import_id):
        wanted = {
            user_key: keys[(keys >= spans[user_key][0]) & (keys <= spans[user_key][1])]
            for user_key, keys in keys_by_user.items()
            if user_key in spans
        }
        if not any(map(len, wanted.values())):
            continue
        hold_keys(cursor, "repeated", wanted)
        update = f"""
            UPDATE {table.name} SET import_id = ? FROM repeated AS held(her_key, row_key)
            WHERE import_id = ? AND {around(cursor, table, "repeated")}
                AND user_key = her_key AND {table.key} = row_key"""
        [(count,)] = cursor.execute(update, [heir, import_id]).fetchall()
        if count:
            passed[heir] = passed.get(heir, 0) + count
    return passed
