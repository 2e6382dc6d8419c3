"""The HTTP API, for scripts that must reach a store while the server holds it. Every route takes a token."""

import datetime as dt
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
from flask import Response, request, send_file

from core.importers.files import MAX_BYTES
from core.importers.report import Report
from core.services.analysis.today import current_forecast
from core.services.analysis.users import analysis_of
from core.services.background.jobs import Job, State
from core.services.imports.importing import import_files
from core.services.upkeep.backups import back_up
from core.store.queue import CycleFilter
from core.types import Refusal, Role
from dashboard.pages.admin.backups import BACKUP_JOB
from dashboard.pages.data.transfer import download, options_from, save_uploads
from dashboard.pages.data.uploads import IMPORT_JOB
from dashboard.web.site import Site, current_account

IMPORT_FIELDS = ["user", "timezone", "date_order", "source", "dry_run"]
LISTED_PROBLEMS = 1000


def as_json(value: object) -> Response:
    return Response(
        orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE),
        mimetype="application/json",
    )


def only(names: list[str]) -> None:
    """A misspelt filter must not export everyone, nor a misspelt dry run store anything."""
    if unknown := set(request.values) - set(names):
        raise Refusal(f"There is no parameter “{min(unknown)}”. Choose from {', '.join(names)}.")


def outcome(job: Job) -> Any:
    """A script gets its answer from one request. The work goes on even if the script hangs up."""
    job.wait()
    if job.state is not State.DONE:
        raise Refusal(job.error or "It was cancelled.")
    return job.result


def import_summary(report: Report) -> dict:
    return {
        "import_id": report.import_id,
        "counts": report.counts,
        "problems": report.problems[:LISTED_PROBLEMS],
        "passed_over": report.passed_over,
        "notes": report.notes,
    }


def register(site: Site) -> None:
    store = site.store

    @site.route("/api/import", Role.ADMIN, "POST", MAX_BYTES)
    def import_() -> Response:
        only(IMPORT_FIELDS)
        options, by = options_from(request.values), current_account().name
        with TemporaryDirectory(dir=store.temp_dir) as folder:
            paths = save_uploads(request.files.getlist("file"), Path(folder))
            report = outcome(
                site.jobs.start(
                    IMPORT_JOB, lambda progress: import_files(store, paths, options, by, progress)
                )
            )
        site.refresh()
        return as_json(import_summary(report))

    @site.route("/api/export/<table>", Role.ADMIN)
    def export(table: str) -> Response:
        only([*CycleFilter.model_fields, "user", "usable", "corrected"])
        return download(
            store,
            table,
            {"of_user": request.args.get("user", ""), **request.args},
            current_account().name,
        )

    @site.route("/api/backup", Role.ADMIN, "POST")
    def backup() -> Response:
        scratch, by = TemporaryDirectory(dir=store.temp_dir), current_account().name
        out, to = Path(scratch.name, "backup.duckdb"), f"Sent to {request.remote_addr}"
        outcome(site.jobs.start(BACKUP_JOB, lambda progress: back_up(store, out, by, progress, to)))
        response = send_file(
            out, as_attachment=True, download_name=f"cyclescope-{dt.date.today()}.duckdb"
        )
        response.direct_passthrough = False  # or nothing would be called on close
        response.call_on_close(scratch.cleanup)
        return response

    @site.route("/api/users/<path:user_id>/forecast", Role.VIEWER)
    def forecast(user_id: str) -> Response:
        analysis = analysis_of(store, user_id)
        site.opened(analysis.record.user)
        if forecast := current_forecast(store, analysis):
            return as_json({"user_id": user_id, **asdict(forecast)})
        raise Refusal("She has logged no menstruation yet, so there is no cycle to forecast.")

    # For a proxy to ask before it passes on a large upload: waitress takes one in whole before we see who sent it.
    for path in ("/api/may-upload", "/_may-upload"):
        site.route(path, Role.ADMIN)(lambda: ("", 204))
