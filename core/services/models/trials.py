"""Two versions of the networks on the same cycles: what changes, and which changes are losses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from core.models.agreement.resampling import MaybeNumber
from core.models.ensemble import COMBINED, Ensemble
from core.models.scoring import EVERYONE, Case, Evaluation, Measure
from core.models.training.examples import Example, simulated_examples
from core.services.analysis.failures import AnalysisFailed
from core.services.analysis.users import analyses
from core.services.models.cases import cases_of
from core.services.models.reference import Reference, preferred
from core.services.models.scorers import SIMULATED_TRUTH, Scorers
from core.services.models.versions import held_out_users, was_trained
from core.simulate import Settings, simulate_user
from core.store.database import Store
from core.types import Progress, Refusal, User

MAX_STORED_USERS = 800
MAX_SIMULATED_USERS = 200
SIMULATION_SEED = 2**33  # neither a store nor the shipped weights have met these users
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
class MeasureChange:
    """One measure of one model, under one version and under another, on the same cycles."""

    model: str
    measure: str
    before: MaybeNumber
    after: MaybeNumber
    difference: Measure  # after minus before
    in_place_of: str | None = None  # the model of `before`, if that is another network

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
class Contrast:
    """What changes from one version to another, on one set of users that neither learned from."""

    reference: Reference
    simulated: bool  # whether the users were simulated for this, and are not the store's
    users: int
    cycles: int
    changes: tuple[MeasureChange, ...]

    @property
    def losses(self) -> list[MeasureChange]:
        """The changes for the worse."""
        return [change for change in self.changes if change.is_loss]


PairedCases = tuple[list[Case], list[Case]]  # one user's, under the old version and the new


def contrast_on_store(
    store: Store, old: Ensemble, new: Ensemble, progress: Progress, against: str = ""
) -> Contrast | None:
    """Compares them on the store's held-out users, unless none has a known day of ovulation."""
    scorers = Scorers.of(store)
    people = held_out_users(store, [old, new])[:MAX_STORED_USERS]
    reference = _named_reference(scorers, against) if against else _best_reference(scorers, people)
    if reference is None:
        return None

    def paired() -> Iterator[PairedCases]:
        for done, analysis in enumerate(analyses(store, people)):
            progress("Comparing the versions", done, len(people))
            known = reference.known(analysis, scorers.labels(analysis, reference.scorer.name))
            blinded = reference.blinded(analysis)
            try:
                before = cases_of(store, blinded, known, old)
            except AnalysisFailed:
                continue
            # If only the new version fails on her, the comparison stops with that cause.
            after = cases_of(store, blinded, known, new)
            yield list(before.values()), list(after.values())

    return _contrast(_model_pairs(old, new), paired(), reference, simulated=False)


def contrast_on_simulator(old: Ensemble, new: Ensemble, progress: Progress) -> Contrast | None:
    """Compares them on true days. A version that learned from few users is tried on as few."""
    users = min(new.metadata.fitted_users, MAX_SIMULATED_USERS)

    def paired() -> Iterator[PairedCases]:
        for number in range(users):
            progress("Comparing on simulated users", number, users)
            user = simulate_user(number, SIMULATION_SEED, Settings(error_rate=0))
            examples = simulated_examples(user)
            yield _as_cases(examples, old), _as_cases(examples, new)

    return _contrast(_model_pairs(old, new), paired(), Reference(SIMULATED_TRUTH), simulated=True)


def _as_cases(examples: Sequence[Example], ensemble: Ensemble) -> list[Case]:
    made = ensemble.forecast([each.views for each in examples])
    return [
        Case(each.ovulation_day, len(each.view.history), {}, forecasts)
        for each, forecasts in zip(examples, made, strict=True)
    ]


def _model_pairs(old: Ensemble, new: Ensemble) -> dict[str, str]:
    """For each model of the new version that can be compared, its counterpart in the old one.

    Versions with no network in common have their first networks paired.
    """
    pairs = {name: name for name in new.models if name in old.models}
    old_networks, new_networks = old.metadata.config.networks, new.metadata.config.networks
    if set(old_networks).isdisjoint(new_networks):
        pairs[new_networks[0]] = old_networks[0]
    return pairs


def _contrast(
    pairs: Mapping[str, str], users: Iterable[PairedCases], reference: Reference, simulated: bool
) -> Contrast | None:
    before, after = Evaluation(list(pairs.values())), Evaluation(list(pairs))
    for old_cases, new_cases in users:
        before.add(old_cases)
        after.add(new_cases)
    old, new = before.result().get(EVERYONE), after.result().get(EVERYONE)
    if old is None or new is None:
        return None
    changes = []
    for model, differences in after.changes_from(before).items():
        # Thresholds belong to a version, so even a model that is not trained can change.
        if was_trained(model) or any(abs(differences[name].value) > 0 for name in LOSS_MARGINS):
            in_place_of = None if pairs[model] == model else pairs[model]
            for name in LOSS_MARGINS:
                values = old.measures[pairs[model]][name].value, new.measures[model][name].value
                changes.append(MeasureChange(model, name, *values, differences[name], in_place_of))
    return Contrast(reference, simulated, new.users, new.cycles, tuple(changes))


def _named_reference(scorers: Scorers, name: str) -> Reference:
    scorer = scorers.find(name)
    if scorer not in scorers.references:
        names = ", ".join(each.name for each in scorers.references)
        raise Refusal(f"Versions cannot be held against a model. Choose from {names}.")
    return Reference.of(scorers, scorer)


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
