"""The pages' charts as whole Plotly figures, for notebooks and papers.

On a page, the browser lays titles, legends and the lanes' words over a chart. Here the figure holds
them itself, and its data are plain numbers and ISO times.
"""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from core.review.analysis import ReviewedCycle
from core.types import User
from dashboard.figures import style
from dashboard.figures.chart_parts import Caption, CycleChart, Goal, Lane, LegendItem
from dashboard.figures.style import plain
from dashboard.figures.timeline import APPROVED, PLAIN, SUGGESTED

CURVE_PX, LANE_PX, GAP_PX, TIMELINE_PX = 330, 22, 34, 330
MARGIN_PX = {"t": 84, "b": 100, "l": 130, "r": 150}
CAPTION_PX, CAPTION_ROWS = 14, 3
CHARACTERS_ACROSS = 100  # of small text, over the curve in a narrow notebook
SMALL_PX = 11
DECIMALS = 3
LEGEND_PLACE = {"orientation": "h", "y": 0, "yref": "container", "yanchor": "bottom"}
TITLE_PLACE = {"x": 0, "xref": "paper", "y": 1, "yanchor": "top", "pad": {"t": 16}}
SWATCHES: dict[str, tuple[str, dict]] = {
    "line": ("line", {}),
    "dashes": ("line", {"dash": "dot"}),
    "dot": ("marker", {"symbol": "circle", "size": 6}),
    "ring": ("marker", {"symbol": "circle-open"}),
    "band": ("marker", {"symbol": "square", "size": 14}),
    "bars": ("marker", {"symbol": "square", "size": 9}),
    "outline": ("marker", {"symbol": "square-open", "size": 12}),
    "diamond": ("marker", {"symbol": "diamond", "size": 9}),
    "cross": ("marker", {"symbol": "x", "size": 8}),
}
TIMELINE_LEGEND = (
    LegendItem("line", style.RAW, "Readings"),
    LegendItem("line", style.LOESS, "Smoothed"),
    LegendItem("band", style.MENSTRUATION, "Menses"),
    LegendItem("diamond", style.OVULATION, "Ovulation"),
    LegendItem("band", style.tint(style.FEVER, 0.2), "Marked"),
    LegendItem("band", PLAIN.colour, "Cycle, with its days"),
    LegendItem("band", APPROVED.colour, "Approved"),
    LegendItem("band", SUGGESTED.colour, "Has a suggestion"),
)


def cycle_figure(
    user: User, reviewed: ReviewedCycle, chart: CycleChart, goal: Goal = "avoid"
) -> dict:
    """A cycle's chart with its title, legend, captions and the names of its lanes."""
    cycle, layout = reviewed.cycle, dict(chart.layout)
    lanes_px = LANE_PX * len(chart.lanes)
    height_px = CURVE_PX + GAP_PX + lanes_px
    layout["yaxis"] = layout["yaxis"] | {"domain": [1 - CURVE_PX / height_px, 1]}
    layout["yaxis2"] = layout["yaxis2"] | {"domain": [0, lanes_px / height_px], "anchor": "x"}
    layout["margin"] = MARGIN_PX
    first_ms, last_ms = layout["xaxis"]["range"]
    character_ms = (last_ms - first_ms) / CHARACTERS_ACROSS
    layout["annotations"] = [*_captions(chart.captions, first_ms, character_ms)]
    for row, lane in enumerate(chart.lanes):
        layout["annotations"] += _lane_words(lane, row, character_ms, goal)
    length = "still open" if cycle.open else f"{cycle.days} days"
    title = f"{user.user_id}: cycle from {cycle.start.day} {cycle.start:%b %Y}, {length}"
    traces = [trace for trace in chart.data if trace.get("meta", goal) == goal]
    legend = [item for item in chart.legend if item.goal in (None, goal)]
    return _whole(traces, layout, title, legend, height_px)


def timeline_figure(user: User, timeline: dict) -> dict:
    """A timeline with its title and legend."""
    layout = timeline["layout"] | {"margin": MARGIN_PX | {"t": 48, "l": 64, "r": 24}}
    title = f"{user.user_id}: temperature and cycles"
    return _whole(timeline["data"], layout, title, TIMELINE_LEGEND, TIMELINE_PX)


def _whole(
    traces: Sequence[dict], layout: dict, title: str, legend: Sequence[LegendItem], height_px: int
) -> dict:
    layout = layout | {
        "title": {"text": plain(title), "font": {"size": 15}, **TITLE_PLACE},
        "height": height_px + layout["margin"]["t"] + layout["margin"]["b"],
        "showlegend": True,
        "legend": LEGEND_PLACE | {"tracegroupgap": 0},
        "xaxis": layout["xaxis"] | {"range": _times(layout["xaxis"]["range"])},
        "shapes": list(map(_with_plain_values, layout.get("shapes", ()))),
        "annotations": list(map(_with_plain_values, layout.get("annotations", ()))),
    }
    drawn = [
        _with_plain_values(trace) | {"showlegend": False, "legendgroup": trace.get("name")}
        for trace in traces
    ]
    return {"data": [*drawn, *map(_swatch, legend)], "layout": layout}


def _swatch(item: LegendItem) -> dict:
    """A trace with no points, since bands and lines that are shapes share one entry."""
    part, looks = SWATCHES[item.swatch]
    looks = {part: looks | {"color": item.colour}, "mode": f"{part}s"}
    name = plain(item.text)
    return {"name": name, "legendgroup": name, "x": [None], "y": [None], **looks}


def _captions(captions: Sequence[Caption], first_ms: float, character_ms: float) -> Iterator[dict]:
    """Writes each caption above the curve, in the lowest row that has room for it."""
    free_from_ms = [first_ms] * CAPTION_ROWS
    for caption in sorted(captions, key=lambda each: each.at_ms):
        at_ms = max(caption.at_ms, first_ms)
        fitting = (row for row, free_ms in enumerate(free_from_ms) if free_ms <= at_ms)
        row = next(fitting, CAPTION_ROWS - 1)
        free_from_ms[row] = at_ms + len(caption.text) * character_ms
        place = {"x": at_ms, "y": 1, "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        yield _words(plain(caption.text), caption.colour, yshift=row * CAPTION_PX, **place)


def _lane_words(lane: Lane, row: int, character_ms: float, goal: Goal) -> Iterator[dict]:
    in_lane = {"y": row, "yref": "y2"}
    yield _words(plain(lane.name), style.INK, x=0, xref="paper", xanchor="right", **in_lane)
    if goal in lane.says:
        bold, rest = map(plain, lane.says[goal])
        text = f"<b>{bold}</b> {rest}"
        yield _words(text, style.INK, x=1, xref="paper", xanchor="left", **in_lane)
    for glyph in lane.glyphs:
        others = (other.at_ms for other in lane.glyphs if other is not glyph)
        room_ms = min((abs(at_ms - glyph.at_ms) for at_ms in others), default=np.inf)
        fitting = (form for form in reversed(glyph.forms) if len(form) * character_ms <= room_ms)
        if text := next(fitting, glyph.forms[0]):
            hover = {"hovertext": plain(glyph.title)} if glyph.title else {}
            yield _words(plain(text), glyph.colour, x=glyph.at_ms, **in_lane, **hover)


def _words(text: str, colour: str, **place: Any) -> dict:
    return {"text": text, "showarrow": False, "font": {"size": SMALL_PX, "color": colour}, **place}


def _with_plain_values(part: dict) -> dict:
    """A trace, shape or annotation with lists for typed arrays, and ISO times for milliseconds."""
    result = {name: _unpacked(value) for name, value in part.items()}
    if part.get("xref", "x") == "x":
        result |= {name: _times(result[name]) for name in ("x", "x0", "x1") if name in result}
    return result


def _unpacked(value: Any) -> Any:
    if isinstance(value, dict) and "bdata" in value:
        numbers = np.frombuffer(base64.b64decode(value["bdata"]), f"<{value['dtype']}")
        return numbers.astype(float).round(DECIMALS).tolist()
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _times(values: Any) -> Any:
    """One time or several as ISO text. A gap stays None, and what is text already stays."""
    if np.asarray(values).dtype.kind == "U":
        return values
    times = np.asarray(values, float).astype("M8[ms]")
    texts = np.datetime_as_string(times, "s").astype(object) if times.ndim else str(times)
    return np.where(np.isnat(times), np.array(None), texts).tolist()
