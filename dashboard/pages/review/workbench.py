"""The workbench's frame and callbacks.

One callback carries out each command and answers with the whole next view, which assets/review.js paints. Its panels
travel as HTML from autoescaped templates, because a few hundred Dash components take longer to mount than the chart.
"""

import threading
from collections.abc import Collection
from urllib.parse import parse_qsl, urlencode

from dash import Input, Output, dcc, html
from flask import request

from core.services.review.queue import Claims
from core.store.queue import last_place, remember_place
from core.types import Role
from dashboard.components.basics import GRAPH_CONFIG, attributes
from dashboard.pages.review.actions import carry_out
from dashboard.pages.review.commands import Command, Idle, Place, parsed
from dashboard.pages.review.view import Viewer
from dashboard.web.shell import JOB_FINISHED
from dashboard.web.site import Query, Site, current_account

CHART_CONFIG = {"scrollZoom": True, "doubleClick": False, "showAxisDragHandles": False}


def register(site: Site, claims: Claims) -> None:
    drawing_ahead = (
        threading.Lock()
    )  # one at a time, so that they leave the interpreter to those who wait

    def viewer(in_hand: Collection[str] = ()) -> Viewer:
        return Viewer(site, claims, current_account(), in_hand)

    @site.page("/review", Role.VIEWER, "Review", charts=True)
    def layout(query: Query) -> html.Div:
        remembered = (
            {} if query else dict(parse_qsl(last_place(site.store, current_account().name)))
        )
        place = Place.parse({"unit": request.cookies.get("unit", ""), **remembered, **query})
        view = viewer().resume(place) if remembered else viewer().show(place)
        view["html"] |= viewer().fixtures()
        return frame(view | {"config": GRAPH_CONFIG | CHART_CONFIG})

    @site.callback(Role.VIEWER, Output("review-seen", "data"), Input("review-look", "data"))
    def look(data: object) -> dict:
        command = parsed(Command, data)
        place, looking = Place.parse(command.query), viewer(command.in_hand)
        return (
            looking.show(place)
            if command.do == "show"
            else looking.step(place, command.do == "previous")
        )

    @site.callback(Role.REVIEWER, Output("review-done", "data"), Input("review-do", "data"))
    def do(data: object) -> dict:
        command = parsed(Command, data)
        return carry_out(viewer(command.in_hand), command)

    @site.callback(Role.VIEWER, Output("review-ahead", "data"), Input("review-idle", "data"))
    def between_steps(data: object) -> dict | None:
        """Work that nobody waits for, once the view is painted."""
        idle = parsed(Idle, data)
        # A look at one user, or at what a link from the cohort chose, is no place in the queue.
        if (user_id := idle.query.get("user")) and "status" not in idle.query:
            remember_place(
                site.store,
                current_account().name,
                user_id,
                urlencode(Place.parse(idle.query).query),
            )
        with drawing_ahead:
            return viewer(idle.in_hand).chart(Place.parse(idle.next)) if idle.next else None

    site.clientside("review.prepare", Input("review-ahead", "data"))
    site.clientside("review.paint", Input("review-seen", "data"), prevent_initial_call=False)
    site.clientside("review.paint", Input("review-done", "data"))
    site.clientside(
        "review.jobFinished", Output("review-empty", "title"), Input(JOB_FINISHED, "data")
    )


def frame(view: dict) -> html.Div:
    def part(name: str) -> html.Div:
        return html.Div(id=f"review-{name}")

    description = (
        "The cycle's temperature, with each model's ovulation day and fertile window beneath it"
    )
    chart = html.Div(
        part("lanes"), id="cycle-chart", role="figure", **attributes(aria_label=description)
    )
    queue = [part("progress"), part("filters"), part("trail"), part("queue")]
    middle = [
        part("header"),
        part("tools"),
        html.Div([chart, part("offscreen"), part("overlay")], id="review-stage"),
        part("replay"),
    ]
    side = [
        part("verdict"),
        part("note"),
        part("history"),
        html.Div(id="review-message", role="status"),
        part("approve"),
    ]
    return html.Div(
        [
            html.Nav(queue, className="review-left", **attributes(aria_label="Queue")),
            html.Div(middle, className="review-middle"),
            html.Section(side, className="review-right", **attributes(aria_label="Decisions")),
            part("empty"),
            part("help"),
            dcc.Store(id="review-seen", data=view),
            *(dcc.Store(id=f"review-{name}") for name in ("look", "do", "done", "idle", "ahead")),
        ],
        id="review",
    )
