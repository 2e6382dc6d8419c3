"""Whoever gives labels: models, reviewers, clinical rules and imported sets, asked in one way."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from core.labels import ANOVULATORY, Label, Labels, Matching, match_labels
from core.models.agreement.clinical import CLINICAL_RULES
from core.models.forecast import Forecasts
from core.models.interface import Estimate
from core.models.registry import model_label
from core.review.analysis import Analysis, Provenance, ReviewedCycle
from core.review.rounds import LABEL_PREFIX, READER_SEPARATOR, Round
from core.services.analysis.cache import cached
from core.services.analysis.failures import AnalysisFailed
from core.services.analysis.forecasts import forecasts_as_made
from core.services.models.versions import active_ensemble
from core.services.rounds.labels import round_labels
from core.settings import ANOVULATORY_CHANCE, MAX_USABLE_DAYS
from core.store import labels as sql
from core.store import records
from core.store.database import Store
from core.store.rounds import all_rounds
from core.types import Refusal, User

TRUTH = "truth"
RULES = {rule.name: rule for rule in CLINICAL_RULES}


class ScorerKind(StrEnum):
    """Where a scorer's labels come from."""

    MODEL = "model"
    REVIEWERS = "reviewers"  # only what a reviewer said herself
    ALGORITHM = "algorithm"  # the recommended estimate, wherever no reviewer overruled it
    RULE = "rule"
    ROUND = "round"  # a blind round's adjudicator, or its readers where they agree
    IMPORTED = "imported"


@dataclass(frozen=True)
class Scorer:
    """One giver of labels."""

    name: str  # in commands, addresses and exports
    title: str  # on screens
    kind: ScorerKind
    meaning: str  # completes "Scored against …"

    @property
    def blind_round(self) -> str:
        """For a blind reader's answers the name of her round, and otherwise nothing."""
        return self.name.partition(READER_SEPARATOR)[2] if self.kind is ScorerKind.IMPORTED else ""


REVIEWERS = Scorer(
    "reviewers", "Reviewers", ScorerKind.REVIEWERS, "the days that reviewers set themselves"
)
ALGORITHM = Scorer("algorithm", "Algorithm", ScorerKind.ALGORITHM, "the algorithm’s own estimates")
SIMULATED_TRUTH = Scorer(TRUTH, "Simulated truth", ScorerKind.IMPORTED, "the simulator’s truth")
TRUTH_FILE = Scorer("(truth file)", "Truth file", ScorerKind.IMPORTED, "the truth file")


@dataclass(frozen=True)
class Scorers:
    """The scorers of one store, and their labels."""

    store: Store
    all: Sequence[Scorer]  # the most independent of the models first, and the models last
    truth_file: sql.LabelsByUser | None = None  # the labels of TRUTH_FILE, which are not stored

    @classmethod
    def of(cls, store: Store) -> Self:
        """Those that a store has now. A rule is among them once there are entries for it."""
        models = active_ensemble(store).models
        return cls(store, cached(store, ("scorers", models), lambda: _scorers_of(store, models)))

    def with_truth_file(self, labels: sql.LabelsByUser) -> Self:
        """The same scorers, and TRUTH_FILE."""
        return replace(self, all=[TRUTH_FILE, *self.all], truth_file=labels)

    @property
    def others(self) -> list[Scorer]:
        """The imported sets and the clinical rules."""
        return [each for each in self.all if each.kind in (ScorerKind.IMPORTED, ScorerKind.RULE)]

    @property
    def references(self) -> list[Scorer]:
        """Those that are not one of the models."""
        return [each for each in self.all if each.kind is not ScorerKind.MODEL]

    def get(self, name: str) -> Scorer | None:
        """The scorer of this name, in any case."""
        wanted = name.strip().casefold()
        return next((each for each in self.all if each.name.casefold() == wanted), None)

    def find(self, name: str) -> Scorer:
        """The scorer of this name, or a refusal that lists the names."""
        if scorer := self.get(name):
            return scorer
        names = ", ".join(each.name for each in self.all)
        raise Refusal(f"This store has no labels by “{name}”. Its scorers are: {names}.")

    def labels(self, analysis: Analysis, name: str) -> Labels:
        """What a scorer says of one user's cycles."""
        scorer = self.find(name)
        if scorer.kind is ScorerKind.IMPORTED:
            return self.matching(analysis, scorer).labels
        if scorer.kind is ScorerKind.ROUND:
            return round_labels(self.store, scorer.name.removeprefix(LABEL_PREFIX), analysis)
        if scorer.kind is ScorerKind.MODEL:
            said = self._by_model(analysis, scorer.name)
        elif scorer.kind is ScorerKind.RULE:
            said = _by_rule(analysis, scorer.name)
        else:
            said = [_by_record(reviewed, scorer) for reviewed in analysis.cycles]
        return {index: label for index, label in enumerate(said) if label}

    def matching(self, analysis: Analysis, scorer: Scorer) -> Matching:
        """An imported set's labels for one user, with those that fit none of her cycles."""
        key = analysis.record.user.key
        if scorer == TRUTH_FILE:
            dated = self.truth_file or {}
        else:
            dated = sql.stored_labels(self.store, scorer.name, [key])
        return match_labels(analysis.record.cycles, dated.get(key, ()))

    def dated_labels(self, scorer: Scorer) -> sql.LabelsByUser:
        """An imported set's ovulation dates for all users, as they were sent."""
        if scorer == TRUTH_FILE:
            return self.truth_file or {}
        return sql.ovulation_dates(self.store, scorer.name)

    def users_of(self, *scorers: Scorer) -> list[User]:
        """The users whom any imported set among these labels, or everyone if there is none."""
        people = records.users(self.store)
        sets = [self.dated_labels(each) for each in scorers if each.kind is ScorerKind.IMPORTED]
        if not sets:
            return people
        return [user for user in people if any(user.key in labelled for labelled in sets)]

    def label_rows(self, analysis: Analysis) -> list[tuple[dt.date, str, dt.date | None]]:
        """One user's labels as (cycle start, scorer, ovulation date), with None for anovulatory.

        Models without an estimate are left out, since the forecasts hold all that they say.
        """
        rows = []
        for scorer in self.all:
            forecasts_only = scorer.kind is ScorerKind.MODEL and not _estimates(
                analysis, scorer.name
            )
            if forecasts_only or scorer.kind is ScorerKind.ALGORITHM:
                continue
            for index, label in self.labels(analysis, scorer.name).items():
                cycle = analysis.cycles[index].cycle
                if label.settled:
                    ovulation = cycle.date_of(label.day) if label.day else None
                    rows.append((cycle.start, scorer.name, ovulation))
        return sorted(rows, key=lambda row: row[0])

    def _by_model(self, analysis: Analysis, model: str) -> list[Label | None]:
        if _estimates(analysis, model):
            estimates = (results.estimates.by_model.get(model) for results in analysis.results)
            return [_from_estimate(estimate) for estimate in estimates]
        indices = range(len(analysis.cycles))
        try:
            forecasts = forecasts_as_made(
                self.store, analysis, indices, active_ensemble(self.store)
            )
        except AnalysisFailed:
            return []
        return [
            None if reviewed.cycle.open else _from_last_morning(said, model)
            for reviewed, said in zip(analysis.cycles, forecasts, strict=True)
        ]


def scorer_title(name: str) -> str:
    """What screens call the scorer or model of this name."""
    if name == REVIEWERS.name:
        return REVIEWERS.title
    return RULES[name].title if name in RULES else model_label(name)


def shown_label(reviewed: ReviewedCycle) -> Label | None:
    """A cycle's label as screens show it: a reviewer's where there is one, else the estimate."""
    if reviewed.ovulation_date:
        return Label(True, reviewed.cycle.day_of(reviewed.ovulation_date))
    return ANOVULATORY if reviewed.anovulatory else None


def _scorers_of(store: Store, model_names: Sequence[str]) -> list[Scorer]:
    sql.unhash_truth(store, TRUTH)
    imported = {name: _imported(store, name) for name in sql.stored_scorers(store)}
    first = [imported.pop(TRUTH)] if TRUTH in imported else []
    taken = {name.casefold() for name in imported}
    kinds = sql.kinds_on_record(store)
    rules = [
        Scorer(rule.name, rule.title, ScorerKind.RULE, rule.statement)
        for rule in CLINICAL_RULES
        if rule.rests_on & kinds and rule.name not in taken
    ]
    models = [
        Scorer(name, model_label(name), ScorerKind.MODEL, f"the model {name}")
        for name in model_names
    ]
    rounds = [_of_round(each) for each in all_rounds(store) if each.has_labels]
    readers_last = sorted(imported.values(), key=lambda each: bool(each.blind_round))
    return [*first, *rules, *rounds, REVIEWERS, *readers_last, ALGORITHM, *models]


def _of_round(read: Round) -> Scorer:
    meaning = f"the agreed or adjudicated labels of the blind round {read.name}"
    return Scorer(read.label_name, read.label_name, ScorerKind.ROUND, meaning)


def _imported(store: Store, name: str) -> Scorer:
    if name == TRUTH and store.setting("demo"):
        return SIMULATED_TRUTH
    return Scorer(name, name, ScorerKind.IMPORTED, f"the labels by {name}")


def _by_rule(analysis: Analysis, name: str) -> list[Label | None]:
    entries = analysis.record.entries
    return [
        RULES[name].label(cycle, [each for each in entries if each.date in cycle])
        for cycle in analysis.record.cycles
    ]


def _by_record(reviewed: ReviewedCycle, scorer: Scorer) -> Label | None:
    # A day that a reviewer only confirmed is still the algorithm's.
    giver = REVIEWERS if reviewed.provenance is Provenance.REVIEWER else ALGORITHM
    return shown_label(reviewed) if giver == scorer else None


def _estimates(analysis: Analysis, model: str) -> bool:
    return any(model in results.estimates.by_model for results in analysis.results)


def _from_estimate(estimate: Estimate | None) -> Label | None:
    if estimate is None:
        return None
    if estimate.day:
        return Label(True, estimate.day)
    return ANOVULATORY if estimate.anovulatory else None


def _from_last_morning(forecasts: Forecasts, model: str) -> Label | None:
    if model not in forecasts.models:
        return None
    mornings = forecasts[model]
    last = mornings[:MAX_USABLE_DAYS][-1]
    if last["p_none"] >= ANOVULATORY_CHANCE:
        return ANOVULATORY
    return Label(True, int(last["day"])) if 1 <= last["day"] <= len(mornings) else None
