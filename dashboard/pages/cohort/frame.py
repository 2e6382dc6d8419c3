"""What the cohort's tabs share."""

from typing import Any

from dash import html

from core.services.background.jobs import Job
from core.types import Role
from dashboard.components.basics import job_progress, notice, page, page_header, tabs
from dashboard.web.actions import FieldRefusal, Values
from dashboard.web.site import current_account

OVERVIEW, CLEANING, REPORT = "/cohort", "/cohort/clean", "/cohort/report"
TABS = {
    OVERVIEW: ("Overview", Role.VIEWER),
    CLEANING: ("Clean in bulk", Role.REVIEWER),
    REPORT: ("Study report", Role.ADMIN),
}


def frame(path: str, subtitle: str, *children: Any) -> html.Div:
    """Returns the page whose tab is at `path`."""
    names = {href: name for href, (name, role) in TABS.items() if current_account().may(role)}
    choice = tabs("Cohort", names, path) if len(names) > 1 else None
    return page(page_header("Cohort", subtitle), choice, *children)


def job_state(job: Job | None) -> Any:
    """Returns a job's progress or its error, and nothing once it is done."""
    if job and job.error:
        return notice(job.error, "danger")
    return job_progress(job, redraw=True) if job and not job.finished else None


def typed_number(values: Values, name: str) -> float:
    """Returns the number in a field, with a point or a comma before its decimals."""
    try:
        return float(values[name].replace(",", "."))
    except ValueError:
        raise FieldRefusal(name, "Type a number.") from None
