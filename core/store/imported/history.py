"""Reading what imports have replaced."""

import datetime as dt
from collections.abc import Collection
from dataclasses import dataclass

from core.importers.tables import DETAILS
from core.store.database import Cursor
from core.store.imported.tables import ENTRIES
from core.store.rows import among

# The readings whose value or mark is not that of their first version.
REVISED = """
    SELECT user_key, taken_at::DATE AS date, min(import_id) AS first_import
    FROM reading_versions WHERE {users} GROUP BY user_key, taken_at, source, twin
    HAVING arg_min(centi, import_id) != arg_max(centi, import_id)
        OR arg_max(disturbed, import_id) != coalesce(arg_min_null(disturbed, import_id), false)"""


@dataclass(frozen=True)
class Replaced:
    """An older version of a reading, an entry or a user's detail, and what took its place."""

    of_table: str  # readings, entries or users
    taken_at: dt.datetime | None  # midnight for an entry; None for a detail
    subject: str  # the source, the kind or the detail
    old_value: str
    new_value: str
    import_id: int
    replaced_by: int
    old_celsius: float | None


def replaced_query(keys: Collection[int]) -> str:
    """SQL for these users' older versions: user_key, and then the fields of Replaced."""
    mark = """last_value(disturbed IGNORE NULLS)
        OVER (PARTITION BY user_key, taken_at, source, twin ORDER BY import_id)"""
    reading = f"printf('%.2f °C', centi / 100) || if({mark}, ' (disturbed)', '')"
    entry = "concat_ws(' ', nullif(word, ''), printf('%g', amount), 'until ' || end_date)"
    details = " UNION ALL ".join(
        f"""SELECT user_key, 'users', NULL, '{name}', 0, import_id, {name}::VARCHAR, NULL
        FROM user_versions WHERE {among(keys)} AND {name} IS NOT NULL"""
        for name in DETAILS
    )
    return f"""
        WITH versions(user_key, of_table, taken_at, subject, which, import_id, value, celsius) AS (
            SELECT user_key, 'readings', taken_at, source::VARCHAR, twin::BIGINT, import_id,
                coalesce({reading}, 'of another source'), centi / 100
            FROM reading_versions WHERE {among(keys)}
            UNION ALL
            SELECT user_key, 'entries', date::TIMESTAMP_S, kind, {ENTRIES.key}, import_id,
                {entry}, NULL
            FROM entry_versions WHERE {among(keys)}
            UNION ALL {details}
        )
        SELECT user_key, of_table, taken_at, subject, value AS old_value,
            lead(value) OVER row AS new_value, import_id, lead(import_id) OVER row AS replaced_by,
            celsius AS old_celsius
        FROM versions
        WINDOW row AS (PARTITION BY user_key, of_table, taken_at, subject, which ORDER BY import_id)
        QUALIFY old_value != new_value"""


def replaced(cursor: Cursor, key: int, first: dt.date, last: dt.date) -> list[Replaced]:
    """One user's older versions of readings and entries on these dates, in order of time."""
    hers = f"WHERE {among([key])}"
    any_version = f"""SELECT 1 FROM reading_versions {hers}
        UNION ALL SELECT 1 FROM entry_versions {hers} LIMIT 1"""
    if not cursor.execute(any_version).fetchall():
        return []  # as for most users, and far quicker to find out
    query = f"""SELECT * EXCLUDE (user_key) FROM ({replaced_query([key])})
        WHERE taken_at::DATE BETWEEN ? AND ? ORDER BY taken_at, subject, import_id"""
    return [Replaced(*row) for row in cursor.execute(query, [first, last]).fetchall()]


def revised_dates(cursor: Cursor, keys: Collection[int]) -> dict[int, tuple[dt.date, ...]]:
    """By key, the dates with a reading whose value or mark is not the one it first had."""
    if not cursor.execute(f"SELECT 1 FROM reading_versions WHERE {among(keys)} LIMIT 1").fetchall():
        return {}  # as for most users, and far quicker to find out
    query = f"""
        SELECT user_key, list(DISTINCT date ORDER BY date)
        FROM ({REVISED.format(users=among(keys))} UNION ALL FROM lasting_revisions)
        WHERE {among(keys)} GROUP BY user_key"""
    return {key: tuple(dates) for key, dates in cursor.execute(query).fetchall()}


def keep_revisions(cursor: Cursor, keys: Collection[int], import_id: int) -> None:
    """Remembers which of an import's readings were revised, before their first versions go."""
    revised = REVISED.format(users=among(keys))
    cursor.execute(
        f"INSERT INTO lasting_revisions SELECT DISTINCT * FROM ({revised}) WHERE first_import = ?",
        [import_id],
    )


def withdrawn_dates(cursor: Cursor, keys: Collection[int]) -> dict[int, tuple[dt.date, ...]]:
    """By key, the days of menstruation that a later file of the same layout no longer holds."""
    query = f"""SELECT user_key, list_sort(list_distinct(flatten(list(withdrawn))))
        FROM diary_totals WHERE {among(keys)} GROUP BY user_key"""
    return {key: tuple(dates) for key, dates in cursor.execute(query).fetchall()}
