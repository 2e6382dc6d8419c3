"""The lanes under the cycle chart: her entries, each model's estimate, and what each forecast every morning.

They share one vertical axis, on which lane n runs from n − 0.5 down to n + 0.5.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.cycles import Cycle, DateRange
from core.models.estimates import RECOMMENDED
from core.models.forecast import Doubt, Forecasts
from core.models.predictor import Estimate
from core.record import Record
from core.review.analysis import Label, ReviewedCycle
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from core.types import EntryKind
from dashboard.components.review_words import MODEL_NAMES
from dashboard.figures import style
from dashboard.figures.shapes import ms, points, skyline
from dashboard.figures.style import tint

DAYS_LANE, ENTRIES_LANE, REVIEWER_LANE = 0, 1, 2.3
LANE_HEIGHT = 0.78
LANE_SHARE = 0.0265  # of the chart's height
ENTRY_SIGNS = {
    EntryKind.MENSTRUATION: ("●", "Menstruation", style.MENSTRUATION),
    EntryKind.SPOTTING: ("•", "Spotting", style.MENSTRUATION),
    EntryKind.INTERCOURSE: ("♥", "Intercourse", "#a0458f"),
    EntryKind.LH_POSITIVE: ("LH+", "Positive LH test", style.OVULATION),
    EntryKind.PREGNANCY_POSITIVE: ("hCG+", "Positive pregnancy test", "#1c7041"),
    EntryKind.ILLNESS: ("ill", "Illness", "#80500a"),
}
GHOST_SIGN = ("○", "Logged as menstruation, since corrected", style.MENSTRUATION)
OVULATION_MARK = {"symbol": "diamond", "size": 10, "color": style.OVULATION, "line": {"color": "#fff", "width": 1}}
INTERVAL_LINE = {"color": style.OVULATION, "width": 2}


@dataclass(frozen=True)
class Lanes:
    traces: list[dict]
    axes: dict
    share: float
    replay: dict | None  # what assets/review-chart.js needs to show any morning without asking the server


def lanes(
    record: Record, reviewed: ReviewedCycle, shown: Cycle, bleeding: list[DateRange], forecasts: Forecasts | None
) -> Lanes:
    cycle = reviewed.cycle
    estimates = {"Reviewer": _reviewers(reviewed)}
    for model, estimate in reviewed.findings.estimates.by_model.items():
        estimates[_name(model, model == RECOMMENDED)] = estimate
    at = REVIEWER_LANE + np.arange(len(estimates))
    rows = [(DAYS_LANE, "Cycle day", ""), (ENTRIES_LANE, "Her entries", "")]
    rows += [(y, name, _said(estimate)) for y, (name, estimate) in zip(at.tolist(), estimates.items(), strict=True)]
    traces = [
        _day_numbers(cycle),
        _entries(record, shown, bleeding),
        *_estimates(cycle, at.tolist(), list(estimates.values())),
    ]
    replay = None
    if forecasts:
        heading = rows[-1][0] + 1.4
        ys = (heading + 1 + np.arange(len(forecasts.models))).tolist()
        rows += [(heading, "<b>Each morning</b>", "")]
        rows += [(y, _name(model, y == ys[0]), "") for y, model in zip(ys, forecasts.models, strict=True)]
        forecast_traces, replay = _forecasts(reviewed, ys, forecasts)
        traces += forecast_traces
    ticks, names, sayings = zip(*rows, strict=True)
    share = LANE_SHARE * (ticks[-1] + 1.2)
    common = {"range": [ticks[-1] + 0.6, -0.6], "fixedrange": True, "showgrid": False, "tickvals": ticks}
    axes = {
        "yaxis2": style.axis(domain=[0, share], ticktext=names, ticklabelstandoff=4, **common),
        "yaxis3": style.axis(overlaying="y2", side="right", ticktext=sayings, ticklabelstandoff=6, **common),
    }
    tracks = [
        point
        for y, name, _ in rows[2:]
        if "<b>" not in name
        for point in skyline(ms(cycle.start), np.full(cycle.days, LANE_HEIGHT), _floor(y))
    ]
    traces = [trace | {"yaxis": "y2"} for trace in (_area(tracks, "#f1f3f6"), *traces)]
    return Lanes([*traces, points([], yaxis="y3")], axes, share, replay)


def _name(model: str, recommended: bool) -> str:
    return f"★ {MODEL_NAMES[model]}" if recommended else MODEL_NAMES[model]


def _floor(y: float) -> float:
    return y + LANE_HEIGHT / 2


def _area(outline: list, colour: str, **settings: object) -> dict:
    return points(outline, mode="none", fill="toself", fillcolor=colour, **settings)


def _day_numbers(cycle: Cycle) -> dict:
    step = 1 if cycle.days <= 16 else 2 if cycle.days <= 36 else 5 if cycle.days <= 90 else 20
    days = range(1, cycle.days + 1, step) if step <= 2 else [1, *range(step, cycle.days + 1, step)]
    rows = [(ms(cycle.start, day - 0.5), DAYS_LANE, str(day)) for day in days]
    return points(rows, "text", mode="text", textfont={"size": 11, "color": style.INK})


def _entries(record: Record, shown: Cycle, bleeding: list[DateRange]) -> dict:
    rows, colours, on_day = [], [], {}  # type: ignore[var-annotated]
    for entry in record.entries:
        if entry.date in shown:
            ghost = entry.kind is EntryKind.MENSTRUATION and not any(
                first <= entry.date <= last for first, last in bleeding
            )
            sign, name, colour = GHOST_SIGN if ghost else ENTRY_SIGNS[entry.kind]
            on_day[entry.date] = on_day.get(entry.date, -1) + 1
            rows.append((ms(entry.date, 0.5), ENTRIES_LANE + 0.55 * on_day[entry.date], sign, name))
            colours.append(colour)
    hover = {"hoverinfo": None, "hovertemplate": "%{hovertext}<br>%{x|%a %-d %b %Y}<extra></extra>"}
    return points(
        rows, "text", "hovertext", name="Entries", mode="text", textfont={"size": 11, "color": colours}, **hover
    )


def _reviewers(reviewed: ReviewedCycle) -> Estimate:
    if reviewed.label is Label.MODEL:
        return Estimate(reason="not reviewed")
    if date := reviewed.ovulation_date:
        return Estimate(reviewed.cycle.day_of(date), "set" if reviewed.label is Label.REVIEWER else "confirmed")
    return Estimate(reason="anovulatory" if reviewed.anovulatory else "no day")


def _said(estimate: Estimate) -> str:
    if estimate.anovulatory:
        return f"anovulatory ({min(estimate.p_anovulatory or 0, 0.99):.0%})"
    if not estimate.day:
        return estimate.reason
    low, high = estimate.interval or (0, 0)
    return f"<b>day {estimate.day}</b>" + (f" ({low}–{high})" if low < high else f" {estimate.reason}")


def fertile_chances(chances: tuple[tuple[int, float], ...], days: int) -> np.ndarray:
    """For each cycle day, from the chances of each ovulation day."""
    result = np.zeros(days)
    for day, chance in chances:
        result[max(day - 1 - FERTILE_DAYS_BEFORE, 0) : day + FERTILE_DAYS_AFTER] += chance
    return result


def _estimates(cycle: Cycle, ys: list[float], estimates: list[Estimate]) -> Iterator[dict]:
    windows, intervals, days = [], [], []  # type: ignore[var-annotated]
    for y, estimate in zip(ys, estimates, strict=True):
        if estimate.day:
            chances = fertile_chances(estimate.chances or ((estimate.day, 1),), max(cycle.days, estimate.day + 1))
            windows += skyline(ms(cycle.start), chances * LANE_HEIGHT, _floor(y))
            days.append((ms(cycle.start, estimate.day - 0.5), y))
        if estimate.interval:
            intervals += [
                (ms(cycle.start, estimate.interval[0] - 1), y),
                (ms(cycle.start, estimate.interval[1]), y),
                (None, None),
            ]
    yield _area(windows, tint(style.FERTILE, 0.55), name="Fertile windows")
    yield points(intervals, mode="lines", line=INTERVAL_LINE)
    yield points(days, name="Ovulation days", mode="markers", marker=OVULATION_MARK)


def _forecasts(reviewed: ReviewedCycle, ys: list[float], forecasts: Forecasts) -> tuple[list[dict], dict]:
    """Traces whose `meta` names a goal show only under that goal."""
    cycle, mornings = reviewed.cycle, forecasts.mornings
    date = reviewed.ovulation_date
    fertile = fertile_chances(((cycle.day_of(date), 1),) if date else (), cycle.days) > 0

    def area(heights: np.ndarray, colour: str, **settings: object) -> dict:
        outlines = (skyline(ms(cycle.start), row * LANE_HEIGHT, _floor(y)) for y, row in zip(ys, heights, strict=True))
        return _area([point for outline in outlines for point in outline], colour, **settings)

    def crosses(wrong: np.ndarray, goal: str) -> dict:
        rows = [(ms(cycle.start, day + 0.5), ys[lane]) for lane, day in np.argwhere(wrong).tolist()]
        return points(rows, mode="markers", meta=goal, marker={"symbol": "x", "size": 8, "color": "#b3222f"})

    avoid, conceive = mornings["fertile_avoid"], mornings["fertile_conceive"]
    wrongly_free, wrongly_named = ~avoid & fertile, conceive & ~fertile & (date is not None or reviewed.anovulatory)
    traces = [
        area(avoid, "#c9e7d4", meta="avoid"),
        area(conceive, "#9fd4b3", meta="conceive"),
        area(mornings["p_fertile"].astype(float), tint(style.FERTILE, 0.8), name="Chance of being fertile"),
        crosses(wrongly_free, "avoid"),
        crosses(wrongly_named, "conceive"),
    ]
    replay = {
        "lanes": ys,
        "totals": {
            "avoid": _totals(~avoid, wrongly_free, "free"),
            "conceive": _totals(conceive, wrongly_named, "named"),
        },
        "percent": np.nan_to_num(mornings["p_fertile"].astype(float) * 100, nan=-1).round().astype(int).tolist(),
        **{name: mornings[name].tolist() for name in ("day", "low", "high", "doubt")},
        "doubts": [doubt.reason for doubt in Doubt],
        "marker": OVULATION_MARK,
        "line": INTERVAL_LINE,
    }
    return traces, replay


def _totals(called: np.ndarray, wrong: np.ndarray, word: str) -> list[str]:
    pairs = zip(called.sum(axis=1), wrong.sum(axis=1), strict=True)
    return [f"{days} {word}" + (f", <b>{errors} wrongly</b>" if errors else "") for days, errors in pairs]
