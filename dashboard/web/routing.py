"""Draws the page at an address into the frame, so that moving about never reloads Dash."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import uuid4

from dash import html
from flask import current_app
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import NotFound

from core.types import Role
from dashboard.components.basics import link
from dashboard.web.blinding import READING_PATH, WITHHELD, Withheld, withhold_unless_safe
from dashboard.web.errors import describe
from dashboard.web.guard import require

WITHHELD_TITLE = "You are reading blind"


@dataclass(frozen=True)
class Page:
    """A page's layout, as a function of its query and path, and who may see it."""

    layout: Callable[..., Any]
    role: Role
    title: str


def draw_page(pages: Mapping[str, Page], address: str) -> tuple[html.Div, str]:
    """Returns the layout and title of the page at `address`, or says why there is none.

    `pages` are by Flask endpoint. The address is whatever the browser sends, so the role is
    checked here, and not only when the document is served.
    """
    parts = urlsplit(address)
    query = MultiDict(parse_qsl(parts.query, keep_blank_values=True))
    try:
        endpoint, variables = current_app.url_map.bind("").match(unquote(parts.path), "GET")
        if endpoint not in pages:
            raise NotFound
        page = pages[endpoint]
        require(page.role)
        withhold_unless_safe(endpoint)
        layout, title = page.layout(query, **variables), page.title
    except Withheld:
        layout, title = _withheld_page(), WITHHELD_TITLE
    except Exception as error:
        problem = describe(error)
        layout, title = _problem_page(problem.title, problem.message), problem.title
    # A new id makes React start afresh, so that nothing typed on one page shows on the next.
    screen = html.Div(layout, id=uuid4().hex, className="screen")
    return screen, title


def _withheld_page() -> html.Div:
    way_on = link("Go to your cycles", READING_PATH, className="button primary")
    lines = [html.H1(WITHHELD_TITLE), html.P(WITHHELD), way_on]
    return html.Div(lines, className="empty tall")


def _problem_page(title: str, message: str) -> html.Div:
    way_back = link("Back to the review queue", "/review", className="button")
    return html.Div([html.H1(title), html.P(message), way_back], className="empty tall")
