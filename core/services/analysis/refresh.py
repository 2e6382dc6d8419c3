"""Bringing the store's caches up to date. Each batch of users commits alone, so an interrupted run resumes."""

import datetime as dt
from collections.abc import Sequence
from functools import partial

from core.models.ensemble import Ensemble
from core.review.loading import StoredUser, analysis_from
from core.services.analysis.forecasts import views_for_forecast
from core.services.analysis.users import batches, stored_users_of
from core.services.background.workers import work_through
from core.services.models.versions import active_ensemble
from core.store import caches, records
from core.store.database import Store
from core.types import Progress, Readings, User, no_progress

Wanted = tuple[
    StoredUser, list[dt.date], list[Readings]
]  # a user, the starts of the cycles to forecast, their readings


def refresh(store: Store, progress: Progress = no_progress, forecasts: bool = True) -> None:
    caches.expire_other_versions(store)
    while people := records.users(store, caches.pending_users(store)):
        _refresh_results(store, people, progress)
    if forecasts:
        _refresh_forecasts(store, active_ensemble(store), progress)


def _refresh_results(store: Store, people: Sequence[User], progress: Progress) -> None:
    groups, done = batches(people), 0
    progress("Estimates and suggestions", done, len(people))
    tasks = (stored_users_of(store, group) for group in groups)
    for group, result in zip(groups, work_through(_analyse, tasks, len(groups)), strict=True):
        caches.publish(store, result)
        done += len(group)
        progress("Estimates and suggestions", done, len(people))


def _analyse(stored_users: Sequence[StoredUser]) -> list[caches.Refreshed]:
    return [
        caches.refreshed(analysis_from(each), each.change) for each in stored_users if each.change
    ]


def _refresh_forecasts(store: Store, ensemble: Ensemble, progress: Progress) -> None:
    starts = caches.unforecast_cycles(store, ensemble.version)
    groups, done = batches(records.users(store, list(starts))), 0

    def wanted(group: Sequence[User]) -> list[Wanted]:
        with records.snapshot(store) as cursor:
            readings = records.readings(
                cursor, {user.key: (min(starts[user.key]), records.ALL_DAYS[1]) for user in group}
            )
            return [
                (each, starts[each.user.key], readings[each.user.key])
                for each in records.stored_users(cursor, group)
            ]

    for group, made in zip(
        groups,
        work_through(partial(_forecast, ensemble), map(wanted, groups), len(groups)),
        strict=True,
    ):
        caches.save_forecasts(store, ensemble.version, made)
        done += len(group)
        progress("Forecasts", done, len(starts))


def _forecast(
    ensemble: Ensemble, wanted: Sequence[Wanted]
) -> list[tuple[int, dt.date, str, bytes]]:
    names, views = [], []
    for stored, starts, readings in wanted:
        analysis = analysis_from(stored)
        for index, reviewed in enumerate(analysis.cycles):
            if reviewed.cycle.start in starts:
                names.append(
                    (stored.user.key, reviewed.cycle.start, reviewed.results.estimates.forecast_key)
                )
                views.append(views_for_forecast(analysis, index, readings))
    return [
        (*name, made.to_bytes()) for name, made in zip(names, ensemble.forecast(views), strict=True)
    ]
