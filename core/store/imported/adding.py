"""Writing an import's merged rows. `keys` has the key for each user's number."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from core.importers.merging.readings import NO_VALUE
from core.importers.merging.rows import Merged, entry_keys, reading_keys
from core.importers.merging.staging import joined, user_edges
from core.importers.tables import ENTRY, KINDS, NO_OFFSET, READING, SOURCES
from core.store.database import Cursor
from core.store.imported.lookups import as_arrow
from core.store.imported.repeats import note_repeats
from core.store.imported.tables import ENTRIES, READINGS, RowTable, hold_keys
from core.store.imported.versions import add_pending, open_versions, settle

# From its place in SOURCES, which is far quicker than from its name.
SOURCE = f"({list(map(str, SOURCES))}::reading_source[])[source + 1]"
OFFSET = f'nullif("offset", {NO_OFFSET})'
# A time that was written in UTC says nothing of her clock.
WRITTEN_OFFSET = f"if(written_offset IN (0, {NO_OFFSET}), {OFFSET}, written_offset)"
ENTRY_COLUMNS = """user_key, taken_at::DATE, kind, {import_id}, word,
    if(isnan(amount), NULL, amount), taken_at::DATE + nullif(days, 0)::INTEGER - 1"""


def add_readings(
    cursor: Cursor, merged: Mapping[int, Merged], keys: np.ndarray, import_id: int
) -> None:
    """Stores the readings of some users, by their numbers in rising order."""
    new = joined([each.new for each in merged.values()], READING)
    if len(new):
        columns = f"user_key, taken_at, centi, {SOURCE}, disturbed, {OFFSET}, {import_id}"
        cursor.from_arrow(_readings(new, keys)).project(columns).insert_into("readings")
        edges = user_edges(new)
        firsts, lasts = as_arrow(new[edges[:-1]], keys), as_arrow(new[edges[1:] - 1], keys)
        add_pending(cursor, firsts.append_column("last_at", lasts["taken_at"]))
    _note_repeats(cursor, READINGS, merged, keys, import_id)
    versions = joined([each.versions for each in merged.values()], READING)
    if len(versions):
        unsettled = {keys[number]: reading_keys(each.versions) for number, each in merged.items()}
        hold_keys(cursor, "unsettled", unsettled)
        open_versions(cursor, READINGS)
        twins = np.concatenate([each.twins for each in merged.values()])
        rows = _readings(versions, keys, "can_mark", "written_offset").append_column(
            "twin", [twins]
        )
        columns = f"""user_key, taken_at, nullif(centi, {NO_VALUE}), {SOURCE},
            if(can_mark OR disturbed, disturbed, NULL), {OFFSET}, {import_id},
            {WRITTEN_OFFSET}, twin"""
        cursor.from_arrow(rows).project(columns).insert_into("reading_versions")
        settle(cursor, READINGS)


def add_entries(
    cursor: Cursor, merged: Mapping[int, Merged], keys: np.ndarray, import_id: int
) -> None:
    """Stores the entries of some users, by their numbers in rising order."""
    columns = ENTRY_COLUMNS.format(import_id=import_id)
    new = joined([each.new for each in merged.values()], ENTRY)
    if len(new):
        cursor.from_arrow(_entries(new, keys)).project(columns).insert_into("entries")
        users = keys[np.unique(new["user"])]
        no_times = pa.nulls(len(users), pa.timestamp("s"))
        add_pending(cursor, pa.table({"key": users, "first": no_times, "last": no_times}))
    _note_repeats(cursor, ENTRIES, merged, keys, import_id)
    versions = joined([each.versions for each in merged.values()], ENTRY)
    if len(versions):
        unsettled = {keys[number]: entry_keys(each.versions) for number, each in merged.items()}
        hold_keys(cursor, "unsettled", unsettled)
        open_versions(cursor, ENTRIES)
        cursor.from_arrow(_entries(versions, keys)).project(columns).insert_into("entry_versions")
        settle(cursor, ENTRIES)


def _note_repeats(
    cursor: Cursor, table: RowTable, merged: Mapping[int, Merged], keys: np.ndarray, import_id: int
) -> None:
    repeated = {int(keys[number]): each.repeated_keys for number, each in merged.items()}
    note_repeats(cursor, table, import_id, repeated)


def _readings(rows: np.ndarray, keys: np.ndarray, *more: str) -> pa.Table:
    return as_arrow(rows, keys, "centi", "source", "disturbed", "offset", *more)


def _entries(rows: np.ndarray, keys: np.ndarray) -> pa.Table:
    kinds = [KINDS[code] for code in rows["kind"].tolist()]
    places = zip(kinds, rows["word"].tolist(), strict=True)
    words = [kind.traits.words[place - 1] if place else "" for kind, place in places]
    table = as_arrow(rows, keys, "amount", "days")
    return table.append_column("kind", pa.array(kinds)).append_column("word", pa.array(words))
