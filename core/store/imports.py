"""The list of imports."""

import datetime as dt
import json
from dataclasses import dataclass

from core.importers.report import RowOutcome
from core.store import records
from core.store.database import Cursor, Store, utc_now


@dataclass(frozen=True)
class PastImport:
    """One line of the list of imports."""

    id: int
    made_at: dt.datetime  # UTC
    account: str
    taken_back_at: dt.datetime | None
    formats: list[str]
    users: int
    user_id: str | None  # if it was of one user, who is still there
    counts: dict[str, dict[str, int]]  # by table and outcome

    def count(self, *outcomes: RowOutcome, table: str | None = None) -> int:
        """How many rows had these outcomes, in one table or in all."""
        tables = [self.counts.get(table, {})] if table else self.counts.values()
        return sum(counts.get(outcome, 0) for counts in tables for outcome in outcomes)


def past_imports(store: Store, limit: int) -> list[PastImport]:
    """The newest imports, newest first."""
    query = """SELECT id, made_at, account, taken_back_at, report FROM imports
        ORDER BY id DESC LIMIT ?"""
    rows = store.read().execute(query, [limit]).fetchall()
    reports = [json.loads(row[-1]) for row in rows]
    keys = [report["user_key"] for report in reports if "user_key" in report]
    user_ids = {user.key: user.user_id for user in records.users(store, keys)}
    result = []
    for (number, made_at, account, taken_back_at, _), report in zip(rows, reports, strict=True):
        user_id = user_ids.get(report.get("user_key"))
        about = report["formats"], report["users"], user_id, report["counts"]
        result.append(PastImport(number, made_at, account, taken_back_at, *about))
    return result


def made_at(cursor: Cursor, import_id: int) -> dt.datetime:
    """When an import was stored, in UTC."""
    return cursor.execute("SELECT made_at FROM imports WHERE id = ?", [import_id]).fetchall()[0][0]


def next_import_id(cursor: Cursor) -> int:
    """The number of the import that this long write is making."""
    return cursor.execute("SELECT coalesce(max(id), 0) + 1 FROM imports").fetchall()[0][0]


def record_import(cursor: Cursor, import_id: int, account: str, report: dict) -> None:
    """Adds an import to the list.

    `report` has its `counts`, `formats`, number of `users` and, if of one, her `user_key`. It is
    out of erasure's reach, so it must name no person and no file.
    """
    values = [import_id, utc_now(), account, json.dumps(report)]
    cursor.execute("INSERT INTO imports VALUES (?, ?, ?, ?, NULL)", values)
