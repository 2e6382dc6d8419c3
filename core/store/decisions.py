"""Appending to the log of decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from core.store.database import Store, utc_now
from core.store.rows import append
from core.types import Decision


def append_step(
    store: Store, account: str, by_user: Mapping[int, Sequence[Decision]]
) -> dict[int, list[Decision]]:
    """Logs them as one step, and returns them with their ids."""
    with store.write() as cursor:
        [(last_id,)] = cursor.execute("SELECT coalesce(max(id), 0) FROM decisions").fetchall()
        step, now = last_id + 1, utc_now()
        ids = iter(range(step, step + sum(map(len, by_user.values()))))
        logged = {
            key: [
                replace(draft, id=next(ids), step=step, account=account, made_at=now)
                for draft in drafts
            ]
            for key, drafts in by_user.items()
        }
        append(
            cursor,
            "decisions",
            [{"user_key": key, **vars(each)} for key, made in logged.items() for each in made],
        )
    return logged


def last_step(store: Store, account: str) -> int | None:
    """The newest of the account's that can still be undone."""
    query = """SELECT max(step) FROM decisions WHERE account = ? AND action != 'undo'
        AND id NOT IN (SELECT undoes FROM decisions WHERE undoes IS NOT NULL)"""
    return store.read().execute(query, [account]).fetchall()[0][0]


def users_in_step(store: Store, step: int) -> list[int]:
    rows = (
        store.read()
        .execute("SELECT DISTINCT user_key FROM decisions WHERE step = ?", [step])
        .fetchall()
    )
    return [key for (key,) in rows]
