"""Reading what the store holds on users."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace

import numpy as np

from core.entries import Entry, EntryKind
from core.models.estimates import analysis_version
from core.review.loading import Change, StoredUser
from core.signal.days import SUMMARY, day_edges, mornings, on_days
from core.store.database import Cursor, Store
from core.store.imported.history import revised_dates, withdrawn_dates
from core.store.limits import funnel_limits
from core.store.rows import among, groups
from core.types import Action, Decision, Readings, Refusal, Source, SuggestionKind, User

ANALYSIS_VERSION = "analysis_version"
SOURCES = tuple(Source)
ALL_DAYS = (np.datetime64("1800-01-01"), np.datetime64("2200-01-01"))
USER_COLUMNS = "user_id, age, height_cm, weight_kg, timezone, user_key"
ENTRY_COLUMNS = "date, kind, word, amount, end_date"
DECISION_COLUMNS = ", ".join(field.name for field in fields(Decision))
TIME_BITS = 40  # enough for any time in seconds
# A user and a source as one number.
SERIES = f"(user_key * {len(SOURCES)} + enum_code(source))"

# The first and last of some noon-to-noon days, by their mornings.
Days = tuple[np.datetime64 | dt.date, np.datetime64 | dt.date]


def find_user(store: Store, user_id: str) -> User:
    """The user with exactly this id. Refuses if there is none."""
    query = f"SELECT {USER_COLUMNS} FROM users WHERE user_id = ?"
    rows = store.read().execute(query, [user_id]).fetchall()
    if not rows:
        raise Refusal("This store has no user with that id.")
    return User(*rows[0])


def users(store: Store, keys: Sequence[int] | None = None) -> list[User]:
    """All users, or those with these keys, in order of key."""
    which = "true" if keys is None else among(keys)
    query = f"SELECT {USER_COLUMNS} FROM users WHERE {which} ORDER BY user_key"
    return [User(*row) for row in store.read().execute(query).fetchall()]


def readings(cursor: Cursor, days_by_user: Mapping[int, Days]) -> dict[int, list[Readings]]:
    """For each user key, her readings on those days from each source that has any."""
    result: dict[int, list[Readings]] = defaultdict(list)
    if not days_by_user:
        return result
    days = np.array(list(days_by_user.values()), "M8[D]")
    after, until = day_edges(days.min(), days.max())
    query = f"""SELECT {SERIES}, taken_at, centi, disturbed FROM readings
        WHERE {among(days_by_user)} AND taken_at > '{after}' AND taken_at <= '{until}'"""
    columns = [np.asarray(column) for column in cursor.execute(query).fetchnumpy().values()]
    place = columns[0].astype(np.int64) * 2**TIME_BITS + columns[1].view(np.int64)
    # Most often they come in order, and sorting in SQL would cost far more.
    if np.any(place[1:] < place[:-1]):
        order = np.argsort(place, kind="stable")
        columns = [column[order] for column in columns]
    for series, rows in groups(columns[0]):
        key, source = divmod(series, len(SOURCES))
        found = Readings(SOURCES[source], *(column[rows] for column in columns[1:]))
        if len(wanted := on_days(found, *days_by_user[key])):
            result[key].append(wanted)
    return result


def decisions(cursor: Cursor, keys: Sequence[int], after_id: int = 0) -> dict[int, list[Decision]]:
    """For each user key, her decisions after the given one, oldest first."""
    result: dict[int, list[Decision]] = defaultdict(list)
    query = f"""SELECT user_key, {DECISION_COLUMNS} FROM decisions
        WHERE {among(keys)} AND id > {after_id:d}"""
    for key, *values in cursor.execute(query).fetchall():
        raw = Decision(*values)
        kind = SuggestionKind(raw.suggestion) if raw.suggestion else None
        result[key].append(replace(raw, action=Action(raw.action), suggestion=kind))
    for log in result.values():
        log.sort(key=lambda decision: decision.id)
    return result


@contextmanager
def snapshot(store: Store) -> Iterator[Cursor]:
    """Sees the store as of one moment, so that caches and what they were made from agree."""
    with store.cursor() as cursor:
        yield cursor.begin()


def caches_are_of_this_version(cursor: Cursor) -> bool:
    """Whether the caches were made by the analysis as it is now."""
    query = f"SELECT value FROM meta WHERE name = '{ANALYSIS_VERSION}'"
    return cursor.execute(query).fetchall() == [(analysis_version(),)]


def stored_users(cursor: Cursor, people: Sequence[User]) -> list[StoredUser]:
    """All that the analysis of these users needs from the store. `cursor` is a snapshot."""
    limits = funnel_limits(cursor)
    result = {user.key: StoredUser(user, limits=limits) for user in people}
    query = f"SELECT user_key, {ENTRY_COLUMNS} FROM entries WHERE {among(result)}"
    for key, date, kind, *value in cursor.execute(query).fetchall():
        result[key].entries.append(Entry(date, EntryKind(kind), *value))
    for key, log in decisions(cursor, list(result)).items():
        result[key].decisions = log
    for key, dates in revised_dates(cursor, result).items():
        result[key].revised_dates = dates
    for key, dates in withdrawn_dates(cursor, result).items():
        result[key].withdrawn_bleeding = dates
    if caches_are_of_this_version(cursor):
        _add_caches(cursor, result)
        changes = _changes(cursor, list(result))
    else:
        changes = dict.fromkeys(result, Change(0, ALL_DAYS))
    fresh = readings(cursor, {key: change.days for key, change in changes.items() if change.days})
    for key, change in changes.items():
        result[key].change = replace(change, readings=fresh[key])
    return list(result.values())


def _add_caches(cursor: Cursor, into: Mapping[int, StoredUser]) -> None:
    query = f"SELECT {SERIES}, summary FROM days WHERE {among(into)}"
    series, blobs = cursor.execute(query).fetchnumpy().values()
    summaries = np.frombuffer(b"".join(blobs), SUMMARY)
    order = np.lexsort((summaries["day"], series))
    for number, rows in groups(np.asarray(series)[order]):
        key, source = divmod(number, len(SOURCES))
        into[key].summaries[SOURCES[source]] = summaries[order[rows]]
    query = f"SELECT user_key, cycle_start, findings FROM cycles WHERE {among(into)}"
    for key, _, results in sorted(cursor.execute(query).fetchall()):
        into[key].results.append(results)


def _changes(cursor: Cursor, keys: Sequence[int]) -> dict[int, Change]:
    query = f"""SELECT user_key, max(id), min(first_at), max(last_at) FROM pending
        WHERE {among(keys)} GROUP BY user_key"""
    return {
        key: Change(last_id, tuple(mornings(np.array([first, last], "M8[s]"))) if first else None)
        for key, last_id, first, last in cursor.execute(query).fetchall()
    }
