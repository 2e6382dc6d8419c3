"""The tables that are exported just as the store holds them."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from core.store.access import EXPORT_QUERY
from core.store.database import Cursor
from core.store.queue import CycleFilter
from core.store.rows import among

BATCH_ROWS = 250_000

OFFSET = """
    'UTC' || CASE WHEN utc_offset_minutes < 0 THEN '-' ELSE '+' END
    || strftime(TIMESTAMP '2000-01-01' + to_minutes(abs(utc_offset_minutes)), '%H:%M')
"""
# For each table: its columns, where they come from, the date that places a row in a cycle, and the order of rows.
QUERIES = {
    "readings": (
        f"""user_id, taken_at::TIMESTAMP_S AS "timestamp", centi / 100 AS temperature, source::VARCHAR AS source,
        disturbed, {OFFSET} AS utc_offset""",
        "readings",
        "taken_at::DATE",
        "taken_at, own.source, utc_offset_minutes DESC, place",
    ),
    "entries": ("user_id, date, kind", "entries", "date", "date, kind"),
    "cycles": (
        """user_id, cycle_start, length_days, density, status, flags, ovulation_date,
        round(p_anovulatory, 4) AS p_anovulatory,
        CASE WHEN ovulation_by != 'model' OR coalesce(p_anovulatory >= 0.5, false) OR ovulation_date IS NOT NULL
            THEN ovulation_by END AS ovulation_by,
        unusable IS NULL AS usable, unusable AS unusable_because""",
        "cycles",
        "cycle_start",
        "cycle_start",
    ),
    "audit": (
        """id, made_at::TIMESTAMP_S AS made_at, account, user_id, action, date, new_date, end_date, subject, reason,
        suggestion, estimated_date, undoes, step""",
        "decisions",
        "date",
        "id",
    ),
}


def is_of_whole_users(chosen: CycleFilter) -> bool:
    """Then what lies outside any cycle, such as readings before her first start, is chosen too."""
    return (
        chosen.model_copy(update={"of_user": None, "order": CycleFilter().order}) == CycleFilter()
    )


def chosen_starts(cursor: Cursor, chosen: CycleFilter) -> dict[int, list]:
    """By user key."""
    where, parameters = chosen.where()
    query = f"SELECT user_key, list(cycle_start) FROM cycles WHERE {where} GROUP BY 1"
    return dict(cursor.execute(query, parameters).fetchall())


def rows(
    cursor: Cursor, table: str, keys: Sequence[int], chosen: CycleFilter
) -> Iterator[pa.RecordBatch]:
    """Of these users, in their chosen cycles."""
    columns, source, date, order = QUERIES[table]
    where, parameters = chosen.where()
    if is_of_whole_users(chosen):
        within, parameters = "", []
    else:
        within = f"""
            SEMI JOIN (SELECT user_key AS key, cycle_start AS first, last_day FROM cycles WHERE {where}) chosen
            ON key = own.user_key AND {date} BETWEEN first AND chosen.last_day"""
    query = f"""SELECT {columns} FROM (SELECT *, rowid AS place FROM {source} WHERE {among(keys)}) own
        {within} JOIN users USING (user_key) ORDER BY {"" if table == "audit" else "own.user_key, "}{order}"""
    return _batches(cursor, query, parameters)


def users(cursor: Cursor, keys: Sequence[int]) -> Iterator[pa.RecordBatch]:
    query = f"SELECT user_id, age, height_cm, weight_kg, timezone FROM users WHERE {among(keys)} ORDER BY user_key"
    return _batches(cursor, query, [])


def access(cursor: Cursor) -> Iterator[pa.RecordBatch]:
    return _batches(
        cursor, f"SELECT * REPLACE (made_at::TIMESTAMP_S AS made_at) FROM ({EXPORT_QUERY})", []
    )


def _batches(cursor: Cursor, query: str, parameters: list) -> Iterator[pa.RecordBatch]:
    """At least one, so that even a table with no rows has its header."""
    reader = cursor.sql(query, params=parameters).to_arrow_reader(BATCH_ROWS)
    yield pa.RecordBatch.from_pylist([], reader.schema)
    yield from reader
