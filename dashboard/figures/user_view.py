"""Which part of a user's record a link asks for, and how."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.cycles import DateRange
from core.review.analysis import Analysis
from core.services import Store
from core.services.analysis.users import readings_of
from core.signal.nights import Nights
from core.types import DAY, Refusal
from dashboard.figures.curves import Scale, Unit, scale_for, temperature_traces
from dashboard.figures.timeline import overview_traces, timeline

# About 14 months from a logger. More are drawn from her daily summaries.
MAX_DRAWN_READINGS = 120_000
MAX_POINTS = 4000
MARGIN = 7 * DAY  # read beyond the window, so that zooming does not change the smoothed curve


@dataclass(frozen=True)
class UserView:
    """One user, with the source, unit and dates to show."""

    analysis: Analysis
    nights: Nights
    scale: Scale
    window: DateRange | None  # None: she has no reading and no entry

    @property
    def user_id(self) -> str:
        """Her id."""
        return self.analysis.record.user.user_id

    @property
    def choices(self) -> dict[str, str]:
        """The query that gives this view again, over her whole record."""
        return {"user": self.user_id, "source": self.nights.source, "unit": self.scale.unit}


def parse_date(text: str) -> dt.date:
    """Reads an ISO date, or refuses."""
    try:
        return dt.date.fromisoformat(text)
    except ValueError:
        raise Refusal("Give the date as year, month and day, such as 2026-03-12.") from None


def whole_record(analysis: Analysis) -> DateRange | None:
    """Her first and last date, counting starts that a reviewer put outside her readings."""
    dates = [*(analysis.record.span or ()), *(cycle.start for cycle in analysis.record.cycles)]
    return (min(dates), max(dates)) if dates else None


def view_of(analysis: Analysis, query: Mapping[str, str]) -> UserView:
    """The view that a query asks for: by default her fullest source, and her whole record."""
    sources = analysis.record.nights.values()
    nights = max(sources, key=lambda each: (each.source == query.get("source"), each.count))
    unit = Unit.FAHRENHEIT if query.get("unit") == Unit.FAHRENHEIT else Unit.CELSIUS
    window = whole = whole_record(analysis)
    if whole and query.get("from") and query.get("to"):
        asked = [parse_date(query["from"]), parse_date(query["to"])]
        first, last = sorted(min(max(date, whole[0]), whole[1]) for date in asked)
        window = first, last
    return UserView(analysis, nights, scale_for(nights, unit), window)


def timeline_of(store: Store, view: UserView, height: int = 330) -> dict:
    """The timeline's figure for the view's dates."""
    if not view.window:
        raise Refusal("Nothing has been recorded for her.")
    days = view.window[0] - MARGIN, view.window[1] + MARGIN
    nights = view.nights.between(*days)
    if np.sum(nights.marked) > MAX_DRAWN_READINGS:
        curves = overview_traces(nights, view.scale)
    else:
        found = [
            each
            for each in readings_of(store, view.analysis.record.user, days)
            if each.source is nights.source
        ]
        curves = temperature_traces(found[0], view.scale, max_points=MAX_POINTS) if found else []
    return timeline(view.analysis, curves, view.scale, view.window, height)
