"""The document around every page: the top bar in plain HTML, and the page's layout ready to paint."""

from typing import TYPE_CHECKING, Any

import plotly
from dash import dcc, html
from flask import g, render_template, request
from plotly.io.json import to_json_plotly

from core.services.background.jobs import Job
from core.types import Role

if TYPE_CHECKING:
    from dashboard.web.site import Site

# Its data becomes the job's summary each time a background job ends.
JOB_FINISHED = "job-finished"
PLOTLY_SCRIPT = f"/_dash-component-suites/plotly/package_data/plotly.min.js?m={plotly.__version__}"
UNUSED_SCRIPTS = "/dash_table/"  # Dash always lists its table, which would slow every page

SCREENS = {
    "/review": ("Review", Role.VIEWER),
    "/users": ("Users", Role.VIEWER),
    "/cohort": ("Cohort", Role.VIEWER),
    "/models": ("Models", Role.VIEWER),
    "/data": ("Data", Role.ADMIN),
    "/admin": ("Admin", Role.ADMIN),
}


def job_summary(job: Job) -> dict:
    return {
        name: getattr(job, name)
        for name in ("id", "name", "state", "finished", "stage", "done", "total", "error")
    }


def top_bar() -> dict:
    """What the templates need to draw it."""
    account = g.get("account")
    screens = {
        path: name for path, (name, role) in SCREENS.items() if account and account.may(role)
    }
    return {"account": account, "screens": screens, "section": "/" + request.path.split("/")[1]}


def document(site: "Site", title: str, layout: Any, charts: bool) -> str:
    # shell.js answers Dash's first two requests from this, which saves two round trips.
    embedded = {
        "layout": html.Div([layout, dcc.Store(id=JOB_FINISHED)], className="screen"),
        "jobs": [job_summary(job) for job in site.jobs.recent()],
    }
    g.page = {
        "title": title,
        "plotly": PLOTLY_SCRIPT if charts else None,
        "embedded": to_json_plotly(
            embedded
        ),  # escapes < and >, so no text can close the script element
        "dependencies": site.dash.dependencies().get_data(as_text=True),
    }
    return site.dash.index()


def render_page(**parts: str) -> str:
    """Stands in for Dash's own index template."""
    scripts = [tag for tag in parts["scripts"].splitlines() if UNUSED_SCRIPTS not in tag]
    return render_template("page.html", parts=parts | {"scripts": "\n".join(scripts)}, **g.page)
