"""The chart that a blind reader gets. It is given no analysis, so it can draw none."""

from collections.abc import Sequence

from core.cycles import Cycle
from core.record import Record
from core.signal.cadence import is_logger
from core.types import DAY, Readings, Source
from dashboard.figures.chart_parts import CycleChart, Layer
from dashboard.figures.curves import Scale
from dashboard.figures.cycle import NEIGHBOUR_DAYS, laid_out, veil
from dashboard.figures.entry_lanes import entry_lanes
from dashboard.figures.landmarks import menses_bands, start_lines
from dashboard.figures.temperature import nightly_layer, readings_layer


def blind_window(cycle: Cycle) -> Cycle:
    """The days that the chart shows: the cycle, and a week on either side."""
    return Cycle(cycle.start - NEIGHBOUR_DAYS * DAY, cycle.last_day + NEIGHBOUR_DAYS * DAY)


def fullest_source(record: Record, cycle: Cycle) -> Source:
    """The source with the most nights in the cycle. Of equals, it is the most trusted."""
    return max(
        record.nights,
        key=lambda source: record.nights[source].between(cycle.start, cycle.last_day).count,
    )


def blind_chart(
    record: Record, cycle: Cycle, readings: Sequence[Readings], scale: Scale, span_days: float
) -> CycleChart:
    """One cycle's temperature and entries, from a record that has been blinded."""
    shown, chart = blind_window(cycle), Layer()
    if hers := next((each for each in readings if each.source is scale.source), None):
        chart.add(readings_layer(hers, scale, span_days))
        if is_logger(hers):
            chart.add(nightly_layer(record, cycle, shown, scale))
    chart.traces.append(veil(cycle, shown, scale))
    chart.add(menses_bands(record, shown))
    chart.add(start_lines([each.start for each in record.cycles]))
    chart.add(entry_lanes(record, cycle, shown, replaced=()))
    return laid_out(chart, shown, scale)
