"""A user's record over months or years, under a strip of her cycles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.cycles import DateRange
from core.review.analysis import Analysis, ReviewedCycle
from core.review.corrected import menses
from core.review.verdicts import Status
from core.signal.loess import smooth
from core.signal.nights import Nights
from core.signal.quality import Mark
from core.types import DAY, Readings
from dashboard.colours import light
from dashboard.figures import style
from dashboard.figures.curves import Scale
from dashboard.figures.shapes import DAY_MS, blocks, ms, points
from dashboard.figures.style import typed, typed_times
from dashboard.figures.timeline_lanes import AXIS, LANE_PX, lane_axis, lane_topics, lane_traces

MARGIN_PX = {"l": 52, "r": 8, "t": 2, "b": 34}
STRIP_PX, GAP_PX = 24, 5
MENSES_HEIGHT = 0.025  # a share of the curve's
TIME_TICKS = {
    "showgrid": False,
    "ticks": "outside",
    "tickformatstops": [
        {"dtickrange": [None, DAY_MS - 1], "value": "%H:%M\n%-d %b %Y"},
        {"dtickrange": [DAY_MS, 15 * DAY_MS], "value": "%-d %b\n%Y"},
    ],
}
FITS_PER_SPAN = 1.5  # of the curve over years: one for every second day
CHARACTERS_ACROSS = 170  # of the strip, on a small screen


@dataclass(frozen=True)
class _Look:
    """How the strip shows a cycle in one state of review."""

    colour: str
    sign: str = ""
    hover: str = ""


APPROVED = _Look(light("fertile-soft"), "✓", "<br>Approved")
SUGGESTED = _Look(light("suggested-line"), "?", "<br>Has a suggestion")
PLAIN = _Look(light("line"))


def overview_traces(nights: Nights, scale: Scale) -> list[dict]:
    """Each day's range and a curve by days, for years of readings, where a day is a pixel."""
    times = np.datetime64(nights.first, "s") + np.arange(len(nights)) * np.timedelta64(1, "D")
    lowest = np.fmin.reduce(nights.hourly, axis=1)
    highest = np.fmax.reduce(nights.hourly, axis=1)
    ranges = np.column_stack([lowest, highest]).ravel()
    # Levels are as of the night, and the curve that returns on zooming in is as of the whole day.
    above_level = nights.hourly.mean(axis=1) - nights.level
    offset = np.nanmedian(above_level) if np.isfinite(above_level).any() else 0
    kept = np.isfinite(nights.level)
    centi = ((nights.level[kept] + offset) * 100).round()
    daily = Readings(nights.source, times[kept], centi, disturbed=np.zeros(len(centi), bool))
    curve_times, curve = smooth(daily, np.full(len(daily), Mark.GOOD), fits_per_span=FITS_PER_SPAN)
    return [
        _line("Readings", np.repeat(times, 2), scale(ranges), color=style.RAW, width=1),
        _line("Smoothed", curve_times, scale(curve), color=style.LOESS, width=1.4),
    ]


def timeline(
    analysis: Analysis, curves: list[dict], scale: Scale, window: DateRange, height: int
) -> dict:
    """The figure of her curves between these dates, with her cycles, menses and marks.

    Lanes of her entries add to its `height`.
    """
    record = analysis.record
    cycles = [reviewed for reviewed in analysis.cycles if reviewed.cycle.overlaps(window)]
    topics = lane_topics(record)
    lanes_px = len(topics) * LANE_PX + GAP_PX if topics else 0
    inner_px = height + lanes_px - MARGIN_PX["t"] - MARGIN_PX["b"]
    curve = [lanes_px / inner_px, 1 - (STRIP_PX + GAP_PX) / inner_px]  # shares of the height
    strip = [1 - STRIP_PX / inner_px, 1]
    strip_axis = {"domain": strip, "range": [0, 1], "visible": False, "fixedrange": True}
    layout = style.layout(
        height=height + lanes_px,
        margin=MARGIN_PX,
        xaxis=style.axis(type="date", range=[str(window[0]), str(window[1] + DAY)]) | TIME_TICKS,
        yaxis=scale.axis(domain=curve),
        yaxis2=strip_axis,
        yaxis3=strip_axis | {"domain": curve, "overlaying": "y"},
        barmode="overlay",
        hovermode="closest",
    )
    if topics:
        layout["yaxis4"] = lane_axis(topics, top=(lanes_px - GAP_PX) / inner_px)
        layout["xaxis"]["anchor"] = AXIS
    if not curves:
        # Plotly drops an axis that has no trace.
        curves = [{"name": "Readings", "x": [None], "y": [None]}]
        layout["annotations"] = [style.remark("No readings on these days")]
    marked = [*record.fevers, *((each.first, each.last) for each in record.disturbances)]
    traces = [
        *curves,
        blocks(marked, 0, 1, style.tint(style.FEVER, 0.2), yaxis="y3", name="Marked"),
        blocks(menses(record), 0, MENSES_HEIGHT, style.MENSTRUATION, yaxis="y3", name="Menses"),
        _strip(cycles),
        _starts(cycles),
        _ovulations(cycles),
        _labels(cycles, window),
        *lane_traces(record, topics, window),
    ]
    return {"data": traces, "layout": layout}


def _line(name: str, times: np.ndarray, values: np.ndarray, **line: object) -> dict:
    return {
        "name": name,
        "x": typed_times(times),
        "y": typed(values),
        "mode": "lines",
        "line": line,
        "hoverinfo": "skip",
    }


def _look(reviewed: ReviewedCycle) -> _Look:
    if reviewed.status is Status.APPROVED:
        return APPROVED
    return SUGGESTED if reviewed.suggestions else PLAIN


def _strip(cycles: Sequence[ReviewedCycle]) -> dict:
    widths_ms = np.array([reviewed.cycle.days for reviewed in cycles]) * DAY_MS
    starts = np.array([reviewed.cycle.start for reviewed in cycles], "M8[ms]")
    middles = starts + (widths_ms // 2).astype("m8[ms]")
    colours = [_look(reviewed).colour for reviewed in cycles]
    return {
        "type": "bar",
        "name": "Cycles",
        "x": typed_times(middles),
        "width": typed(widths_ms, "f8"),
        "y": [1] * len(cycles),
        "yaxis": "y2",
        "marker": {"color": colours, "line": {"color": style.SURFACE, "width": 1.5}},
        "hoverinfo": "text",
        "hovertext": [_describe(reviewed) for reviewed in cycles],
    }


def _starts(cycles: Sequence[ReviewedCycle]) -> dict:
    upright = [0, 1, np.nan]  # NaN lifts the pen
    starts = np.array([reviewed.cycle.start for reviewed in cycles], "M8[D]")
    times, heights = np.repeat(starts, len(upright)), np.tile(upright, len(cycles))
    return _line("Starts", times, heights, color=style.MUTED, width=1, dash="dot") | {"yaxis": "y3"}


def _ovulations(cycles: Sequence[ReviewedCycle]) -> dict:
    dates = [reviewed.ovulation_date for reviewed in cycles if reviewed.ovulation_date]
    noons = np.array(dates, "M8[s]") + np.timedelta64(12, "h")
    return {
        "name": "Ovulation",
        "x": typed_times(noons),
        "y": [MENSES_HEIGHT] * len(dates),
        "yaxis": "y3",
        "mode": "markers",
        "marker": {"symbol": "diamond", "size": 7, "color": style.OVULATION},
        "hoverinfo": "skip",
    }


def _labels(cycles: Sequence[ReviewedCycle], window: DateRange) -> dict:
    """Each cycle's length and state, or as much as fits. Text in bars would be slow to draw."""
    window_ms = ms(window[1], 1) - ms(window[0])
    rows = []
    for reviewed in cycles:
        cycle, sign = reviewed.cycle, _look(reviewed).sign
        first, last = ms(max(cycle.start, window[0])), ms(min(cycle.last_day, window[1]), 1)
        room = CHARACTERS_ACROSS * (last - first) / window_ms
        whole = f"{cycle.length_days or 'open'} {sign}".strip()
        fitting = (text for text in (whole, sign) if len(text) <= room)
        rows.append(((first + last) / 2, 0.5, next(fitting, "")))
    font = {"size": 10, "color": style.INK}
    return points(rows, "text", name="Lengths", mode="text", yaxis="y2", textfont=font)


def _describe(reviewed: ReviewedCycle) -> str:
    cycle = reviewed.cycle
    length = "still open" if cycle.open else f"{cycle.days} days"
    return f"<b>From {cycle.start.day} {cycle.start:%b %Y}</b>, {length}{_look(reviewed).hover}"
