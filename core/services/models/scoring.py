"""Scoring every model and scorer on a store, and keeping the result."""

import datetime as dt
import heapq
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from core.entries import EntryKind
from core.labels import Mismatch
from core.models.agreement.tallies import Tally
from core.models.ensemble import Ensemble
from core.models.interface import Model
from core.models.scoring import EVERYONE, Case, Evaluation, GroupScores
from core.review.analysis import Analysis
from core.review.findings import Judgement, regularity
from core.services.analysis.failures import Failed
from core.services.analysis.forecasts import Wanted, forecasts_of_each
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analyses, batches
from core.services.models.cases import cases_from
from core.services.models.extra_models import checked_models, with_extra_models
from core.services.models.label_sets import read_label_set
from core.services.models.reference import Reference, is_enough, preferred
from core.services.models.scorers import TRUTH_FILE, ScorerKind, Scorers
from core.services.models.versions import active_ensemble, held_out_users, scoring_inputs
from core.store.database import Store, utc_now
from core.store.models import Miss, replace_worst_cycles, user_count, worst_cycles
from core.types import Progress, Refusal, User, no_progress

__all__ = ["Miss", "Result", "ScoreReport", "evaluate", "kept_report", "worst_cycles"]

KEPT_REPORT = "scores"  # a setting
WORST_CYCLES = 10
SCORED_UNASKED_USERS = 300  # up to here scoring takes seconds
# Why a label that has a cycle is not scored on. Each completes "3 labels …", as a Mismatch does.
NOT_HELD_OUT = "of users that a version of the networks learned from"
NOT_COUNTED = "in excluded, faulty or unusable cycles, or with no sure day"
NOT_FORECAST = "of users whose forecasts failed"


@dataclass(frozen=True)
class Result:
    """The scores against one reference."""

    reference: Reference
    groups: dict[str, GroupScores]
    unused_labels: dict[str, int]  # the reference's, counted by why
    alike: Sequence[str] = ()  # imported sets that rest on the same entries, and are not ranked

    @property
    def everyone(self) -> GroupScores:
        """The scores over all cycles."""
        return self.groups[EVERYONE]


@dataclass(frozen=True)
class ScoreReport:
    """The scores against each reference that labels any cycle. It names no user."""

    made_at: dt.datetime
    inputs: str  # changes when the scores would
    trained_on: str
    skipped_users: int  # whom a version of the networks learned from
    results: dict[str, Result]  # by the reference's name, most independent first

    @property
    def preferred(self) -> Result:
        """The result against the most independent reference that has enough cycles."""
        extents = {
            name: (result.everyone.cycles, result.everyone.users)
            for name, result in self.results.items()
        }
        return self.results[preferred(extents)]


REPORT = TypeAdapter(ScoreReport)


def can_rank(group: GroupScores) -> bool:
    """Whether a group has enough cycles and users to call a model best."""
    return is_enough(group.cycles, group.users)


def evaluate(
    store: Store,
    truth: Path | None = None,
    against: str | None = None,
    withhold: Collection[EntryKind] = (),
    all_users: bool = False,
    progress: Progress = no_progress,
    extra_models: Sequence[Model] = (),
) -> ScoreReport:
    """Scores against a truth file, or one scorer, or else every reference that the store has.

    `all_users` leaves out only those whom the active version learned from. `extra_models` are
    not installed, and are run for this scoring alone.
    """
    if truth and against:
        raise Refusal("Score against either a truth file or a scorer, not both.")
    scorers, unknown_users = Scorers.of(store), 0
    chosen = [scorers.find(against)] if against else scorers.references
    if truth:
        labels = read_label_set(store, [truth])
        scorers, chosen = scorers.with_truth_file(labels.by_user), [TRUTH_FILE]
        unknown_users = len(labels.of_unknown_users)
    extra = checked_models(scorers, extra_models)
    refresh(store, progress)
    runs = [_Run(scorers, Reference.of(scorers, each, withhold), extra) for each in chosen]
    runs[0].unused[Mismatch.UNKNOWN_USER] += unknown_users
    people = held_out_users(store, [active_ensemble(store)], alone=all_users)
    report = _score(scorers, runs, people, progress)
    if not (truth or against or withhold or all_users or extra):
        _keep(store, report, runs)
    if not report.results:
        raise Refusal(_nothing_to_score(runs))
    return report


def score_and_keep(store: Store, progress: Progress = no_progress, model: str = "") -> ScoreReport:
    """Scores for /models to show: against this model, or else against every other reference."""
    scorers = Scorers.of(store)
    chosen = [scorers.find(model)] if model else scorers.references
    runs = [_Run(scorers, Reference.of(scorers, each)) for each in chosen]
    report = _score(scorers, runs, held_out_users(store, [active_ensemble(store)]), progress)
    _keep(store, report, runs, model)
    return report


def kept_report(store: Store, model: str = "") -> ScoreReport | None:
    """The last scores that `score_and_keep` made for this choice. They may be out of date."""
    text = store.setting(_report_setting(model))
    return REPORT.validate_json(text) if text else None


def is_quick_to_score(store: Store) -> bool:
    """Whether the store is small enough to be scored without anyone asking."""
    return user_count(store) <= SCORED_UNASKED_USERS


@dataclass
class _Run:
    """The scoring against one reference, while users stream by."""

    scorers: Scorers
    reference: Reference
    extra_models: Sequence[Model] = ()
    unused: Counter[str] = field(default_factory=Counter)
    worst: dict[str, list[Miss]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        scored = [each for each in self.scorers.all if self.reference.can_score(each)]
        models = [each.name for each in scored if each.kind is ScorerKind.MODEL]
        self.others = [each.name for each in scored if each.kind is not ScorerKind.MODEL]
        extra = [model.name for model in self.extra_models]
        self.alike = [
            each.name for each in scored if self.reference.shares_entries_with(self.scorers, each)
        ]
        self.evaluation = Evaluation([*models, *extra, *self.others], unranked=self.alike)

    def skip_all_but(self, people: Sequence[User]) -> None:
        if self.reference.scorer.kind is ScorerKind.IMPORTED:
            scored = {user.key for user in people}
            for key, hers in self.scorers.dated_labels(self.reference.scorer).items():
                self.unused[NOT_HELD_OUT] += 0 if key in scored else len(hers)

    def add(self, batch: Sequence[Analysis], ensemble: Ensemble) -> None:
        labelled = [(analysis, known) for analysis in batch if (known := self._known(analysis))]
        wanted = [Wanted(self.reference.blinded(each), list(known)) for each, known in labelled]
        forecasts = forecasts_of_each(self.scorers.store, wanted, ensemble)
        for (analysis, known), hers, made in zip(labelled, wanted, forecasts, strict=True):
            if isinstance(made, Failed):
                self.unused[NOT_FORECAST] += len(known)
                continue
            others = {name: self.scorers.labels(analysis, name) for name in self.others}
            cases = cases_from(hers.analysis, known, made, others)
            cases = with_extra_models(self.scorers.store, hers.analysis, cases, self.extra_models)
            tallies = self.evaluation.add(list(cases.values()), _regular(analysis))
            for (index, case), sums in zip(cases.items(), tallies, strict=True):
                if case.ovulation_day:
                    self._note_misses(analysis, index, case, sums)

    def result(self) -> Result:
        return Result(self.reference, self.evaluation.result(), dict(+self.unused), self.alike)

    def _known(self, analysis: Analysis) -> dict[int, int]:
        scorer = self.reference.scorer
        if scorer.kind is ScorerKind.IMPORTED:
            matching = self.scorers.matching(analysis, scorer)
            self.unused.update(why for _, why in matching.unmatched)
            labels = matching.labels
        else:
            labels = self.scorers.labels(analysis, scorer.name)
        known = self.reference.known(analysis, labels)
        self.unused[NOT_COUNTED] += len(labels) - len(known)
        return known

    def _note_misses(self, analysis: Analysis, index: int, case: Case, sums: Tally) -> None:
        for row, model in enumerate(self.evaluation.models):
            if model not in case.forecasts.models:
                continue
            miss = Miss(
                user_key=analysis.record.user.key,
                reference=self.reference.scorer.name,
                model=model,
                cycle_start=analysis.cycles[index].cycle.start,
                ovulation_day=case.ovulation_day,
                wrongly_free_days=int(sums["wrongly_free"][row]),
                brier=float(sums["squared_error"][row] / sums["days"][row]),
            )
            misses = [*self.worst.get(model, ()), miss]
            self.worst[model] = heapq.nlargest(WORST_CYCLES, misses, key=_badness)


def _score(
    scorers: Scorers, runs: Sequence[_Run], people: Sequence[User], progress: Progress
) -> ScoreReport:
    store = scorers.store
    inputs, ensemble = scoring_inputs(store), active_ensemble(store)
    for run in runs:
        run.skip_all_but(people)
    groups = batches(people)
    for done, group in enumerate(groups):
        progress("Scoring", done, len(groups))
        batch = list(analyses(store, group))
        for run in runs:
            run.add(batch, ensemble)
    results = {run.reference.scorer.name: run.result() for run in runs}
    return ScoreReport(
        made_at=utc_now(),
        inputs=inputs,
        trained_on=ensemble.metadata.trained_on,
        skipped_users=user_count(store) - len(people),
        results={name: result for name, result in results.items() if result.groups},
    )


def _keep(store: Store, report: ScoreReport, runs: Sequence[_Run], model: str = "") -> None:
    misses = [miss for run in runs for worst in run.worst.values() for miss in worst]
    with store.write():
        store.set_setting(_report_setting(model), REPORT.dump_json(report).decode())
        replace_worst_cycles(store, [run.reference.scorer.name for run in runs], misses)


def _report_setting(model: str) -> str:
    return f"{KEPT_REPORT} against {model}" if model else KEPT_REPORT


def _nothing_to_score(runs: Sequence[_Run]) -> str:
    unused = sum((run.unused for run in runs), Counter())
    if not unused:
        return "There is nothing to score: no cycle has a known day of ovulation."
    reasons = "; ".join(f"{times:,} {why}" for why, times in unused.items())
    return f"There is nothing to score. Labels not used: {reasons}."


def _badness(miss: Miss) -> tuple[int, float]:
    return miss.wrongly_free_days, miss.brier


def _regular(analysis: Analysis) -> bool | None:
    """Whether her cycles are regular, as her own page says."""
    judgement = regularity(analysis).judgement
    return None if judgement is Judgement.CANNOT_TELL else judgement is Judgement.USUAL
