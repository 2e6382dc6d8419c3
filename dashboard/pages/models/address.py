"""The address of /models, whose parts each keep their choices in its query."""

from dash import html

from dashboard.components.basics import tabs
from dashboard.web.site import Query

PATH, EXPERIMENTS = "/models", "/models/experiments"


def model_tabs(current: str) -> html.Nav:
    """The tabs of /models, with the one at this path open."""
    return tabs("Models", {PATH: "Scores", EXPERIMENTS: "Experiments"}, current)


def kept_query(query: Query, *names: str) -> dict[str, str]:
    """The choices of another part of the page, to be carried along."""
    return {name: query[name] for name in names if query.get(name)}
