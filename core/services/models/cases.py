"""One user's cycles as cases to score: the known day, beside what models and other scorers said."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.labels import Label, Labels
from core.models.agreement.tallies import unanswered
from core.models.ensemble import Ensemble
from core.models.forecast import Forecasts, Thresholds
from core.models.interface import Estimate
from core.models.scoring import Case
from core.review.analysis import Analysis
from core.services.analysis.forecasts import forecasts_as_made
from core.store.database import Store


def cases_of(
    store: Store, analysis: Analysis, known: Mapping[int, int], ensemble: Ensemble
) -> dict[int, Case]:
    """A case for each known day, by cycle index, with forecasts as they were made that morning."""
    return cases_from(
        analysis, known, forecasts_as_made(store, analysis, list(known), ensemble), {}
    )


def cases_from(
    analysis: Analysis,
    known: Mapping[int, int],
    made: Sequence[Forecasts],
    others: Mapping[str, Labels],
) -> dict[int, Case]:
    """A case for each known day, from its cycle's forecasts and the labels of other scorers."""
    cases = {}
    for (index, day), forecasts in zip(known.items(), made, strict=True):
        estimates = dict(analysis.cycles[index].results.estimates.by_model)
        for name, labels in others.items():
            label = labels.get(index)
            estimates[name] = _as_estimate(label)
            if label and label.chances:
                forecasts = _with_chances(forecasts, name, label.chances)
        cases[index] = Case(day, index, estimates, forecasts)
    return cases


def _as_estimate(label: Label | None) -> Estimate:
    if label is None:
        return Estimate()
    return Estimate(day=label.day, p_anovulatory=0.0 if label.ovulated else 1.0)


def _with_chances(forecasts: Forecasts, name: str, chances: Mapping[int, float]) -> Forecasts:
    """Adds an outside scorer's daily chances, which become answers by the default thresholds."""
    mornings = unanswered(forecasts.mornings.shape[1])
    rows, given = np.array(list(chances)) - 1, np.array(list(chances.values()))
    thresholds = Thresholds()
    mornings["p_fertile"][rows] = given
    mornings["fertile_avoid"][rows] = given >= thresholds.avoid
    mornings["fertile_conceive"][rows] = given >= thresholds.conceive
    return Forecasts((*forecasts.models, name), np.vstack([forecasts.mornings, mornings]))
