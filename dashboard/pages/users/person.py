"""One user's page."""

import datetime as dt
from collections.abc import Mapping

from dash import dcc, html

from core.cycles import DateRange
from core.services import Store
from core.services.analysis.failures import AnalysisFailed
from core.services.goals import goal_and_tags
from core.services.models.user_scores import model_records
from core.types import DAY
from dashboard.components import wording
from dashboard.components.basics import (
    attributes,
    card,
    empty_state,
    graph,
    link,
    notice,
    page,
    page_header,
)
from dashboard.components.forecast import model_scores_table
from dashboard.components.forms import button
from dashboard.components.wording import cycle_link
from dashboard.figures.curves import SOURCE_NAMES, Unit
from dashboard.figures.user_view import UserView, timeline_of, whole_record
from dashboard.pages.users import parts
from dashboard.pages.users.adding_start import add_start_button
from dashboard.pages.users.entering import entries_button
from dashboard.pages.users.entry_list import notes_card, tests_card
from dashboard.pages.users.goal import goal_row
from dashboard.pages.users.today import today_section

FIGURE_PATH = "/timeline-figure"
RANGE_DAYS = {"3 months": 91, "1 year": 365}
PATTERN_HEIGHT_PX = 220
NO_CYCLE = (
    "She has no start of menstruation, and so no cycle yet. "
    "A reviewer can click the timeline to add one."
)
TIMELINE_DESCRIPTION = (
    "Her temperature over time, with the start of each cycle. "
    "The table below lists the same cycles."
)


def person(store: Store, view: UserView, may_review: bool) -> html.Div:
    """Her page, less the parts that follow once it is drawn."""
    analysis = view.analysis
    goal = goal_row(view.user_id, goal_and_tags(store, view.user_id), may_review)
    about = [parts.about(analysis), goal]
    typing = [entries_button(view.user_id)] if may_review else []
    tests = tests_card(analysis.record, typing)
    whole = whole_record(analysis)
    if not whole:
        nothing = empty_state("Nothing to show yet", "She has no reading and no entry.")
        return page(page_header(view.user_id, about), nothing, tests)
    actions = [add_start_button(analysis)] if may_review else []
    actions.append(button("Report", **attributes(data_choice="view", data_option="report")))
    timeline = _timeline_card(store, view, whole)
    if analysis.cycles:
        review = cycle_link(view.user_id)
        actions.append(link("Review her cycles", review, className="button primary"))
        content = _with_cycles(view, timeline, tests)
    else:
        today = today_section(store, analysis)
        content = [today, notice(NO_CYCLE, "info"), timeline, tests, parts.findings_card(analysis)]
    return page(page_header(view.user_id, about, actions), *content)


def details(view: UserView, may_review: bool) -> list:
    """Her overlays and cycles. The timeline would otherwise wait for their hundreds of cells."""
    listed = parts.cycles_table(view, view.analysis.cycles, may_review)
    cycles = card("Cycles", listed, note="Lengths are in days.")
    return [parts.pattern_cards(view, PATTERN_HEIGHT_PX), cycles]


def model_scores(store: Store, view: UserView) -> list:
    """What opens under "How each model has done for her"."""
    try:
        return model_scores_table(model_records(store, view.analysis))
    except AnalysisFailed as failure:
        return [notice(str(failure), "danger")]


def _with_cycles(view: UserView, timeline: html.Section, tests: html.Section) -> list:
    waiting = html.P("Working out today’s answer…", className="card muted", role="status")
    scores = [
        html.Summary("How each model has done for her", id="user-scores-title"),
        html.Div(html.P("Scoring…", className="muted"), id="user-scores", className="stack"),
    ]
    return [
        html.Div(waiting, id="user-today"),
        timeline,
        parts.averages(view),
        parts.findings_card(view.analysis),
        html.Div([tests, notes_card(view.analysis)], className="grid her-lists"),
        html.Div(id="user-details", className="stack"),
        html.Details(scores, className="card model-scores"),
        dcc.Store(id="user-drawn", data=view.choices),
    ]


def _timeline_card(store: Store, view: UserView, whole: DateRange) -> html.Section:
    record = view.analysis.record
    sources = {source.value: SOURCE_NAMES[source] for source in record.nights}
    actions = [
        _ranges(*whole),
        _choice("source", sources, view.nights.source) if len(sources) > 1 else None,
        _choice("unit", {unit.value: f"°{unit}" for unit in Unit}, view.scale.unit),
    ]
    figure = timeline_of(store, view)
    to_save = wording.link(FIGURE_PATH, **view.choices)
    chart = graph(figure, TIMELINE_DESCRIPTION, {"doubleClick": False}, to_save, id="timeline")
    links = {str(cycle.start): cycle_link(view.user_id, cycle.start) for cycle in record.cycles}
    stores = [
        dcc.Store(id="timeline-query", data=view.choices),
        dcc.Store(id="timeline-click"),
        dcc.Store(id="user-links", data=links),
    ]
    note = "Drag across it to zoom in."
    if links:
        note += " Click a cycle to open it."
    return card("Timeline", chart, parts.legend(view.analysis), *stores, note=note, actions=actions)


def _ranges(first: dt.date, last: dt.date) -> html.Div:
    starts = {name: last - days * DAY for name, days in RANGE_DAYS.items()}
    starts = {name: start for name, start in starts.items() if start > first}
    starts["Whole record"] = first
    buttons = [
        button(name, small=True, **attributes(data_from=str(start), data_to=str(last)))
        for name, start in starts.items()
    ]
    return html.Div(buttons, className="segments")


def _choice(name: str, options: Mapping[str, str], chosen: str) -> html.Div:
    buttons = []
    for value, text in options.items():
        pressed = str(value == chosen).lower()
        state = attributes(data_choice=name, data_option=value, aria_pressed=pressed)
        buttons.append(button(text, small=True, **state))
    return html.Div(buttons, className="segments")
