"""Gathers what a cycle's chart shows, and keeps the chart until any of that changes."""

from collections.abc import Collection

from core.models.estimates import digest
from core.review.analysis import Analysis
from core.services import Store
from core.services.analysis.cache import cached
from core.services.analysis.forecasts import today_of
from core.services.models.versions import active_ensemble
from core.types import Source
from dashboard.figures.chart_parts import CycleChart
from dashboard.figures.curves import scale_for
from dashboard.figures.cycle import ChartOptions, cycle_chart
from dashboard.figures.cycle_data import chart_data
from dashboard.pages.review.messages import Chart
from dashboard.pages.review.place import Place


def source_shown(analysis: Analysis, index: int, place: Place) -> Source:
    """The source that she chose, if this user has it, or else the one behind the estimate."""
    if place.source and place.source in analysis.record.nights:
        return place.source
    return analysis.cycles[index].results.estimates.source


def chart_of(
    store: Store, analysis: Analysis, index: int, place: Place, in_hand: Collection[str]
) -> Chart:
    """One cycle's chart, or only its key if that is in hand."""
    record, reviewed = analysis.record, analysis.cycles[index]
    scale = scale_for(record.nights[source_shown(analysis, index, place)], place.unit)
    options = ChartOptions(scale, place.span, fold=place.lanes == "folded")
    hers = (record.user.key, record.cycles, record.fevers, record.disturbances)
    amended = (record.typed, record.struck)
    verdict = (
        reviewed.ovulation_date,
        reviewed.provenance,
        reviewed.anovulatory,
        reviewed.suggestions,
    )
    # Today's forecast heeds reviewers, so it changes with any decision and at midnight.
    today = (reviewed.state, today_of(record.user)) if reviewed.cycle.open else None
    models = (reviewed.results.estimates.key, place.forecasts, active_ensemble(store).version)
    key = digest(store.generation, hers, amended, reviewed.cycle, verdict, today, models, options)
    if key in in_hand:
        return Chart(key=key, drawing=None)

    def draw() -> CycleChart:
        data = chart_data(store, analysis, index, scale.source, place.forecasts)
        return cycle_chart(record, reviewed, data, options)

    return Chart(key=key, drawing=cached(store, ("chart", key), draw))
