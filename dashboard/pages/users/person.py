"""One user's page."""

from collections.abc import Mapping

from dash import dcc, html

from core.review.decisions import seen_in
from core.services.analysis.today import model_records
from core.store.database import Store
from core.types import DAY
from dashboard.components.basics import (
    attributes,
    card,
    empty_state,
    field,
    graph,
    notice,
    page,
    page_header,
)
from dashboard.components.forecast import records_card
from dashboard.components.wording import cycle_link
from dashboard.figures.curves import SOURCE_NAMES, Unit
from dashboard.pages.users import parts
from dashboard.pages.users.view import View, timeline_of, whole_record

RANGES = {"3 months": 91, "1 year": 365}
DETAILS_DELAY_MS = 250


def person(store: Store, view: View, may_review: bool) -> html.Div:
    analysis = view.analysis
    if not view.window:
        explanation = "No reading or entry has been imported for her."
        return page(
            page_header(view.user_id, parts.about(analysis)),
            empty_state("Nothing to show yet", explanation),
        )
    actions = [
        html.Button("Add a start", className="button", **attributes(data_opens="start-dialog"))
        if may_review
        else None,
        html.Button(
            "Report", className="button", **attributes(data_choice="view", data_option="report")
        ),
        html.A("Review her cycles", href=cycle_link(view.user_id), className="button primary")
        if analysis.cycles
        else None,
    ]
    shown = {
        "user": view.user_id,
        "seen": {str(start): state for start, state in seen_in(analysis).items()},
        "links": {
            str(cycle.start): cycle_link(view.user_id, cycle.start)
            for cycle in analysis.record.cycles
        },
    }
    return page(
        page_header(view.user_id, parts.about(analysis), actions),
        *(_with_cycles(store, view) if analysis.cycles else _without_cycles(store, view)),
        _start_dialog() if may_review else None,
        dcc.Store(id="user-shown", data=shown),
    )


def _with_cycles(store: Store, view: View) -> list:
    waiting = html.P(
        "Loading her forecast and cycles…", className="card empty muted", role="status"
    )
    return [
        parts.averages(view),
        _timeline_card(store, view),
        html.Div(
            [parts.findings_card(view.analysis), html.Div(waiting, id="user-forecast")],
            className="grid",
        ),
        html.Div(id="user-details", className="stack"),
        dcc.Interval(id="user-drawn", interval=DETAILS_DELAY_MS, max_intervals=1),
    ]


def details(store: Store, view: View) -> tuple[html.Section, list]:
    """These follow the timeline, which would otherwise wait for their hundreds of cells and for the models."""
    analysis = view.analysis
    cycles = card("Cycles", parts.cycles_table(view, analysis.cycles), note="Lengths are in days")
    below = [parts.pattern_cards(view, 220), cycles, records_card(model_records(store, analysis))]
    return parts.forecast(store, analysis), below


def _without_cycles(store: Store, view: View) -> list:
    explanation = "She has no start of menstruation, and so no cycle yet. A reviewer can click the timeline to add one."
    return [notice(explanation, "info"), _timeline_card(store, view)]


def _timeline_card(store: Store, view: View) -> html.Section:
    sources = {source.value: SOURCE_NAMES[source] for source in view.analysis.record.nights}
    actions = [
        _ranges(view),
        _choice("source", sources, view.nights.source) if len(sources) > 1 else None,
        _choice("unit", {unit.value: f"°{unit}" for unit in Unit}, view.scale.unit),
    ]
    description = "Her temperature over time, with the start of each cycle. The table below lists the same cycles."
    chart = graph(timeline_of(store, view), description, {"doubleClick": False}, id="timeline")
    stores = dcc.Store(id="timeline-query", data=view.choices), dcc.Store(id="timeline-click")
    note = "Drag across it to zoom in." + (
        " Click a cycle to open it." if view.analysis.cycles else ""
    )
    return card("Timeline", chart, parts.legend(), *stores, note=note, actions=actions)


def _ranges(view: View) -> html.Div:
    whole = whole_record(view.analysis)
    assert whole
    first, last = whole
    starts = {name: last - days * DAY for name, days in RANGES.items() if last - days * DAY > first}
    buttons = [
        html.Button(
            name, className="button small", **attributes(data_from=str(start), data_to=str(last))
        )
        for name, start in (starts | {"Whole record": first}).items()
    ]
    return html.Div(buttons, className="segments")


def _choice(name: str, options: Mapping[str, str], chosen: str) -> html.Div:
    def button(value: str, text: str) -> html.Button:
        state = attributes(
            data_choice=name, data_option=value, aria_pressed=str(value == chosen).lower()
        )
        return html.Button(text, className="button small", **state)

    return html.Div([button(*option) for option in options.items()], className="segments")


def _start_dialog() -> html.Dialog:
    buttons = [
        html.Button("Cancel", className="button", **attributes(data_closes="")),
        html.Button("Add start", id="start-add", className="button primary"),
    ]
    content = [
        html.H2("Add a start", id="start-title"),
        html.P(
            "A new cycle begins on this day. You can undo it from that cycle’s history.",
            className="muted",
        ),
        field("First day of menstruation", dcc.Input(id="start-date", type="date")),  # type: ignore[arg-type]
        field("Reason, if you wish", dcc.Input(id="start-reason")),
        html.Div(buttons, className="row end"),
        dcc.Store(id="start-added"),
    ]
    return html.Dialog(
        html.Div(content, className="stack"),
        id="start-dialog",
        **attributes(aria_labelledby="start-title"),
    )
