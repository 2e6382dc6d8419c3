"""Freezing the store as it is now under a name, and using it later as it was."""

import re
from dataclasses import dataclass

from core.services.analysis.refresh import refresh, refresh_forecasts
from core.services.models.scorers import Scorers
from core.services.models.versions import active_ensemble, find_ensemble
from core.store import caches, records
from core.store.access import Event, log_access
from core.store.database import Store
from core.store.frozen.changes import SetCounts, counts_of
from core.store.frozen.sets import FrozenSet, add_set, adopt_forecasts, delete_set, stored_sets
from core.store.frozen.view import FrozenStore
from core.store.limits import funnel_limits
from core.store.models import user_count
from core.types import Progress, Refusal, no_progress

__all__ = [
    "FrozenSet",
    "SetSummary",
    "as_frozen",
    "complete_forecasts",
    "delete_frozen",
    "freeze",
    "frozen_sets",
    "is_upgraded",
]

NAME_PATTERN = re.compile(r"\w[\w .-]{0,59}")
# Up to this many missing forecasts are made before freezing. More wait for a server, or a use.
FORECAST_AT_ONCE_CYCLES = 1000


@dataclass(frozen=True)
class SetSummary:
    """A frozen set, what it holds, and what differs in the store today."""

    frozen: FrozenSet
    counts: SetCounts
    other_limits: bool  # of the inclusion funnel
    other_active_version: str | None
    models_upgraded: bool


def frozen_sets(store: Store) -> list[FrozenSet]:
    """The store's frozen sets, oldest first."""
    return stored_sets(store.read())


def as_frozen(store: Store, name: str | None) -> Store:
    """The store as it was when this set was frozen, or with no name the store itself."""
    return _view(store.live, _find(store, name)) if name else store


def is_upgraded(store: Store) -> bool:
    """Whether this is a frozen set whose models have been upgraded since."""
    return bool(store.frozen and active_ensemble(store).version != store.frozen.models_version)


def checked_name(store: Store, typed: str) -> str:
    """The name for a new set, or a refusal that says what is wrong with it."""
    name = typed.strip()
    if not NAME_PATTERN.fullmatch(name):
        raise Refusal("A set’s name has 1 to 60 letters, digits, spaces, dots and hyphens.")
    if taken := _get(store, name):
        raise Refusal(f"There is a frozen set {taken.name} already. Choose another name.")
    return name


def freeze(store: Store, name: str, account: str, progress: Progress = no_progress) -> FrozenSet:
    """Names the data, decisions, criteria and models as they are now. Reviewers can work on."""
    name = checked_name(store, name)
    if not user_count(store):
        raise Refusal("There is nothing to freeze: this store has no users.")
    Scorers.of(store)  # turns an old demo's truth into labels, which a set could not do later
    while not _get(store, name):
        _bring_up_to_date(store, progress)
        progress("Freezing", 0, 0)
        with store.long_write() as cursor:
            checked_name(store, name)
            if caches.pending_users(store):
                continue  # an import has come between
            ensemble = active_ensemble(store)
            add_set(cursor, name, account, ensemble.metadata.version, ensemble.version)
    frozen = _find(store, name)
    log_access(store, account, Event.FREEZE, f"Froze {frozen.citation}")
    return frozen


def complete_forecasts(store: Store, progress: Progress = no_progress) -> None:
    """Makes the forecasts that any set lacks, while the models are still those that it names."""
    for frozen in frozen_sets(store):
        view = _view(store, frozen)
        if is_upgraded(view) or not caches.unforecast_cycles(view, frozen.models_version):
            continue
        with store.write() as cursor:
            adopt_forecasts(cursor, frozen)
        refresh_forecasts(view, records.users(view), progress)


def delete_frozen(store: Store, name: str, account: str) -> None:
    """Deletes a set for good. The store's own data stay as they are."""
    with store.long_write() as cursor:
        frozen = _find(store, name)
        delete_set(cursor, frozen)
    log_access(store, account, Event.FREEZE, f"Deleted {frozen.citation}")


def summary_of(store: Store, frozen: FrozenSet) -> SetSummary:
    """What a set holds, and what differs today."""
    view = _view(store, frozen)
    active = active_ensemble(store).metadata.version
    return SetSummary(
        frozen=frozen,
        counts=counts_of(store.read(), frozen),
        other_limits=funnel_limits(view.read()) != funnel_limits(store.read()),
        other_active_version=None if active == frozen.active_version else active,
        models_upgraded=is_upgraded(view),
    )


def _bring_up_to_date(store: Store, progress: Progress) -> None:
    refresh(store, progress, forecasts=False)
    waiting = caches.unforecast_cycles(store, active_ensemble(store).version)
    if sum(map(len, waiting.values())) <= FORECAST_AT_ONCE_CYCLES:
        refresh_forecasts(store, records.users(store), progress)


def _view(store: Store, frozen: FrozenSet) -> FrozenStore:
    return FrozenStore(store, frozen, find_ensemble(store, frozen.active_version).version)


def _get(store: Store, name: str) -> FrozenSet | None:
    wanted = name.strip().casefold()
    return next((each for each in frozen_sets(store) if each.name.casefold() == wanted), None)


def _find(store: Store, name: str) -> FrozenSet:
    if frozen := _get(store, name):
        return frozen
    names = ", ".join(each.name for each in frozen_sets(store))
    known = f"This store has: {names}." if names else "`cyclescope freeze NAME` makes one."
    raise Refusal(f"There is no frozen set “{name}”. {known}")
