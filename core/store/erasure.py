"""Erased users. All that stays of one is a keyed hash of her id."""

import hmac
import re
from collections.abc import Iterable
from dataclasses import dataclass

from core.store.database import Store

BLANK = "(erased)"
# A shorter id, or a plain number, is too often an ordinary word in someone else's note.
DISTINCT_ID = re.compile(r"(?=.*\D).{5,}|\d{6,}", re.DOTALL)


@dataclass(frozen=True)
class Erasures:
    key: str
    hashes: frozenset[str]

    def hash_of(self, user_id: str) -> str:
        return hmac.new(self.key.encode(), user_id.encode(), "sha256").hexdigest()

    def among(self, user_ids: Iterable[str]) -> set[str]:
        return {
            user_id for user_id in user_ids if self.hashes and self.hash_of(user_id) in self.hashes
        }


def erasures(store: Store) -> Erasures:
    hashes = frozenset(row[0] for row in store.read().execute("FROM erased").fetchall())
    return Erasures(str(store.setting("erasure_key")), hashes)


def erased_among(store: Store, user_ids: Iterable[str]) -> set[str]:
    return erasures(store).among(user_ids)


def user_keys(store: Store) -> dict[str, int]:
    return dict(store.read().execute("SELECT user_id, user_key FROM users").fetchall())


def add_hashes(store: Store, hashes: Iterable[str]) -> None:
    with store.write() as cursor:
        cursor.execute(
            "INSERT INTO erased SELECT unnest(?::VARCHAR[]) EXCEPT FROM erased", [list(hashes)]
        )


def drop_from_log(store: Store, user_id: str) -> None:
    """Takes her out of the users that the access log's rows name."""
    with store.write() as cursor:
        cursor.execute(
            """UPDATE access SET user_ids = list_filter(user_ids, lambda id: id != $id)
               WHERE list_contains(user_ids, $id)""",
            {"id": user_id},
        )


def blank_mentions(store: Store, user_id: str) -> None:
    """Takes her id out of text that is not hers alone: file names in the log, and notes on other users."""
    if not DISTINCT_ID.fullmatch(user_id):
        return
    mention = re.compile(rf"(?<![^\W_]){re.escape(user_id)}(?![^\W_])")
    with store.write() as cursor:
        for table, column in (("access", "detail"), ("decisions", "reason")):
            found = cursor.execute(
                f"SELECT rowid, {column} FROM {table} WHERE contains({column}, ?)", [user_id]
            )
            for row, text in found.fetchall():
                cursor.execute(
                    f"UPDATE {table} SET {column} = ? WHERE rowid = ?",
                    [mention.sub(BLANK, text), row],
                )
