"""The log of imports' diaries, and the totals that follow from it.

An import adds its diaries to the totals. Only a take-back reads the log, which grows every night.
"""

import datetime as dt
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from core.importers.merging.diaries import Diaries, Diary, DiaryTotals
from core.store.database import Cursor
from core.store.imported.users import mark_users_pending
from core.store.rows import among, append


def add_diaries(cursor: Cursor, diaries: Diaries, keys: np.ndarray, import_id: int) -> None:
    """Stores the bleeding that an import held. It may withdraw a period though no row changes."""
    added = [(int(keys[number]), diary) for number, diary in diaries]
    added.sort(key=lambda pair: (pair[0], pair[1].layout))  # as a take-back reads them
    rows = [{"user_key": key, "import_id": import_id, **vars(diary)} for key, diary in added]
    append(cursor, "diaries", rows)
    before = _stored_totals(cursor, {key for key, _ in added})
    after = {key: totals.copy() for key, totals in before.items()}
    for key, diary in added:
        after[key].add(diary)
    _save_totals(cursor, before, after)


def remove_diaries(cursor: Cursor, import_id: int) -> dict[int, list[dt.date]]:
    """Returns, by key, the days of bleeding that only this import withdrew."""
    query = "DELETE FROM diaries WHERE import_id = ? RETURNING user_key"
    keys = {key for (key,) in cursor.execute(query, [import_id]).fetchall()}
    before = _stored_totals(cursor, keys)
    after = {key: DiaryTotals() for key in keys}
    for key, diary in _logged(cursor, keys):
        after[key].add(diary)
    _save_totals(cursor, before, after)
    restored = {key: sorted(before[key].withdrawn - after[key].withdrawn) for key in sorted(keys)}
    return {key: dates for key, dates in restored.items() if dates}


def _logged(cursor: Cursor, keys: Collection[int]) -> Iterable[tuple[int, Diary]]:
    """These users' diaries, oldest first, without holding them all in memory."""
    cursor.execute(f"""SELECT user_key, layout, first_date, last_date, is_daily, bleeding
        FROM diaries WHERE {among(keys)} ORDER BY import_id, user_key, layout""")
    for key, *values in iter(cursor.fetchone, None):
        yield key, Diary(*values)


def _stored_totals(cursor: Cursor, keys: Collection[int]) -> dict[int, DiaryTotals]:
    found = {key: DiaryTotals() for key in keys}
    query = f"SELECT user_key, layout, held, withdrawn FROM diary_totals WHERE {among(keys)}"
    for key, layout, held, withdrawn in cursor.execute(query).fetchall():
        found[key].held[layout] = frozenset(held)
        found[key].withdrawn.update(withdrawn)
    return found


def _save_totals(
    cursor: Cursor, before: Mapping[int, DiaryTotals], after: Mapping[int, DiaryTotals]
) -> None:
    changed = [key for key in sorted(after) if after[key] != before[key]]
    cursor.execute(f"DELETE FROM diary_totals WHERE {among(changed)}")
    rows = [
        {
            "user_key": key,
            "layout": layout,
            "held": sorted(held),
            "withdrawn": sorted(held & after[key].withdrawn),
        }
        for key in changed
        for layout, held in after[key].held.items()
    ]
    append(cursor, "diary_totals", rows)
    mark_users_pending(
        cursor, [key for key in changed if after[key].withdrawn != before[key].withdrawn]
    )
