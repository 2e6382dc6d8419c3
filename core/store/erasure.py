"""Erased users. All that stays of one is a keyed hash of her id."""

import hmac
import re
from collections.abc import Iterable
from dataclasses import dataclass

from core.store.database import Cursor, Store

BLANK = "(erased)"
# Where people can have typed her id: file names in the log, and notes on other users.
FREE_TEXT = (("access", "detail"), ("decisions", "reason"), ("frozen_decisions", "reason"))
# A shorter id, or a plain number, is too often an ordinary word in someone else's note.
DISTINCT_ID = re.compile(r"(?=.*\D).{5,}|\d{6,}", re.DOTALL)


@dataclass(frozen=True)
class Erasures:
    """The users that a store has erased, whom it can recognise but not name."""

    key: str
    hashes: frozenset[str]

    def hash_of(self, user_id: str) -> str:
        """Returns what would stay of this id."""
        return hmac.new(self.key.encode(), user_id.encode(), "sha256").hexdigest()

    def among(self, user_ids: Iterable[str]) -> set[str]:
        """Returns those of the ids that have been erased."""
        if not self.hashes:
            return set()
        return {user_id for user_id in user_ids if self.hash_of(user_id) in self.hashes}


def erasures(store: Store) -> Erasures:
    """Reads a store's erasures."""
    hashes = frozenset(row[0] for row in store.read().execute("FROM erased").fetchall())
    return Erasures(str(store.setting("erasure_key")), hashes)


def erased_among(store: Store, user_ids: Iterable[str]) -> set[str]:
    """Returns those of the ids that this store has erased."""
    return erasures(store).among(user_ids)


def user_keys(store: Store) -> dict[str, int]:
    """Returns every user's key by her id, even if all her imports were taken back."""
    return dict(store.read().execute("SELECT user_id, user_key FROM all_users").fetchall())


def add_hash(store: Store, id_hash: str) -> None:
    """Marks an id as erased, so that no import brings it back."""
    with store.write() as cursor:
        cursor.execute("INSERT INTO erased SELECT ? EXCEPT FROM erased", [id_hash])


def forget(store: Store, user_id: str) -> None:
    """Marks her as erased, and takes her id out of rows that are not hers alone.

    Her own rows go when the store is copied without her key.
    """
    with store.write() as cursor:
        add_hash(store, erasures(store).hash_of(user_id))
        cursor.execute(
            """UPDATE access SET user_ids = list_filter(user_ids, lambda id: id != $id)
               WHERE list_contains(user_ids, $id)""",
            {"id": user_id},
        )
        if DISTINCT_ID.fullmatch(user_id):
            for table, column in FREE_TEXT:
                _blank_mentions(cursor, table, column, user_id)


def _blank_mentions(cursor: Cursor, table: str, column: str, user_id: str) -> None:
    mention = re.compile(rf"(?<![^\W_]){re.escape(user_id)}(?![^\W_])")
    query = f"SELECT rowid, {column} FROM {table} WHERE contains({column}, ?)"
    for row, text in cursor.execute(query, [user_id]).fetchall():
        cursor.execute(
            f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [mention.sub(BLANK, text), row]
        )
