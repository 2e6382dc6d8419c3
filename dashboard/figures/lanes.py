"""The lanes that say where ovulation was: the reviewer's, and each model's estimate."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.cycles import Cycle
from core.models.estimates import RECOMMENDED
from core.models.interface import Estimate
from core.models.registry import model_label
from core.review.analysis import Provenance, ReviewedCycle
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from dashboard.colours import light
from dashboard.components.explanation_words import MAX_SHOWN_CHANCE
from dashboard.figures import style
from dashboard.figures.chart_parts import Lane, Layer, LegendItem, Words, for_both_goals
from dashboard.figures.shapes import NOON, area, ms, points, skyline
from dashboard.figures.style import tint

BAR_HEIGHT = 0.78  # of a lane
TRACK = light("hover")
AGREEING_DAYS = 2  # an estimate this near the day that is shown adds nothing, and is folded away
STATED = "as labelled"  # the reason of a scorer that gives no chances
DIAMOND = {
    "symbol": "diamond",
    "size": 10,
    "color": style.OVULATION,
    "line": {"color": style.SURFACE, "width": 1},
}
HOLLOW = DIAMOND | {"color": style.SURFACE, "line": {"color": style.OVULATION, "width": 1.5}}


def estimate_lanes(
    reviewed: ReviewedCycle, others: Mapping[str, Estimate], first_row: int, fold: bool
) -> Layer:
    """The reviewer's lane, the models', and those of `others`, which are scorers by title."""
    estimates = [("Reviewer", _reviewers(reviewed), "")]
    by_model = reviewed.results.estimates.by_model
    for model, estimate in by_model.items():
        if model == RECOMMENDED or not fold or _disagrees(estimate, reviewed):
            estimates.append(
                (lane_name(model, model == RECOMMENDED), estimate, f"estimate.{model}")
            )
    for title, estimate in others.items():
        if not fold or _disagrees(estimate, reviewed):
            estimates.append((title, estimate, ""))
    folded = 1 + len(by_model) + len(others) - len(estimates)
    lanes = [
        Lane(name, for_both_goals(_said(estimate)), starts_group=not row, explains=explains)
        for row, (name, estimate, explains) in enumerate(estimates)
    ]
    traces = _traces(reviewed.cycle, [estimate for _, estimate, _ in estimates], first_row)
    legend = [LegendItem("diamond", style.OVULATION, "Ovulation day")]
    return Layer(traces, lanes=lanes, legend=legend, folded=folded)


def lane_name(model: str, recommended: bool) -> str:
    """A model's label, with a star if it is the recommended one."""
    return f"★ {model_label(model)}" if recommended else model_label(model)


def bars(
    cycle: Cycle, first_row: int, heights: Sequence | np.ndarray, colour: str, **settings: object
) -> dict:
    """A trace with, in each of some lanes, a bar from 0 to 1 for each cycle day."""
    outline = []
    for row, days in enumerate(heights, first_row):
        outline += skyline(ms(cycle.start), days * BAR_HEIGHT, row + BAR_HEIGHT / 2)
    return area(outline, colour, yaxis="y2", **settings)


def fertile_chances(estimate: Estimate, days: int) -> np.ndarray:
    """For each cycle day, the chance that it lay in the fertile window."""
    result = np.zeros(days)
    certain = [(estimate.day, 1)] if estimate.day else []
    for day, chance in estimate.chances or certain:
        result[max(day - 1 - FERTILE_DAYS_BEFORE, 0) : day + FERTILE_DAYS_AFTER] += chance
    return result


def _disagrees(estimate: Estimate, reviewed: ReviewedCycle) -> bool:
    if not reviewed.ovulation_date:
        # Any evidence of ovulation disagrees, but merely counting days is none.
        return bool(estimate.cover_line or estimate.chances)
    if not estimate.day:
        return estimate.anovulatory
    return abs(estimate.day - reviewed.cycle.day_of(reviewed.ovulation_date)) > AGREEING_DAYS


def _reviewers(reviewed: ReviewedCycle) -> Estimate:
    if reviewed.provenance is Provenance.MODEL:
        return Estimate(reason="not reviewed")
    if date := reviewed.ovulation_date:
        how = "set" if reviewed.provenance is Provenance.REVIEWER else "confirmed"
        return Estimate(reviewed.cycle.day_of(date), how)
    return Estimate(reason="anovulatory" if reviewed.anovulatory else "no day")


def _said(estimate: Estimate) -> Words:
    if estimate.anovulatory:
        chance = min(estimate.p_anovulatory or 0, MAX_SHOWN_CHANCE)
        return "anovulatory", estimate.reason if estimate.reason == STATED else f"({chance:.0%})"
    if not estimate.day:
        return "", estimate.reason
    if estimate.rival_day:
        return f"day {estimate.day}", f"or day {estimate.rival_day}"
    low, high = estimate.interval or (0, 0)
    return f"day {estimate.day}", f"({low}–{high})" if low < high else estimate.reason


def _traces(cycle: Cycle, estimates: Sequence[Estimate], first_row: int) -> list[dict]:
    windows, intervals, days, rivals = [], [], [], []
    for row, estimate in enumerate(estimates, first_row):
        reach_days = max(cycle.days, (estimate.day or 0) + FERTILE_DAYS_AFTER)
        windows.append(fertile_chances(estimate, reach_days))
        if estimate.interval:
            low, high = map(cycle.date_of, estimate.interval)
            intervals += [(ms(low), row), (ms(high, 1), row), (None, None)]
        if estimate.day:
            days.append((ms(cycle.date_of(estimate.day), NOON), row))
        if estimate.rival_day:
            rivals.append((ms(cycle.date_of(estimate.rival_day), NOON), row))
    traces = [
        bars(cycle, first_row, np.ones((len(estimates), cycle.days)), TRACK),
        bars(cycle, first_row, windows, tint(style.FERTILE, 0.55), name="Fertile windows"),
        points(intervals, mode="lines", line={"color": style.OVULATION, "width": 2}, yaxis="y2"),
        points(days, name="Ovulation days", mode="markers", marker=DIAMOND, yaxis="y2"),
    ]
    if rivals:
        traces.append(points(rivals, name="Other rise", mode="markers", marker=HOLLOW, yaxis="y2"))
    return traces
