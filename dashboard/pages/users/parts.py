"""What a user's page and her report both show."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from dash import html

from core.review.analysis import Analysis, Provenance, ReviewedCycle
from core.review.summary import (
    RECENT_CYCLES,
    Judgement,
    counted,
    findings,
    follicular_days,
    luteal_days,
    shift_celsius,
    trusted,
)
from core.services.analysis.today import current_forecast
from core.store.database import Store
from core.types import Flag
from dashboard.components.basics import Tone, badge, card, empty_state, graph, stat, table
from dashboard.components.forecast import forecast_card
from dashboard.components.review_words import FLAG_NAMES, LABEL_NAMES, STATUS_NAMES, STATUS_TONES
from dashboard.components.wording import UNKNOWN, count, cycle_link, day, days, number, percent
from dashboard.figures.curves import Scale
from dashboard.figures.overlays import daily_profile, overlay
from dashboard.pages.users.view import View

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
    "period": "Logged period",
    "ovulation": "Ovulation",
    "fever": "Marked fever",
}
LEFT_OUT = "Pregnancies, unusable cycles and those with a start in question are left out."


def is_pregnant(analysis: Analysis) -> bool:
    return any(Flag.PREGNANT in reviewed.verdict.flags for reviewed in analysis.cycles[-1:])


def forecast(store: Store, analysis: Analysis) -> html.Section:
    if is_pregnant(analysis):
        return card(
            "Forecast", empty_state("No forecast", "Her current cycle is flagged as a pregnancy.")
        )
    return forecast_card(current_forecast(store, analysis))


def about(analysis: Analysis) -> str:
    user, span = analysis.record.user, analysis.record.span
    body = (user.age, "years"), (user.height_cm, "cm"), (user.weight_kg, "kg")
    known = [f"{value:.0f} {unit}" for value, unit in body if value]
    if is_pregnant(analysis):
        known.insert(
            0, f"Flagged as pregnant in her cycle from {day(analysis.cycles[-1].cycle.start)}"
        )
    return " · ".join([*known, f"Recorded {days(*span)}" if span else "Nothing recorded"])


def _shift(reviewed: ReviewedCycle, scale: Scale) -> float | None:
    celsius = shift_celsius(reviewed)
    return None if celsius is None else float(scale(celsius) - scale(0))


def averages(view: View) -> html.Div:
    cycles = counted(view.analysis)

    def median(
        label: str, measure: Callable[[ReviewedCycle], float | None], form: str, ends: str = "{:g}"
    ) -> Any:
        values = [value for reviewed in cycles if (value := measure(reviewed)) is not None]
        if not values:
            return stat(label, UNKNOWN, "No cycle to go by")
        spread = f"From {ends.format(min(values))} to {ends.format(max(values))}"
        return stat(
            label, form.format(np.median(values)), spread if len(values) > 1 else "From one cycle"
        )

    tiles = [
        stat("Cycles", number(len(view.analysis.cycles)), f"{len(cycles)} in her averages"),
        median("Median length", lambda reviewed: reviewed.cycle.days, "{:g} days"),
        median("Median ovulation", follicular_days, "Day {:g}"),
        median("Median luteal phase", luteal_days, "{:g} days"),
        median(
            "Median shift",
            lambda each: _shift(each, view.scale),
            f"{{:.2f}} °{view.scale.unit}",
            "{:.2f}",
        ),
    ]
    return html.Div(tiles, className="stats")


def legend() -> html.Div:
    keys = [html.Span(name, className=f"key-{key}") for key, name in LEGEND.items()]
    return html.Div(
        [*keys, html.Span("Top: length in days, ✓ approved, ? has a suggestion")],
        className="timeline-legend",
    )


def findings_card(analysis: Analysis) -> html.Section:
    cycles = counted(analysis)
    items = [
        html.Li(
            [
                html.Div([html.H3(each.title), html.P(each.detail, className="muted")]),
                badge(*OUTCOMES[each.judgement]),
            ]
        )
        for each in findings(cycles, analysis.record.user.age)
    ]
    basis = (
        f"Her last {RECENT_CYCLES} cycles"
        if len(cycles) > RECENT_CYCLES
        else count(len(cycles), "cycle")
    )
    note = f"{basis}, against the limits of FIGO 2018 and ASRM 2021. {LEFT_OUT}"
    return card("Findings", html.Ul(items, className="findings"), note=note)


def pattern_cards(view: View, height: int, config: dict | None = None) -> html.Div:
    cycles, nights = counted(view.analysis), trusted(view.analysis, view.nights)
    charts = [
        (
            "Aligned on start",
            overlay(nights, cycles, view.scale, False),
            "Each cycle’s nights, and their average",
        ),
        (
            "Aligned on ovulation",
            overlay(nights, cycles, view.scale, True),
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


def cycles_table(view: View, cycles: Sequence[ReviewedCycle]) -> html.Div:
    """Newest first."""

    def row(reviewed: ReviewedCycle) -> list[Any]:
        cycle = reviewed.cycle
        return [
            html.A(day(cycle.start), href=cycle_link(view.user_id, cycle.start)),
            cycle.length_days or "Open",
            number(follicular_days(reviewed)),
            number(luteal_days(reviewed)),
            number(_shift(reviewed, view.scale), 2),
            percent(reviewed.results.density),
            _ovulation(reviewed),
            ", ".join(FLAG_NAMES[flag] for flag in reviewed.flags) or UNKNOWN,
            _status(reviewed),
        ]

    headers = [
        "Start",
        "Days",
        "Follicular",
        "Luteal",
        f"Shift, °{view.scale.unit}",
        "Density",
        "Ovulation",
        "Flags",
    ]
    rows = table([*headers, "Status"], map(row, reversed(cycles)), numeric=range(1, 6))
    return html.Div(rows, className="her-cycles")


def _ovulation(reviewed: ReviewedCycle) -> str:
    if reviewed.ovulation_date:
        return f"{day(reviewed.ovulation_date, year=False)}, {LABEL_NAMES[reviewed.label]}"
    if reviewed.anovulatory:
        return "No rise seen" if reviewed.label is Provenance.MODEL else "None, confirmed"
    reason = (
        reviewed.results.estimates.recommended.reason if reviewed.label is Provenance.MODEL else ""
    )
    return f"Cannot tell: {reason}" if reason else "No day given"


def _status(reviewed: ReviewedCycle) -> list[html.Span]:
    waiting = (
        [badge(count(len(reviewed.suggestions), "suggestion"), "warn")]
        if reviewed.suggestions
        else []
    )
    return [badge(STATUS_NAMES[reviewed.status], STATUS_TONES[reviewed.status]), *waiting]
