"""A user's record over months or years, under a strip of her cycles."""

import datetime as dt
from collections.abc import Sequence

import numpy as np

from core.cycles import DateRange, periods
from core.review.analysis import Analysis, ReviewedCycle
from core.review.verdicts import Status
from core.signal.loess import smooth
from core.signal.nights import Nights
from core.types import DAY, Readings
from dashboard.figures import style
from dashboard.figures.curves import Scale
from dashboard.figures.shapes import DAY_MS, blocks, ms, points
from dashboard.figures.style import typed, typed_times

CURVE, STRIP = [0, 0.87], [0.89, 1]  # shares of the height
TIME_TICKS = {
    "showgrid": False,
    "ticks": "outside",
    "tickformatstops": [
        {"dtickrange": [None, DAY_MS - 1], "value": "%H:%M\n%-d %b %Y"},
        {"dtickrange": [DAY_MS, 15 * DAY_MS], "value": "%-d %b\n%Y"},
    ],
}
CHARACTERS_ACROSS = 170  # of the strip, on a small screen
STRIP_COLOURS = {"approved": "#cfe9d9", "suggested": "#e4d5f7", "other": "#e6e9ef"}


def overview_traces(nights: Nights, scale: Scale) -> list[dict]:
    """For years of a logger's readings, where a day is a pixel: its range of hourly means, and a curve by days."""
    times = np.datetime64(nights.first, "s") + np.arange(len(nights)) * np.timedelta64(1, "D")
    ranges = np.column_stack(
        [np.fmin.reduce(nights.hourly, axis=1), np.fmax.reduce(nights.hourly, axis=1)]
    )
    raw = {
        "name": "Readings",
        "x": typed_times(np.repeat(times, 2)),
        "y": typed(scale(ranges.ravel())),
    }
    # Levels are as of the night, and the curve that returns on zooming in is as of the whole day.
    by_day = nights.hourly.mean(axis=1) - nights.level
    celsius = nights.level + (np.nanmedian(by_day) if np.isfinite(by_day).any() else 0)
    kept = np.isfinite(celsius)
    good = np.zeros(kept.sum(), bool)
    x, y = smooth(
        Readings(nights.source, times[kept], (celsius[kept] * 100).round(), good), good.astype(int)
    )
    curve = {"name": "Smoothed", "x": typed_times(x), "y": typed(scale(y))}
    return [
        raw | {"mode": "lines", "line": {"color": style.RAW, "width": 1}, "hoverinfo": "skip"},
        curve
        | {"mode": "lines", "line": {"color": style.LOESS, "width": 1.4}, "hoverinfo": "skip"},
    ]


def timeline(
    analysis: Analysis, curves: list[dict], scale: Scale, window: DateRange, height: int
) -> dict:
    cycles = [reviewed for reviewed in analysis.cycles if reviewed.cycle.overlaps(window)]
    strip_axis = {"domain": STRIP, "range": [0, 1], "visible": False, "fixedrange": True}
    layout = style.layout(
        height=height,
        margin={"l": 52, "r": 8, "t": 2, "b": 34},
        xaxis=style.axis(type="date", range=[str(window[0]), str(window[1] + DAY)]) | TIME_TICKS,
        yaxis=scale.axis(domain=CURVE),
        yaxis2=strip_axis,
        yaxis3=strip_axis | {"domain": CURVE, "overlaying": "y"},
        barmode="overlay",
        hovermode="closest",
    )
    fevers = blocks(
        analysis.record.fevers, 0, 1, style.tint(style.FEVER, 0.2), yaxis="y3", name="Fever"
    )
    bleeding = blocks(
        periods(analysis.record.entries), 0, 0.025, style.MENSTRUATION, yaxis="y3", name="Period"
    )
    if not curves:
        curves = [
            {"name": "Readings", "x": [None], "y": [None]}
        ]  # Plotly drops an axis that has no trace
        layout["annotations"] = [style.remark("No readings on these days")]
    return {
        "data": [*curves, fevers, bleeding, *_cycle_traces(cycles), _labels(cycles, window)],
        "layout": layout,
    }


def _strip(cycles: Sequence[ReviewedCycle]) -> dict:
    widths = np.array([reviewed.cycle.days for reviewed in cycles]) * DAY_MS
    middles = np.array([reviewed.cycle.start for reviewed in cycles], "M8[ms]") + (
        widths // 2
    ).astype("m8[ms]")
    colours = [STRIP_COLOURS[_state(reviewed)] for reviewed in cycles]
    return {
        "type": "bar",
        "name": "Cycles",
        "x": typed_times(middles),
        "width": typed(widths, "f8"),
        "y": [1] * len(cycles),
        "yaxis": "y2",
        "marker": {"color": colours, "line": {"color": "#fff", "width": 1.5}},
        "hoverinfo": "text",
        "hovertext": [_describe(reviewed) for reviewed in cycles],
    }


def _cycle_traces(cycles: Sequence[ReviewedCycle]) -> list[dict]:
    lines = {
        "mode": "lines",
        "line": {"color": style.MUTED, "width": 1, "dash": "dot"},
        "name": "Starts",
    }
    lines |= {
        "x": typed_times(np.repeat(np.array([each.cycle.start for each in cycles], "M8[D]"), 3))
    }
    ovulations = [
        dt.datetime.combine(each.ovulation_date, dt.time(12))
        for each in cycles
        if each.ovulation_date
    ]
    marks = {
        "mode": "markers",
        "marker": {"symbol": "diamond", "size": 7, "color": style.OVULATION},
    }
    marks |= {"name": "Ovulation", "x": typed_times(np.array(ovulations, "M8[s]"))}
    return [
        _strip(cycles),
        lines | {"y": typed([0, 1, np.nan] * len(cycles)), "yaxis": "y3", "hoverinfo": "skip"},
        marks | {"y": [0.025] * len(ovulations), "yaxis": "y3", "hoverinfo": "skip"},
    ]


def _state(reviewed: ReviewedCycle) -> str:
    return (
        "approved"
        if reviewed.status is Status.APPROVED
        else "suggested"
        if reviewed.suggestions
        else "other"
    )


def _labels(cycles: Sequence[ReviewedCycle], window: DateRange) -> dict:
    """Each cycle's length and state, or as much of that as fits. Text in bars would be slow to draw."""
    rows = []
    for reviewed in cycles:
        cycle, sign = (
            reviewed.cycle,
            {"approved": "✓", "suggested": "?", "other": ""}[_state(reviewed)],
        )
        first, last = ms(max(cycle.start, window[0])), ms(min(cycle.last_day, window[1]), 1)
        room = CHARACTERS_ACROSS * (last - first) / (ms(window[1], 1) - ms(window[0]))
        fitting = (
            text
            for text in (f"{cycle.length_days or 'open'} {sign}".strip(), sign)
            if len(text) <= room
        )
        rows.append(((first + last) / 2, 0.5, next(fitting, "")))
    return points(
        rows,
        "text",
        name="Lengths",
        mode="text",
        yaxis="y2",
        textfont={"size": 10, "color": style.INK},
    )


def _describe(reviewed: ReviewedCycle) -> str:
    cycle = reviewed.cycle
    length = "still open" if cycle.open else f"{cycle.days} days"
    state = {"approved": "<br>Approved", "suggested": "<br>Has a suggestion", "other": ""}[
        _state(reviewed)
    ]
    return f"<b>From {cycle.start.day} {cycle.start:%b %Y}</b>, {length}{state}"
