"""How a script of our own is mounted in a Dash page, and talks to the server."""

from collections.abc import Callable

from dash import Input, Output, dcc, html
from flask import Response, request
from pydantic import BaseModel

from core.types import Role
from dashboard.pages.review.place import Model, parsed
from dashboard.web.site import Site


def mount_point(root_id: str, opening: BaseModel) -> html.Div:
    """A page's whole layout: an empty element, and what its script begins with."""
    # As one string, which Dash neither copies nor searches for components.
    handed_over = dcc.Store(id=f"{root_id}-opening", data=opening.model_dump_json())
    return html.Div([html.Div(id=root_id), handed_over])


def mount_script(site: Site, function: str, root_id: str) -> None:
    """Has a function of assets/review.js called whenever that mount point is drawn."""
    # It never changes its output, but Dash calls it on drawing only if the page holds one.
    output, opening = Output(root_id, "title"), Input(f"{root_id}-opening", "data")
    site.clientside(function, output, opening, prevent_initial_call=False)


def json_route(
    site: Site, path: str, role: Role, takes: type[Model], passive: bool = False
) -> Callable[[Callable[[Model], BaseModel]], None]:
    """Registers a function from one model to another as a POST route."""

    def register(answer: Callable[[Model], BaseModel]) -> None:
        @site.route(path, role, "POST", passive=passive)
        def view() -> Response:
            reply = answer(parsed(takes, request.get_json()))
            return Response(reply.model_dump_json(), mimetype="application/json")

    return register
