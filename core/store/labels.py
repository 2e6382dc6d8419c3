"""Sets of labels from outside, each under its scorer's name."""

import datetime as dt
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from core.amendments import amend
from core.entries import Entry, EntryKind
from core.labels import DatedLabel
from core.models.estimates import digest
from core.store import records
from core.store.database import Cursor, Store
from core.store.decisions import NOT_UNDONE
from core.store.rows import among, append
from core.types import DAY

LabelsByUser = Mapping[int, Sequence[DatedLabel]]  # by user's key

NO_IMPORT = 0  # the import_id of the demo's truth, and of blind readers' answers
# Format 1 kept that truth as one setting: ovulation days, by a hash of the user's id and the start.
HASHED_TRUTH = "simulated_truth"
HASHED_TRUTH_MARGIN_DAYS = 400  # a true start is no farther than this from her entries


def add_labels(cursor: Cursor, scorer: str, import_id: int, labels: LabelsByUser) -> None:
    """Stores labels beside the scorer's earlier ones."""
    rows = [
        {
            "user_key": user_key,
            "import_id": import_id,
            "scorer": scorer,
            "cycle_start": label.cycle_start,
            "ovulation_date": label.ovulation_date,
            "chance_dates": list(label.chances),
            "chances": list(label.chances.values()),
        }
        for user_key, hers in labels.items()
        for label in hers
    ]
    append(cursor, "labels", rows)


def unhash_truth(store: Store, scorer: str) -> None:
    """Turns the truth of a format-1 demo into labels. SQL lacks the hash, so no migration can."""
    if store.setting(HASHED_TRUTH) is None:
        return
    with store.write() as cursor:
        days = json.loads(store.setting(HASHED_TRUTH) or "{}")
        query = """SELECT user_key, user_id, min(date), max(date)
            FROM entries JOIN users USING (user_key) GROUP BY ALL"""
        truth = defaultdict(list)
        margin = HASHED_TRUTH_MARGIN_DAYS
        for user_key, user_id, first, last in cursor.execute(query).fetchall():
            for offset in range(-margin, (last - first).days + margin):
                start = first + offset * DAY
                day = days.get(digest(user_id, start.isoformat()))
                if day is not None:
                    ovulation = start + (day - 1) * DAY if day else None
                    truth[user_key].append(DatedLabel(start, ovulation))
        add_labels(cursor, scorer, NO_IMPORT, truth)
        cursor.execute("DELETE FROM meta WHERE name = ?", [HASHED_TRUTH])


def stored_scorers(store: Store) -> list[str]:
    """The names under which labels are stored, in order."""
    rows = store.read().execute("SELECT DISTINCT scorer FROM labels ORDER BY 1").fetchall()
    return [name for (name,) in rows]


def stored_labels(store: Store, scorer: str, keys: Sequence[int] | None = None) -> LabelsByUser:
    """The latest version of each of a scorer's labels, for these users or for all."""
    query = f"""
        SELECT user_key, cycle_start, ovulation_date, chance_dates, chances, import_id FROM labels
        WHERE scorer = ? AND {"true" if keys is None else among(keys)}
        QUALIFY import_id = max(import_id) OVER (PARTITION BY user_key, cycle_start)
        ORDER BY user_key, cycle_start
    """
    result = defaultdict(list)
    rows = store.read().execute(query, [scorer]).fetchall()
    for user_key, start, ovulation, dates, chances, import_id in rows:
        by_date = dict(zip(dates, chances, strict=True))
        result[user_key].append(DatedLabel(start, ovulation, by_date, import_id))
    return dict(result)


def ovulation_dates(store: Store, scorer: str) -> LabelsByUser:
    """A scorer's labels for all users, without the daily chances, which can be millions."""
    query = """
        SELECT user_key, cycle_start, arg_max_null(ovulation_date, import_id) FROM labels
        WHERE scorer = ? GROUP BY user_key, cycle_start
    """
    result = defaultdict(list)
    for user_key, start, ovulation in store.read().execute(query, [scorer]).fetchall():
        result[user_key].append(DatedLabel(start, ovulation))
    return dict(result)


def kinds_on_record(store: Store) -> set[EntryKind]:
    """The kinds of entry that have been imported or typed in for any user."""
    query = f"""SELECT kind FROM entries
        UNION SELECT subject FROM decisions WHERE action = 'add_entry' AND {NOT_UNDONE}"""
    rows = store.read().execute(query).fetchall()
    return {EntryKind(kind) for (kind,) in rows}


def entry_dates(store: Store, kind: EntryKind) -> dict[int, list[dt.date]]:
    """By user's key, the dates of her entries of one kind as amended, in order."""
    query = "SELECT user_key, list(date ORDER BY date) FROM entries WHERE kind = ? GROUP BY 1"
    result = dict(store.read().execute(query, [kind.value]).fetchall())
    query = "SELECT DISTINCT user_key FROM decisions SEMI JOIN users USING (user_key)"
    amended = store.read().execute(f"{query} WHERE subject = ?", [kind.value]).fetchall()
    for key, log in records.decisions(store.read(), [key for (key,) in amended]).items():
        imported = [Entry(date, kind) for date in result.get(key, ())]
        result[key] = [each.date for each in amend(imported, log).entries if each.kind is kind]
    return result
