"""The small chart of an import's preview, where a wrong unit or date order shows at a glance."""

import numpy as np

from core.importers.report import UserSummary
from dashboard.figures import style

HEIGHT_PX = 130
STARTS_ONLY_HEIGHT_PX = 64
MAX_GAP_DAYS = 3  # the line is not drawn across a longer one


def sample_figure(user: UserSummary) -> dict:
    """Returns the median temperature of each of her days, with a red line at each start."""
    has_curve = bool(len(user.curve_dates))
    return {
        "data": [_starts(user), _curve(user)],
        "layout": style.layout(
            height=HEIGHT_PX if has_curve else STARTS_ONLY_HEIGHT_PX,
            margin={"l": 44, "r": 8, "t": 6, "b": 34},
            xaxis=style.axis(type="date", fixedrange=True, showgrid=False, tickformat="%-d %b\n%Y"),
            yaxis=style.axis("°C", fixedrange=True, visible=has_curve, nticks=4),
            yaxis2={"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True},
        ),
    }


def _curve(user: UserSummary) -> dict:
    gaps = np.flatnonzero(np.diff(user.curve_dates).astype(int) > MAX_GAP_DAYS) + 1
    return {
        "x": style.typed_times(np.insert(user.curve_dates, gaps, user.curve_dates[gaps])),
        "y": style.typed(np.insert(user.curve_celsius, gaps, np.nan)),
        "mode": "lines+markers",
        "line": {"color": style.INK, "width": 1},
        "marker": {"size": 3},
        "hovertemplate": "%{y:.2f} °C, %{x|%-d %b %Y}<extra></extra>",
    }


def _starts(user: UserSummary) -> dict:
    return {
        "x": style.typed_times(np.repeat(np.array(user.starts, "M8[D]"), 3)),
        "y": style.typed([0, 1, np.nan] * len(user.starts)),
        "yaxis": "y2",
        "mode": "lines",
        "line": {"color": style.MENSTRUATION, "width": 2},
        "hovertemplate": "Start, %{x|%-d %b %Y}<extra></extra>",
    }
