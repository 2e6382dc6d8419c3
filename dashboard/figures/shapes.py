"""Small parts for figures whose horizontal axis is time. A date stands for its midnight."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from core.cycles import DateRange

DAY_MS = 86_400_000
NOON = 0.5  # in days after midnight
EPOCH = dt.date(1970, 1, 1)


def ms(date: dt.date, days_later: float = 0) -> float:
    """A time as Plotly's date axes count it: in milliseconds since 1970."""
    return ((date - EPOCH).days + days_later) * DAY_MS


def band(first: dt.date, last: dt.date, colour: str, **settings: Any) -> dict:
    """A shape over whole days, behind the temperature."""
    box = {"type": "rect", "x0": ms(first), "x1": ms(last, 1), "yref": "y domain", "y0": 0, "y1": 1}
    return box | {"fillcolor": colour, "line": {"width": 0}, "layer": "below"} | settings


def rule(
    x: float, colour: str, dash: str = "solid", width: float = 1.5, yref: str = "y domain"
) -> dict:
    """A vertical line across the temperature, or across the axis that `yref` names."""
    line = {"color": colour, "width": width, "dash": dash}
    return {"type": "line", "x0": x, "x1": x, "yref": yref, "y0": 0, "y1": 1, "line": line}


def points(rows: Iterable[Sequence], *columns: str, **settings: Any) -> dict:
    """A trace from rows of x, y and a value for each of `columns`."""
    values = list(zip(*rows, strict=True)) or [()] * (2 + len(columns))
    return {"hoverinfo": "skip", **dict(zip(("x", "y", *columns), values, strict=True)), **settings}


def area(outline: Iterable[Sequence], colour: str, **settings: Any) -> dict:
    """Filled polygons, each ending in (None, None). However many there are, they make one path."""
    return points(outline, mode="none", fill="toself", fillcolor=colour, **settings)


def blocks(
    ranges: Iterable[DateRange], low: float, high: float, colour: str, **settings: Any
) -> dict:
    """A rectangle over each range of whole days."""
    corners: list[tuple[float | None, float | None]] = []
    for first, last in ranges:
        left, right = ms(first), ms(last, 1)
        corners += [(left, low), (right, low), (right, high), (left, high), (None, None)]
    return area(corners, colour, **settings)


def skyline(
    first_ms: float, heights: np.ndarray, floor: float
) -> list[tuple[float | None, float | None]]:
    """The outline of a bar for each day, rising from `floor` on an axis that counts downwards."""
    heights = np.r_[0, np.nan_to_num(heights).round(2), 0]
    steps = np.flatnonzero(np.diff(heights)).tolist()
    tops = (floor - heights).tolist()
    return [
        *((first_ms + step * DAY_MS, tops[step + side]) for step in steps for side in (0, 1)),
        (None, None),
    ]
