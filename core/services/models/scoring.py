"""Scoring every model on a store, and keeping the result."""

import datetime as dt
import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import ConfigDict, TypeAdapter

from core.models.ensemble import Ensemble
from core.models.scoring import Case, GroupScores, Scorer, Tally
from core.review.analysis import Analysis
from core.review.summary import Judgement, counted, findings
from core.services.analysis.forecasts import forecasts_of
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analyses
from core.services.models.references import Labels, Reference, Truth, kept_truth, labels
from core.services.models.versions import active_ensemble
from core.store import records
from core.store.database import Store, utc_now
from core.store.models import contents_mark
from core.types import Progress, Refusal, no_progress

KEPT_REPORT = "model_scores"
WORST_CYCLES = 10


@dataclass(frozen=True, order=True)
class Miss:
    """One model on one cycle. The worse it did, the later it sorts."""

    wrongly_free_days: int
    brier: float
    user_key: int
    start: dt.date
    ovulation_day: int


@dataclass(frozen=True)
class Result:
    groups: dict[str, GroupScores]
    worst: dict[str, list[Miss]]  # by model, worst first


@dataclass(frozen=True)
class ScoreReport:
    __pydantic_config__ = ConfigDict(ser_json_inf_nan="constants")

    made_at: dt.datetime
    inputs: str
    trained_on: str
    skipped_users: int  # whom the active version learned from
    results: dict[Reference, Result]  # only those that label any cycle


REPORT = TypeAdapter(ScoreReport)


@dataclass
class _Running:
    scorer: Scorer
    worst: dict[str, list[Miss]] = field(default_factory=dict)

    def add(self, analysis: Analysis, cases: dict[int, Case]) -> None:
        tallies = self.scorer.add(list(cases.values()), _regular(analysis))
        for number, model in enumerate(self.scorer.models):
            misses = [
                _miss(analysis, index, case, sums, number)
                for (index, case), sums in zip(cases.items(), tallies, strict=True)
                if case.ovulation_day
            ]
            self.worst[model] = heapq.nlargest(WORST_CYCLES, self.worst.get(model, []) + misses)


def score(
    store: Store, truth: Truth, references: Sequence[Reference], progress: Progress = no_progress
) -> ScoreReport:
    inputs, ensemble, everyone = _inputs(store), active_ensemble(store), records.users(store)
    unseen = [user for user in everyone if not ensemble.metadata.saw(user.user_id)]
    running = {reference: _Running(Scorer(reference.models)) for reference in references}
    for done, analysis in enumerate(analyses(store, unseen)):
        progress("Scoring", done, len(unseen))
        for reference, each in running.items():
            if known := labels(analysis, reference, truth):
                each.add(analysis, cases_of(store, analysis, known, ensemble))
    results = {
        name: Result(each.scorer.result(), each.worst)
        for name, each in running.items()
        if each.worst
    }
    return ScoreReport(
        utc_now(), inputs, ensemble.metadata.trained_on, len(everyone) - len(unseen), results
    )


def evaluate(store: Store, truth: Truth | None, progress: Progress = no_progress) -> ScoreReport:
    """Against the truth if there is one, else against all that the store knows."""
    refresh(store, progress)
    report = (
        score_and_keep(store, progress)
        if truth is None
        else score(store, truth, [Reference.TRUTH], progress)
    )
    if not report.results:
        cause = (
            "has a known day of ovulation"
            if truth is None
            else "has a user_id and cycle_start in the truth file"
        )
        unseen = (
            ", of the users that the active networks did not learn from,"
            if report.skipped_users
            else ""
        )
        raise Refusal(f"There is nothing to score: no cycle{unseen} {cause}.")
    return report


def score_and_keep(store: Store, progress: Progress = no_progress) -> ScoreReport:
    report = score(store, kept_truth(store), list(Reference), progress)
    store.set_setting(KEPT_REPORT, REPORT.dump_json(report).decode())
    return report


def kept_report(store: Store) -> ScoreReport | None:
    text = store.setting(KEPT_REPORT)
    return REPORT.validate_json(text) if text else None


def is_current(store: Store, report: ScoreReport) -> bool:
    return report.inputs == _inputs(store)


def cases_of(
    store: Store, analysis: Analysis, known: Labels, ensemble: Ensemble
) -> dict[int, Case]:
    forecasts = forecasts_of(store, analysis, list(known), ensemble)
    return {
        index: Case(day, index, analysis.cycles[index].results.estimates.by_model, said)
        for (index, day), said in zip(known.items(), forecasts, strict=True)
    }


def _inputs(store: Store) -> str:
    return f"{active_ensemble(store).version} {contents_mark(store)}"


def _regular(analysis: Analysis) -> bool | None:
    """As her own page says."""
    _, regularity, *_ = findings(counted(analysis), analysis.record.user.age)
    return (
        None
        if regularity.judgement is Judgement.CANNOT_TELL
        else regularity.judgement is Judgement.USUAL
    )


def _miss(analysis: Analysis, index: int, case: Case, sums: Tally, model: int) -> Miss:
    brier = round(float(sums["squared_error"][model] / sums["days"][model]), 4)
    start = analysis.cycles[index].cycle.start
    return Miss(
        int(sums["wrongly_free"][model]), brier, analysis.record.user.key, start, case.ovulation_day
    )
