"""Bringing the store's caches up to date.

Each batch of users commits alone, so an interrupted run resumes.
"""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from core.models.ensemble import Ensemble
from core.review.loading import StoredUser, analysis_from
from core.services.analysis.failures import Failed, Stage, attempt
from core.services.analysis.forecasts import views_for_forecast
from core.services.analysis.states import (
    failed_state,
    load_for_states,
    outdated_patients,
    states_of,
    states_version,
)
from core.services.analysis.users import batches, load_users, note_failures, readable_users
from core.services.background.workers import Result, Task, one_at_a_time, work_through
from core.services.models.versions import active_ensemble
from core.store import caches, records
from core.store.caches import ForecastRow, Refreshed
from core.store.database import Store
from core.store.failures import forget_other_versions, inputs_of, save_failure
from core.store.today import forget_states, save_states
from core.types import Progress, Readings, User, no_progress

ANALYSING = "Estimates and suggestions"
LAST_CYCLES = 2  # one of them holds today, even if a start is dated ahead
KILLED = Failed("its process was killed, perhaps for lack of memory")


@dataclass(frozen=True)
class _ToForecast:
    stored: StoredUser
    starts: list[dt.date]  # of the cycles that lack forecasts
    readings: list[Readings]  # from the first of them on


def refresh(store: Store, progress: Progress = no_progress, forecasts: bool = True) -> None:
    """Analyses everyone who is pending, and then makes the forecasts that are missing."""
    caches.expire_other_versions(store)
    while people := records.users(store, caches.pending_users(store)):
        _refresh_results(store, people, progress)
    if forecasts:
        if not store.frozen:
            refresh_states(store, progress)  # first, as a clinic waits for them
        refresh_forecasts(store, records.users(store), progress)


def refresh_states(store: Store, progress: Progress = no_progress) -> None:
    """Makes the states of current patients that are outdated, and the forecasts that they need."""
    generation, version = store.generation, states_version(store)
    tried = inputs_of(store.read(), outdated_patients(store))
    people = records.users(store, [key for key in tried if not tried[key].last_pending_id])
    if not people:
        return
    refresh_forecasts(store, people, progress, LAST_CYCLES)
    done = 0
    for group, states in _in_batches(states_of, partial(load_for_states, store), people):
        save_states(store, states or [failed_state(group[0])], version, tried, generation)
        done += len(group)
        progress("Today's list", done, len(people))


def refresh_forecasts(
    store: Store, people: Sequence[User], progress: Progress, last_cycles: int | None = None
) -> None:
    """Makes these users' missing forecasts, or the last few. Their analysis must be current."""
    ensemble = active_ensemble(store)
    forget_other_versions(store, Stage.FORECAST, ensemble.version)
    starts = caches.unforecast_cycles(store, ensemble.version)
    if last_cycles:
        starts = {key: sorted(hers)[-last_cycles:] for key, hers in starts.items()}
    waiting = [user for user in people if user.key in starts]
    tried = inputs_of(store.read(), [user.key for user in waiting])

    def load(group: Sequence[User]) -> list[_ToForecast]:
        days = {user.key: (min(starts[user.key]), records.ALL_DAYS[1]) for user in group}
        with records.snapshot(store) as cursor:
            loaded = readable_users(cursor, group)
            readings = records.readings(cursor, days)
        note_failures(store, loaded, tried)
        return [
            _ToForecast(stored, starts[key], readings[key])
            for key, stored in loaded.items()
            if not isinstance(stored, Failed)
        ]

    done = 0
    for group, result in _in_batches(partial(_forecast_each, ensemble), load, waiting):
        rows, failed = result or ([], {group[0].key: KILLED})
        caches.save_forecasts(store, rows)
        for key in failed.keys() & tried.keys():
            cause = failed[key].cause
            save_failure(store, key, Stage.FORECAST, ensemble.version, tried[key], cause)
        done += len(group)
        progress("Forecasts", done, len(waiting))


def _refresh_results(store: Store, people: Sequence[User], progress: Progress) -> None:
    done = 0
    progress(ANALYSING, done, len(people))
    tried = inputs_of(store.read(), [user.key for user in people])
    for group, results in _in_batches(_analyse, partial(load_users, store), people):
        if results is None:
            results = {group[0].key: KILLED}
        refreshed = [each for each in results.values() if isinstance(each, Refreshed)]
        with store.write() as cursor:
            forget_states(cursor, [each.user_key for each in refreshed])
            caches.publish(store, refreshed)
        note_failures(store, results, tried)
        done += len(group)
        progress(ANALYSING, done, len(people))


def _in_batches(
    work: Callable[[Task], Result], load: Callable[[Sequence[User]], Task], people: Sequence[User]
) -> Iterator[tuple[Sequence[User], Result | None]]:
    """Yields each batch of users with its result.

    Those whose worker was killed come last, singly. None is for one whose worker was killed again.
    """
    groups = batches(people)
    singles: list[Sequence[User]] = []
    results = work_through(work, map(load, groups), len(groups))
    for group, result in zip(groups, results, strict=True):
        if result is None:
            singles += [[user] for user in group]
        else:
            yield group, result
    yield from zip(singles, one_at_a_time(work, map(load, singles)), strict=True)


def _analyse(loaded: Mapping[int, StoredUser | Failed]) -> dict[int, Refreshed | Failed | None]:
    return {key: attempt(Stage.ANALYSIS, partial(_new_rows, each)) for key, each in loaded.items()}


def _new_rows(stored: StoredUser | Failed) -> Refreshed | Failed | None:
    """None if another refresh was there first."""
    if isinstance(stored, Failed):
        return stored
    return caches.refreshed(analysis_from(stored), stored.change) if stored.change else None


def _forecast_each(
    ensemble: Ensemble, wanted: Sequence[_ToForecast]
) -> tuple[list[ForecastRow], dict[int, Failed]]:
    """The networks are quickest on many users at once, so a group is split only if it fails."""
    made = attempt(Stage.FORECAST, partial(_forecast, ensemble, wanted))
    if not isinstance(made, Failed):
        return made, {}
    if len(wanted) == 1:
        return [], {wanted[0].stored.user.key: made}
    rows: list[ForecastRow] = []
    failed: dict[int, Failed] = {}
    for one in wanted:
        her_rows, her_failure = _forecast_each(ensemble, [one])
        rows += her_rows
        failed |= her_failure
    return rows, failed


def _forecast(ensemble: Ensemble, wanted: Sequence[_ToForecast]) -> list[ForecastRow]:
    names, views = [], []
    for each in wanted:
        analysis = analysis_from(each.stored)
        for index, reviewed in enumerate(analysis.cycles):
            if reviewed.cycle.start in each.starts:
                forecast_key = reviewed.results.estimates.forecast_key
                names.append((each.stored.user.key, reviewed.cycle.start, forecast_key))
                views.append(views_for_forecast(analysis, index, each.readings))
    return [
        ForecastRow(*name, ensemble.version, forecasts.to_bytes())
        for name, forecasts in zip(names, ensemble.forecast(views), strict=True)
    ]
