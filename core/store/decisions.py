"""Appending to the log of decisions, and finding steps in it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from core.store.database import Cursor, Store, utc_now
from core.store.rows import append
from core.types import Decision

# A condition on the table `decisions`.
NOT_UNDONE = "id NOT IN (SELECT undoes FROM decisions WHERE undoes IS NOT NULL)"


def append_step(
    cursor: Cursor, account: str, by_user: Mapping[int, Sequence[Decision]]
) -> dict[int, list[Decision]]:
    """Logs decisions as one step, and returns them with their ids. Needs the store's write lock."""
    [(last_id,)] = cursor.execute("SELECT coalesce(max(id), 0) FROM decisions").fetchall()
    step, now = last_id + 1, utc_now()
    ids = count(step)
    logged = {
        key: [replace(each, id=next(ids), step=step, account=account, made_at=now) for each in hers]
        for key, hers in by_user.items()
    }
    rows = [{"user_key": key, **vars(each)} for key, hers in logged.items() for each in hers]
    append(cursor, "decisions", rows)
    return logged


def last_step(store: Store, account: str) -> int | None:
    """The account's newest step of review that is in force, on a user who is still in the store."""
    query = f"""SELECT max(step) FROM decisions SEMI JOIN users USING (user_key)
        WHERE account = ? AND action NOT IN ('undo', 'assess') AND NOT automatic AND {NOT_UNDONE}"""
    [(step,)] = store.read().execute(query, [account]).fetchall()
    return step


def users_in_step(store: Store, step: int) -> list[int]:
    """The keys of the users whom a step's decisions are about. A batch has its own undo."""
    query = "SELECT DISTINCT user_key FROM decisions WHERE step = ? AND NOT automatic"
    return [key for (key,) in store.read().execute(query, [step]).fetchall()]
