"""The charts of /models. Each model keeps one colour, and the chosen one is drawn heavier."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from plotly.colors import qualitative

from core.models.agreement.pairs import Agreement
from core.models.forecast import CONCEPTION_CHANCES
from core.models.registry import model_names
from core.models.scoring import LEADS, GroupScores, Ranking
from core.services.models.scorers import scorer_title
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from dashboard.components.scores import forecasters
from dashboard.figures.style import (
    ACCENT,
    FERTILE,
    INK,
    MUTED,
    axis,
    layout,
    plain,
    remark,
    tint,
    typed,
)

HEIGHT_PX = 330
RANKING_ROW_PX, RANKING_FRAME_PX = 20, 50
FEWEST_DAYS = 20  # a point of calibration from fewer is noise
MOST_WRONGLY_FREE = 0.03  # the trade is drawn up to here: nobody would choose more
DOT_PX, LARGEST_DOT_PX = 5, 24
COLOURS = (ACCENT, *qualitative.Dark2, *qualitative.Vivid)
SMALL_FONT = {"size": 11, "color": MUTED}
DOTTED = {"color": MUTED, "dash": "dot", "width": 1}

Line = tuple[Any, Any]  # x and y


def ranking_figure(ranking: Ranking, title: str) -> dict:
    """How far each model is behind the best, with the interval of that difference."""
    names = [plain(scorer_title(name)) for name in (ranking.best, *ranking.behind)]
    value, low, high = np.array([(0, 0, 0), *ranking.behind.values()], float).T
    clear = [False, *(each.excludes_zero for each in ranking.behind.values())]
    bars = {"array": typed(high - value), "arrayminus": typed(value - low)}
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": typed(value),
        "y": names,
        "error_x": bars | {"color": MUTED, "thickness": 1.2, "width": 0},
        "marker": {"size": 8, "color": [MUTED if is_clear else ACCENT for is_clear in clear]},
        "hovertemplate": "%{y}: %{x:.3~g} behind<extra></extra>",
    }
    return {
        "data": [points],
        "layout": layout(
            height=RANKING_FRAME_PX + RANKING_ROW_PX * len(names),
            xaxis=axis(title, fixedrange=True, zeroline=True, zerolinecolor=MUTED),
            yaxis=axis(type="category", autorange="reversed", automargin=True, fixedrange=True),
        ),
    }


def trade_figure(group: GroupScores, chosen: str) -> dict:
    """Free against wrongly free days as the threshold moves, with a dot where it is set."""
    lines = {
        model: (wrongly, free)
        for model, (wrongly, free) in _curves(group, "wrongly_free", "free").items()
        if np.any(wrongly <= MOST_WRONGLY_FREE)
    }
    traces = _traces(lines, chosen, "%{y:.1%} free, %{x:.2%} of them wrongly", markers=False)
    for model in lines:
        free, wrongly = (group.measures[model][name].value for name in ("free", "wrongly_free"))
        hover = "as set, %{y:.1%} free, %{x:.2%} of them wrongly"
        marker = {"color": model_colour(model, list(lines)), "size": 11 if model == chosen else 7}
        as_set = {"mode": "markers", "marker": marker, "showlegend": False}
        traces.append(_trace(model, ([wrongly], [free]), hover) | as_set)
    margin = MOST_WRONGLY_FREE / 50
    wrongly_axis = {"range": [-margin, MOST_WRONGLY_FREE], "tickformat": ".1%"}
    return line_chart(
        traces,
        axis("Free days that were fertile", fixedrange=True, **wrongly_axis),
        axis("Days called free", tickformat=".0%", rangemode="tozero", fixedrange=True),
    )


def conception_figure(group: GroupScores, chosen: str) -> dict:
    """The chance of conception by day around ovulation: as published, and as each model gave it."""
    lines = {
        model: (LEADS, group.curves[model]["conception_by_lead"])
        for model in forecasters(group)
        if np.isfinite(group.curves[model]["conception_by_lead"]).any()
    }
    published = {
        "type": "bar",
        "x": [-days for days in CONCEPTION_CHANCES],
        "y": list(CONCEPTION_CHANCES.values()),
        "marker": {"color": tint(FERTILE, 0.3)},
        "showlegend": False,
        "hovertemplate": "With the day known: %{y:.0%}<extra></extra>",
    }
    return line_chart(
        [published, *_traces(lines, chosen, "%{y:.1%}")],
        axis("Days from ovulation", dtick=2, fixedrange=True),
        axis("Chance of conception", tickformat=".0%", rangemode="tozero", fixedrange=True),
    )


def error_figure(group: GroupScores, chosen: str) -> dict:
    """The error of the forecast ovulation day, as ovulation nears and passes."""
    lines = {
        model: (LEADS, group.curves[model]["error_by_lead"])
        for model in forecasters(group)
        if np.isfinite(group.curves[model]["error_by_lead"]).any()
    }
    window = {
        "type": "rect",
        "x0": -FERTILE_DAYS_BEFORE - 0.5,
        "x1": FERTILE_DAYS_AFTER + 0.5,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": tint(FERTILE, 0.08),
        "line": {"width": 0},
        "layer": "below",
        "label": {"text": "Fertile window", "textposition": "bottom center", "font": SMALL_FONT},
    }
    return line_chart(
        _traces(lines, chosen, "%{y:.2f} days off"),
        axis("Days from ovulation to the morning of the forecast", dtick=2, fixedrange=True),
        axis("Mean error, days", rangemode="tozero", fixedrange=True),
        shapes=[window],
    )


def calibration_figure(group: GroupScores, chosen: str) -> dict:
    """How often days were fertile, by the chance that each model gave them."""
    lines = {}
    for model, (said, observed) in _curves(group, "said", "observed").items():
        enough = np.array(group.curves[model]["days"]) >= FEWEST_DAYS
        lines[model] = said[enough], observed[enough]
    shares = {"range": [-0.02, 1.02], "tickformat": ".0%", "fixedrange": True}
    drawn = chosen in lines and len(lines[chosen][0]) > 0
    return line_chart(
        _traces(lines, chosen, "said %{x:.0%}, fertile %{y:.0%}"),
        axis("Chance given", **shares),
        axis("Days that were fertile", **shares),
        shapes=[{"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": DOTTED}],
        annotations=[] if drawn else [remark("Too few days to judge by")],
    )


def bland_altman_figure(agreement: Agreement, first: str, second: str) -> dict:
    """The difference between two scorers' days against their mean, with its mean and limits."""
    first_days, second_days = np.array(list(agreement.day_pairs)).T
    cycles = np.array(list(agreement.day_pairs.values()))
    growth = (LARGEST_DOT_PX - DOT_PX) / np.sqrt(max(cycles.max(), LARGEST_DOT_PX))
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": typed((first_days + second_days) / 2),
        "y": typed(first_days - second_days),
        "customdata": np.c_[first_days, second_days, cycles].tolist(),
        "marker": {
            "size": typed(DOT_PX + growth * np.sqrt(cycles - 1)),
            "color": tint(ACCENT, 0.6),
        },
        "hovertemplate": "Day %{customdata[0]} against %{customdata[1]}. "
        "Cycles: %{customdata[2]}<extra></extra>",
    }
    shapes, labels = [], []
    for name, text, line in (
        ("upper_limit_days", "Upper limit", DOTTED),
        ("bias_days", "Mean", {"color": INK, "width": 1}),
        ("lower_limit_days", "Lower limit", DOTTED),
    ):
        days = agreement.measures[name].value
        if np.isfinite(days):
            across = {"xref": "paper", "x0": 0, "x1": 1, "y0": days, "y1": days}
            shapes.append({"type": "line", "line": line, **across})
            place = {"xref": "paper", "x": 1, "xanchor": "left", "y": days, "showarrow": False}
            labels.append({"text": f"{text} {days:+.1f}", "font": SMALL_FONT, **place})
    return {
        "data": [points],
        "layout": layout(
            height=HEIGHT_PX,
            margin={"l": 56, "r": 100, "t": 8, "b": 40},
            xaxis=axis("Mean of the two ovulation days"),
            yaxis=axis(plain(f"{first} minus {second}, days")),
            shapes=shapes,
            annotations=labels,
        ),
    }


def _curves(group: GroupScores, x: str, y: str) -> dict[str, Line]:
    return {
        model: (np.array(group.curves[model][x]), np.array(group.curves[model][y]))
        for model in forecasters(group)
    }


def line_chart(traces: list[dict], xaxis: dict, yaxis: dict, **settings: Any) -> dict:
    """A chart of models' lines, with their legend above it."""
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "font": SMALL_FONT}
    return {
        "data": traces,
        "layout": layout(
            height=HEIGHT_PX,
            xaxis=xaxis,
            yaxis=yaxis | {"automargin": True},
            showlegend=True,
            legend=legend | {"tracegroupgap": 0},
            **settings,
        ),
    }


def _traces(lines: Mapping[str, Line], chosen: str, hover: str, markers: bool = True) -> list[dict]:
    traces = []
    for model, line in lines.items():
        is_chosen = model == chosen
        looks = {
            "mode": "lines+markers" if is_chosen and markers else "lines",
            "line": {"color": model_colour(model, list(lines)), "width": 3 if is_chosen else 1.2},
            "zorder": int(is_chosen),
        }
        traces.append(_trace(model, line, hover) | looks)
    return traces


def _trace(model: str, line: Line, hover: str) -> dict:
    name = plain(scorer_title(model))
    return {
        "type": "scatter",
        "name": name,
        "legendgroup": name,
        "x": typed(line[0]),
        "y": typed(line[1]),
        "hovertemplate": f"{name}: {hover}<extra></extra>",
    }


def model_colour(model: str, drawn: Sequence[str] = ()) -> str:
    """A model's own colour. Other scorers get theirs by their place among those drawn."""
    order = list(dict.fromkeys([*model_names(), *drawn]))
    return COLOURS[order.index(model) % len(COLOURS)]
