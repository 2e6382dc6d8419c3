"""The cycle chart: one cycle's temperature with a week of each neighbour, and the lanes beneath it."""

from collections.abc import Iterator

from core.cycles import Cycle, DateRange, periods
from core.models.forecast import Forecasts
from core.record import Record
from core.review.analysis import ReviewedCycle
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from core.types import DAY, Suggestion, SuggestionKind
from dashboard.figures import style
from dashboard.figures.curves import Scale
from dashboard.figures.lanes import lanes
from dashboard.figures.shapes import DAY_MS, band, blocks, ms, points, rule
from dashboard.figures.style import tint

NEIGHBOUR_DAYS = 7
LANE_SHARE = 0.025  # of the chart's height
SUGGESTED = "#7c3fc4"
GHOST = "#8f4a55"
DATE_FORMATS = [
    {"dtickrange": [None, DAY_MS - 1], "value": "%H:%M<br>%-d %b"},
    {"dtickrange": [DAY_MS, None], "value": "%-d %b"},
]
TIME_AXIS: dict = {
    "type": "date",
    "anchor": "y",
    "showline": True,
    "tickformatstops": DATE_FORMATS,
    "tickangle": 0,
}

# Something drawn over the temperature, and its name: shape, x, line of text from the top, text, colour.
Overlay = tuple[dict, float, int, str, str]


def window(reviewed: ReviewedCycle) -> DateRange:
    """It widens to show where a suggestion would put a start."""
    cycle, moved = reviewed.cycle, [each.new_date for each in reviewed.suggestions if each.new_date]
    first = min([cycle.start - NEIGHBOUR_DAYS * DAY, *(date - 3 * DAY for date in moved)])
    return first, max([cycle.last_day + NEIGHBOUR_DAYS * DAY, *(date + 3 * DAY for date in moved)])


def cycle_figure(
    record: Record,
    reviewed: ReviewedCycle,
    curves: list[dict],
    scale: Scale,
    forecasts: Forecasts | None,
) -> dict:
    """`curves` are the temperature traces for the cycle's window."""
    cycle, (first, last) = reviewed.cycle, window(reviewed)
    shown = Cycle(first, last)
    bleeding = [days for days in menses(record) if shown.overlaps(days)]
    overlays = [
        *_ovulation(reviewed),
        *_logged(record, shown, bleeding),
        *map(_preview, _dated(reviewed.suggestions)),
    ]
    rows, lane_traces = lanes(record, reviewed, shown, bleeding, forecasts)
    share = LANE_SHARE * (rows[-1].y + 1.2)
    shapes = [
        *(shape for shape, *_ in overlays),
        *(
            rule(ms(each.start), style.INK, "2px,3px", yref="paper")
            for each in record.cycles
            if each.start in shown
        ),
    ]
    layout = style.layout(
        margin={"l": 116, "r": 150, "t": 6, "b": 4, "autoexpand": False},
        xaxis=style.axis(range=[ms(first), ms(last, 1)], **TIME_AXIS),
        yaxis=scale.axis(domain=[share + 0.045, 1]),
        yaxis2={
            "domain": [0, share],
            "range": [rows[-1].y + 0.6, -0.6],
            "fixedrange": True,
            "visible": False,
        },
        shapes=shapes,
        hovermode="closest",
        meta={"lanes": [vars(lane) for lane in rows]},
    )
    return {
        "data": [
            *curves,
            _veil(cycle, shown, scale),
            *_cover_line(reviewed, scale),
            _names(overlays, scale),
            *(trace | {"yaxis": "y2"} for trace in lane_traces),
        ],
        "layout": layout,
    }


def menses(record: Record) -> Iterator[DateRange]:
    """From each start to the end of the bleeding that was logged there, or its first day if none was."""
    logged = periods(record.entries)
    for cycle in record.cycles:
        near = [last for first, last in logged if first - 2 * DAY <= cycle.start <= last]
        yield cycle.start, min(near[0], cycle.last_day) if near else cycle.start


def _veil(cycle: Cycle, shown: Cycle, scale: Scale) -> dict:
    """Dims the neighbouring cycles."""
    sides = (shown.start, cycle.start - DAY), (cycle.last_day + DAY, shown.last_day)
    return blocks(sides, *scale.limits, "rgba(243,244,247,0.55)")


def _ovulation(reviewed: ReviewedCycle) -> Iterator[Overlay]:
    if date := reviewed.ovulation_date:
        first, last = date - FERTILE_DAYS_BEFORE * DAY, date + FERTILE_DAYS_AFTER * DAY
        yield band(first, last, tint(style.FERTILE, 0.11)), ms(first), 1, "fertile", "#1c7041"
        yield (
            rule(ms(date, 0.5), style.OVULATION, width=2),
            ms(date, 0.5),
            0,
            "ovulation",
            style.OVULATION,
        )


def _logged(record: Record, shown: Cycle, bleeding: list[DateRange]) -> Iterator[Overlay]:
    for first, last in bleeding:
        yield band(first, last, tint(style.MENSTRUATION, 0.11)), ms(first), 0, "menses", "#b3222f"
    for first, last in filter(shown.overlaps, record.fevers):
        yield band(first, last, tint(style.FEVER, 0.2)), ms(first), 2, "fever", "#80500a"
    starts = {cycle.start for cycle in record.cycles}
    for first, _ in periods(record.entries):
        if first in shown and first not in starts:
            yield rule(ms(first), tint(GHOST, 0.5), "dash", 1), ms(first), 2, "as logged", GHOST


def _dated(suggestions: tuple[Suggestion, ...]) -> list[Suggestion]:
    return [each for each in suggestions if each.kind.endswith("start") or each.end_date]


def _preview(suggestion: Suggestion) -> Overlay:
    date = suggestion.new_date or suggestion.date
    if suggestion.end_date:
        outline = {"color": SUGGESTED, "width": 1.5, "dash": "dash"}
        name = "fever?" if suggestion.kind is SuggestionKind.FEVER else "fault?"
        return (
            band(date, suggestion.end_date, tint(SUGGESTED, 0.06), line=outline),
            ms(date),
            3,
            name,
            SUGGESTED,
        )
    name = "only spotting?" if suggestion.kind is SuggestionKind.REMOVE_START else "start here?"
    return rule(ms(date), SUGGESTED, "dash", 2.5), ms(date), 3, name, SUGGESTED


def _names(overlays: list[Overlay], scale: Scale) -> dict:
    line_celsius = (scale.high_celsius - scale.low_celsius) / 18
    rows = [
        (x, float(scale(scale.high_celsius - (line + 0.55) * line_celsius)), f" {text}")
        for _, x, line, text, _ in overlays
    ]
    font = {"size": 11, "color": [colour for *_, colour in overlays]}
    return points(rows, "text", mode="text", textposition="middle right", textfont=font)


def _cover_line(reviewed: ReviewedCycle, scale: Scale) -> list[dict]:
    estimates = reviewed.results.estimates
    line = next((each.cover_line for each in estimates.by_model.values() if each.cover_line), None)
    if not line or estimates.source is not scale.source:
        return []
    first, last, celsius = line
    y, start = float(scale(celsius)), reviewed.cycle.start
    rows = [(ms(start, first - 1), y, ""), (ms(start, last), y, " cover line")]
    look = {
        "line": {"color": style.INK, "width": 1, "dash": "5px,3px"},
        "textfont": {"size": 11, "color": style.MUTED},
    }
    return [
        points(
            rows, "text", name="Cover line", mode="lines+text", textposition="middle right", **look
        )
    ]
