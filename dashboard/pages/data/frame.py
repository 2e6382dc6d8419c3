"""What the tabs of /data share."""

from typing import Any

from dash import html

from core.services.background.jobs import Job
from dashboard.components.basics import attributes, job_progress, page, page_header, tabs

IMPORT, EXPORT = "/data", "/data/export"
TABS = {IMPORT: "Import", EXPORT: "Export"}


def frame(path: str, *children: Any) -> html.Div:
    return html.Div(
        page(page_header("Data"), tabs("Data", TABS, path), *children), className="data"
    )


def post_button(label: str, action: str, kind: str = "", **props: Any) -> html.Form:
    return html.Form(
        html.Button(label, className=f"button {kind}", **props), action=action, method="post"
    )


def waiting_for(job: Job) -> html.Div:
    """Its progress. The page loads again when it ends."""
    return html.Div(job_progress(job), **attributes(data_reload_after=job.id))
