"""What all figures share.

Figures are plain dicts with typed arrays, which paint ten times sooner than go.Figure.
"""

import base64
import html
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dashboard.colours import light

MENSTRUATION = light("menstruation")
OVULATION = light("ovulation")
FERTILE = light("fertile")
RAW = light("raw")
LOESS = light("loess")
FEVER = light("fever")
ACCENT = light("accent")
INK = light("ink")
MUTED = light("muted")
LINE = light("line-strong")
GRID = light("grid")
SURFACE = light("surface")
FONT = 'Inter, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, system-ui, sans-serif'


def tint(colour: str, opacity: float) -> str:
    """Returns one of the colours above with an opacity from 0 to 1."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.3g})"


def axis(title: str = "", **settings: Any) -> dict:
    """Returns an axis in the shared look, with Plotly's `settings` on top."""
    base = {
        "gridcolor": GRID,
        "linecolor": LINE,
        "ticks": "",
        "tickcolor": LINE,
        "zeroline": False,
        "tickfont": {"size": 11, "color": MUTED},
    }
    return {
        **base,
        "title": {"text": title, "font": {"size": 11, "color": MUTED}, "standoff": 8},
        **settings,
    }


def layout(**settings: Any) -> dict:
    """Returns a figure's layout in the shared look, with Plotly's `settings` on top."""
    return {
        "font": {"family": FONT, "size": 12, "color": INK},
        "margin": {"l": 48, "r": 12, "t": 8, "b": 40},
        "paper_bgcolor": SURFACE,
        "plot_bgcolor": SURFACE,
        "hoverlabel": {
            "bgcolor": SURFACE,
            "bordercolor": LINE,
            "font": {"family": FONT, "size": 12, "color": INK},
        },
        "showlegend": False,
        "xaxis": axis(),
        "yaxis": axis(),
        **settings,
    }


def typed(values: ArrayLike, dtype: str = "f4") -> dict:
    """Returns a one-dimensional array in Plotly's binary form. NaN leaves a gap in a line."""
    return {
        "dtype": dtype,
        "bdata": base64.b64encode(np.asarray(values, f"<{dtype}").tobytes()).decode(),
    }


def typed_times(times: ArrayLike) -> dict:
    """Returns times as the milliseconds that an axis of the type "date" takes."""
    return typed(np.asarray(times, "datetime64[ms]").astype(np.int64), "f8")


def plain(text: str) -> str:
    """Escapes text for a figure, where Plotly would render markup and fill in %{...}."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def remark(text: str) -> dict:
    """Returns an annotation for the middle of a chart that has nothing to show."""
    looks = {"font": {"color": MUTED}, "bgcolor": SURFACE, "showarrow": False}
    return {"text": text, "xref": "paper", "yref": "paper", **looks}
