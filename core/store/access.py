"""The access log: who signed in, whom they opened, and what came in, went out or changed."""

import datetime as dt
import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import pyarrow as pa

from core.store.database import Store, utc_now

EXPORT_QUERY = """
    SELECT made_at, account, event, if(len(user_ids) = 1, user_ids[1], NULL) AS user_id, detail
    FROM access ORDER BY made_at
"""

# The time is looked for as pages show it and in ISO form, both in the server's time zone.
SEARCH_QUERY = """
    WITH searched AS (
        SELECT *,
            (made_at AT TIME ZONE 'UTC')::TIMESTAMP AS local_time,
            list_filter(user_ids, lambda id: contains(lower(id), $text)) AS matching,
            list_filter(matching, lambda id: lower(id) = $text) AS exact
        FROM access WHERE $event IN ('', event)
    )
    SELECT made_at, account, event,
        CASE WHEN len(user_ids) = 1 THEN user_ids[1]
             WHEN len(matching) = 1 THEN matching[1]
             ELSE exact[1] END,
        detail, len(user_ids)
    FROM searched
    WHERE len(matching) > 0
        OR contains(lower(concat_ws(' ', account, detail)), $text)
        OR contains(strftime(local_time, '%Y-%m-%d %H:%M'), $text)
        OR contains(lower(strftime(local_time, ' %-d %b %Y, %H:%M')), ' ' || $text)
    ORDER BY made_at DESC LIMIT $limit OFFSET $offset
"""


class Event(StrEnum):
    """What a row of the log is about. The values are stored, so they never change."""

    SIGN_IN = "sign_in"
    FAILED_SIGN_IN = "failed_sign_in"
    SIGN_OUT = "sign_out"
    OPEN_USER = "open_user"
    IMPORT = "import"
    EXPORT = "export"
    ERASE = "erase"
    MODEL_CHANGE = "model_change"
    ACCOUNT_CHANGE = "account_change"
    BACKUP = "backup"
    RESTORE = "restore"
    FREEZE = "freeze"
    USER_CHANGE = "user_change"


@dataclass(frozen=True)
class Access:
    """One row of the access log."""

    made_at: dt.datetime  # UTC
    account: str
    event: str
    user_id: str | None  # its only user, or the one of many that was searched for
    detail: str
    user_count: int


def log_access(
    store: Store,
    account: str,
    event: Event,
    detail: str = "",
    user_ids: Iterable[str] = (),
) -> None:
    """Adds a row to the log. Users go in `user_ids` and never in `detail`, for erasure's sake."""
    ids = json.dumps(sorted(set(user_ids)))  # DuckDB takes a long Python list slowly
    with store.write(touches=()) as cursor:
        cursor.execute(
            "INSERT INTO access VALUES (?, ?, ?, ?::JSON::VARCHAR[], ?)",
            [utc_now(), account, event.value, ids, detail],
        )


def search_access(
    store: Store, text: str = "", event: str = "", limit: int = 50, offset: int = 0
) -> list[Access]:
    """Finds the rows whose time, account, users or detail hold `text`, newest first."""
    values = {"text": text.strip().lower(), "event": event, "limit": limit, "offset": offset}
    return [Access(*row) for row in store.read().execute(SEARCH_QUERY, values).fetchall()]


def copies_that_may_hold(store: Store, event: Event, user_id: str) -> list[Access]:
    """Returns the events of one kind that name this user or name nobody, newest first."""
    query = """
        SELECT made_at, account, event, NULL, detail, len(user_ids) FROM access
        WHERE event = ? AND (user_ids = [] OR list_contains(user_ids, ?)) ORDER BY made_at DESC
    """
    return [Access(*row) for row in store.read().execute(query, [event, user_id]).fetchall()]


def last_logged_at(store: Store) -> dt.datetime | None:
    """Returns the time of the log's last row, in UTC."""
    return store.read().execute("SELECT max(made_at) FROM access").fetchall()[0][0]


def whole_log(store: Store) -> pa.Table:
    """Returns every row of the log, for `add_later_rows`."""
    return store.read().sql("FROM access").to_arrow_table()


def add_later_rows(store: Store, log: pa.Table) -> None:
    """Adds what another copy of this store has logged and this one has not."""
    with store.write() as cursor:
        cursor.register("other_log", log)
        cursor.execute(
            "INSERT INTO access FROM other_log ANTI JOIN access USING (made_at, account, event)"
        )
        cursor.unregister("other_log")
