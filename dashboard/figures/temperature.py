"""A cycle's temperature: readings, smoothed and corrected curves, and the cover line's nights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.cycles import Cycle
from core.models.interface import SeenDisturbance
from core.record import Record
from core.review.analysis import ReviewedCycle
from core.services.imports.versions import Replaced
from core.signal.cadence import is_logger
from core.signal.loess import smooth
from core.signal.quality import marks
from core.types import DAY, DisturbanceKind, Readings
from dashboard.colours import light
from dashboard.figures import style
from dashboard.figures.chart_parts import Layer, LegendItem
from dashboard.figures.curves import DOT, MARK_NAMES, MARKED, Scale, temperature_traces
from dashboard.figures.landmarks import allowed_for
from dashboard.figures.shapes import ms, points
from dashboard.figures.style import plain, typed, typed_times

MAX_POINTS = 120_000  # over a year of readings; past it, a cycle is drawn as its envelope
MAX_RINGS = 300  # more replaced readings than this are drawn as a line, since markers are slow
MIDDLE_OF_THE_NIGHT = np.timedelta64(3, "h")
NIGHTLY = light("nightly")
REPLACED = light("replaced")


def temperature_layer(
    record: Record,
    reviewed: ReviewedCycle,
    shown: Cycle,
    readings: Readings | None,
    replaced: Sequence[Replaced],
    scale: Scale,
    span_days: float,
) -> Layer:
    """Everything that is drawn against the axis of temperature."""
    if readings is None:
        return Layer()
    logger = is_logger(readings)
    layer = readings_layer(readings, scale, span_days)
    layer.add(_replaced(replaced, scale))
    if reviewed.results.estimates.source is scale.source:
        seen = allowed_for(record, reviewed)
        steps = [each for each in seen if each.kind is DisturbanceKind.SENSOR_STEP]
        layer.add(_corrected(reviewed.cycle, steps, readings, scale, span_days))
        if logger or any(
            step.marked for step in steps
        ):  # otherwise her readings are the nightly values
            layer.add(nightly_layer(record, reviewed.cycle, shown, scale))
        layer.add(_cover_line(reviewed, scale))
    return layer


def readings_layer(readings: Readings, scale: Scale, span_days: float) -> Layer:
    """The readings and their smoothed curve, on which no model has had a say."""
    logger = is_logger(readings)
    layer = Layer(temperature_traces(readings, scale, span_days, MAX_POINTS))
    layer.legend = [
        LegendItem("line" if logger else "dot", style.RAW if logger else DOT, "Readings"),
        LegendItem("line", style.LOESS, "Smoothed"),
    ]
    if any(trace["name"] in MARK_NAMES.values() for trace in layer.traces):
        layer.legend.append(LegendItem("line" if logger else "cross", MARKED, "Not trusted"))
    return layer


def _corrected(
    cycle: Cycle, steps: Sequence[SeenDisturbance], readings: Readings, scale: Scale, span: float
) -> Layer:
    """The smoothed curve as the estimate saw it, from the first sensor step to the cycle's end."""
    if not steps:
        return Layer()
    centi = readings.centi.copy()
    for step in steps:
        after = readings.times >= np.datetime64(cycle.date_of(step.first_day))
        centi[after] -= round(step.celsius * 100)
    times, celsius = smooth(replace(readings, centi=centi), marks(readings), span)
    # The step bends the smoothed curve for half a span before it.
    first = cycle.date_of(min(step.first_day for step in steps)) - span * DAY
    drawn = (times >= np.datetime64(first)) & (times < np.datetime64(cycle.last_day + DAY))
    trace = {
        "name": "Corrected",
        "x": typed_times(times[drawn]),
        "y": typed(scale(celsius[drawn])),
        "mode": "lines",
        "line": {"color": style.LOESS, "width": 2.2, "dash": "6px,3px"},
        "hoverinfo": "skip",
    }
    return Layer([trace], legend=[LegendItem("dashes", style.LOESS, "Corrected for step")])


def nightly_layer(record: Record, cycle: Cycle, shown: Cycle, scale: Scale) -> Layer:
    """The values that the rules read. A marked step is taken off in its own cycle only."""
    mornings = np.datetime64(shown.start) + np.arange(shown.days)
    inside, after = (
        record.corrected_nights(scale.source, since).between(shown.start, shown.last_day).night
        for since in (cycle.start, cycle.last_day + DAY)
    )
    celsius = np.where(mornings <= np.datetime64(cycle.last_day), inside, after)
    measured = np.isfinite(celsius)
    trace = {
        "name": "Nightly value",
        "x": typed_times(mornings[measured] + MIDDLE_OF_THE_NIGHT),
        "y": typed(scale(celsius[measured])),
        "mode": "markers",
        "marker": {"color": NIGHTLY, "size": 5},
        "hovertemplate": f"<b>%{{y:.2f}} °{scale.unit}</b> night to %{{x|%-d %b}}<extra></extra>",
    }
    return Layer([trace], legend=[LegendItem("dot", NIGHTLY, "Nightly value")])


def _cover_line(reviewed: ReviewedCycle, scale: Scale) -> Layer:
    estimates = reviewed.results.estimates.by_model.values()
    line = next((each.cover_line for each in estimates if each.cover_line), None)
    if not line:
        return Layer()
    first, last, celsius = line
    height, start = float(scale(celsius)), reviewed.cycle.start
    ends = [(ms(start, first - 1), height), (ms(start, last), height)]
    trace = points(ends, name="Cover line", mode="lines", line={"color": NIGHTLY, "width": 1.3})
    return Layer([trace], legend=[LegendItem("line", NIGHTLY, "Cover line")])


def _replaced(replaced: Sequence[Replaced], scale: Scale) -> Layer:
    older = [
        each for each in replaced if each.old_celsius is not None and each.subject == scale.source
    ]
    if not older:
        return Layer()
    celsius = np.array([each.old_celsius for each in older])
    as_rings = len(older) <= MAX_RINGS
    trace = {
        "name": "Replaced",
        "x": typed_times(np.array([each.taken_at for each in older], "M8[s]")),
        "y": typed(scale(np.clip(celsius, scale.low_celsius, scale.high_celsius))),
        "text": [plain(f"was {each.old_value}, now {each.new_value}") for each in older],
        "mode": "markers" if as_rings else "lines",
        "marker": {"color": REPLACED, "size": 8, "symbol": "circle-open"},
        "line": {"color": REPLACED, "width": 0.7},
        "hovertemplate": "Replaced: %{text}<br>%{x|%a %-d %b %Y, %H:%M}<extra></extra>",
    }
    swatch = LegendItem("ring" if as_rings else "line", REPLACED, "Replaced reading")
    return Layer([trace], legend=[swatch])
