"""The cache of patients' alerts, and the marks that people put on them.

An alert is stored with the days on which it holds, so the turn of the day changes no row. A state
holds while she is not pending, and her decisions and the models are those that it was made from.
"""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from core.review.today.alerts import CURRENT_DAYS, Alert, Reason
from core.store.database import Cursor, Store, utc_now
from core.store.failures import INPUTS, STANDING, Inputs, Stage, inputs_of
from core.store.rows import among, append

# Those with anything dated within CURRENT_DAYS, in any time zone.
CURRENT = f"""(
    SELECT user_key FROM days WHERE day >= $today - {CURRENT_DAYS + 1}
    UNION SELECT user_key FROM entries WHERE date >= $today - {CURRENT_DAYS + 1}
    UNION SELECT user_key FROM decisions WHERE date >= $today - {CURRENT_DAYS + 1}
        AND action = 'add_entry'
)"""


@dataclass(frozen=True)
class Curve:
    """What a row's small picture shows."""

    cycle_start: dt.date | None
    ovulation_date: dt.date | None
    first: dt.date
    celsius: Sequence[float]  # a value for each night from `first`, NaN for none


@dataclass(frozen=True)
class StateRows:
    """One patient's state as the cache holds it."""

    user_key: int
    valid_until: dt.date
    failed: bool
    curve: Curve
    alerts: Sequence[Alert]


@dataclass(frozen=True, slots=True)
class CurrentPatient:
    """A patient with recent data, and what the cache holds on her."""

    key: int
    user_id: str
    timezone: str | None
    goal: str | None
    tags: str | None
    valid_until: dt.date | None  # None: no state of hers holds
    failed: bool
    cycle_start: dt.date | None


@dataclass(frozen=True, slots=True)
class AlertMark:
    """Someone has seen an alert, or put it off."""

    snoozed_until: dt.date | None
    account: str


def current_patients(cursor: Cursor, version: str, today: dt.date) -> list[CurrentPatient]:
    """The users with recent data, in order of key, without those who wait for their analysis."""
    query = f"""
        SELECT user_key, user_id, timezone, goal, tags, valid_until,
            coalesce(failed, false) OR last_pending_id > 0, cycle_start
        FROM users SEMI JOIN {CURRENT} USING (user_key)
        JOIN {INPUTS} USING (user_key)
        LEFT JOIN goals USING (user_key)
        LEFT JOIN (SELECT *, 0 AS last_pending_id FROM patient_states WHERE version = $version)
            USING (user_key, last_pending_id, last_decision_id)
        WHERE last_pending_id = 0
            OR user_key IN (SELECT user_key FROM {STANDING} WHERE stage = '{Stage.ANALYSIS}')
        ORDER BY user_key"""
    rows = cursor.execute(query, {"version": version, "today": today}).fetchall()
    return [CurrentPatient(*row) for row in rows]


def last_starts_of_synced(cursor: Cursor, pending: Collection[int]) -> dict[int, dt.date]:
    """By key, the last cached start of each of these users who has had readings since."""
    query = f"""SELECT user_key, max(cycle_start) FROM cycles JOIN pending USING (user_key)
        WHERE {among(pending)} GROUP BY 1 HAVING max(last_at) >= max(cycle_start)"""
    return dict(cursor.execute(query).fetchall())


def alerts_around(cursor: Cursor, first: dt.date, last: dt.date) -> dict[int, list[Alert]]:
    """The stored alerts that hold on any of these days, by user key."""
    query = "FROM alerts WHERE first_day <= ? AND last_day >= ?"
    result: dict[int, list[Alert]] = {}
    for key, reason, *rest in cursor.execute(query, [last, first]).fetchall():
        result.setdefault(key, []).append(Alert(Reason(reason), *rest))
    return result


def curves(cursor: Cursor, keys: Collection[int]) -> dict[int, Curve]:
    """These patients' curves, by key."""
    query = f"""SELECT user_key, cycle_start, ovulation_date, curve_from, curve
        FROM patient_states WHERE {among(keys)}"""
    return {key: Curve(*rest) for key, *rest in cursor.execute(query).fetchall()}


def forget_states(cursor: Cursor, keys: Collection[int]) -> None:
    """Drops these patients' states. It must happen before they stop being pending."""
    for table in ("patient_states", "alerts"):
        cursor.execute(f"DELETE FROM {table} WHERE {among(keys)}")


def save_states(
    store: Store,
    states: Sequence[StateRows],
    version: str,
    tried: Mapping[int, Inputs],
    generation: int,
) -> None:
    """Stores states, unless an import or a decision has come since `tried` and `generation`."""
    with store.write() as cursor:
        if store.generation != generation:
            return
        inputs = inputs_of(cursor, [each.user_key for each in states])
        fresh = [each for each in states if inputs.get(each.user_key) == tried[each.user_key]]
        forget_states(cursor, [each.user_key for each in fresh])
        rows = [
            {"user_key": each.user_key, "version": version}
            | {"last_decision_id": tried[each.user_key].last_decision_id}
            | {"valid_until": each.valid_until, "failed": each.failed}
            | vars(each.curve)
            for each in fresh
        ]
        append(cursor, "patient_states", rows)
        alerts = [
            {"user_key": each.user_key} | vars(alert) for each in fresh for alert in each.alerts
        ]
        append(cursor, "alerts", alerts)


def marks(cursor: Cursor, first: dt.date, last: dt.date) -> dict[int, dict[str, AlertMark]]:
    """The marks on alerts that hold on any of these days, by the keys of user and alert."""
    query = """
        SELECT user_key, alert_key, snoozed_until, account FROM alert_marks SEMI JOIN (
            SELECT user_key, reason || ' ' || occasion AS alert_key FROM alerts
            WHERE first_day <= ? AND last_day >= ?
        ) USING (user_key, alert_key)"""
    result: dict[int, dict[str, AlertMark]] = {}
    for key, alert_key, *rest in cursor.execute(query, [last, first]).fetchall():
        result.setdefault(key, {})[alert_key] = AlertMark(*rest)
    return result


def set_marks(store: Store, key: int, alert_keys: Collection[str], mark: AlertMark | None) -> None:
    """Puts a mark on those of these alerts that she has, or with None takes their marks off."""
    values = {"keys": list(alert_keys)}
    with store.write() as cursor:
        query = f"DELETE FROM alert_marks WHERE {among([key])} AND alert_key IN $keys"
        cursor.execute(query, values)
        if mark:
            query = f"""INSERT INTO alert_marks
                SELECT DISTINCT user_key, reason || ' ' || occasion AS alert_key,
                    $snoozed_until::DATE, $account, $made_at
                FROM alerts WHERE {among([key])} AND alert_key IN $keys"""
            named = {"snoozed_until": mark.snoozed_until, "account": mark.account}
            cursor.execute(query, values | named | {"made_at": utc_now()})
