"""The cycle chart: one cycle's temperature with a week of each neighbour, and lanes beneath."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.cycles import Cycle, DateRange
from core.models.forecast import Forecasts
from core.models.interface import Estimate
from core.record import Record
from core.review.analysis import ReviewedCycle
from core.services.imports.versions import Replaced
from core.types import DAY, Readings
from dashboard.colours import light
from dashboard.figures import style
from dashboard.figures.chart_parts import CycleChart, Layer
from dashboard.figures.curves import Scale
from dashboard.figures.entry_lanes import entry_lanes
from dashboard.figures.forecast_lanes import forecast_lanes
from dashboard.figures.landmarks import landmarks
from dashboard.figures.lanes import estimate_lanes
from dashboard.figures.shapes import DAY_MS, blocks, ms
from dashboard.figures.temperature import temperature_layer

NEIGHBOUR_DAYS = 7
DAYS_BEYOND_A_SUGGESTION = 3
VEIL = style.tint(light("canvas"), 0.6)
DATE_FORMATS = [
    {"dtickrange": [None, DAY_MS - 1], "value": "%-d %b %H:%M"},
    {"dtickrange": [DAY_MS, None], "value": "%-d %b"},
]
# The margins have room for them, and Plotly would lay the page out anew to measure each.
UNMEASURED_LABELS = {"ticklabeloverflow": "allow"}
TIME_AXIS: dict = {
    "type": "date",
    "anchor": "y",
    "showline": True,
    "tickformatstops": DATE_FORMATS,
    "tickangle": 0,
    **UNMEASURED_LABELS,
}


@dataclass(frozen=True)
class ChartOptions:
    """How a reviewer has chosen to see a cycle."""

    scale: Scale
    span_days: float
    fold: bool  # leave out the lanes of models that agree


@dataclass(frozen=True)
class ChartData:
    """What a cycle's chart shows besides her analysis, for the days of its `window`."""

    readings: Readings | None
    replaced: Sequence[Replaced] = ()
    forecasts: Forecasts | None = None
    other_scorers: Mapping[str, Estimate] = field(default_factory=dict)  # by title


def window(reviewed: ReviewedCycle) -> DateRange:
    """The days that a cycle's chart shows. They reach to where a suggestion would put a start."""
    cycle = reviewed.cycle
    dates = [cycle.start - NEIGHBOUR_DAYS * DAY, cycle.last_day + NEIGHBOUR_DAYS * DAY]
    for suggestion in reviewed.suggestions:
        if suggestion.new_date:
            margin = DAYS_BEYOND_A_SUGGESTION * DAY
            dates += [suggestion.new_date - margin, suggestion.new_date + margin]
    return min(dates), max(dates)


def cycle_chart(
    record: Record, reviewed: ReviewedCycle, data: ChartData, options: ChartOptions
) -> CycleChart:
    """The chart of one cycle. The browser shares its height between the curve and the lanes."""
    cycle, shown, scale = reviewed.cycle, Cycle(*window(reviewed)), options.scale
    chart = temperature_layer(
        record, reviewed, shown, data.readings, data.replaced, scale, options.span_days
    )
    chart.traces.append(veil(cycle, shown, scale))
    chart.add(landmarks(record, reviewed, shown, scale))
    chart.add(entry_lanes(record, cycle, shown, data.replaced))
    chart.add(estimate_lanes(reviewed, data.other_scorers, len(chart.lanes), options.fold))
    if data.forecasts:
        chart.add(forecast_lanes(reviewed, data.forecasts, len(chart.lanes), options.fold))
    return laid_out(chart, shown, scale)


def veil(cycle: Cycle, shown: Cycle, scale: Scale) -> dict:
    """The trace that dims a cycle's neighbours."""
    neighbours = (shown.start, cycle.start - DAY), (cycle.last_day + DAY, shown.last_day)
    return blocks(neighbours, *scale.limits, VEIL)


def laid_out(chart: Layer, shown: Cycle, scale: Scale) -> CycleChart:
    """A chart's layers, with the axes that they are drawn on."""
    layout = style.layout(
        xaxis=style.axis(range=[ms(shown.start), ms(shown.last_day, 1)], **TIME_AXIS),
        yaxis=scale.axis(**UNMEASURED_LABELS),
        yaxis2={"range": [len(chart.lanes) - 0.5, -0.5], "fixedrange": True, "visible": False},
        shapes=chart.shapes,
        hovermode="closest",
    )
    return CycleChart(chart.traces, layout, chart.captions, chart.lanes, chart.legend, chart.folded)
