"""Writing what was computed, and knowing what is out of date."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa

from core.models.estimates import RECOMMENDED_VERSION, analysis_version
from core.review.analysis import Analysis, Provenance, ReviewedCycle
from core.review.corrected import labelled_by
from core.review.loading import CYCLE_RESULTS, Change
from core.review.priority import is_unremarkable, priority
from core.review.summary import has_counted_length, shift_celsius
from core.signal.days import SUMMARY
from core.store.database import Cursor, Store
from core.store.failures import STANDING, Inputs, Stage, inputs_of
from core.store.frozen.view import FrozenStore
from core.store.kept import Topic
from core.store.records import ALL_DAYS, ANALYSIS_VERSION, caches_are_of_this_version
from core.store.rows import among, append
from core.types import Source

QUESTIONS: Topic = "questions"  # the cycles on which someone has asked for a second look


@dataclass(frozen=True)
class Refreshed:
    """One user's new caches as rows, and what they were made from."""

    user_key: int
    inputs: Inputs
    changed_days: tuple[np.datetime64, np.datetime64] | None
    days: list[pa.Table]
    cycles: list[dict]


@dataclass(frozen=True)
class ForecastRow:
    """One cycle's forecasts as the table `forecasts` holds them."""

    user_key: int
    cycle_start: dt.date
    forecast_key: str
    version: str
    payload: bytes


def cycle_row(user_key: int, reviewed: ReviewedCycle) -> dict:
    """A cycle as a row of the table `cycles`, in the order of its columns."""
    question = reviewed.verdict.question
    return {
        "user_key": user_key,
        "cycle_start": reviewed.cycle.start,
        "last_day": reviewed.cycle.last_day,
        "length_days": reviewed.cycle.length_days,
        "length_counts": has_counted_length(reviewed),
        "density": reviewed.results.density,
        "status": reviewed.status,
        "flags": ";".join(reviewed.flags),
        "ovulation_date": reviewed.ovulation_date,
        "ovulation_by": reviewed.provenance,
        "labelled_by": labelled_by(reviewed),
        "model_version": _model_version(reviewed),
        "p_anovulatory": reviewed.results.estimates.recommended.p_anovulatory,
        "shift_celsius": shift_celsius(reviewed),
        "unusable": reviewed.unusable,
        "priority": float(priority(reviewed)),
        "unremarkable": is_unremarkable(reviewed),
        "suggested": ";".join(suggestion.kind for suggestion in reviewed.suggestions),
        "asked_by": question.account if question else None,
        "forecast_key": reviewed.results.estimates.forecast_key,
        "findings": CYCLE_RESULTS.dump_json(reviewed.results).decode(),
    }


def save_changed_cycles(store: Store, before: Analysis, after: Analysis) -> None:
    """Rewrites the rows of those of her cycles that a decision changed."""
    key = after.record.user.key
    old = {reviewed.cycle.start: reviewed for reviewed in before.cycles}
    new = {reviewed.cycle.start: reviewed for reviewed in after.cycles}
    changed = [start for start in old | new if old.get(start) != new.get(start)]
    if not changed:
        return
    starts = ", ".join(f"'{start}'" for start in changed)
    rows = [cycle_row(key, new[start]) for start in changed if start in new]
    versions = [cycles[start] for cycles in (old, new) for start in changed if start in cycles]
    is_asked_about = any(each.verdict.question for each in versions)
    with store.write(touches=[QUESTIONS] if is_asked_about else []) as cursor:
        cursor.execute(f"DELETE FROM cycles WHERE {among([key])} AND cycle_start IN ({starts})")
        append(cursor, "cycles", rows)


def refreshed(analysis: Analysis, change: Change) -> Refreshed:
    """The rows that bring her caches up to this analysis."""
    record = analysis.record
    key = record.user.key
    days = [
        _day_rows(key, source, summaries[change.covers(summaries["day"])])
        for source, summaries in record.summaries.items()
    ]
    cycles = [cycle_row(key, reviewed) for reviewed in analysis.cycles]
    inputs = Inputs(change.last_id, record.last_decision_id)
    return Refreshed(key, inputs, change.days, days, cycles)


def publish(store: Store, batch: Sequence[Refreshed]) -> None:
    """Stores new caches. Users whose data or decisions have moved on meanwhile stay pending."""
    with store.write() as cursor:
        inputs = inputs_of(cursor, [each.user_key for each in batch])
        current = [each for each in batch if inputs.get(each.user_key) == each.inputs]
        which = among(each.user_key for each in current)
        for table in ("pending", "failures", "cycles"):
            cursor.execute(f"DELETE FROM {table} WHERE {which}")
        append(cursor, "cycles", [row for each in current for row in each.cycles])
        _replace_days(cursor, current)


def expire_other_versions(store: Store) -> None:
    """Makes everyone pending if the caches were made by another version of the analysis."""
    if caches_are_of_this_version(store.read()):
        return
    with store.write() as cursor:
        for table in ("days", "cycles", "failures"):
            cursor.execute(f"DELETE FROM {table}")
        everything = f"SELECT user_key, '{ALL_DAYS[0]}', '{ALL_DAYS[1]}' FROM users"
        cursor.execute(f"INSERT INTO pending (user_key, first_at, last_at) {everything}")
        store.set_setting(ANALYSIS_VERSION, analysis_version())


def pending_users(store: Store) -> list[int]:
    """The keys of the users who wait for their analysis. One whose analysis failed does not."""
    cursor = store.read()
    waiting = "users"
    if caches_are_of_this_version(cursor):
        failed = f"(FROM {STANDING} WHERE stage = '{Stage.ANALYSIS}')"
        waiting = f"pending SEMI JOIN users USING (user_key) ANTI JOIN {failed} USING (user_key)"
    rows = cursor.execute(f"SELECT DISTINCT user_key FROM {waiting} ORDER BY 1").fetchall()
    return [key for (key,) in rows]


def unforecast_cycles(store: Store, version: str) -> dict[int, list[dt.date]]:
    """The starts of the cycles that wait for their forecasts, by user key."""
    query = f"""SELECT user_key, list(cycle_start) FROM cycles
        ANTI JOIN (SELECT user_key, forecast_key FROM forecasts WHERE version = ?)
            USING (user_key, forecast_key)
        ANTI JOIN {STANDING} USING (user_key)
        GROUP BY 1 ORDER BY 1"""
    return dict(store.read().execute(query, [version]).fetchall())


def stored_forecasts(store: Store, keys: Sequence[int], version: str) -> Mapping[str, bytes]:
    """The cached forecasts of these users, by forecast key."""
    query = f"SELECT forecast_key, payload FROM forecasts WHERE {among(keys)} AND version = ?"
    return dict(store.read().execute(query, [version]).fetchall())


def save_forecasts(store: Store, made: Sequence[ForecastRow]) -> None:
    """Stores forecasts of one version, and drops those of the same users that no cycle needs."""
    if not made:
        return
    if isinstance(store, FrozenStore):
        store.add_forecasts([asdict(row) for row in made])
        return
    which = among({row.user_key for row in made})
    with store.write() as cursor:
        cursor.execute(
            f"DELETE FROM forecasts WHERE {which} AND (version != ? OR forecast_key IN ?)",
            [made[0].version, [row.forecast_key for row in made]],
        )
        append(cursor, "forecasts", [asdict(row) for row in made])
        needed = f"SELECT forecast_key FROM cycles WHERE {which}"
        cursor.execute(f"DELETE FROM forecasts WHERE {which} AND forecast_key NOT IN ({needed})")


def _model_version(reviewed: ReviewedCycle) -> str | None:
    """The model behind the label. An approved day keeps the version that the reviewer saw."""
    if reviewed.provenance is Provenance.REVIEWER:
        return None
    if approval := reviewed.verdict.approval:
        return approval.subject or None
    return RECOMMENDED_VERSION


def _day_rows(user_key: int, source: Source, summaries: np.ndarray) -> pa.Table:
    count = len(summaries)
    buffers = [None, pa.py_buffer(summaries.tobytes())]
    columns = {
        "user_key": pa.repeat(user_key, count),
        "source": pa.repeat(source.value, count),
        "day": summaries["day"].copy(),
        "summary": pa.Array.from_buffers(pa.binary(SUMMARY.itemsize), count, buffers),
    }
    return pa.table(columns)


def _replace_days(cursor: Cursor, batch: Sequence[Refreshed]) -> None:
    spans = ", ".join(
        f"({each.user_key}, DATE '{days[0]}', DATE '{days[1]}')"
        for each in batch
        if (days := each.changed_days)
    )
    if spans:
        cursor.execute(
            f"""DELETE FROM days USING (VALUES {spans}) changed(changed_key, first_day, last_day)
            WHERE {among(each.user_key for each in batch)}
                AND user_key = changed_key AND day BETWEEN first_day AND last_day"""
        )
    if tables := [table for each in batch for table in each.days]:
        append(cursor, "days", pa.concat_tables(tables).combine_chunks())
