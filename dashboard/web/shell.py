"""What every page relies on: routing, the answers to actions, Plotly, and the state of jobs."""

from typing import Any, TypedDict

from dash import MATCH, Input, Output, State, html
from flask import Response, jsonify, redirect
from plotly.offline import get_plotlyjs

from core.services.background.jobs import Job
from core.types import Role
from dashboard.web.dash_app import PLOTLY_PATH
from dashboard.web.document import landing_path
from dashboard.web.guard import Rule, current_account
from dashboard.web.routing import draw_page
from dashboard.web.site import Site


class JobSummary(TypedDict):
    """A job as the browser sees it. Scripts go by `kind`; `name` is for people."""

    id: int
    kind: str
    name: str
    state: str
    finished: bool
    stage: str
    done: int
    total: int
    error: str


def register(site: Site) -> None:
    """Adds the routes and callbacks that belong to no one page."""
    views = site.dash.server.view_functions
    views["/"] = lambda: redirect(landing_path(site.store, current_account()))

    @site.callback(
        Role.VIEWER,  # and then the role of the page itself
        Output("page", "children"),
        Output("page-title", "data"),
        Input("page-wanted", "data"),
    )
    def route(wanted: dict[str, Any]) -> tuple[html.Div, str]:
        return draw_page(site.pages, str(wanted["address"]))

    site.clientside("pages.start", Input("page-wanted", "id"), prevent_initial_call=False)
    site.clientside("pages.drawn", Input("page-title", "data"))
    site.clientside("alarm.refused", Input("refusal", "data"))
    answered = {"answered": MATCH}
    site.clientside("forms.answered", Input(answered, "data"), State(answered, "id"))
    chosen = {"filter": MATCH, "shown": MATCH}
    site.clientside(
        "forms.filterChosen", Input(chosen, "value"), State(chosen, "data"), State(chosen, "id")
    )

    @site.route("/jobs", Role.VIEWER, passive=True)
    def jobs() -> Response:
        return jsonify([_summarise(job) for job in site.jobs.recent()])

    @site.dash.server.get(PLOTLY_PATH)
    def plotly_script() -> Response:
        return Response(get_plotlyjs(), mimetype="text/javascript")

    site.guard.routes["plotly_script"] = Rule(Role.VIEWER, static=True)


def _summarise(job: Job) -> JobSummary:
    return JobSummary(
        id=job.id,
        kind=job.kind,
        name=job.kind.label,
        state=job.state,
        finished=job.finished,
        stage=job.stage,
        done=job.done,
        total=job.total,
        error=job.error,
    )
