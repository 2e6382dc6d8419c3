"""One decision of a batch as two small SVG pictures: her cycles before it, and after."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.cycles import Cycle, DateRange, periods, start_placed, start_removed
from core.review.verdicts import cycle_index
from core.services.review.checking import Sampled
from core.signal.loess import smooth
from core.signal.quality import Mark, marks
from core.types import DAY, Readings
from dashboard.colours import picture_style
from dashboard.figures import style
from dashboard.figures.curves import drawn_points

WIDTH, HEIGHT, LABEL_HEIGHT = 420, 104, 16
MARGIN_DAYS = 4
REACH_DAYS = 45  # on each side of the decision, at most
MAX_POINTS = 500
HEIGHT_CELSIUS = 1.6  # about her median, unless the curve needs more
LABEL_WIDTH = 60  # a cycle that shows narrower than this is not labelled


@dataclass(frozen=True)
class _Axis:
    """The days of a picture, from left to right."""

    first: dt.date
    last: dt.date

    @classmethod
    def around(cls, sampled: Sampled) -> Self:
        """The cycles that the decision is about, before and after."""
        date = sampled.decision.date
        is_start = start_placed(sampled.decision) or start_removed(sampled.decision)
        near = [
            cycles[cycle_index(cycles, day)]
            for cycles in filter(None, (sampled.before, sampled.after))
            for day in (date - DAY if is_start else date, sampled.decision.end_date or date)
        ]
        first = max(min(cycle.start for cycle in near), date - REACH_DAYS * DAY)
        last = min(max(cycle.last_day for cycle in near), date + REACH_DAYS * DAY)
        return cls(min(first, date) - MARGIN_DAYS * DAY, max(last, date) + MARGIN_DAYS * DAY)

    def x(self, time: dt.date | np.ndarray) -> np.ndarray:
        days = (np.asarray(time, "M8[s]") - np.datetime64(self.first)) / np.timedelta64(1, "D")
        return np.clip(days / (self.last - self.first).days, 0, 1) * WIDTH


def days_shown(sampled: Sampled) -> DateRange:
    """The days whose readings the pictures need."""
    axis = _Axis.around(sampled)
    return axis.first + DAY, axis.last


def before_and_after(sampled: Sampled, readings: Readings | None) -> tuple[str, str]:
    """The two pictures. The decision's own start or days are set off in colour."""
    axis, decision = _Axis.around(sampled), sampled.decision
    shared = _curve(axis, readings) if readings else ""
    for days in periods(sampled.record.entries):
        shared += _band(axis, days, style.MENSTRUATION, top=HEIGHT - 5)
    marked = ""
    if decision.end_date:
        marked = _band(axis, (decision.date, decision.end_date), style.tint(style.FEVER, 0.2))
    before = shared + _cycles(axis, sampled.before, start_removed(decision))
    after = marked + shared + _cycles(axis, sampled.after, start_placed(decision))
    return _svg(before), _svg(after)


def _svg(content: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        f'font-family="sans-serif" font-size="11" text-anchor="middle">'
        f"{picture_style(content)}{content}</svg>"
    )


def _curve(axis: _Axis, readings: Readings) -> str:
    mark = marks(readings)
    good = readings.select(mark == Mark.GOOD)
    smoothed = smooth(readings, mark)
    middle = np.median((good or readings).centi) / 100
    furthest = np.nanmax(np.abs(smoothed[1] - middle), initial=0)
    span_celsius = max(HEIGHT_CELSIUS, 2 * furthest)

    def line(times: np.ndarray, celsius: np.ndarray, colour: str, width: float) -> str:
        share_from_top = 0.5 - (celsius - middle) / span_celsius
        ys = LABEL_HEIGHT + share_from_top.clip(0, 1) * (HEIGHT - LABEL_HEIGHT)
        after_gap = np.r_[True, np.isnan(ys)][:-1]
        points = zip(after_gap, axis.x(times), ys, strict=True)
        # "h0" gives a lone reading a dot.
        path = "".join(
            f"M{x:.1f} {y:.1f}h0" if moves else f"L{x:.1f} {y:.1f}"
            for moves, x, y in points
            if np.isfinite(y)
        )
        looks = f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"'
        return f'<path d="{path}" {looks}/>'

    raw = line(*drawn_points(readings, MAX_POINTS), style.RAW, 0.8)
    return raw + line(*smoothed, style.LOESS, 1.8)


def _band(axis: _Axis, days: DateRange, colour: str, top: int = 0) -> str:
    left, right = axis.x(days[0]), axis.x(days[1] + DAY)
    return f'<path d="M{left:.1f} {top}H{right:.1f}V{HEIGHT}H{left:.1f}z" fill="{colour}"/>'


def _cycles(axis: _Axis, cycles: Sequence[Cycle], changed: dt.date | None) -> str:
    parts = []
    for cycle in cycles:
        left, right = axis.x(cycle.start), axis.x(cycle.last_day + DAY)
        if axis.first <= cycle.start <= axis.last:
            looks = f'stroke="{style.INK}" stroke-dasharray="2 3"'
            if cycle.start == changed:
                looks = f'stroke="{style.ACCENT}" stroke-width="2.5"'
            parts.append(f'<path d="M{left:.1f} 0V{HEIGHT}" {looks}/>')
        if right - left >= LABEL_WIDTH:
            length = "open" if cycle.open else f"{cycle.days} days"
            middle = (left + right) / 2
            parts.append(f'<text x="{middle:.0f}" y="11" fill="{style.MUTED}">{length}</text>')
    return "".join(parts)
