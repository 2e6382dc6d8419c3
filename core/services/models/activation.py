"""Making a version active, once it is known what that gains and loses."""

import datetime as dt
from dataclasses import dataclass

from pydantic import TypeAdapter

from core.models.ensemble import Ensemble
from core.services.models.reference import is_enough
from core.services.models.trials import Contrast, contrast_on_simulator, contrast_on_store
from core.services.models.versions import (
    ACTIVE,
    active_ensemble,
    find_ensemble,
    shipped_ensemble,
)
from core.store.access import Event, log_access
from core.store.database import Store, utc_now
from core.store.models import contents_mark
from core.types import Progress, Refusal, no_progress


@dataclass(frozen=True)
class Trial:
    """A version against the active one, on users that neither learned from."""

    version: str
    active: str
    made_at: dt.datetime
    inputs: str  # changes when the result would
    contrasts: tuple[Contrast, ...]  # none if there was no cycle to try them on

    @property
    def needs_consent(self) -> bool:
        """Whether activating must be confirmed. The way back to the shipped one is always open."""
        risky = not self.contrasts or any(each.losses for each in self.contrasts)
        return risky and self.version != shipped_ensemble().metadata.version


TRIAL = TypeAdapter(Trial)


def kept_trial(store: Store, version: str) -> Trial | None:
    """The last trial of a version against the one that is active now, on the data of that time."""
    text = store.setting(_trial_setting(find_ensemble(store, version), active_ensemble(store)))
    return TRIAL.validate_json(text) if text else None


def try_version(store: Store, version: str, progress: Progress = no_progress) -> Trial:
    """Compares a version with the active one on the store as it is now, and keeps the result."""
    inputs, kept = contents_mark(store), kept_trial(store, version)
    if kept and kept.inputs == inputs:
        return kept
    candidate, active = find_ensemble(store, version), active_ensemble(store)
    on_store = contrast_on_store(store, active, candidate, progress)
    # Against the estimates, a version that has learned their errors loses nothing.
    conclusive = (
        on_store and on_store.reference.independent and is_enough(on_store.cycles, on_store.users)
    )
    on_simulator = None
    if not conclusive and candidate != shipped_ensemble():
        on_simulator = contrast_on_simulator(active, candidate, progress)
    contrasts = tuple(each for each in (on_store, on_simulator) if each)
    trial = Trial(version, active.metadata.version, utc_now(), inputs, contrasts)
    store.set_setting(_trial_setting(candidate, active), TRIAL.dump_json(trial).decode())
    return trial


def activate(store: Store, version: str, account: str, accept_losses: bool = False) -> None:
    """Makes a version the one that forecasts. One that does worse needs `accept_losses`."""
    candidate = find_ensemble(store, version)
    if candidate == active_ensemble(store):
        return
    is_shipped = candidate == shipped_ensemble()
    if not (is_shipped or accept_losses):
        trial = kept_trial(store, version) or try_version(store, version)
        if trial.needs_consent:
            raise Refusal(
                f"{version} is not shown to do as well as {trial.active}, which stays active."
            )
    detail = f"Activated {version}" + (", accepting its losses" if accept_losses else "")
    with store.write():
        store.set_setting(ACTIVE, "" if is_shipped else version)
        log_access(store, account, Event.MODEL_CHANGE, detail)


def _trial_setting(candidate: Ensemble, active: Ensemble) -> str:
    return f"trial of {candidate.version} against {active.version}"
