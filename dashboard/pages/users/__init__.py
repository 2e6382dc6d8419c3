"""/users: the list, each user's page and her printed report."""

import datetime as dt
from typing import Any

from dash import Input, Output, State, html
from flask import abort, request
from werkzeug.routing import BaseConverter

from core.services.analysis.users import analysis_of
from core.services.review.decisions import decide
from core.store.records import find_user
from core.types import Action, Decision, Refusal, Role
from dashboard.components.wording import cycle_link
from dashboard.pages.users.listing import listing
from dashboard.pages.users.person import details, person
from dashboard.pages.users.report import report
from dashboard.pages.users.view import View, parse_date, timeline_of, view_of
from dashboard.web.site import Query, Site, current_account


class AnyText(BaseConverter):
    """Flask's `path` takes neither a leading slash nor a line break, and an id may have both."""

    regex = r"[\s\S]+"
    part_isolating = False


def register(site: Site) -> None:
    site.dash.server.url_map.converters["text"] = AnyText

    def opened(user_id: str, query: Query) -> View:
        analysis = analysis_of(site.store, user_id)
        site.opened(analysis.record.user)
        return view_of(analysis, {"unit": request.cookies.get("unit", ""), **query})

    @site.page("/users", Role.VIEWER, "Users")
    def users_page(query: Query) -> html.Div:
        if "user" in query:
            return user_page(query, query["user"])
        return listing(site.store, query, current_account().may(Role.ADMIN))

    @site.page("/users/<text:user_id>", Role.VIEWER, "User", charts=True)
    def user_page(query: Query, user_id: str) -> html.Div:
        try:
            find_user(site.store, user_id)
        except Refusal:
            abort(404)
        view = opened(user_id, query)
        if query.get("view") == "report":
            return report(site.store, view)
        return person(site.store, view, current_account().may(Role.REVIEWER))

    @site.callback(Role.VIEWER, Output("timeline", "figure"), Input("timeline-query", "data"))
    def redraw(query: dict[str, str]) -> dict:
        return timeline_of(site.store, opened(query["user"], query))

    @site.callback(
        Role.VIEWER,
        [Output("user-forecast", "children"), Output("user-details", "children")],
        Input("user-drawn", "n_intervals"),
        State("timeline-query", "data"),
    )
    def add_details(_ticks: int, query: dict[str, str]) -> tuple[html.Section, list]:
        return details(site.store, opened(query["user"], query))

    @site.callback(
        Role.REVIEWER,
        Output("start-added", "data"),
        [
            Input("start-add", "n_clicks"),
            Input("start-date", "n_submit"),
            Input("start-reason", "n_submit"),
        ],
        [State("start-date", "value"), State("start-reason", "value"), State("user-shown", "data")],
    )
    def add_start(
        _clicks: int,
        _date_entered: int,
        _reason_entered: int,
        date: str | None,
        reason: str | None,
        shown: dict[str, Any],
    ) -> str:
        draft = Decision(Action.ADD_START, parse_date(date or ""), reason=reason or "")
        seen = {dt.date.fromisoformat(start): state for start, state in shown["seen"].items()}
        decide(site.store, current_account().name, shown["user"], draft, seen)
        return cycle_link(shown["user"], draft.date)

    site.clientside("users.go", Input("start-added", "data"))
    site.clientside("users.openCycle", Input("timeline-click", "data"), State("user-shown", "data"))
    site.clientside(
        "users.zoomed",
        Output("timeline-query", "data"),
        Input("timeline", "relayoutData"),
        State("timeline-query", "data"),
    )
