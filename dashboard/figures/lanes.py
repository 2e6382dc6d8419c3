"""The lanes under the cycle chart: her entries, each model's estimate, and what each forecast every morning.

They share one vertical axis, on which each is one unit high. The words beside them are drawn by
assets/review-lanes.js from `Lane`, because Plotly spends longer on tick labels than on the curve.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.cycles import Cycle, DateRange
from core.entries import EntryKind
from core.models.estimates import RECOMMENDED
from core.models.forecast import Forecasts
from core.models.interface import Estimate
from core.models.reasons import Doubt
from core.models.registry import model_label
from core.record import Record
from core.review.analysis import Provenance, ReviewedCycle
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from dashboard.figures import style
from dashboard.figures.shapes import area, ms, points, skyline
from dashboard.figures.style import tint

DAYS_LANE, ENTRIES_LANE, REVIEWER_LANE = 0, 1, 2.3
BAR_HEIGHT = 0.78
GHOST_SIGN = ("○", "Logged as menstruation, since corrected", style.MENSTRUATION)

Words = tuple[str, str]  # in bold, then plain


@dataclass(frozen=True)
class Lane:
    y: float
    name: str
    says: Words | Mapping[str, Words] = ("", "")  # by goal, for a forecast
    heading: bool = False
    mornings: Mapping[str, list] | None = None


def lanes(
    record: Record,
    reviewed: ReviewedCycle,
    shown: Cycle,
    bleeding: list[DateRange],
    forecasts: Forecasts | None,
) -> tuple[list[Lane], list[dict]]:
    """The lanes, and the traces in them. A trace whose `meta` names a goal shows only under that goal."""
    cycle = reviewed.cycle
    estimates = {"Reviewer": _reviewers(reviewed)}
    estimates |= {
        _name(model, model == RECOMMENDED): each
        for model, each in reviewed.results.estimates.by_model.items()
    }
    models = [
        Lane(REVIEWER_LANE + row, name, _said(each))
        for row, (name, each) in enumerate(estimates.items())
    ]
    traces = _estimates(cycle, models, list(estimates.values()))
    others = [Lane(DAYS_LANE, "Cycle day"), Lane(ENTRIES_LANE, "Her entries")]
    if forecasts:
        others.append(
            Lane(models[-1].y + 1.4, "Each morning", ("", "days in this cycle"), heading=True)
        )
        forecasting, forecast_traces = _forecasts(reviewed, others[-1].y + 1, forecasts)
        models, traces = models + forecasting, traces + forecast_traces
    tracks = _bars(cycle, models, np.ones((len(models), cycle.days)), "#f1f3f6")
    return others + models, [
        tracks,
        _day_numbers(cycle),
        _entries(record, shown, bleeding),
        *traces,
    ]


def _name(model: str, recommended: bool) -> str:
    return f"★ {model_label(model)}" if recommended else model_label(model)


def _bars(
    cycle: Cycle,
    rows: Sequence[Lane],
    heights: Sequence | np.ndarray,
    colour: str,
    **settings: object,
) -> dict:
    """In each lane, a bar from 0 to 1 for each cycle day."""
    pairs = zip(rows, heights, strict=True)
    outlines = (
        skyline(ms(cycle.start), row * BAR_HEIGHT, lane.y + BAR_HEIGHT / 2) for lane, row in pairs
    )
    return area([point for outline in outlines for point in outline], colour, **settings)


def _day_numbers(cycle: Cycle) -> dict:
    step = 1 if cycle.days <= 16 else 2 if cycle.days <= 36 else 5 if cycle.days <= 90 else 20
    days = range(1, cycle.days + 1, step) if step <= 2 else [1, *range(step, cycle.days + 1, step)]
    rows = [(ms(cycle.start, day - 0.5), DAYS_LANE, str(day)) for day in days]
    return points(rows, "text", mode="text", textfont={"size": 11, "color": style.INK})


def _entries(record: Record, shown: Cycle, bleeding: list[DateRange]) -> dict:
    rows, colours, on_day = [], [], Counter[object]()
    for entry in record.entries:
        if entry.date in shown:
            corrected = not any(first <= entry.date <= last for first, last in bleeding)
            sign, name, colour = (
                GHOST_SIGN
                if entry.kind is EntryKind.MENSTRUATION and corrected
                else (entry.kind.traits.symbol, entry.kind.traits.label, style.INK)
            )
            rows.append((ms(entry.date, 0.5), ENTRIES_LANE + 0.55 * on_day[entry.date], sign, name))
            colours.append(colour)
            on_day[entry.date] += 1
    hover = {"hoverinfo": None, "hovertemplate": "%{hovertext}<br>%{x|%a %-d %b %Y}<extra></extra>"}
    return points(
        rows,
        "text",
        "hovertext",
        name="Entries",
        mode="text",
        textfont={"size": 11, "color": colours},
        **hover,
    )


def _reviewers(reviewed: ReviewedCycle) -> Estimate:
    if reviewed.label is Provenance.MODEL:
        return Estimate(reason="not reviewed")
    if date := reviewed.ovulation_date:
        return Estimate(
            reviewed.cycle.day_of(date),
            "set" if reviewed.label is Provenance.REVIEWER else "confirmed",
        )
    return Estimate(reason="anovulatory" if reviewed.anovulatory else "no day")


def _said(estimate: Estimate) -> Words:
    if estimate.anovulatory:
        return "anovulatory", f"({min(estimate.p_anovulatory or 0, 0.99):.0%})"
    low, high = estimate.interval or (0, 0)
    return (
        f"day {estimate.day}" if estimate.day else "",
        f"({low}–{high})" if low < high else estimate.reason,
    )


def _fertile_chances(estimate: Estimate, days: int) -> np.ndarray:
    result = np.zeros(days)
    for day, chance in estimate.chances or ([(estimate.day, 1)] if estimate.day else []):
        result[max(day - 1 - FERTILE_DAYS_BEFORE, 0) : day + FERTILE_DAYS_AFTER] += chance
    return result


def _estimates(cycle: Cycle, rows: list[Lane], estimates: list[Estimate]) -> list[dict]:
    pairs = list(zip(rows, estimates, strict=True))
    windows = [
        _fertile_chances(each, max(cycle.days, (each.day or 0) + FERTILE_DAYS_AFTER))
        for each in estimates
    ]
    days = [(ms(cycle.start, each.day - 0.5), lane.y) for lane, each in pairs if each.day]
    spans = [
        (each.interval[0] - 1, each.interval[1], lane.y) for lane, each in pairs if each.interval
    ]
    intervals = [
        end
        for low, high, y in spans
        for end in ((ms(cycle.start, low), y), (ms(cycle.start, high), y), (None, None))
    ]
    diamond = {
        "symbol": "diamond",
        "size": 10,
        "color": style.OVULATION,
        "line": {"color": "#fff", "width": 1},
    }
    return [
        _bars(cycle, rows, windows, tint(style.FERTILE, 0.55), name="Fertile windows"),
        points(intervals, mode="lines", line={"color": style.OVULATION, "width": 2}),
        points(days, name="Ovulation days", mode="markers", marker=diamond),
    ]


def _forecasts(
    reviewed: ReviewedCycle, top: float, forecasts: Forecasts
) -> tuple[list[Lane], list[dict]]:
    cycle, mornings, date = reviewed.cycle, forecasts.mornings, reviewed.ovulation_date
    fertile = _fertile_chances(Estimate(cycle.day_of(date) if date else None), cycle.days) > 0
    free, named = ~mornings["fertile_avoid"], mornings["fertile_conceive"]
    wrong = {
        "avoid": free & fertile,
        "conceive": named & ~fertile & (date is not None or reviewed.anovulatory),
    }
    rows = []
    for row, model in enumerate(forecasts.models):
        says = {
            "avoid": _total(free[row], wrong["avoid"][row], "free"),
            "conceive": _total(named[row], wrong["conceive"][row], "named"),
        }
        rows.append(
            Lane(top + row, _name(model, row == 0), says, mornings=_by_morning(mornings[row]))
        )
    cross = {"symbol": "x", "size": 8, "color": "#b3222f"}
    crosses = {
        goal: [(ms(cycle.start, day + 0.5), top + row) for row, day in np.argwhere(days).tolist()]
        for goal, days in wrong.items()
    }
    return rows, [
        _bars(cycle, rows, ~free, "#c9e7d4", meta="avoid"),
        _bars(cycle, rows, mornings["doubt"] > 0, "#e6dfcf", name="Cannot tell"),
        _bars(cycle, rows, named, "#b4dfc4", meta="conceive"),
        _bars(
            cycle,
            rows,
            mornings["p_fertile"].astype(float),
            tint(style.FERTILE, 0.8),
            name="Chance of being fertile",
        ),
        *(points(days, mode="markers", meta=goal, marker=cross) for goal, days in crosses.items()),
    ]


def _total(called: np.ndarray, wrong: np.ndarray, word: str) -> Words:
    return (
        (f"{wrong.sum()} wrong", f"of {called.sum()} {word}")
        if wrong.any()
        else ("", f"{called.sum()} {word}")
    )


def _by_morning(mornings: np.ndarray) -> dict[str, list]:
    percent = np.nan_to_num(mornings["p_fertile"].astype(float) * 100, nan=-1).round().astype(int)
    reasons = [doubt.reason for doubt in Doubt]
    days = {name: mornings[name].tolist() for name in ("day", "low", "high")}
    return days | {
        "percent": percent.tolist(),
        "doubt": [reasons[doubt] for doubt in mornings["doubt"].tolist()],
    }
