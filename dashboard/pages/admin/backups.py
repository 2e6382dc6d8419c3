"""Backups, taken while people work."""

import datetime as dt
from functools import partial
from pathlib import Path
from typing import Any

from dash import html
from flask import Response, abort, send_file

from core.services.access import Event, log_access
from core.services.background.jobs import Job, JobKind
from core.services.upkeep.backups import back_up, kept_backups
from core.types import Role
from dashboard.components.basics import card, empty_state, job_progress, notice, table
from dashboard.components.forms import Form
from dashboard.components.wording import moment, number
from dashboard.pages.admin.frame import frame
from dashboard.web.actions import Done, Values
from dashboard.web.site import Query, Site, current_account

PATH = "/admin/backups"
BACK_UP = Form("back-up")
BYTES_PER_MB = 1e6


def register(site: Site) -> None:
    """Adds the Backups tab, its button and its downloads."""
    store = site.store

    @site.page(PATH, Role.ADMIN, "Backups")
    def layout(query: Query) -> html.Div:
        backups = card(
            "Backups",
            _job_state(site.jobs.latest(JobKind.BACKUP)),
            _backup_table(kept_backups(store)),
            note=f"Kept in {store.files.backups}. Keep a copy on another disk too.",
            actions=[BACK_UP.button("Back up now", "primary")],
        )
        return frame(PATH, backups, _commands(store.path))

    @site.action(BACK_UP, Role.ADMIN)
    def start(_values: Values) -> Done:
        latest = site.jobs.latest(JobKind.BACKUP)
        if latest and not latest.finished:
            return Done("A backup is already under way.")
        target = store.files.new_backup("backup")
        site.jobs.start(JobKind.BACKUP, partial(back_up, store, target, current_account().name))
        return Done()

    @site.route(f"{PATH}/<name>", Role.ADMIN)
    def download(name: str) -> Response:
        path = next((path for path in kept_backups(store) if path.name == name), None) or abort(404)
        log_access(store, current_account().name, Event.BACKUP, f"Downloaded {name}")
        return send_file(path, as_attachment=True)


def _job_state(job: Job | None) -> Any:
    if job and job.error:
        return notice(job.error, "danger")
    return job_progress(job, redraw=True) if job and not job.finished else None


def _backup_table(paths: list[Path]) -> html.Div:
    if not paths:
        contents = "A backup holds everything: data, decisions and accounts."
        return empty_state("No backups here yet", contents)
    return table(["Made", "File", "Size", "Actions"], map(_row, paths), numeric=[2, 3])


def _row(path: Path) -> list[Any]:
    status = path.stat()
    made_at = dt.datetime.fromtimestamp(status.st_mtime, dt.UTC)
    size = html.Span(f"{number(status.st_size / BYTES_PER_MB, 1)} MB", className="nowrap")
    download = html.A("Download", href=f"{PATH}/{path.name}", className="button small")
    return [moment(made_at), html.Code(path.name), size, download]


def _commands(store: Path) -> html.Section:
    restore = f'cyclescope restore FILE --replace --store "{store}"'
    erase = f'cyclescope erase USER --store "{store}"'
    note = "Both rewrite the store's file, so stop the server first."
    return card("Restore a backup, or erase a user", html.Pre(f"{restore}\n{erase}"), note=note)
