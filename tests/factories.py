"""Small records with known answers, in memory or in a store."""

import datetime as dt
from dataclasses import replace

import numpy as np
import pyarrow as pa

from core.entries import Entry, EntryKind
from core.importers.merging.users import ImportedUsers
from core.record import build_record
from core.review.analysis import analyse
from core.review.decisions import seen_in
from core.review.results import find
from core.services.analysis.users import analysis_of
from core.services.review.decisions import decide
from core.signal.days import summarise
from core.store.imported.users import new_keys, save_users
from core.store.rows import append
from core.types import DAY, Decision, Readings, Source, User

FIRST = dt.date(2025, 3, 1)


def on(day):
    """The date of this day of the record, from 1."""
    return FIRST + (day - 1) * DAY


def ring(lengths=(28, 28, 28), luteal_days=13, shift=0.35, noise=0.03, seed=0):
    """Five-minute readings with a rhythm, and a rise half done two mornings after ovulation."""
    days = np.arange(sum(lengths) * 288) / 288
    celsius = (
        36.9
        - 0.35 * np.cos(2 * np.pi * (days - 3.5 / 24))
        + np.random.default_rng(seed).normal(0, noise, len(days))
    )
    for end in np.cumsum(lengths):
        ovulation = end - luteal_days - 1
        celsius += shift * np.interp(
            days, [ovulation + 0.7, ovulation + 3.2, end - 0.5, end + 1], [0, 1, 1, 0]
        )
    times = np.datetime64(FIRST, "s") + np.arange(len(days)) * 300
    return Readings(
        Source.CORE, times, (celsius * 100).round().astype(np.int16), np.zeros(len(days), bool)
    )


def thermometer(celsius, source=Source.BASAL):
    """One reading each morning from FIRST; None leaves one out."""
    values = np.array(celsius, float)
    times = np.datetime64(FIRST, "s") + np.arange(len(values)) * 86_400 + 6 * 3600
    kept = np.isfinite(values)
    return Readings(
        source,
        times[kept],
        (values[kept] * 100).round().astype(np.int16),
        np.zeros(kept.sum(), bool),
    )


def during(readings, first_day, last_day):
    return (readings.times >= np.datetime64(on(first_day))) & (
        readings.times < np.datetime64(on(last_day + 1))
    )


def warmed(readings, first_day, last_day, celsius):
    centi = readings.centi + during(readings, first_day, last_day) * round(celsius * 100)
    return replace(readings, centi=centi.astype(np.int16))


def menstruation(*days):
    return [Entry(on(day), EntryKind.MENSTRUATION) for day in days]


def diary(periods=(1, 29, 57), days=84, warmer=0.0, **changed):
    """CSV with a row for each morning. `day_12=(36.9, "x")` gives one its value and mark."""
    lines = ["date,temperature,disturbed,menstruation"]
    for day in range(1, days + 1):
        usual = 36.4 + warmer + 0.4 * ((day - 1) % 28 >= 15) + day % 3 / 100
        celsius, mark = changed.get(f"day_{day}", (None, ""))
        bleeds = any(0 <= day - start < 4 for start in periods)
        lines.append(f"{on(day)},{celsius or usual:.2f},{mark},{'yes' * bleeds}")
    return "\n".join(lines)


def record_of(*readings, entries):
    return build_record(User("U"), entries, [], {each.source: summarise(each) for each in readings})


def analysed(*readings, entries):
    record = record_of(*readings, entries=entries)
    return analyse(record, find(record))


def add_user(store, user_id, readings=None, entries=()):
    """Stores rows as an import numbered 0 would, for a new user or a known one."""
    find = "SELECT user_key FROM users WHERE user_id = ?"
    with store.long_write() as cursor:
        if not cursor.execute(find, [user_id]).fetchall():
            details = {"age": 31, "height_cm": 168, "weight_kg": 62}
            users = ImportedUsers([], (), lambda ids: set(), None)
            users.add_details(users.numbers([user_id], [0])[0], User(user_id, **details))
            save_users(cursor, users, new_keys(cursor, 1), import_id=0)
        [(key,)] = cursor.execute(find, [user_id]).fetchall()
        places = [
            {"key": key, "date": each.date, "kind": each.kind, "import": 0} for each in entries
        ]
        append(
            cursor,
            "entries",
            [place | vars(each) for place, each in zip(places, entries, strict=True)],
        )
        span = [None, None]
        if readings is not None:
            rows = len(readings)
            columns = {
                "user_key": pa.repeat(key, rows),
                "taken_at": readings.times,
                "centi": readings.centi,
                "source": pa.repeat(readings.source.value, rows),
                "disturbed": readings.disturbed,
                "utc_offset_minutes": pa.nulls(rows),
                "import_id": pa.repeat(0, rows),
            }
            append(cursor, "readings", pa.table(columns))
            span = readings.times[[0, -1]].tolist()
        cursor.execute(
            "INSERT INTO pending (user_key, first_at, last_at) VALUES (?, ?, ?)", [key, *span]
        )


def act(store, user_id, action, date, account="reviewer", **details):
    """A decision by someone who is looking at the current state."""
    seen = seen_in(analysis_of(store, user_id))
    return decide(store, account, user_id, Decision(action, date, **details), seen)
