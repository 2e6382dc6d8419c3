"""/users: the list, each user's page and her printed report."""

from dash import Input, Output, State, html
from flask import Response, abort, request
from plotly.io.json import to_json_plotly
from werkzeug.routing import BaseConverter

from core.services.analysis.failures import AnalysisFailed
from core.services.analysis.users import analysis_of, find_user
from core.types import Refusal, Role
from dashboard.components.basics import notice, page, page_header
from dashboard.figures.standalone import timeline_figure
from dashboard.figures.user_view import UserView, timeline_of, view_of
from dashboard.pages.users import adding_start, assessment, entering, goal
from dashboard.pages.users.listing import listing
from dashboard.pages.users.person import FIGURE_PATH, details, model_scores, person
from dashboard.pages.users.report import DOCUMENTS, report
from dashboard.pages.users.today import today_section
from dashboard.web.site import Query, Site, current_account


class AnyText(BaseConverter):
    """Matches any user id. Flask's `path` takes neither a leading slash nor a line break."""

    regex = r"[\s\S]+"
    part_isolating = False


def register(site: Site) -> None:
    """Adds the list, the page and the report, with their callbacks."""
    site.dash.server.url_map.converters["text"] = AnyText
    for module in (adding_start, assessment, entering, goal):
        module.register(site)

    def opened(user_id: str, query: Query) -> UserView:
        analysis = analysis_of(site.store, user_id)
        site.opened(analysis.record.user)
        return view_of(analysis, {"unit": request.cookies.get("unit", ""), **query})

    @site.page("/users", Role.VIEWER, "Users")
    def users_page(query: Query) -> html.Div:
        if "user" in query:
            return user_page(query, query["user"])
        return listing(site.store, query, current_account().may(Role.ADMIN))

    @site.page("/users/<text:user_id>", Role.VIEWER, "User")
    def user_page(query: Query, user_id: str) -> html.Div:
        try:
            find_user(site.store, user_id)
        except Refusal:
            abort(404)
        try:
            view = opened(user_id, query)
        except AnalysisFailed as failure:
            return page(page_header(user_id), notice(str(failure), "danger"))
        may_review = current_account().may(Role.REVIEWER)
        if query.get("view") in DOCUMENTS:
            return report(site.store, view, query["view"], may_review)
        return person(site.store, view, may_review)

    @site.route(FIGURE_PATH, Role.VIEWER, "POST")
    def figure_to_save() -> Response:
        view = opened(request.args["user"], request.args)
        figure = timeline_figure(view.analysis.record.user, timeline_of(site.store, view))
        return Response(to_json_plotly(figure), mimetype="application/json")

    @site.callback(Role.VIEWER, Output("timeline", "figure"), Input("timeline-query", "data"))
    def redraw(query: dict[str, str]) -> dict:
        return timeline_of(site.store, opened(query["user"], query))

    @site.callback(
        Role.VIEWER,
        [Output("user-today", "children"), Output("user-details", "children")],
        Input("user-drawn", "data"),
        prevent_initial_call=False,
    )
    def add_details(query: dict[str, str]) -> tuple[html.Section, list]:
        view = opened(query["user"], query)
        may_review = current_account().may(Role.REVIEWER)
        return today_section(site.store, view.analysis), details(view, may_review)

    @site.callback(
        Role.VIEWER,
        Output("user-scores", "children"),
        Input("user-scores-title", "n_clicks"),
        State("user-drawn", "data"),
    )
    def add_scores(_clicks: int, query: dict[str, str]) -> list:
        return model_scores(site.store, opened(query["user"], query))

    site.clientside("users.openCycle", Input("timeline-click", "data"), State("user-links", "data"))
    site.clientside(
        "users.zoomed",
        Output("timeline-query", "data"),
        Input("timeline", "relayoutData"),
        State("timeline-query", "data"),
    )
    site.clientside(
        "users.listChanged", Input("user-list", "columnState"), Input("user-list", "paginationInfo")
    )
