"""Bringing the store's caches up to date.

Each batch of users commits alone, so an interrupted run resumes.
"""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from core.models.ensemble import Ensemble
from core.services.analysis.failures import Failed, Stage
from core.services.analysis.making import Batch, Forecasting, Made, make
from core.services.analysis.states import failed_state, outdated_patients, states_version
from core.services.analysis.users import batches, note_failures, readable_users
from core.services.background.workers import one_at_a_time, work_through
from core.services.models.versions import active_ensemble
from core.store import caches, records
from core.store.database import Store
from core.store.failures import Inputs, forget_other_versions, inputs_of, save_failure
from core.store.today import forget_states, last_starts_of_synced, save_states
from core.types import Progress, User, no_progress

LAST_CYCLES = 2  # one of them holds today, even if a start is dated ahead
KILLED = Failed("its process was killed, perhaps for lack of memory")


@dataclass(frozen=True)
class _Pass:
    """One run through some users. It analyses any of them who are pending."""

    title: str
    people: Sequence[User]
    blamed: Stage | None  # for a user who kills her worker twice; None leaves her to a later pass
    ensemble: Ensemble | None = None
    forecasts_since: Mapping[int, dt.date] = field(default_factory=dict)  # by user key
    states_version: str | None = None  # None if it makes no states


def refresh(store: Store, progress: Progress = no_progress, forecasts: bool = True) -> None:
    """Analyses everyone who is pending, and then makes the forecasts that are missing."""
    if not forecasts:
        _refresh_results(store, progress)
        return
    refresh_synced(store, progress)
    _refresh_results(store, progress)
    if not store.frozen:
        refresh_states(store, progress)  # first, as a clinic waits for them
    refresh_forecasts(store, records.users(store), progress)


def refresh_synced(store: Store, progress: Progress = no_progress) -> None:
    """Reads each user with new nights once, for her results, latest forecasts and state alike."""
    caches.expire_other_versions(store)
    if starts := last_starts_of_synced(store.read(), caches.pending_users(store)):
        people, version = records.users(store, list(starts)), states_version(store)
        _run(store, _Pass("New nights", people, None, _ensemble(store), starts, version), progress)


def refresh_states(store: Store, progress: Progress = no_progress) -> None:
    """Makes the states of current patients that are outdated, and the forecasts that they need."""
    inputs = inputs_of(store.read(), outdated_patients(store))
    people = records.users(store, [key for key in inputs if not inputs[key].last_pending_id])
    if not people:
        return
    ensemble, version = _ensemble(store), states_version(store)
    lacking = caches.unforecast_cycles(store, ensemble.version)
    since = {key: min(sorted(starts)[-LAST_CYCLES:]) for key, starts in lacking.items()}
    _run(store, _Pass("Today's list", people, Stage.FORECAST, ensemble, since, version), progress)


def refresh_forecasts(store: Store, people: Sequence[User], progress: Progress) -> None:
    """Makes these users' missing forecasts. Their analysis must be current."""
    ensemble = _ensemble(store)
    lacking = caches.unforecast_cycles(store, ensemble.version)
    since = {key: min(starts) for key, starts in lacking.items()}
    waiting = [user for user in people if user.key in since]
    _run(store, _Pass("Forecasts", waiting, Stage.FORECAST, ensemble, since), progress)


def _refresh_results(store: Store, progress: Progress) -> None:
    caches.expire_other_versions(store)
    while people := records.users(store, caches.pending_users(store)):
        _run(store, _Pass("Estimates and suggestions", people, Stage.ANALYSIS), progress)


def _ensemble(store: Store) -> Ensemble:
    """The active models. Users whose forecasts failed with any others are tried again."""
    ensemble = active_ensemble(store)
    forget_other_versions(store, Stage.FORECAST, ensemble.version)
    return ensemble


def _run(store: Store, run: _Pass, progress: Progress) -> None:
    if not run.people:
        return
    done, generation = 0, store.generation
    progress(run.title, done, len(run.people))
    tried = inputs_of(store.read(), [user.key for user in run.people])
    for group, made in _in_batches(partial(_load, store, run), run.people):
        _save(store, run, made or _killed(run, group[0], store.now()), tried, generation)
        done += len(group)
        progress(run.title, done, len(run.people))


def _in_batches(
    load: Callable[[Sequence[User]], Batch], people: Sequence[User]
) -> Iterator[tuple[Sequence[User], Made | None]]:
    """Yields each batch of users with what was made of it.

    Those whose worker was killed come last, singly. None is for one whose worker was killed again.
    """
    groups = batches(people)
    singles: list[Sequence[User]] = []
    results = work_through(make, map(load, groups), len(groups))
    for group, made in zip(groups, results, strict=True):
        if made is None:
            singles += [[user] for user in group]
        else:
            yield group, made
    yield from zip(singles, one_at_a_time(make, map(load, singles)), strict=True)


def _load(store: Store, run: _Pass, group: Sequence[User]) -> Batch:
    keys = [user.key for user in group]
    since = {key: run.forecasts_since[key] for key in keys if key in run.forecasts_since}
    with records.snapshot(store) as cursor:
        loaded = readable_users(cursor, group)
        days = {key: (start, records.ALL_DAYS[1]) for key, start in since.items()}
        readings = records.readings(cursor, days)
    if not run.ensemble:
        return Batch(loaded)
    cached = caches.stored_forecasts(store, keys, run.ensemble.version)
    states_at = store.now() if run.states_version else None
    return Batch(loaded, Forecasting(run.ensemble, since, readings, cached, states_at))


def _killed(run: _Pass, user: User, now: dt.datetime) -> Made:
    if run.blamed is Stage.ANALYSIS:
        return Made(failed_analyses={user.key: KILLED})
    if run.blamed is Stage.FORECAST:
        return Made(states=[failed_state(user, now)], failed_forecasts={user.key: KILLED})
    return Made()


def _save(
    store: Store, run: _Pass, made: Made, tried: Mapping[int, Inputs], generation: int
) -> None:
    """Stores what was made, but not for a user whose data or decisions have moved on since."""
    if made.results:
        with store.write() as cursor:
            forget_states(cursor, [each.user_key for each in made.results])
            caches.publish(store, made.results)
    note_failures(store, made.failed_analyses, tried)
    if not run.ensemble:
        return
    caches.save_forecasts(store, made.forecasts)
    keys = {*made.failed_forecasts, *(state.user_key for state in made.states)} & tried.keys()
    analysed = {key: Inputs(0, tried[key].last_decision_id) for key in keys}  # no longer pending
    for key in made.failed_forecasts.keys() & keys:
        cause = made.failed_forecasts[key].cause
        save_failure(store, key, Stage.FORECAST, run.ensemble.version, analysed[key], cause)
    if run.states_version and made.states:
        save_states(store, made.states, run.states_version, analysed, generation)
