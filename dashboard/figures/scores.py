"""The models' curves: one stands out, and the others lie behind it in grey."""

from collections.abc import Mapping

import numpy as np

from core.models.registry import model_label
from core.models.scoring import LEADS, GroupScores
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from dashboard.figures.style import ACCENT, FERTILE, LINE, MUTED, axis, layout, remark, tint, typed

HEIGHT = 270
FEWEST_DAYS = 20  # a point of calibration from fewer is noise


def error_figure(group: GroupScores, chosen: str) -> dict:
    lines = {
        model: (LEADS, np.array(curves["error_by_lead"])) for model, curves in group.curves.items()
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
        "label": {
            "text": "Fertile window",
            "textposition": "bottom center",
            "font": {"size": 11, "color": MUTED},
        },
    }
    return {
        "data": _traces(lines, chosen, "%{y:.2f} days off"),
        "layout": layout(
            height=HEIGHT,
            xaxis=axis(
                "Days from ovulation to the morning of the forecast", dtick=2, fixedrange=True
            ),
            yaxis=axis("Mean error, days", rangemode="tozero", fixedrange=True),
            shapes=[window],
        ),
    }


def calibration_figure(group: GroupScores, chosen: str) -> dict:
    lines = {}
    for model, curves in group.curves.items():
        enough = np.array(curves["days"]) >= FEWEST_DAYS
        lines[model] = np.array(curves["said"])[enough], np.array(curves["observed"])[enough]
    shares = {"range": [-0.02, 1.02], "tickformat": ".0%", "fixedrange": True}
    diagonal = {
        "type": "line",
        "x0": 0,
        "y0": 0,
        "x1": 1,
        "y1": 1,
        "line": {"color": MUTED, "dash": "dot", "width": 1},
    }
    return {
        "data": _traces(lines, chosen, "said %{x:.0%}, fertile %{y:.0%}"),
        "layout": layout(
            height=HEIGHT,
            xaxis=axis("Chance given", **shares),
            yaxis=axis("Days that were fertile", automargin=True, **shares),
            shapes=[diagonal],
            annotations=[]
            if len(lines.get(chosen, [()])[0])
            else [remark("Too few days to judge by")],
        ),
    }


def _traces(
    lines: Mapping[str, tuple[np.ndarray, np.ndarray]], chosen: str, hover: str
) -> list[dict]:
    return [
        {
            "type": "scatter",
            "x": typed(lines[model][0]),
            "y": typed(lines[model][1]),
            "mode": "lines+markers" if model == chosen else "lines",
            "line": {"color": ACCENT, "width": 2.5}
            if model == chosen
            else {"color": LINE, "width": 1.2},
            "hovertemplate": f"{model_label(model)}: {hover}<extra></extra>",
        }
        for model in sorted(lines, key=chosen.__eq__)
    ]
