"""The access log: who signed in, whom they opened, and what came in, went out or changed."""

import datetime as dt
from dataclasses import dataclass
from enum import StrEnum

from core.store.database import Store, utc_now

EXPORT_QUERY = """
    SELECT made_at, account, event, user_id, detail
    FROM access LEFT JOIN users USING (user_key) ORDER BY made_at
"""


class Event(StrEnum):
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


@dataclass(frozen=True)
class Access:
    made_at: dt.datetime
    account: str
    event: str
    user_id: str | None
    detail: str


def log_access(
    store: Store, account: str, event: Event, detail: str = "", user_key: int | None = None
) -> None:
    """A user is named by `user_key` and never in `detail`, so that erasing her leaves no trace here."""
    with store.write() as cursor:
        cursor.execute(
            "INSERT INTO access VALUES (?, ?, ?, ?, ?)",
            [utc_now(), account, event.value, user_key, detail],
        )


def search_access(
    store: Store, text: str = "", event: str = "", limit: int = 50, offset: int = 0
) -> list[Access]:
    """Newest first. `text` is looked for in the time, the account, the user and the detail."""
    query = f"""
        FROM ({EXPORT_QUERY})
        WHERE $event IN ('', event) AND contains(lower(concat_ws(' ', made_at, account, user_id, detail)), lower($text))
        ORDER BY made_at DESC LIMIT $limit OFFSET $offset
    """
    rows = (
        store.read()
        .execute(query, {"text": text, "event": event, "limit": limit, "offset": offset})
        .fetchall()
    )
    return [Access(*row) for row in rows]
