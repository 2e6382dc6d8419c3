"""Bringing the store's caches up to date. Each batch of users commits alone, so an interrupted run resumes."""

import datetime as dt
from collections.abc import Sequence
from functools import partial

from core.models.panel import Panel
from core.review.dossier import Dossier, analysis_from
from core.services.analysis import batches, dossiers_of
from core.services.forecasts import views_for_forecast
from core.services.models import active_panel
from core.services.workers import work_through
from core.store import caches, records
from core.store.database import Store
from core.types import Progress, Readings, User, no_progress

Wanted = tuple[Dossier, list[dt.date], list[Readings]]  # a user, the starts of the cycles to forecast, their readings


def refresh(store: Store, progress: Progress = no_progress, forecasts: bool = True) -> None:
    caches.expire_other_versions(store)
    while people := records.users(store, caches.pending_users(store)):
        _refresh_findings(store, people, progress)
    if forecasts:
        _refresh_forecasts(store, active_panel(store), progress)


def _refresh_findings(store: Store, people: Sequence[User], progress: Progress) -> None:
    groups, done = batches(people), 0
    progress("Estimates and suggestions", done, len(people))
    tasks = (dossiers_of(store, group) for group in groups)
    for group, result in zip(groups, work_through(_analyse, tasks, len(groups)), strict=True):
        caches.publish(store, result)
        done += len(group)
        progress("Estimates and suggestions", done, len(people))


def _analyse(dossiers: Sequence[Dossier]) -> list[caches.Refreshed]:
    return [caches.refreshed(analysis_from(each), each.change) for each in dossiers if each.change]


def _refresh_forecasts(store: Store, panel: Panel, progress: Progress) -> None:
    starts = caches.unforecast_cycles(store, panel.version)
    groups, done = batches(records.users(store, list(starts))), 0

    def wanted(group: Sequence[User]) -> list[Wanted]:
        with records.snapshot(store) as cursor:
            readings = records.readings(
                cursor, {user.key: (min(starts[user.key]), records.ALL_DAYS[1]) for user in group}
            )
            return [(each, starts[each.user.key], readings[each.user.key]) for each in records.dossiers(cursor, group)]

    for group, made in zip(
        groups, work_through(partial(_forecast, panel), map(wanted, groups), len(groups)), strict=True
    ):
        caches.save_forecasts(store, panel.version, made)
        done += len(group)
        progress("Forecasts", done, len(starts))


def _forecast(panel: Panel, wanted: Sequence[Wanted]) -> list[tuple[int, dt.date, str, bytes]]:
    names, views = [], []
    for dossier, starts, readings in wanted:
        analysis = analysis_from(dossier)
        for index, reviewed in enumerate(analysis.cycles):
            if reviewed.cycle.start in starts:
                names.append((dossier.user.key, reviewed.cycle.start, reviewed.findings.estimates.forecast_key))
                views.append(views_for_forecast(analysis, index, readings))
    return [(*name, made.to_bytes()) for name, made in zip(names, panel.forecast(views), strict=True)]
