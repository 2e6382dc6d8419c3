"""The tables that are exported just as the store holds them."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from core.entries import EntryKind
from core.settings import ANOVULATORY_CHANCE
from core.store.access import EXPORT_QUERY
from core.store.database import Cursor
from core.store.directory import CYCLES_WITH_MEDIAN
from core.store.imported.history import replaced_query
from core.store.queue import MEASURES, OF_USER, CycleFilter
from core.store.rows import among
from core.types import User

BATCH_ROWS = 250_000

OFFSET = """
    'UTC' || CASE WHEN utc_offset_minutes < 0 THEN '-' ELSE '+' END
    || strftime(TIMESTAMP '2000-01-01' + to_minutes(abs(utc_offset_minutes)), '%H:%M')
"""
UNIT_OF_KIND = " ".join(
    f"WHEN '{kind}' THEN '{kind.traits.quantity.unit}'"
    for kind in EntryKind
    if kind.traits.quantity
)
HAS_LABEL = f"""ovulation_by != 'model' OR ovulation_date IS NOT NULL
    OR p_anovulatory >= {ANOVULATORY_CHANCE}"""


@dataclass(frozen=True)
class _Query:
    """The SQL of one table. Its own rows go by the name `own`."""

    columns: str
    source: str | Callable[[Sequence[int]], str]  # a table, or the query for some users' keys
    first_date: str  # a row is in each cycle that these two dates reach
    last_date: str
    order: str


QUERIES = {
    "readings": _Query(
        f"""user_id, taken_at::TIMESTAMP_S AS "timestamp", centi / 100 AS temperature,
            source::VARCHAR AS source, disturbed, {OFFSET} AS utc_offset""",
        "(SELECT *, rowid AS place FROM readings)",
        "taken_at::DATE",
        "taken_at::DATE",
        "own.user_key, taken_at, own.source, utc_offset_minutes DESC, place",
    ),
    "entries": _Query(
        f"""user_id, date, kind, coalesce(amount::VARCHAR, nullif(word, '')) AS "value",
            CASE WHEN amount IS NOT NULL THEN CASE kind {UNIT_OF_KIND} END END AS unit, end_date""",
        "entries",
        "date",
        "coalesce(end_date, date)",
        "own.user_key, date, kind, word",
    ),
    "versions": _Query(
        """user_id, of_table, taken_at::TIMESTAMP_S AS "timestamp", subject, old_value, new_value,
            import_id, replaced_by""",
        replaced_query,
        "taken_at::DATE",
        "taken_at::DATE",
        "own.user_key, taken_at, of_table, subject, import_id",
    ),
    "cycles": _Query(
        f"""user_id, cycle_start, length_days, density, status, flags, ovulation_date,
            round(p_anovulatory, 4) AS p_anovulatory,
            CASE WHEN {HAS_LABEL} THEN ovulation_by END AS ovulation_by,
            unusable IS NULL AS usable, unusable AS unusable_because, in_median,
            round(shift_celsius, 3) AS shift_celsius,
            {MEASURES["ovulation_day"]}::INTEGER AS follicular_days,
            {MEASURES["luteal"]}::INTEGER AS luteal_days, model_version,
            CASE WHEN {HAS_LABEL} THEN labelled_by END AS labelled_by""",
        CYCLES_WITH_MEDIAN,
        "cycle_start",
        "cycle_start",
        "own.user_key, cycle_start",
    ),
    "audit": _Query(
        """id, made_at::TIMESTAMP_S AS made_at, account, user_id, action, date, new_date, end_date,
            subject, reason, suggestion, estimated_date, undoes, step,
            nullif(word, '') AS word, amount, automatic""",
        "decisions",
        "date",
        "date",
        "id",
    ),
}


def is_of_whole_users(chosen: CycleFilter) -> bool:
    """Whether the filter names no more than a user. Then rows outside any cycle are chosen too."""
    of_everyone = chosen.model_copy(update={"of_user": None, "order": CycleFilter().order})
    return of_everyone == CycleFilter()


def keys_named(cursor: Cursor, typed: str) -> list[int]:
    """The keys of the users that a typed id can mean, as the queue's filter reads it."""
    found = cursor.execute(f"SELECT user_key FROM users WHERE {OF_USER}", [typed]).fetchall()
    return [key for (key,) in found]


def former_users(cursor: Cursor) -> list[User]:
    """Those whose imports were all taken back. Only their decisions are left."""
    found = cursor.execute("SELECT user_id, user_key FROM former_users").fetchall()
    return [User(user_id, key=key) for user_id, key in found]


def chosen_starts(cursor: Cursor, chosen: CycleFilter) -> dict[int, list[dt.date]]:
    """The starts of the chosen cycles, by user key."""
    where, parameters = chosen.where()
    query = f"SELECT user_key, list(cycle_start) FROM cycles WHERE {where} GROUP BY 1"
    return dict(cursor.execute(query, parameters).fetchall())


def rows(
    cursor: Cursor, table: str, keys: Sequence[int], chosen: CycleFilter
) -> Iterator[pa.RecordBatch]:
    """The rows of these users that lie in their chosen cycles."""
    query = QUERIES[table]
    within = ""
    parameters: list = []
    if not is_of_whole_users(chosen):
        where, parameters = chosen.where()
        within = f"""
            SEMI JOIN (
                SELECT user_key AS key, cycle_start AS first, last_day AS last
                FROM cycles WHERE {where}
            ) ON key = own.user_key AND {query.last_date} >= first AND {query.first_date} <= last"""
    own = (
        query.source(keys) if callable(query.source) else f"FROM {query.source} WHERE {among(keys)}"
    )
    sql = f"""SELECT {query.columns} FROM ({own}) own
        {within} JOIN all_users USING (user_key) ORDER BY {query.order}"""
    return _batches(cursor, sql, parameters)


def users(cursor: Cursor, keys: Sequence[int]) -> Iterator[pa.RecordBatch]:
    """The details of these users."""
    query = f"""SELECT user_id, age, height_cm, weight_kg, timezone, goal, tags
        FROM users LEFT JOIN goals USING (user_key) WHERE {among(keys)} ORDER BY user_key"""
    return _batches(cursor, query, [])


def access(cursor: Cursor) -> Iterator[pa.RecordBatch]:
    """The whole access log."""
    query = f"SELECT * REPLACE (made_at::TIMESTAMP_S AS made_at) FROM ({EXPORT_QUERY})"
    return _batches(cursor, query, [])


def _batches(cursor: Cursor, query: str, parameters: list) -> Iterator[pa.RecordBatch]:
    """At least one, so that even a table with no rows has its header."""
    reader = cursor.sql(query, params=parameters).to_arrow_reader(BATCH_ROWS)
    yield pa.RecordBatch.from_pylist([], reader.schema)
    yield from reader
