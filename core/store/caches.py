"""Writing what was computed, and knowing what is out of date."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from core.models.estimates import VERSION
from core.review.analysis import Analysis, ReviewedCycle
from core.review.loading import CYCLE_RESULTS, Change
from core.signal.days import SUMMARY
from core.store.database import Store
from core.store.records import ALL_DAYS, ANALYSIS_VERSION, caches_are_of_this_version
from core.store.rows import among, append


def cycle_row(user_key: int, reviewed: ReviewedCycle) -> dict:
    question = reviewed.verdict.question
    return {
        "user_key": user_key,
        "cycle_start": reviewed.cycle.start,
        "last_day": reviewed.cycle.last_day,
        "length_days": reviewed.cycle.length_days,
        "density": reviewed.results.density,
        "status": reviewed.status,
        "flags": ";".join(reviewed.flags),
        "ovulation_date": reviewed.ovulation_date,
        "ovulation_by": reviewed.label,
        "p_anovulatory": reviewed.results.estimates.recommended.p_anovulatory,
        "unusable": reviewed.unusable,
        "priority": float(reviewed.priority),
        "unremarkable": reviewed.unremarkable,
        "suggested": ";".join(suggestion.kind for suggestion in reviewed.suggestions),
        "asked_by": question.account if question else None,
        "forecast_key": reviewed.results.estimates.forecast_key,
        "findings": CYCLE_RESULTS.dump_json(reviewed.results).decode(),
    }


def save_changed_cycles(store: Store, before: Analysis, after: Analysis) -> None:
    key = after.record.user.key
    old, new = (
        {reviewed.cycle.start: reviewed for reviewed in each.cycles} for each in (before, after)
    )
    changed = [start for start in old | new if old.get(start) != new.get(start)]
    if changed:
        starts = ", ".join(f"'{start}'" for start in changed)
        with store.write() as cursor:
            cursor.execute(f"DELETE FROM cycles WHERE {among([key])} AND cycle_start IN ({starts})")
            append(
                cursor, "cycles", [cycle_row(key, new[start]) for start in changed if start in new]
            )


@dataclass(frozen=True)
class Refreshed:
    """One user's new caches as rows, and what they were made from."""

    user_key: int
    last_pending_id: int
    last_decision_id: int
    changed_days: tuple[np.datetime64, np.datetime64] | None
    days: list[pa.Table]
    cycles: list[dict]


def refreshed(analysis: Analysis, change: Change) -> Refreshed:
    record, days = analysis.record, []
    for source, summaries in record.summaries.items():
        new = summaries[change.covers(summaries["day"])]
        blobs = pa.Array.from_buffers(
            pa.binary(SUMMARY.itemsize), len(new), [None, pa.py_buffer(new.tobytes())]
        )
        keys, sources = pa.repeat(record.user.key, len(new)), pa.repeat(source.value, len(new))
        days.append(
            pa.table(
                {"user_key": keys, "source": sources, "day": new["day"].copy(), "summary": blobs}
            )
        )
    cycles = [cycle_row(record.user.key, reviewed) for reviewed in analysis.cycles]
    return Refreshed(
        record.user.key, change.last_id, record.last_decision_id, change.days, days, cycles
    )


def publish(store: Store, batch: Sequence[Refreshed]) -> None:
    """Users whose data or decisions have moved on meanwhile are left pending."""
    with store.write() as cursor:
        which = among(each.user_key for each in batch)
        pending, decided = (
            dict(
                cursor.execute(
                    f"SELECT user_key, max(id) FROM {table} WHERE {which} GROUP BY 1"
                ).fetchall()
            )
            for table in ("pending", "decisions")
        )
        current = [
            each
            for each in batch
            if (pending.get(each.user_key), decided.get(each.user_key, 0))
            == (each.last_pending_id, each.last_decision_id)
        ]
        which = among(each.user_key for each in current)
        cursor.execute(f"DELETE FROM pending WHERE {which}; DELETE FROM cycles WHERE {which}")
        append(cursor, "cycles", [row for each in current for row in each.cycles])
        spans = [
            f"({each.user_key}, DATE '{days[0]}', DATE '{days[1]}')"
            for each in current
            if (days := each.changed_days)
        ]
        if spans:
            cursor.execute(
                f"""DELETE FROM days USING (VALUES {", ".join(spans)}) changed(changed_key, first_day, last_day)
                WHERE {which} AND user_key = changed_key AND day BETWEEN first_day AND last_day"""
            )
        if tables := [table for each in current for table in each.days]:
            append(cursor, "days", pa.concat_tables(tables).combine_chunks())


def expire_other_versions(store: Store) -> None:
    if not caches_are_of_this_version(store.read()):
        with store.write() as cursor:
            cursor.execute("DELETE FROM days; DELETE FROM cycles")
            everything = f"SELECT user_key, '{ALL_DAYS[0]}', '{ALL_DAYS[1]}' FROM users"
            cursor.execute(f"INSERT INTO pending (user_key, first_at, last_at) {everything}")
            store.set_setting(ANALYSIS_VERSION, VERSION)


def pending_users(store: Store) -> list[int]:
    """The keys of users whose rows in `cycles` are missing or out of date."""
    source = "pending" if caches_are_of_this_version(store.read()) else "users"
    return [
        key
        for (key,) in store.read()
        .execute(f"SELECT DISTINCT user_key FROM {source} ORDER BY 1")
        .fetchall()
    ]


def unforecast_cycles(store: Store, version: str) -> dict[int, list[dt.date]]:
    """By user key, the starts of the cycles whose forecasts are missing or out of date."""
    query = """SELECT user_key, list(cycle_start) FROM cycles
        ANTI JOIN (SELECT user_key, forecast_key FROM forecasts WHERE version = ?) USING (user_key, forecast_key)
        GROUP BY 1 ORDER BY 1"""
    return dict(store.read().execute(query, [version]).fetchall())


def stored_forecasts(store: Store, keys: Sequence[int], version: str) -> Mapping[str, bytes]:
    """By forecast key."""
    query = f"SELECT forecast_key, payload FROM forecasts WHERE {among(keys)} AND version = ?"
    return dict(store.read().execute(query, [version]).fetchall())


def save_forecasts(
    store: Store, version: str, made: Sequence[tuple[int, dt.date, str, bytes]]
) -> None:
    """Each is a user key, a cycle start, a forecast key and the payload. Those that no cycle needs any more go."""
    rows = [
        {
            "user_key": user_key,
            "cycle_start": start,
            "forecast_key": key,
            "version": version,
            "payload": payload,
        }
        for user_key, start, key, payload in made
    ]
    which = among({user_key for user_key, *_ in made})
    with store.write() as cursor:
        replaced = "version != ? OR forecast_key IN ?"
        cursor.execute(
            f"DELETE FROM forecasts WHERE {which} AND ({replaced})",
            [version, [row[2] for row in made]],
        )
        append(cursor, "forecasts", rows)
        needed = f"SELECT forecast_key FROM cycles WHERE {which}"
        cursor.execute(f"DELETE FROM forecasts WHERE {which} AND forecast_key NOT IN ({needed})")
