"""A patient's last weeks as a small SVG picture: fifty Plotly charts would take seconds."""

import datetime as dt
from urllib.parse import quote

import numpy as np

from core.services.analysis.states import CURVE_DAYS
from core.services.today import Curve
from dashboard.colours import picture_style
from dashboard.figures import style

WIDTH, HEIGHT, MARGIN = 168, 40, 4
LEAST_CELSIUS = 0.7  # the height stands for no less, so that noise never looks like a rise


def sparkline(curve: Curve, today: dt.date) -> str:
    """The address of a picture of her nights up to today, with her start and her ovulation."""

    def x(date: dt.date) -> float:
        days_ago = (today - date).days
        return round(WIDTH - MARGIN - days_ago * (WIDTH - 2 * MARGIN) / (CURVE_DAYS - 1), 1)

    shapes = []
    if curve.cycle_start:
        at = x(curve.cycle_start)
        shapes.append(f'<path d="M{at} 0V{HEIGHT}" stroke="{style.MENSTRUATION}"/>')
    if curve.ovulation_date:
        at = x(curve.ovulation_date)
        dashed = f'stroke="{style.OVULATION}" stroke-dasharray="3 2"'
        shapes.append(f'<path d="M{at} 0V{HEIGHT}" {dashed}/>')
    celsius = np.array(curve.celsius, float)
    if len(nights := np.flatnonzero(np.isfinite(celsius))):
        low, high = celsius[nights].min(), celsius[nights].max()
        per_celsius = (HEIGHT - 2 * MARGIN) / max(high - low, LEAST_CELSIUS)
        heights = HEIGHT / 2 - (celsius - (low + high) / 2) * per_celsius
        steps = []
        for night in nights.tolist():
            is_joined = night > 0 and np.isfinite(celsius[night - 1])
            point = f"{x(curve.first + dt.timedelta(night))} {heights[night]:.1f}"
            steps.append(f"L{point}" if is_joined else f"M{point}h0")
        line = f'stroke="{style.INK}" stroke-linecap="round" stroke-linejoin="round"'
        shapes.append(f'<path d="{"".join(steps)}" {line}/>')
    frame = f'viewBox="0 0 {WIDTH} {HEIGHT}" fill="none" stroke-width="1.3"'
    drawn = "".join(shapes)
    picture = f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{picture_style(drawn)}{drawn}</svg>'
    return f"data:image/svg+xml,{quote(picture, safe=' =/:.')}"
