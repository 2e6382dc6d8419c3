"""A user's cycles laid over one another, and her day in each phase."""

from collections.abc import Sequence

import numpy as np

from core.review.analysis import ReviewedCycle
from core.review.summary import aligned, average, daily_profiles
from core.signal.nights import Nights
from dashboard.figures import style
from dashboard.figures.curves import Scale
from dashboard.figures.style import typed

MAX_CYCLE_DAY = 60
DAYS_FROM_OVULATION = np.arange(-16, 17)
HOURS_FROM_NOON = np.arange(24) + 0.5
SOLID_CYCLES = 12  # more lines than this are drawn fainter
AVERAGED_SHARE = 1 / 3  # of the cycles must have a night for that day's average to be drawn
SHOWN_QUANTILES = (0.02, 0.98)
MARGIN_CELSIUS = 0.15


def overlay(
    nights: Nights, cycles: Sequence[ReviewedCycle], scale: Scale, on_ovulation: bool
) -> dict | None:
    """Her cycles' nights with their average, or None if there is no night to draw."""
    cycles = [reviewed for reviewed in cycles if reviewed.ovulation_date or not on_ovulation]
    longest = max((reviewed.cycle.days for reviewed in cycles), default=0)
    days = DAYS_FROM_OVULATION if on_ovulation else np.arange(1, min(longest, MAX_CYCLE_DAY) + 1)
    rows = aligned(nights, cycles, days, on_ovulation)
    if np.isnan(rows).all():
        return None
    apart = np.column_stack([rows, np.full(len(rows), np.nan)]).ravel()
    each = _line(np.tile(np.append(days, np.nan), len(rows)), scale(apart), style.RAW, 1)
    each |= {"hoverinfo": "skip", "opacity": min(1, (SOLID_CYCLES / len(rows)) ** 0.5)}
    mean = _line(days, scale(average(rows, len(rows) * AVERAGED_SHARE)), style.INK, 2.2)
    mean["hovertemplate"] = f"Day %{{x}}: <b>%{{y:.2f}} °{scale.unit}</b> on average<extra></extra>"
    low, high = np.nanquantile(rows, SHOWN_QUANTILES)
    x_axis = style.axis(
        "Days from ovulation" if on_ovulation else "Cycle day", range=days[[0, -1]].tolist()
    )
    x_axis |= {"zeroline": on_ovulation, "zerolinecolor": style.OVULATION}
    y_range = scale(np.array([low - MARGIN_CELSIUS, high + MARGIN_CELSIUS])).tolist()
    return {"data": [each, mean], "layout": _layout(x_axis, scale, range=y_range)}


def daily_profile(nights: Nights, cycles: Sequence[ReviewedCycle], scale: Scale) -> dict | None:
    """Her average day in each phase, or None without a logger."""
    follicular, luteal = daily_profiles(nights, cycles)
    if np.isnan(follicular + luteal).all():
        return None
    phases = (
        ("Follicular", follicular, style.OVULATION, "dash"),
        ("Luteal", luteal, style.LOESS, "solid"),
    )
    hover = f"%{{fullData.name}}: <b>%{{y:.2f}} °{scale.unit}</b><extra></extra>"
    traces = [
        _line(HOURS_FROM_NOON, scale(celsius), colour, 2, dash)
        | {"name": name, "hovertemplate": hover}
        for name, celsius, colour, dash in phases
    ]
    ticks = {"tickvals": [0, 6, 12, 18, 24], "ticktext": ["12", "18", "0", "6", "12"]}
    layout = _layout(style.axis("Hour of the day", range=[0, 24], **ticks), scale)
    legend = {
        "orientation": "h",
        "x": 1,
        "xanchor": "right",
        "y": 1,
        "yanchor": "bottom",
        "font": {"size": 11},
    }
    return {
        "data": traces,
        "layout": layout | {"showlegend": True, "legend": legend, "hovermode": "closest"},
    }


def _line(x: np.ndarray, y: np.ndarray, colour: str, width: float, dash: str = "solid") -> dict:
    return {
        "x": typed(x),
        "y": typed(y),
        "mode": "lines",
        "line": {"color": colour, "width": width, "dash": dash},
    }


def _layout(x_axis: dict, scale: Scale, **y_settings: object) -> dict:
    return style.layout(
        margin={"l": 50, "r": 16, "t": 4, "b": 38},
        xaxis=x_axis | {"fixedrange": True},
        yaxis=style.axis(
            f"°{scale.unit}", fixedrange=True, tickformat=".1f", nticks=6, **y_settings
        ),
        hovermode="x",
    )
