"""How the jobs of /models wait for others."""

from typing import Any

from core.services.background.jobs import Job, JobKind
from core.types import Progress
from dashboard.components.basics import job_progress, notice
from dashboard.web.site import Site

POLL_SECONDS = 0.2


def under_way(site: Site, kind: JobKind) -> Job | None:
    """The unfinished job of a kind, if there is one."""
    job = site.jobs.latest(kind)
    return job if job and not job.finished else None


def job_state(job: Job | None) -> Any:
    """A job's progress while it runs, and afterwards its error, if it had one."""
    if job and not job.finished:
        return job_progress(job, redraw=True)
    return notice(job.error, "danger") if job and job.error else None


def await_analysis(site: Site, progress: Progress) -> None:
    """Returns once estimates and forecasts are up to date, and reports their progress meanwhile."""
    analysis = site.refresh()
    while not analysis.wait(POLL_SECONDS):
        progress(analysis.stage, analysis.done, analysis.total)
