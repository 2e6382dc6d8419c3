"""The API's calls. Each takes a token, and does its work through the same services as a page."""

import datetime as dt
from contextlib import ExitStack
from functools import partial, wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import orjson
from flask import Response, request, send_file
from pydantic import BaseModel

from core.importers.files import MAX_BYTES
from core.services.analysis.today import current_forecast, state_today
from core.services.analysis.users import analysis_of
from core.services.background.jobs import Job, JobKind, State
from core.services.exports import export
from core.services.today import state_as_json
from core.services.upkeep.backups import back_up
from core.types import Refusal, Role
from dashboard.api.answers import READERS, Reader, import_paths
from dashboard.api.openapi import Call, document
from dashboard.api.parameters import (
    ExportParameters,
    ForecastAnswer,
    ImportAnswer,
    ImportParameters,
    NoParameters,
    in_api_words,
    parse,
)
from dashboard.web.guard import MAX_REQUEST_BYTES, require
from dashboard.web.site import Site, current_account
from dashboard.web.uploads import save_uploads

CSV = "text/csv"
PARQUET = "application/vnd.apache.parquet"
BYTES = "application/octet-stream"
# nginx asks these before it passes on an upload, as in the manual's configuration.
MAY_UPLOAD_PATHS = ("/api/may-upload", "/_may-upload")


def import_uploads(site: Site, given: ImportParameters) -> Response:
    """Imports files, together or not at all."""
    store, by = site.store, current_account().name
    with TemporaryDirectory(dir=store.temp_dir) as folder:
        paths = save_uploads(request.files.getlist("file"), Path(folder))

        work = partial(import_paths, store, by, given, paths)
        answer = _result_of(site.jobs.start(JobKind.IMPORT, work))
    site.refresh()
    return _as_json(answer.model_dump(mode="json"))


def export_table(site: Site, given: ExportParameters, table: str) -> Response:
    """Exports a table, named with .csv or .parquet."""
    name = table.removesuffix(".csv").removesuffix(".parquet")
    wanted = given.as_export(name, parquet=table.endswith(".parquet"))
    if name == "access":
        require(Role.ADMIN)
    exported = export(site.store, wanted, current_account().name)
    response = Response(exported.pieces, mimetype=PARQUET if wanted.parquet else CSV)
    response.headers["Content-Disposition"] = f"attachment; filename={wanted.file_name}"
    if exported.left_out:
        ids = [quote(failure.user_id, safe="") for failure in exported.left_out]
        response.headers["X-Users-Left-Out"] = ",".join(ids)
    return response


def send_backup(site: Site, _given: NoParameters) -> Response:
    """Sends a backup of the store."""
    with ExitStack() as afterwards:
        scratch = afterwards.enter_context(TemporaryDirectory(dir=site.store.temp_dir))
        out = Path(scratch, "backup.duckdb")
        to = f"Sent to {request.remote_addr}"
        work = partial(back_up, site.store, out, current_account().name, to=to)
        _result_of(site.jobs.start(JobKind.BACKUP, work))
        name = f"cyclescope-{dt.date.today()}.duckdb"
        response = send_file(out, BYTES, as_attachment=True, download_name=name)
        response.direct_passthrough = False  # or nothing would be called on close
        response.call_on_close(afterwards.pop_all().close)
    return response


def todays_forecast(site: Site, _given: NoParameters, user_id: str) -> Response:
    """Gives a user's forecast for today."""
    analysis = analysis_of(site.store, user_id)
    site.opened(analysis.record.user)
    forecast = current_forecast(site.store, analysis)
    if forecast is None:
        raise Refusal("She has logged no menstruation yet, so there is no cycle to forecast.")
    return _as_json(ForecastAnswer(user_id=user_id, **vars(forecast)))


def todays_state(site: Site, _given: NoParameters, user_id: str) -> Response:
    """Gives why a user needs attention today, and her pregnancy or spell."""
    analysis = analysis_of(site.store, user_id)
    site.opened(analysis.record.user)
    return _as_json({"user_id": user_id, **state_as_json(state_today(site.store, analysis))})


def describe_api(_site: Site, _given: NoParameters) -> Response:
    """Describes this API in OpenAPI."""
    return _as_json(document(CALLS))


def _call_for(reader: Reader) -> Call:
    @wraps(reader.answer)  # the document takes its name and summary from it
    def view(site: Site, given: BaseModel) -> Response:
        answer = reader.answer(site.store, current_account().name, given)
        return _as_json(answer.model_dump(mode="json"))

    path = f"/api/{reader.name}"
    return Call(
        "GET", path, Role.ADMIN, view, reader.parameters, reader.form, for_export_tokens=True
    )


CALLS = (
    Call(
        "POST",
        "/api/import",
        Role.ADMIN,
        import_uploads,
        ImportParameters,
        ImportAnswer,
        takes_files=True,
    ),
    Call(
        "GET",
        "/api/export/<table>",
        Role.ADMIN,
        export_table,
        ExportParameters,
        media_types=(CSV, PARQUET),
        for_export_tokens=True,
    ),
    *map(_call_for, READERS),
    Call("POST", "/api/backup", Role.ADMIN, send_backup, media_types=(BYTES,)),
    Call(
        "GET",
        "/api/users/<path:user_id>/forecast",
        Role.VIEWER,
        todays_forecast,
        answer=ForecastAnswer,
    ),
    Call(
        "GET", "/api/users/<path:user_id>/today", Role.ADMIN, todays_state, for_export_tokens=True
    ),
    Call("GET", "/api/openapi.json", Role.VIEWER, describe_api),
)


def register(site: Site) -> None:
    """Adds the API's routes to a site."""
    for call in CALLS:
        max_bytes = MAX_BYTES if call.takes_files else MAX_REQUEST_BYTES
        add = site.route(
            call.path, call.role, call.method, max_bytes, for_export_tokens=call.for_export_tokens
        )
        add(partial(_answer, site, call))
    for path in MAY_UPLOAD_PATHS:
        site.route(path, Role.ADMIN)(lambda: ("", 204))


def _answer(site: Site, call: Call, **variables: str) -> Response:
    return call.view(site, parse(call.parameters, request.values), **variables)


def _result_of(job: Job) -> Any:
    """A script gets its answer from one request. The work goes on even if the script hangs up."""
    job.wait()
    if job.state is not State.DONE:
        raise Refusal(in_api_words(job.error) or "It was cancelled.")
    return job.result


def _as_json(value: object) -> Response:
    body = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    return Response(body, mimetype="application/json")
