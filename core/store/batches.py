"""Batches: steps of automatic decisions, with the rule of each and the checks made on it."""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from core.review.batches import BatchRule
from core.store.database import Cursor, Store, utc_now
from core.store.decisions import NOT_UNDONE
from core.store.rows import append
from core.types import Decision, SuggestionKind

# Of users who are still in the store.
ACCEPTED = "(FROM decisions SEMI JOIN users USING (user_key) WHERE automatic AND action != 'undo')"


@dataclass(frozen=True)
class Batch:
    """One bulk accept. Its number is its step in the log."""

    step: int
    rule: BatchRule
    account: str
    made_at: dt.datetime  # UTC
    accepted: int
    in_force: int
    checked: int
    wrong: int


def batches(store: Store) -> list[Batch]:
    """Every batch, newest first."""
    query = f"""SELECT step, kinds, min_confidence, min(made.account), min(made.made_at), count(*),
            count(*) FILTER ({NOT_UNDONE}), count(is_wrong), count(*) FILTER (is_wrong)
        FROM {ACCEPTED} made JOIN batches USING (step)
        LEFT JOIN batch_checks ON decision_id = id
        GROUP BY step, kinds, min_confidence ORDER BY step DESC"""
    return [
        Batch(step, BatchRule(tuple(map(SuggestionKind, kinds)), confidence), *rest)
        for step, kinds, confidence, *rest in store.read().execute(query).fetchall()
    ]


def users_with_suggestions(store: Store, kinds: Sequence[SuggestionKind]) -> list[int]:
    """The keys of the users who have an open suggestion of one of these kinds."""
    query = "SELECT DISTINCT user_key FROM cycles WHERE list_has_any(split(suggested, ';'), ?)"
    return [key for (key,) in store.read().execute(query, [list(map(str, kinds))]).fetchall()]


def last_decision_id(store: Store) -> int:
    """The id of the newest decision in the store, or 0."""
    [(last_id,)] = store.read().execute("SELECT coalesce(max(id), 0) FROM decisions").fetchall()
    return last_id


def as_table(by_user: Mapping[int, Sequence[Decision]]) -> pa.Table:
    """Decisions as rows for `append_batch`, so that the slow part is done outside the lock."""
    keyed = [(key, each) for key, hers in by_user.items() for each in hers]
    rows = [
        {"user_key": key, **vars(replace(each, id=position, automatic=True))}
        for position, (key, each) in enumerate(keyed)
    ]
    return pa.Table.from_pylist(rows)


def append_batch(store: Store, account: str, drafts: pa.Table, seen_id: int) -> int | None:
    """Logs the drafts as one step, makes their users pending, and returns the step.

    A user with a decision after `seen_id` is left out. If all are, there is no step.
    """
    if not len(drafts):
        return None
    query = """INSERT INTO decisions BY NAME
        SELECT * REPLACE (
            $step - 1 + row_number() OVER (ORDER BY id) AS id,
            $step AS step, $account AS account, $now AS made_at
        )
        FROM batch_drafts WHERE user_key NOT IN (SELECT user_key FROM decisions WHERE id > $seen)"""
    with store.write() as cursor:
        step = last_decision_id(store) + 1
        values = {"step": step, "account": account, "now": utc_now(), "seen": seen_id}
        cursor.register("batch_drafts", drafts)
        [(logged,)] = cursor.execute(query, values).fetchall()
        cursor.unregister("batch_drafts")
        affected = "SELECT DISTINCT user_key FROM decisions WHERE step = ?"
        cursor.execute(f"INSERT INTO pending (user_key) {affected}", [step])
    return step if logged else None


def save_rule(cursor: Cursor, step: int, rule: BatchRule) -> None:
    """Keeps a batch's rule. An erasure can have freed its number."""
    cursor.execute("DELETE FROM batches WHERE step = ?", [step])
    kinds = list(map(str, rule.kinds))
    cursor.execute("INSERT INTO batches VALUES (?, ?, ?)", [step, kinds, rule.min_confidence])


def users_in_batch(cursor: Cursor, step: int) -> list[int]:
    """The keys of the users on whom a decision of the batch is in force."""
    query = f"SELECT DISTINCT user_key FROM {ACCEPTED} WHERE step = ? AND {NOT_UNDONE} ORDER BY 1"
    return [key for (key,) in cursor.execute(query, [step]).fetchall()]


def next_to_check(store: Store, step: int, count: int) -> list[tuple[str, int]]:
    """The user's id and the decision's of the next unchecked ones, in a fixed random order."""
    query = f"""SELECT user_id, id FROM {ACCEPTED} JOIN users USING (user_key)
        WHERE step = ? AND id NOT IN (SELECT decision_id FROM batch_checks)
        ORDER BY md5(id::VARCHAR) LIMIT ?"""
    return store.read().execute(query, [step, count]).fetchall()


def save_checks(
    store: Store, account: str, user_keys: Mapping[int, int], wrong: Collection[int]
) -> None:
    """Keeps the checks of some decisions. `user_keys` are by the decisions' ids."""
    rows = [
        {"user": key, "id": each, "is_wrong": each in wrong, "account": account, "at": utc_now()}
        for each, key in user_keys.items()
    ]
    with store.write() as cursor:
        append(cursor, "batch_checks", rows)
