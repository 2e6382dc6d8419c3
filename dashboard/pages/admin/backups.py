"""Backups, taken while people work."""

import datetime as dt
from pathlib import Path

from dash import Input, Output, ctx, html
from flask import Response, abort, send_file

from core.services.background.jobs import Job
from core.services.upkeep.backups import back_up, kept_backups
from core.store.access import Event, log_access
from core.types import Role
from dashboard.components.basics import card, empty_state, job_progress, notice, table
from dashboard.components.wording import moment, number
from dashboard.pages.admin.frame import frame
from dashboard.web.shell import JOB_FINISHED
from dashboard.web.site import Query, Site, current_account

PATH = "/admin/backups"
BACKUP_JOB = "Backup"


def backup_row(path: Path) -> list:
    stat = path.stat()
    made_at = dt.datetime.fromtimestamp(stat.st_mtime, dt.UTC)
    download = html.A("Download", href=f"{PATH}/{path.name}", className="button small")
    return [moment(made_at), html.Code(path.name), f"{number(stat.st_size / 1e6, 1)} MB", download]


def backup_list(paths: list[Path], job: Job | None) -> list:
    state = job and (
        notice(job.error, "danger") if job.error else None if job.finished else job_progress(job)
    )
    if not paths:
        return [
            state,
            empty_state(
                "No backups here yet", "A backup holds everything: data, decisions and accounts."
            ),
        ]
    return [
        state,
        table(["Made", "File", "Size", "Actions"], map(backup_row, paths), numeric=[2, 3]),
    ]


def with_the_server_stopped(store: Path) -> html.Section:
    commands = f'cyclescope restore FILE --replace --store "{store}"\ncyclescope erase USER --store "{store}"'
    note = "Both rewrite the store's file, so stop the server first."
    return card("Restore a backup, or erase a user", html.Pre(commands), note=note)


def register(site: Site) -> None:
    store = site.store

    @site.page(PATH, Role.ADMIN, "Backups")
    def layout(query: Query) -> html.Div:
        listed = html.Div(
            backup_list(kept_backups(store), site.jobs.latest(BACKUP_JOB)),
            id="backups",
            className="stack",
        )
        button = html.Button("Back up now", id="back-up", className="button primary")
        note = f"Kept in {store.files.backups}. Keep a copy on another disk too."
        return frame(
            PATH,
            card("Backups", listed, note=note, actions=[button]),
            with_the_server_stopped(store.path),
        )

    @site.callback(
        Role.ADMIN,
        Output("backups", "children"),
        Input("back-up", "n_clicks"),
        Input(JOB_FINISHED, "data"),
    )
    def update(_clicks: int, _job: dict) -> list:
        if ctx.triggered_id == "back-up":
            by = current_account().name
            site.jobs.start(
                BACKUP_JOB,
                lambda progress: back_up(store, store.files.new_backup("backup"), by, progress),
            )
        return backup_list(kept_backups(store), site.jobs.latest(BACKUP_JOB))

    @site.route(f"{PATH}/<name>", Role.ADMIN)
    def download(name: str) -> Response:
        path = next((path for path in kept_backups(store) if path.name == name), None) or abort(404)
        log_access(store, current_account().name, Event.BACKUP, f"Downloaded {name}")
        return send_file(path, as_attachment=True)
