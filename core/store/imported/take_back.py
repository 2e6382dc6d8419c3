"""Taking an import out of the store, as if it had never been made."""

import datetime as dt
from dataclasses import dataclass

from core.store.database import Cursor, utc_now
from core.store.frozen.aside import keep_aside
from core.store.goals import goals_of
from core.store.imported.diaries import remove_diaries
from core.store.imported.history import keep_revisions
from core.store.imported.repeats import pass_on
from core.store.imported.tables import ENTRIES, READINGS, RowTable, clear_keys
from core.store.imported.users import remove_unheld, settle_details
from core.store.imported.versions import RowChanges, mark_pending, renumber_twins, settle
from core.store.imported.zones import follow_zones, off_their_written_clock
from core.store.rows import among
from core.types import Refusal


@dataclass(frozen=True)
class Removal:
    """What taking an import out did. Users are named by their keys."""

    user_ids: dict[int, str]  # of all whom it met
    readings: list[RowChanges]
    entries: list[RowChanges]
    moved_readings: list[RowChanges]  # to the clock of another zone
    restored_bleeding: dict[int, list[dt.date]]  # days that no longer count as withdrawn
    labels: int
    other_details: list[int]
    gone: list[int]
    later_imports: dict[int, int]  # how many of its rows each one holds too


def remove_import(cursor: Cursor, import_id: int) -> Removal:
    """Removes all that an import said, and derives what counts from the others."""
    query = """UPDATE imports SET taken_back_at = ? WHERE id = ? AND taken_back_at IS NULL
        RETURNING id"""
    if not cursor.execute(query, [utc_now(), import_id]).fetchall():
        raise Refusal(f"There is no import {import_id}, or it has been taken back already.")
    own = f"import_id = {import_id:d}"
    query = f"""SELECT user_key, user_id FROM users WHERE user_key IN (
        SELECT user_key FROM user_versions WHERE {own}
        UNION SELECT user_key FROM labels WHERE {own})"""
    user_ids = dict(cursor.execute(query).fetchall())

    keep_revisions(cursor, user_ids, import_id)
    later_imports: dict[int, int] = {}
    keep_aside(cursor, f"FROM readings WHERE {own}", import_id)
    readings = _remove_rows(cursor, READINGS, import_id, later_imports)
    entries = _remove_rows(cursor, ENTRIES, import_id, later_imports)
    renumber_twins(cursor, among(user_ids))
    restored_bleeding = remove_diaries(cursor, import_id)
    query = f"SELECT DISTINCT user_key FROM user_versions WHERE {own}"
    met = [key for (key,) in cursor.execute(query).fetchall()]
    goals_before = goals_of(cursor, met)
    for table in "repeats", "user_versions", "stamped_offsets":
        cursor.execute(f"DELETE FROM {table} WHERE {own}")
    [(labels,)] = cursor.execute(f"DELETE FROM labels WHERE {own}").fetchall()

    gone = remove_unheld(cursor, met)
    details = settle_details(cursor, met)
    goals_after = goals_of(cursor, set(met).difference(gone))
    other_goals = [key for key, goals in goals_after.items() if goals != goals_before[key]]
    moved = follow_zones(cursor, {*details.zone, *off_their_written_clock(cursor, met)})
    return Removal(
        user_ids,
        readings,
        entries,
        moved,
        restored_bleeding,
        labels,
        sorted({*details.any_detail, *other_goals}),
        gone,
        later_imports,
    )


def _remove_rows(
    cursor: Cursor, table: RowTable, import_id: int, later_imports: dict[int, int]
) -> list[RowChanges]:
    """Adds to `later_imports` the rows that stay because one of those holds them too."""
    own = f"import_id = {import_id:d}"
    clear_keys(cursor, "unsettled")
    cursor.execute(f"""
        INSERT INTO unsettled SELECT DISTINCT user_key, {table.key}
        FROM {table.versions} WHERE {own};
        DELETE FROM {table.versions} WHERE {own}""")
    query = f"""
        SELECT import_id, count(*)
        FROM (SELECT *, {table.key} AS row_key FROM {table.versions} WHERE import_id > ?)
        SEMI JOIN unsettled USING (user_key, row_key) GROUP BY import_id"""
    newer_versions = cursor.execute(query, [import_id]).fetchall()
    changes = settle(cursor, table)
    for later, count in [*newer_versions, *pass_on(cursor, table, import_id).items()]:
        later_imports[later] = later_imports.get(later, 0) + count

    query = f"""
        SELECT user_key, min({table.time})::TIMESTAMP, max({table.time})::TIMESTAMP, count(*), 0
        FROM {table.name} WHERE {own} GROUP BY user_key"""
    removed = [RowChanges(*row) for row in cursor.execute(query).fetchall()]
    cursor.execute(f"DELETE FROM {table.name} WHERE {own}")
    mark_pending(cursor, table, removed)
    return [*changes, *removed]
