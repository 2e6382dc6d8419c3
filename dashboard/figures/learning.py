"""The learning curves of a run."""

from collections.abc import Mapping

from core.models.networks.metadata import LearningCurve
from core.models.registry import model_label
from dashboard.figures.scores import line_chart, model_colour
from dashboard.figures.style import axis

KEPT_PX, DOT_PX = 11, 4


def learning_figure(curves: Mapping[str, LearningCurve]) -> dict:
    """Each network's loss by epoch: solid on the tuning users, and dotted on the fitted ones."""
    traces = []
    for network, curve in curves.items():
        name, epochs = model_label(network), list(range(len(curve.tuning)))
        colour = model_colour(network)
        shared = {"type": "scatter", "mode": "lines+markers", "name": name, "legendgroup": name}
        tuning = {
            "x": epochs,
            "y": curve.tuning,
            "line": {"color": colour},
            "marker": {
                "size": [KEPT_PX if each == curve.kept_epoch else DOT_PX for each in epochs]
            },
            "hovertemplate": f"{name}, tuning users: %{{y:.3f}}<extra></extra>",
        }
        fitting = {
            "x": epochs[1:],
            "y": curve.fitting,
            "line": {"color": colour, "dash": "dot", "width": 1.2},
            "marker": {"size": DOT_PX, "symbol": "circle-open"},
            "showlegend": False,
            "hovertemplate": f"{name}, fitted users: %{{y:.3f}}<extra></extra>",
        }
        traces += [shared | tuning, shared | fitting]
    longest = max(len(curve.fitting) for curve in curves.values())
    epoch_axis = axis("Epoch", fixedrange=True, dtick=1 + longest // 12)
    return line_chart(traces, epoch_axis, axis("Loss", fixedrange=True))
