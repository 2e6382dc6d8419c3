"""Making a version active, once it is known what that gains and loses."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from core.models.agreement.resampling import MaybeNumber
from core.models.ensemble import COMBINED, Ensemble
from core.models.scoring import EVERYONE, Evaluation, Measure
from core.services.analysis.failures import AnalysisFailed
from core.services.analysis.users import analyses
from core.services.models.cases import cases_of
from core.services.models.reference import Reference, preferred
from core.services.models.scorers import Scorers
from core.services.models.versions import (
    ACTIVE,
    active_ensemble,
    find_ensemble,
    held_out_users,
    shipped_ensemble,
    was_trained,
)
from core.store.access import Event, log_access
from core.store.database import Store, utc_now
from core.store.models import contents_mark
from core.types import Progress, Refusal, User, no_progress

MAX_COMPARED_USERS = 800
# A change in the recommended forecast past its margin, in that direction, is a loss if its interval
# excludes zero or it has none. The margins are this project's choice.
LOSS_MARGINS = {
    "free": -0.02,
    "wrongly_free": 0.001,
    "sensitivity": -0.02,
    "brier": 0.002,
    "named_right": -0.03,
    "cycles_hit": -0.05,
}
GLARING_MARGINS = 3  # a change of this many margins is a loss however unsure it is


@dataclass(frozen=True)
class Change:
    """One measure of one model, under the active version and under another, on the same cycles."""

    model: str
    measure: str
    before: MaybeNumber
    after: MaybeNumber
    difference: Measure

    @property
    def is_loss(self) -> bool:
        """Whether users would be worse off. Only the recommended model speaks to them."""
        if self.measure == "free" and self.before > 0 and self.after == 0:
            return True
        if self.model != COMBINED or self.measure not in LOSS_MARGINS:
            return False
        margins = self.difference.value / LOSS_MARGINS[self.measure]
        may_be_chance = self.difference.low <= 0 <= self.difference.high
        return margins >= (GLARING_MARGINS if may_be_chance else 1)


@dataclass(frozen=True)
class Trial:
    """A version against the active one, on users that neither learned from."""

    version: str
    active: str
    made_at: dt.datetime
    inputs: str  # changes when the result would
    reference: Reference | None = None  # None: there was no cycle to try them on
    users: int = 0
    cycles: int = 0
    changes: tuple[Change, ...] = ()

    @property
    def losses(self) -> list[Change]:
        """The changes for the worse."""
        return [change for change in self.changes if change.is_loss]

    @property
    def needs_consent(self) -> bool:
        """Whether activating must be confirmed. The way back to the shipped one is always open."""
        risky = bool(self.losses) or self.reference is None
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
    trial = _try(store, candidate, active, inputs, progress)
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


def _try(
    store: Store, candidate: Ensemble, active: Ensemble, inputs: str, progress: Progress
) -> Trial:
    names = candidate.metadata.version, active.metadata.version
    scorers = Scorers.of(store)
    people = held_out_users(store, [candidate, active])[:MAX_COMPARED_USERS]
    reference = _best_reference(scorers, people)
    if reference is None:
        return Trial(*names, utc_now(), inputs)
    before, after = Evaluation(active.models), Evaluation(active.models)
    for done, analysis in enumerate(analyses(store, people)):
        progress("Comparing with the active version", done, len(people))
        known = reference.known(analysis, scorers.labels(analysis, reference.scorer.name))
        if not known:
            continue
        blinded = reference.blinded(analysis)
        try:
            old_cases = cases_of(store, blinded, known, active)
        except AnalysisFailed:
            continue
        # If only the candidate fails on her, the trial is refused with that cause.
        after.add(list(cases_of(store, blinded, known, candidate).values()))
        before.add(list(old_cases.values()))
    if not before.result():
        return Trial(*names, utc_now(), inputs)
    old, new = before.result()[EVERYONE], after.result()[EVERYONE]
    changes = tuple(
        Change(model, name, old.measures[model][name].value, new.measures[model][name].value, each)
        for model, differences in after.changes_from(before).items()
        for name, each in differences.items()
        # Thresholds belong to a version, so even a model that is not trained can change.
        if name in LOSS_MARGINS and (was_trained(model) or abs(each.value) > 0)
    )
    return Trial(*names, utc_now(), inputs, reference, new.users, new.cycles, changes)


def _best_reference(scorers: Scorers, people: Sequence[User]) -> Reference | None:
    references = {each.name: Reference.of(scorers, each) for each in scorers.references}
    extents = dict.fromkeys(references, (0, 0))
    for analysis in analyses(scorers.store, people):
        for name, reference in references.items():
            known = reference.known(analysis, scorers.labels(analysis, name))
            if ovulatory := sum(day > 0 for day in known.values()):
                cycles, users = extents[name]
                extents[name] = cycles + ovulatory, users + 1
    name = preferred(extents)
    return references[name] if extents[name] != (0, 0) else None
