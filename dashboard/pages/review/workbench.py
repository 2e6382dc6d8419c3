"""The workbench's page and routes: with the contact sheet, the exception to ordinary Dash.

The layout is an empty element, on which assets/review/workbench.js mounts. Each command is one
JSON request, answered with the next view. Its parts travel as HTML, because a few hundred Dash
components take longer to mount than the chart, and the next chart is drawn before it is needed.
"""

import threading
from collections.abc import Collection
from urllib.parse import parse_qsl, urlencode

from dash import html
from flask import Response, jsonify, request

from core.services.models.scorers import Scorers
from core.services.models.versions import active_ensemble
from core.services.review.queue import Claims, last_place, remember_place
from core.services.tour import has_toured, note_toured
from core.types import Role
from dashboard.components.basics import GRAPH_CONFIG
from dashboard.pages.review import markup
from dashboard.pages.review.actions import carry_out, with_undo
from dashboard.pages.review.charts import figure_to_save
from dashboard.pages.review.messages import (
    Ahead,
    AskFigure,
    AskWhy,
    Decide,
    Figure,
    Idle,
    Look,
    Opening,
    View,
    Why,
)
from dashboard.pages.review.mounting import json_route, mount_point, mount_script
from dashboard.pages.review.place import Place
from dashboard.pages.review.view import Workbench
from dashboard.pages.review.why import why
from dashboard.web.site import Query, Site, current_account

CHART_CONFIG = {"scrollZoom": True, "doubleClick": False, "showAxisDragHandles": False}


def register(site: Site, claims: Claims) -> None:
    """Adds /review and its routes."""
    # One chart at a time is drawn ahead, which leaves the interpreter to those who wait.
    drawing_ahead = threading.Lock()

    def workbench_for(in_hand: Collection[str] = ()) -> Workbench:
        return Workbench(site, claims, current_account(), in_hand)

    @site.page("/review", Role.VIEWER, "Review")
    def layout(query: Query) -> html.Div:
        workbench = workbench_for()
        remembered = (
            {} if query else dict(parse_qsl(last_place(site.store, workbench.account.name)))
        )
        unit = {"unit": request.cookies.get("unit", "")}
        place = Place.parse(unit | remembered | dict(query.items()))
        view = workbench.resume(place) if remembered else workbench.show(place)
        ensemble = active_ensemble(site.store)
        opening = Opening(
            frame=markup.frame(workbench.may_decide, ensemble, Scorers.of(site.store).all),
            config=GRAPH_CONFIG | CHART_CONFIG,
            is_tour_due=bool(view.cycle) and not has_toured(site.store, workbench.account.name),
            view=with_undo(workbench, view),
        )
        return mount_point("review", opening)

    mount_script(site, "review.workbench", "review")

    @json_route(site, "/review/look", Role.VIEWER, Look)
    def look(asked: Look) -> View:
        workbench, place = workbench_for(asked.in_hand), Place.parse(asked.query)
        if asked.go == "here":
            return with_undo(workbench, workbench.show(place))
        return with_undo(workbench, workbench.step(place, backwards=asked.go == "previous"))

    @json_route(site, "/review/decide", Role.REVIEWER, Decide)
    def decide(asked: Decide) -> View:
        return carry_out(workbench_for(asked.in_hand), asked)

    @json_route(site, "/review/why", Role.VIEWER, AskWhy)
    def explain(asked: AskWhy) -> Why:
        return why(site, asked)

    @json_route(site, "/review/figure", Role.VIEWER, AskFigure)
    def figure(asked: AskFigure) -> Figure:
        return figure_to_save(site, Place.parse(asked.query), asked.goal)

    @site.route("/review/toured", Role.VIEWER, "POST", passive=True)
    def toured() -> Response:
        note_toured(site.store, current_account().name)
        return jsonify({})

    @json_route(site, "/review/ahead", Role.VIEWER, Idle, passive=True)
    def ahead(asked: Idle) -> Ahead:
        workbench, place = workbench_for(asked.in_hand), Place.parse(asked.query)
        if place.user and not asked.is_poll:
            workbench.read_answers(place)
            # A look at one user, or at what a link from the cohort chose, is no place in the queue.
            if place.filter.status == "todo":
                address = urlencode(place.query)
                remember_place(site.store, workbench.account.name, place.user, address)
        with drawing_ahead:
            return workbench.ahead(place)
