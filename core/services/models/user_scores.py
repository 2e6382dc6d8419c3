"""How each model has done for one user."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.models.agreement.tallies import Case, tally, total
from core.models.ensemble import Ensemble
from core.models.scoring import measures
from core.review.analysis import Analysis
from core.review.summary import in_question
from core.services.models.cases import cases_of
from core.services.models.reference import Reference
from core.services.models.scorers import ALGORITHM, REVIEWERS, Scorers
from core.services.models.versions import active_ensemble, was_trained
from core.store.database import Store

KEPT_DECIMALS = 3


@dataclass(frozen=True)
class ModelRecord:
    """One model's scores over one user's cycles."""

    model: str
    cycles: int = 0
    against: str = ""
    error_days: float | None = None  # of the day forecast on the first fertile morning
    brier: float | None = None
    free_share: float | None = None
    wrongly_free_days: int | None = None
    note: str = ""  # why it has no score


def model_records(store: Store, analysis: Analysis) -> list[ModelRecord]:
    """Scores her ovulatory cycles with sound starts, against reviewers or else the algorithm."""
    scorers, ensemble = Scorers.of(store), active_ensemble(store)
    references = [Reference(each) for each in (REVIEWERS, ALGORITHM)]
    cases = {each: _cases(scorers, each, analysis, ensemble) for each in references}
    if not any(cases.values()):
        return []
    learned_from_her = ensemble.metadata.saw(analysis.record.user.user_id)
    records = []
    for model in ensemble.models:
        if learned_from_her and was_trained(model):
            records.append(ModelRecord(model, note="not scored, since it learned from her"))
            continue
        allowed = {
            reference.scorer.name: its_cases
            for reference, its_cases in cases.items()
            if its_cases and reference.can_score(scorers.find(model))
        }
        records.append(_record(model, allowed))
    return records


def _cases(
    scorers: Scorers, reference: Reference, analysis: Analysis, ensemble: Ensemble
) -> list[Case]:
    known = reference.known(analysis, scorers.labels(analysis, reference.scorer.name))
    sound = {
        index: day
        for index, day in known.items()
        if day and not in_question(analysis.cycles[index])
    }
    return list(cases_of(scorers.store, analysis, sound, ensemble).values())


def _record(model: str, cases: Mapping[str, list[Case]]) -> ModelRecord:
    if not cases:
        return ModelRecord(model, note="scored only against days that a reviewer set")
    sums = total([tally(case, [model]) for each in cases.values() for case in each])
    measured = {
        name: round(float(value), KEPT_DECIMALS) if np.isfinite(value) else None
        for name, (value,) in measures(sums).items()
    }
    return ModelRecord(
        model=model,
        cycles=int(sums["ovulatory"][0]),
        against=" and ".join(cases),
        error_days=measured["error_ahead_days"],
        brier=measured["brier"],
        free_share=measured["free"],
        wrongly_free_days=int(sums["wrongly_free"][0]),
    )
