"""The users whose analysis or forecasts could not be made."""

from typing import Any

from dash import html

from core.services.analysis.failures import Failure, failures, retry_failures
from core.services.background.jobs import JobKind
from core.types import Role
from dashboard.components.basics import (
    card,
    empty_state,
    job_progress,
    link,
    notice,
    redraw_after,
    table,
)
from dashboard.components.forms import Form
from dashboard.components.wording import count, moment, user_link
from dashboard.pages.admin.frame import frame
from dashboard.web.actions import Done, Values
from dashboard.web.site import Query, Site

PATH = "/admin/failures"
RETRY = Form("retry-failures")
SHOWN_ROWS = 100
MEANING = (
    "Their data is safe, and analysis goes on for everyone else. "
    "Each is tried again when her data or the version of Cyclescope changes."
)


def register(site: Site) -> None:
    """Adds the Failures tab and its button."""

    @site.page(PATH, Role.ADMIN, "Failures")
    def layout(query: Query) -> html.Div:
        failed, job = failures(site.store), site.jobs.latest(JobKind.ANALYSIS)
        # While analysis runs, an empty list does not yet mean that all is well.
        is_running = job is not None and not job.finished
        listed = card(
            "Users whose analysis failed",
            job_progress(job, redraw=True) if job and is_running else None,
            _failure_table(failed) if failed or not is_running else None,
            note=MEANING,
            actions=[RETRY.button("Try again")] if failed else [],
        )
        return frame(PATH, listed, redraw_after(JobKind.ANALYSIS))

    @site.action(RETRY, Role.ADMIN)
    def retry(_values: Values) -> Done:
        retry_failures(site.store)
        site.refresh()
        return Done()


def failure_notice(site: Site) -> html.P | None:
    """Returns a line that leads to the Failures tab, if there are any."""
    users = {failure.user_id for failure in failures(site.store)}
    if not users:
        return None
    summary = f"The analysis of {count(len(users), 'user')} failed. "
    return notice([summary, link("See who, and why", PATH)], "warn")


def _failure_table(failed: list[Failure]) -> Any:
    if not failed:
        return empty_state("No failures")
    listed = table(["User", "What failed", "When", "Cause"], map(_row, failed[:SHOWN_ROWS]))
    left_out = len(failed) - SHOWN_ROWS
    rest = html.P(f"And {left_out:,} more.", className="muted") if left_out > 0 else None
    return html.Div([listed, rest])


def _row(failure: Failure) -> list[Any]:
    user = link(failure.user_id, user_link(failure.user_id), className="whole")
    when = html.Span(moment(failure.failed_at), className="nowrap")
    return [user, failure.stage.capitalize(), when, failure.cause]
