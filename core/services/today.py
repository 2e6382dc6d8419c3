"""The patients who need attention today, for the page, the export and the API."""

import datetime as dt
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import pyarrow as pa

from core.goals import TAG_SEPARATOR, Goal
from core.review.today import Alert, PatientState
from core.review.today.alerts import URGENCY, due
from core.services.analysis.forecasts import today_of
from core.services.analysis.refresh import refresh, refresh_states, refresh_synced
from core.services.analysis.states import dates_by_zone, is_outdated, states_version
from core.store import records
from core.store import today as stored
from core.store.caches import pending_users
from core.store.database import Store
from core.store.goals import from_stored
from core.store.today import AlertMark, CurrentPatient, Curve
from core.types import DAY, Progress, no_progress

MADE_ON_THE_WAY = 5  # so many outdated states, as after a few decisions, keep nobody waiting long
COLUMNS = pa.schema(
    {
        "user_id": pa.string(),
        "cycle_day": pa.int32(),
        **dict.fromkeys(("reasons", "goal", "tags", "standing", "detail"), pa.string()),
    }
)


class RowStanding(StrEnum):
    """What has been done about a row. The values are exported."""

    NEW = "new"
    SNOOZED = "snoozed"
    SEEN = "seen"


@dataclass(frozen=True, slots=True)
class TodayRow:
    """One patient who needs attention on her own date."""

    key: int
    user_id: str
    today: dt.date
    cycle_day: int | None
    goal: Goal | None
    tags: tuple[str, ...]
    alerts: list[Alert]  # most urgent first
    marks: list[AlertMark | None]  # in force, one for each alert

    @property
    def standing(self) -> RowStanding:
        """New while any of her alerts has no mark."""
        if not all(self.marks):
            return RowStanding.NEW
        return RowStanding.SNOOZED if self.snoozed_until else RowStanding.SEEN

    @property
    def snoozed_until(self) -> dt.date | None:
        """The day on which she returns if nothing new comes sooner."""
        days = [mark.snoozed_until for mark in self.marks if mark and mark.snoozed_until]
        return min(days, default=None)


@dataclass(frozen=True)
class TodayList:
    """The rows, most urgent first, and whom they leave out."""

    rows: list[TodayRow]
    current: int  # patients with recent data
    waiting: int  # users whose data or decisions are newer than their state
    failed: list[str]  # current patients whose rows may be missing or short of a reason


def today_list(store: Store) -> TodayList:
    """The list as of now. It never shows an outdated row, and waits for no long work."""
    listed, outdated = _read(store)
    if 0 < outdated <= MADE_ON_THE_WAY:
        refresh_states(store)
        listed, _ = _read(store)
    return listed


def today_table(store: Store, progress: Progress = no_progress) -> pa.Table:
    """The whole list for an export, once everything that it needs has been computed."""
    refresh_synced(store, progress)
    refresh(store, progress, forecasts=False)
    refresh_states(store, progress)
    rows = [
        {
            "user_id": row.user_id,
            "cycle_day": row.cycle_day,
            "reasons": ";".join(alert.reason for alert in row.alerts),
            "goal": row.goal,
            "tags": TAG_SEPARATOR.join(row.tags),
            "standing": row.standing,
            "detail": " ".join(f"{alert.reason.label}. {alert.text}" for alert in row.alerts),
        }
        for row in today_list(store).rows
    ]
    return pa.Table.from_pylist(rows, COLUMNS)


def curves_of(store: Store, rows: Collection[TodayRow]) -> dict[int, Curve]:
    """The small curves of these rows, by user key."""
    return stored.curves(store.read(), [row.key for row in rows])


def mark_alerts(
    store: Store, account: str, user_id: str, alert_keys: Collection[str], snooze_days: int = 0
) -> None:
    """Marks the alerts that someone was shown as seen, or snoozes them for so many days."""
    user = records.find_user(store, user_id)
    until = today_of(user, store.now()) + snooze_days * DAY if snooze_days else None
    stored.set_marks(store, user.key, alert_keys, AlertMark(until, account))


def unmark_alerts(store: Store, user_id: str, alert_keys: Collection[str]) -> None:
    """Makes these alerts new again."""
    stored.set_marks(store, records.find_user(store, user_id).key, alert_keys, None)


def state_as_json(state: PatientState) -> dict[str, Any]:
    """One patient's state as the API gives it."""

    def iso(date: dt.date | None) -> str | None:
        return date.isoformat() if date else None

    pregnancy, spell, ovulation = state.pregnancy, state.spell, state.ovulation
    return {
        "as_of": iso(state.as_of),
        "cycle_day": state.cycle_day,
        "reasons": [{"reason": each.reason.value, "text": each.text} for each in state.alerts],
        "ovulation_date": iso(ovulation.date) if ovulation else None,
        "ovulation_by": ovulation.basis.name.lower() if ovulation else None,
        "pregnancy": pregnancy
        and {
            "state": pregnancy.state.value,
            "gestational_days": pregnancy.gestational_days(state.as_of),
            "due_date": iso(pregnancy.due_date) if pregnancy.ongoing else None,
            "ended_on": iso(pregnancy.ended_on),
        },
        "spell": spell
        and {
            "cause": spell.cause.value,
            "since": iso(spell.since),
            "first_rise": iso(spell.first_rise),
        },
    }


def _read(store: Store) -> tuple[TodayList, int]:
    """The list, and how many states are outdated."""
    version, pending = states_version(store), set(pending_users(store))
    with records.snapshot(store) as cursor:
        patients = stored.current_patients(cursor, version, store.today())
        patients = [each for each in patients if each.key not in pending]
        dates = dates_by_zone(patients, store.now())
        days = sorted(dates.values()) or [store.today()]
        alerts = stored.alerts_around(cursor, days[0], days[-1])
        marks = stored.marks(cursor, days[0], days[-1])
    ready = [each for each in patients if not is_outdated(each, dates[each.timezone])]
    rows = [
        _row(each, dates[each.timezone], alerts[each.key], marks.get(each.key))
        for each in ready
        if each.valid_until and each.key in alerts
    ]
    rows = sorted((row for row in rows if row.alerts), key=_urgency)
    outdated = len(patients) - len(ready)
    failed = [each.user_id for each in ready if each.failed]
    return TodayList(rows, len(patients), len(pending) + outdated, failed), outdated


def _row(
    patient: CurrentPatient,
    today: dt.date,
    schedule: list[Alert],
    marks: dict[str, AlertMark] | None,
) -> TodayRow:
    hers = from_stored(patient.goal, patient.tags)
    alerts = due(schedule, today, hers.goal)
    given = [marks.get(alert.key) if marks else None for alert in alerts]
    in_force = [
        mark if mark and today < (mark.snoozed_until or dt.date.max) else None for mark in given
    ]
    cycle_day = (today - patient.cycle_start).days + 1 if patient.cycle_start else None
    return TodayRow(
        patient.key, patient.user_id, today, cycle_day, hers.goal, hers.tags, alerts, in_force
    )


def _urgency(row: TodayRow) -> tuple[int, bool, int, str]:
    """By her most urgent new alert; then those trying to conceive; then the latest news."""
    unmarked = (alert for alert, mark in zip(row.alerts, row.marks, strict=True) if not mark)
    first = next(unmarked, row.alerts[0])
    is_less_pressing = row.goal is not Goal.CONCEIVE
    return URGENCY[first.reason], is_less_pressing, -first.first_day.toordinal(), row.user_id
