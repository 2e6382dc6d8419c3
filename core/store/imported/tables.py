"""Readings and entries, described alike so that their versions are kept by one piece of code."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from core.entries import DRUG_WORDS, EntryKind
from core.importers.merging.rows import KEYS_PER_DRUG, KEYS_PER_SECOND
from core.store.database import Cursor
from core.store.rows import append


@dataclass(frozen=True)
class RowTable:
    """A table of the rows that count, and the SQL that ties it to the table of their versions."""

    name: str
    versions: str
    time: str  # the column
    key: str  # what core.importers.merging.rows computes, in SQL
    values: str  # the columns in which two versions can differ
    as_version: str  # the columns of a version that a row lacks
    counting: str  # the rows that count, from the versions in `{chosen}`


READINGS = RowTable(
    name="readings",
    versions="reading_versions",
    time="taken_at",
    key=f"epoch(taken_at)::BIGINT * {KEYS_PER_SECOND} + enum_code(source)",
    values="centi, disturbed, utc_offset_minutes",
    as_version="""utc_offset_minutes AS written_offset_minutes,
        dense_rank() OVER (PARTITION BY user_key, row_key ORDER BY place) - 1 AS twin""",
    # arg_max passes over NULL, so a mark or an offset stands until a file gives another.
    counting="""
        SELECT user_key, taken_at, arg_max_null(centi, import_id) AS centi, source,
            coalesce(arg_max(disturbed, import_id), false) AS disturbed,
            arg_max(utc_offset_minutes, import_id) AS utc_offset_minutes,
            max(import_id) AS import_id
        FROM {chosen} GROUP BY user_key, taken_at, source, twin
        HAVING arg_max_null(centi, import_id) IS NOT NULL ORDER BY user_key, taken_at, twin""",
)

_KIND_CODE = " ".join(f"WHEN '{kind}' THEN {kind.traits.code}" for kind in EntryKind)
KIND_CODE = f"CASE kind {_KIND_CODE} END"
_DRUG = f"if(kind = 'medication', coalesce(list_position({list(DRUG_WORDS)}, word), 0), 0)"
NOON = "epoch(date + TIME '12:00')::BIGINT"

ENTRIES = RowTable(
    name="entries",
    versions="entry_versions",
    time="date",
    key=f"{NOON} * {KEYS_PER_SECOND} + {_DRUG} * {KEYS_PER_DRUG} + {KIND_CODE}",
    values="word, amount, end_date",
    as_version="",
    counting="""
        SELECT DISTINCT ON (user_key, row_key) * EXCLUDE (row_key, place)
        FROM {chosen} ORDER BY user_key, row_key, import_id DESC""",
)


def clear_keys(cursor: Cursor, name: str) -> None:
    """Makes an empty temporary table of row keys."""
    cursor.execute(f"CREATE OR REPLACE TEMP TABLE {name} (user_key INTEGER, row_key BIGINT)")


def hold_keys(cursor: Cursor, name: str, keys_by_user: Mapping[int, np.ndarray]) -> None:
    """Makes a temporary table of these row keys.

    Arrow data that was registered as a view would instead stay in memory until the commit.
    """
    clear_keys(cursor, name)
    if keys_by_user:
        users = np.repeat(list(keys_by_user), [len(keys) for keys in keys_by_user.values()])
        keys = np.concatenate(list(keys_by_user.values()))
        append(cursor, name, pa.table({"user_key": users, "row_key": keys}))


def around(cursor: Cursor, table: RowTable, keys: str) -> str:
    """A condition that zone maps can use, which holds for all rows in a table of keys."""
    dates = f"make_timestamp(row_key // {KEYS_PER_SECOND} * 1000000)::DATE"
    query = f"SELECT min(user_key), max(user_key), min({dates}), max({dates}) + 1 FROM {keys}"
    [(first_key, last_key, first, after)] = cursor.execute(query).fetchall()
    if first_key is None:
        return "false"
    times = f"{table.time} >= '{first}' AND {table.time} < '{after}'"
    return f"user_key BETWEEN {first_key} AND {last_key} AND {times}"
