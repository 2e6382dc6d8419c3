"""A cycle at a glance, as a small SVG picture: two dozen Plotly charts would take a second."""

from dataclasses import dataclass

import numpy as np

from core.review.analysis import ReviewedCycle
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from core.signal.days import on_days
from core.signal.loess import smooth
from core.signal.quality import Mark, marks
from core.types import DAY, Readings
from dashboard.figures.curves import drawn_points

WIDTH, HEIGHT = 440, 200
NEIGHBOUR_DAYS = 4
MAX_POINTS = 600
FITS_PER_SPAN = 6  # of the smoothed curve: about one in three pixels of a tile
HEIGHT_CELSIUS = 1.6  # about the cycle's own median, so that a shift stands out at this size


@dataclass(frozen=True)
class Thumbnail:
    """The geometry of one tile's picture, in a box of WIDTH by HEIGHT."""

    raw: str  # SVG paths
    smoothed: str
    starts: tuple[int, int]  # the rest are positions from the left
    fertile: tuple[int, int]
    ovulation: int


def thumbnail(reviewed: ReviewedCycle, readings: Readings) -> Thumbnail:
    """The picture of a closed cycle that has an ovulation day."""
    cycle = reviewed.cycle
    first = cycle.start - NEIGHBOUR_DAYS * DAY
    day_width = WIDTH / (cycle.days + 2 * NEIGHBOUR_DAYS)
    shown = on_days(readings, first, cycle.last_day + (NEIGHBOUR_DAYS + 1) * DAY)
    mark = marks(shown)
    good = shown.select(mark == Mark.GOOD)
    middle = np.median(good.centi) / 100

    def x(day: float) -> int:
        return round((day - 1 + NEIGHBOUR_DAYS) * day_width)

    def path(times: np.ndarray, celsius: np.ndarray) -> str:
        xs = (times - np.datetime64(first)) / np.timedelta64(1, "D") * day_width
        ys = (0.5 - (celsius - middle) / HEIGHT_CELSIUS) * HEIGHT
        after_gap, drawn = np.r_[True, np.isnan(ys)][:-1], np.isfinite(ys)
        steps = zip(
            after_gap[drawn].tolist(),
            xs[drawn].astype(int).tolist(),
            ys[drawn].astype(int).tolist(),
            strict=True,
        )
        return "".join(f"{'M' if moves else 'L'}{left} {top}" for moves, left, top in steps)

    day = cycle.day_of(reviewed.ovulation_date or cycle.start)
    return Thumbnail(
        path(*drawn_points(good, MAX_POINTS)),
        path(*smooth(shown, mark, fits_per_span=FITS_PER_SPAN)),
        (x(1), x(cycle.days + 1)),
        (x(day - FERTILE_DAYS_BEFORE), x(day + FERTILE_DAYS_AFTER + 1)),
        x(day + 0.5),
    )
