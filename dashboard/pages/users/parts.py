"""What a user's page and her report both show."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

from dash import html

from core.review.analysis import Analysis, Provenance, ReviewedCycle
from core.review.findings import Finding, Judgement, completed_years, findings, limits_for
from core.review.summary import (
    RECENT_CYCLES,
    counted,
    counted_lengths,
    follicular_days,
    luteal_days,
    shift_celsius,
    trusted,
)
from dashboard.components.basics import Tone, badge, card, graph, link, stat, table
from dashboard.components.review_words import FLAG_NAMES, LABEL_NAMES, STATUS_NAMES, STATUS_TONES
from dashboard.components.wording import UNKNOWN, count, cycle_link, day, days, number, percent
from dashboard.figures.curves import Scale
from dashboard.figures.overlays import daily_profile, overlay
from dashboard.figures.timeline_lanes import lane_topics
from dashboard.figures.user_view import UserView
from dashboard.pages.users.entering import entries_button

OUTCOMES: dict[Judgement, tuple[str, Tone]] = {
    Judgement.USUAL: ("Usual", "good"),
    Judgement.UNUSUAL: ("Unusual", "warn"),
    Judgement.CANNOT_TELL: ("Cannot tell", "plain"),
}
LEGEND = {
    "raw": "Readings",
    "marked": "Not trusted",
    "loess": "Smoothed",
    "start": "Cycle start",
    "period": "Menses",
    "ovulation": "Ovulation",
    "fever": "Marked fever or disturbance",
}
LANES_KEY = "Lanes: a larger sign is more fertile, ○ negative test, × struck out"
STRIP_KEY = "Top: length in days, ✓ approved, ? has a suggestion"


def about(analysis: Analysis) -> str:
    """One line on who she is and how long she has recorded."""
    user, span = analysis.record.user, analysis.record.span
    body = (completed_years(user.age), "years"), (user.height_cm, "cm"), (user.weight_kg, "kg")
    known = [f"{value:.0f} {unit}" for value, unit in body if value]
    known.append(f"Recorded {days(*span)}" if span else "Nothing recorded")
    return " · ".join(known)


def averages(view: UserView) -> html.Div:
    """Tiles with the medians of her recent cycles."""
    lengths, cycles = counted_lengths(view.analysis), counted(view.analysis)
    shifts = [_shift(reviewed, view.scale) for reviewed in cycles]
    tiles = [
        stat("Cycles", number(len(view.analysis.cycles)), f"{len(lengths)} in her median"),
        _median_tile("Median length", lengths, "{} days"),
        _median_tile("Median ovulation", map(follicular_days, cycles), "Day {}"),
        _median_tile("Median luteal", map(luteal_days, cycles), "{} days"),
        _median_tile("Median shift", shifts, f"{{}} °{view.scale.unit}", ".2f"),
    ]
    return html.Div(tiles, className="stats")


def legend(analysis: Analysis) -> html.Div:
    """The key to the timeline."""
    keys = [html.Span(name, className=f"key-{key}") for key, name in LEGEND.items()]
    if lane_topics(analysis.record):
        keys.append(html.Span(LANES_KEY))
    return html.Div([*keys, html.Span(STRIP_KEY)], className="timeline-legend")


def limits_note(analysis: Analysis) -> str:
    """Which cycles her findings go by, and whose limits."""
    limits = limits_for(analysis.record.user.age)
    return (
        f"Up to {RECENT_CYCLES} recent cycles, without pregnancies or the pill, "
        f"against the limits of {limits.source} and ASRM 2021."
    )


def findings_card(analysis: Analysis) -> html.Section:
    """Her findings, with the limits that they go by."""
    items = [_finding(each) for each in findings(analysis)]
    return card("Findings", html.Ul(items, className="findings"), note=limits_note(analysis))


def pattern_cards(view: UserView, height: int, config: dict | None = None) -> html.Div:
    """Her cycles laid over one another, and her day in each phase."""
    cycles, nights = counted(view.analysis), trusted(view.analysis, view.nights.source)
    charts = [
        (
            "Aligned on start",
            overlay(nights, cycles, view.scale, on_ovulation=False),
            "Each cycle’s nights, and their average",
        ),
        (
            "Aligned on ovulation",
            overlay(nights, cycles, view.scale, on_ovulation=True),
            "Cycles with an ovulation day",
        ),
        (
            "24-hour profile",
            daily_profile(nights, cycles, view.scale),
            "Her average day in each phase",
        ),
    ]
    cards = [
        card(title, graph(figure, f"{title}. {note}.", config, style={"height": height}), note=note)
        for title, figure, note in charts
        if figure
    ]
    return html.Div(cards, className="grid patterns", hidden=not cards)


def cycles_table(
    view: UserView, cycles: Sequence[ReviewedCycle], may_review: bool = False
) -> html.Div:
    """These cycles as a table, newest first."""
    figures = ["Days", "Follicular", "Luteal", f"Shift, °{view.scale.unit}", "Density"]
    headers = ["No.", "Start", *figures, "Ovulation", "Flags", "Status"]
    rows = [_cycle_row(view, reviewed) for reviewed in reversed(cycles)]
    if may_review:
        headers.append("Entries")
        for row, reviewed in zip(rows, reversed(cycles), strict=True):
            row.append(entries_button(view.user_id, reviewed.cycle.start))
    listed = table(headers, rows, numeric=range(2, 2 + len(figures)))
    return html.Div(listed, className="her-cycles")


def _median_tile(label: str, values: Iterable[float | None], form: str, digits: str = "g") -> Any:
    known = [value for value in values if value is not None]
    if not known:
        return stat(label, UNKNOWN, "No cycle to go by")
    low, high = format(min(known), digits), format(max(known), digits)
    spread = f"In {count(len(known), 'cycle')}" if low == high else f"From {low} to {high}"
    middle = form.format(format(median(known), digits))
    return stat(label, middle, spread)


def _finding(finding: Finding) -> html.Li:
    words = html.Div([html.H3(finding.title), html.P(finding.detail, className="muted")])
    return html.Li([words, badge(*OUTCOMES[finding.judgement])])


def _shift(reviewed: ReviewedCycle, scale: Scale) -> float | None:
    celsius = shift_celsius(reviewed)
    return None if celsius is None else float(scale(celsius) - scale(0))


def _cycle_row(view: UserView, reviewed: ReviewedCycle) -> list[Any]:
    cycle = reviewed.cycle
    status = [badge(STATUS_NAMES[reviewed.status], STATUS_TONES[reviewed.status])]
    if reviewed.suggestions:
        status.append(badge(count(len(reviewed.suggestions), "suggestion"), "suggested"))
    return [
        view.analysis.index(cycle.start) + 1,
        link(day(cycle.start), cycle_link(view.user_id, cycle.start)),
        cycle.length_days or "Open",
        number(follicular_days(reviewed)),
        number(luteal_days(reviewed)),
        number(_shift(reviewed, view.scale), 2),
        percent(reviewed.results.density),
        _ovulation(reviewed),
        ", ".join(FLAG_NAMES[flag] for flag in reviewed.flags) or UNKNOWN,
        status,
    ]


def _ovulation(reviewed: ReviewedCycle) -> str:
    estimate = reviewed.results.estimates.recommended
    is_up_to_model = reviewed.provenance is Provenance.MODEL
    if reviewed.ovulation_date:
        dates = filter(None, (reviewed.ovulation_date, reviewed.rival_date))
        when = " or ".join(day(date, year=False) for date in dates)
        return f"{when}, {LABEL_NAMES[reviewed.provenance]}"
    if reviewed.anovulatory and not is_up_to_model:
        return "None, confirmed"
    if estimate.anovulatory:
        return "No rise seen"
    return f"Cannot tell: {estimate.reason}" if is_up_to_model else "No day given"
