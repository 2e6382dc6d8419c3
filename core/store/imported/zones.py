"""Moving readings whose timestamps had offsets to their user's clock, when her zone changes."""

from collections.abc import Collection, Mapping

import numpy as np

from core.importers.tables import NO_OFFSET, SOURCES
from core.store.database import Cursor
from core.store.imported.tables import READINGS, clear_keys
from core.store.imported.versions import RowChanges, open_versions, renumber_twins, settle
from core.store.rows import among, append
from core.types import Source

INSTANT = "(taken_at - to_minutes(utc_offset_minutes))::TIMESTAMP"
# NULL for a user with no zone.
ZONE_OFFSET = f"""
    date_diff('minute', {INSTANT}, ({INSTANT} AT TIME ZONE 'UTC') AT TIME ZONE timezone)"""


def stamped_sources(rows: np.ndarray) -> list[Source]:
    """The sources of those among one user's imported readings whose timestamps had offsets."""
    codes = rows["source"][rows["written_offset"] != NO_OFFSET]
    return [SOURCES[code] for code in np.unique(codes)]


def note_stamped_offsets(
    cursor: Cursor, sources_by_number: Mapping[int, list[Source]], keys: np.ndarray, import_id: int
) -> None:
    """Records which of an import's readings are to follow their user's zone."""
    rows = [
        {"user_key": int(keys[number]), "source": str(source), "import_id": import_id}
        for number, sources in sources_by_number.items()
        for source in sources
    ]
    append(cursor, "stamped_offsets", rows)


def off_their_written_clock(cursor: Cursor, keys: Collection[int]) -> list[int]:
    """Those of these users with a reading that a zone, or another import, has moved."""
    query = f"""SELECT DISTINCT user_key FROM reading_versions
        WHERE {among(keys)} AND written_offset_minutes != utc_offset_minutes"""
    return [key for (key,) in cursor.execute(query).fetchall()]


def follow_zones(
    cursor: Cursor, keys: Collection[int], except_import: int = -1
) -> list[RowChanges]:
    """Moves these users' readings to their zones, or with none to the clock they were written in.

    The rows of `except_import` were put on her clock as they were read.
    """
    if not keys:
        return []
    with_offset = f"""JOIN (SELECT user_key, timezone FROM users) USING (user_key)
        WHERE {among(keys)} AND utc_offset_minutes IS NOT NULL"""
    clear_keys(cursor, "unsettled")
    cursor.execute(f"""
        INSERT INTO unsettled SELECT user_key, {READINGS.key} FROM readings
        SEMI JOIN stamped_offsets USING (user_key, source) {with_offset}
            AND import_id != {except_import:d} AND {ZONE_OFFSET} != utc_offset_minutes""")
    open_versions(cursor, READINGS)
    # The versions of one reading move together, so that it is never doubled.
    reading = f"PARTITION BY user_key, source, {INSTANT}"
    follows_zone = f"bool_or(is_stamped) OVER ({reading})"
    first_written = f"first_value(written_offset_minutes) OVER ({reading} ORDER BY import_id)"
    cursor.execute(f"""
        CREATE OR REPLACE TEMP TABLE moves AS
        SELECT reading_versions.rowid AS place, user_key, source, {READINGS.key} AS old_key,
            coalesce(if({follows_zone}, {ZONE_OFFSET}, NULL), {first_written}) AS new_offset,
            ({INSTANT} + to_minutes(new_offset))::TIMESTAMP_S AS new_time
        FROM reading_versions
        LEFT JOIN (SELECT *, true AS is_stamped FROM stamped_offsets)
            USING (user_key, source, import_id)
        {with_offset} QUALIFY new_offset != utc_offset_minutes""")
    cursor.execute(f"""
        INSERT INTO unsettled SELECT user_key, old_key FROM moves
        UNION SELECT user_key, {READINGS.key} FROM (SELECT *, new_time AS taken_at FROM moves)""")
    open_versions(cursor, READINGS)
    cursor.execute("""
        UPDATE reading_versions SET taken_at = new_time, utc_offset_minutes = new_offset
        FROM moves WHERE reading_versions.rowid = place""")
    _tell_twins_apart(cursor)
    return settle(cursor, READINGS)


def _tell_twins_apart(cursor: Cursor) -> None:
    """Of two readings at one time on the clock, the one with the larger offset came first."""
    moved = "user_key IN (SELECT user_key FROM moves)"
    cursor.execute(f"""
        UPDATE reading_versions SET twin = number FROM (
            SELECT rowid AS place, dense_rank() OVER (
                PARTITION BY user_key, taken_at, source ORDER BY utc_offset_minutes DESC
            ) - 1 AS number
            FROM reading_versions WHERE {moved} AND utc_offset_minutes IS NOT NULL
        ) WHERE rowid = place AND twin != number""")
    renumber_twins(cursor, moved)
