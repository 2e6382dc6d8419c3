"""One user on one or two sheets of paper."""

import datetime as dt
from dataclasses import replace

from dash import html

from core.review.summary import RECENT_CYCLES
from core.services import Store
from dashboard.components.basics import attributes, card, graph, link, page_header
from dashboard.components.forms import button
from dashboard.components.wording import day, user_link
from dashboard.figures.user_view import View, timeline_of, whole_record
from dashboard.pages.users import parts

CAUTION = (
    "It supports review and research, and is not a contraceptive or a certified medical device."
)
STILL = {"staticPlot": True}
TIMELINE_HEIGHT_PX = 230
PATTERN_HEIGHT_PX = 185


def report(store: Store, view: View) -> html.Div:
    """Her report, laid out for printing."""
    analysis = view.analysis
    actions = [
        link("Back to her page", user_link(view.user_id), className="button"),
        button("Print", "primary", **attributes(data_prints="yes")),
    ]
    footer = f"Report on {view.user_id}, made with Cyclescope on {day(dt.date.today())}. {CAUTION}"
    content = [
        page_header(f"Cycle report: {view.user_id}", parts.about(analysis), actions),
        parts.today_section(store, analysis),
        parts.averages(view),
        parts.findings_card(analysis),
        _timeline_card(store, view),
        parts.pattern_cards(view, PATTERN_HEIGHT_PX, STILL),
        _cycles_card(view) if analysis.cycles else None,
        html.P(footer, className="muted small"),
    ]
    return html.Div(content, className="page report")


def _timeline_card(store: Store, view: View) -> html.Section | None:
    cycles, window = view.analysis.cycles, whole_record(view.analysis)
    if not window:
        return None
    if len(cycles) > RECENT_CYCLES:
        window = cycles[-RECENT_CYCLES].cycle.start, window[1]
    figure = timeline_of(store, replace(view, window=window), TIMELINE_HEIGHT_PX)
    chart = graph(figure, "Her temperature over the cycles listed below.", STILL)
    return card("Timeline", chart, parts.legend())


def _cycles_card(view: View) -> html.Section:
    cycles = view.analysis.cycles
    note = f"The last {RECENT_CYCLES} of {len(cycles)}" if len(cycles) > RECENT_CYCLES else None
    return card("Cycles", parts.cycles_table(view, cycles[-RECENT_CYCLES:]), note=note)
