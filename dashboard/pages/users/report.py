"""What leaves the clinic about one user: her letter, a summary for her record, and a handout."""

import datetime as dt
from typing import Any

from dash import dcc, html

from core.services import Store
from dashboard.components.basics import attributes, link, page_header, tabs
from dashboard.components.forms import button
from dashboard.components.wording import day, user_link
from dashboard.figures.user_view import UserView
from dashboard.pages.users.assessment import assessment_form
from dashboard.pages.users.handout import handout
from dashboard.pages.users.letter import letter, summary

# By the value of `view` in the address.
DOCUMENTS = {"report": "Letter", "summary": "Summary", "handout": "Handout"}


def report(store: Store, view: UserView, document: str, may_review: bool) -> html.Div:
    """One of the DOCUMENTS, under the controls that are not printed."""
    content: list[Any]
    actions: list[Any] = [link("Back to her page", user_link(view.user_id), className="button")]
    if document == "summary":
        content = _to_copy(summary(store, view))
    else:
        actions.append(button("Print", "primary", **attributes(data_prints="yes")))
        paper = handout(store, view) if document == "handout" else letter(store, view)
        is_editable = may_review and document == "report"
        content = [assessment_form(view.analysis) if is_editable else None, paper]
    addresses = {name: _address(view, name) for name in DOCUMENTS}
    names = {addresses[name]: title for name, title in DOCUMENTS.items()}
    controls = [tabs("Documents", names, addresses[document]), html.Div(actions, className="row")]
    # assets/users.js writes these in the margin of each sheet.
    margins = attributes(data_printed_id=view.user_id, data_printed_date=day(dt.date.today()))
    toolbar = html.Div(controls, className="report-controls no-print")
    return html.Div([toolbar, *content], className="page report", **margins)


def _address(view: UserView, document: str) -> str:
    page = user_link(view.user_id)
    return f"{page}{'&' if '?' in page else '?'}view={document}&source={view.nights.source}"


def _to_copy(text: str) -> list:
    copy = dcc.Clipboard(
        content=text, children="Copy", copied_children="Copied", className="button primary"
    )
    shown = html.Pre(text, id="summary-text", className="written")
    note = "Plain text, to paste into her record."
    return [page_header("Summary", note, [copy]), shown]
