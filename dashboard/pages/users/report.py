"""One user on one or two sheets of paper."""

import datetime as dt
from dataclasses import replace

from dash import html

from core.review.summary import RECENT_CYCLES
from core.store.database import Store
from dashboard.components.basics import attributes, card, graph, page_header
from dashboard.components.wording import day, user_link
from dashboard.pages.users import parts
from dashboard.pages.users.view import View, timeline_of, whole_record

CAUTION = (
    "It supports review and research, and is not a contraceptive or a certified medical device."
)
STILL = {"staticPlot": True}


def report(store: Store, view: View) -> html.Div:
    analysis = view.analysis
    actions = [
        html.A("Back to her page", href=user_link(view.user_id), className="button"),
        html.Button("Print", className="button primary", **attributes(data_prints="")),
    ]
    footer = f"Made with Cyclescope on {day(dt.date.today())}. {CAUTION}"
    content = [
        page_header(f"Cycle report: {view.user_id}", parts.about(analysis), actions),
        parts.averages(view),
        parts.findings_card(analysis),
        _timeline_card(store, view),
        parts.pattern_cards(view, 185, STILL),
        *(_cycle_cards(store, view) if analysis.cycles else ()),
        html.P(footer, className="muted small"),
    ]
    return html.Div(content, className="page report")


def _timeline_card(store: Store, view: View) -> html.Section | None:
    cycles, window = view.analysis.cycles, whole_record(view.analysis)
    if not window:
        return None
    if len(cycles) > RECENT_CYCLES:
        window = cycles[-RECENT_CYCLES].cycle.start, window[1]
    figure = timeline_of(store, replace(view, window=window), height=250)
    return card(
        "Timeline",
        graph(figure, "Her temperature over the cycles listed below.", STILL),
        parts.legend(),
    )


def _cycle_cards(store: Store, view: View) -> list:
    cycles = view.analysis.cycles
    note = f"The last {RECENT_CYCLES} of {len(cycles)}" if len(cycles) > RECENT_CYCLES else None
    listed = parts.cycles_table(view, cycles[-RECENT_CYCLES:])
    return [card("Cycles", listed, note=note), parts.forecast(store, view.analysis)]
