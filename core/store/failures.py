"""Users whose analysis or forecasts raised an error. Work for the others goes on without them."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from core.store.database import Cursor, Store, utc_now
from core.store.records import ALL_DAYS
from core.store.rows import among

# Each user's Inputs as they are now.
INPUTS = """(
    SELECT user_key, coalesce(pending_id, 0) AS last_pending_id,
        coalesce(decision_id, 0) AS last_decision_id
    FROM users
    LEFT JOIN (SELECT user_key, max(id) pending_id FROM pending GROUP BY 1) USING (user_key)
    LEFT JOIN (SELECT user_key, max(id) decision_id FROM decisions GROUP BY 1) USING (user_key)
)"""
# The failures of users whose data and decisions have not changed since.
STANDING = f"""(
    FROM failures SEMI JOIN {INPUTS} USING (user_key, last_pending_id, last_decision_id)
)"""


class Stage(StrEnum):
    """What failed. Without her analysis there are no forecasts either. The values are stored."""

    ANALYSIS = "analysis"
    FORECAST = "forecast"


class Inputs(NamedTuple):
    """How far a user's imports and decisions had come. 0 stands for none."""

    last_pending_id: int
    last_decision_id: int


@dataclass(frozen=True)
class Failure:
    """One user whose analysis or forecasts could not be made."""

    user_id: str
    stage: Stage
    failed_at: dt.datetime  # UTC
    cause: str


def inputs_of(cursor: Cursor, keys: Sequence[int]) -> dict[int, Inputs]:
    """The inputs of those of these users who exist, by key."""
    rows = cursor.execute(f"FROM {INPUTS} WHERE {among(keys)}").fetchall()
    return {key: Inputs(*ids) for key, *ids in rows}


def save_failure(
    store: Store, user_key: int, stage: Stage, version: str, tried: Inputs, cause: str
) -> None:
    """Notes a failure, unless her data has moved on since it was tried.

    A failed analysis also loses its caches, so that nothing stale is shown as current and the
    next try starts afresh.
    """
    hers = among([user_key])
    with store.write() as cursor:
        if inputs_of(cursor, [user_key]).get(user_key) != tried:
            return
        if stage is Stage.ANALYSIS:
            for table in ("days", "cycles", "pending"):
                cursor.execute(f"DELETE FROM {table} WHERE {hers}")
            cursor.execute(
                "INSERT INTO pending (user_key, first_at, last_at) VALUES (?, ?, ?)",
                [user_key, *map(str, ALL_DAYS)],
            )
        cursor.execute(f"DELETE FROM failures WHERE {hers}")
        cursor.execute(
            f"""INSERT INTO failures
            SELECT user_key, ?, ?, last_pending_id, last_decision_id, ?, ?
            FROM {INPUTS} WHERE {hers}""",
            [stage.value, version, utc_now(), cause],
        )


def failures(store: Store) -> list[Failure]:
    """The failures that still stand, by user id."""
    query = f"""SELECT user_id, stage, failed_at, cause
        FROM {STANDING} JOIN users USING (user_key) ORDER BY user_id"""
    rows = store.read().execute(query).fetchall()
    return [Failure(user_id, Stage(stage), at, cause) for user_id, stage, at, cause in rows]


def forget_other_versions(store: Store, stage: Stage, version: str) -> None:
    """Lets users who failed under another version be tried again."""
    outdated = "FROM failures WHERE stage = ? AND version != ?"
    if store.read().execute(outdated, [stage.value, version]).fetchall():
        with store.write() as cursor:
            cursor.execute(f"DELETE {outdated}", [stage.value, version])


def retry_failures(store: Store) -> None:
    """Lets every user who failed be tried again by the next refresh."""
    with store.write() as cursor:
        cursor.execute("DELETE FROM failures")
