"""Gathers what a cycle's chart shows, and keeps the chart until any of that changes."""

from collections.abc import Collection

from core.models.estimates import digest
from core.review.analysis import Analysis
from core.services import Store
from core.services.analysis.cache import cached
from core.services.analysis.forecasts import today_of
from core.services.analysis.users import analysis_of
from core.services.models.versions import active_ensemble
from core.types import Refusal, Source
from dashboard.figures import standalone
from dashboard.figures.chart_parts import CycleChart, Goal
from dashboard.figures.curves import scale_for
from dashboard.figures.cycle import ChartOptions, cycle_chart
from dashboard.figures.cycle_data import chart_data
from dashboard.pages.review.messages import Chart, Figure
from dashboard.pages.review.place import Place
from dashboard.web.site import Site


def opened(site: Site, place: Place) -> tuple[Analysis, int]:
    """Her analysis, and the index in it of the cycle that a place names. The look is logged."""
    if not place.user or not place.start:
        raise Refusal("Open a cycle first.")
    analysis = analysis_of(site.store, place.user)
    if not analysis.cycles:
        raise Refusal("She has no cycle.")
    site.opened(analysis.record.user)
    return analysis, analysis.index(place.start)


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
    user_id = record.user.user_id
    generation = store.generation_of(user_id)
    hers = (record.user.key, record.cycles, record.fevers, record.disturbances)
    amended = (record.typed, record.struck)
    verdict = (
        reviewed.ovulation_date,
        reviewed.provenance,
        reviewed.anovulatory,
        reviewed.suggestions,
    )
    # Today's forecast heeds reviewers, so it changes with any decision and at midnight.
    today = (reviewed.state, today_of(record.user, store.now())) if reviewed.cycle.open else None
    models = (reviewed.results.estimates.key, place.forecasts, active_ensemble(store).version)
    key = digest(generation, hers, amended, reviewed.cycle, verdict, today, models, options)
    if key in in_hand:
        return Chart(key=key, drawing=None)

    def draw() -> CycleChart:
        data = chart_data(store, analysis, index, scale.source, place.forecasts)
        return cycle_chart(record, reviewed, data, options)

    return Chart(key=key, drawing=cached(store, ("chart", key), draw, user_id))


def figure_to_save(site: Site, place: Place, goal: Goal) -> Figure:
    """The chart that a place shows, with the words that the browser otherwise lays over it."""
    analysis, index = opened(site, place)
    drawing = chart_of(site.store, analysis, index, place, in_hand=()).drawing
    assert drawing
    user, reviewed = analysis.record.user, analysis.cycles[index]
    return Figure(**standalone.cycle_figure(user, reviewed, drawing, goal))
