"""Gathers from a store what a cycle's chart shows besides her analysis."""

from contextlib import suppress

from core.models.interface import Estimate
from core.review.analysis import Analysis
from core.services import Store
from core.services.analysis.failures import AnalysisFailed
from core.services.analysis.forecasts import forecasts_of
from core.services.analysis.users import readings_of
from core.services.imports.versions import replaced_values
from core.services.models.scorers import Scorers
from core.types import DAY, Source
from dashboard.figures.cycle import ChartData, window
from dashboard.figures.lanes import STATED


def chart_data(
    store: Store, analysis: Analysis, index: int, source: Source, with_forecasts: bool
) -> ChartData:
    """The readings, forecasts and other scorers' labels for the chart of one of her cycles."""
    user = analysis.record.user
    first, last = window(analysis.cycles[index])
    readings = readings_of(store, user, (first, last + DAY))
    forecasts = None
    if with_forecasts:
        with suppress(AnalysisFailed):  # her curve and estimates can still be reviewed
            [forecasts] = forecasts_of(store, analysis, [index], readings=readings)
    return ChartData(
        next((each for each in readings if each.source is source), None),
        replaced_values(store, user, first, last),
        forecasts,
        _other_scorers(store, analysis, index),
    )


def _other_scorers(store: Store, analysis: Analysis, index: int) -> dict[str, Estimate]:
    scorers, result = Scorers.of(store), {}
    for scorer in scorers.others:
        label = scorers.labels(analysis, scorer.name).get(index)
        if label and label.day:
            result[scorer.title] = Estimate(label.day, chances=((label.day, 1.0),))
        elif label and label.ovulated:
            result[scorer.title] = Estimate(reason="ovulated, undated")
        elif label:
            result[scorer.title] = Estimate(reason=STATED, p_anovulatory=1)
    return result
