"""Appending to the log of decisions, and finding steps in it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from core.store.database import Store, utc_now
from core.store.kept import Topic
from core.store.records import decisions
from core.store.rows import append
from core.types import Decision

# A condition on the table `decisions`.
NOT_UNDONE = "id NOT IN (SELECT undoes FROM decisions WHERE undoes IS NOT NULL)"


def _log_of(user_key: int) -> Topic:
    return "decisions", user_key


def decisions_after(store: Store, user_key: int, last_id: int) -> Sequence[Decision]:
    """One user's decisions after the given one, oldest first."""
    return store.kept(
        _log_of(user_key), last_id, lambda: decisions(store.read(), [user_key], last_id)[user_key]
    )


def append_step(
    store: Store, account: str, by_user: Mapping[int, Sequence[Decision]]
) -> dict[int, list[Decision]]:
    """Logs decisions as one step, and returns them with their ids."""
    with store.write(touches=[_log_of(key) for key in by_user]) as cursor:
        [(last_id,)] = cursor.execute("SELECT coalesce(max(id), 0) FROM decisions").fetchall()
        step = last_id + 1
        ids, signed = count(step), partial(replace, step=step, account=account, made_at=utc_now())
        logged = {
            key: [signed(each, id=next(ids)) for each in hers] for key, hers in by_user.items()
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
