"""The import tab and its steps: drop, preview, confirm, take back."""

import shutil
from dataclasses import replace
from functools import partial

from dash import html
from flask import abort, redirect, request
from werkzeug import Response

from core.importers.files import MAX_BYTES
from core.importers.report import Report
from core.services.exports.writing import problems_as_csv
from core.services.imports.importing import take_back
from core.services.imports.mappings import save_mapping, saved_mappings
from core.store.imports import past_imports
from core.types import Progress, Role
from dashboard.pages.data import demo, start
from dashboard.pages.data.frame import IMPORT, frame
from dashboard.pages.data.preview import gone, upload_view
from dashboard.pages.data.questions import columns_from
from dashboard.pages.data.transfer import attachment, options_from, save_uploads
from dashboard.pages.data.uploads import Uploads
from dashboard.web.site import Query, Site, current_account

TAKE_BACK_JOB = "Taking back"
SHOWN_IMPORTS = 20
QUICK_SECONDS = 1  # a job this short is waited for, so that a small file shows no progress bar


def register(site: Site) -> None:
    uploads = Uploads(site)
    _register_start(site, uploads)
    _register_steps(site, uploads)


def _register_start(site: Site, uploads: Uploads) -> None:
    store = site.store

    @site.page(IMPORT, Role.ADMIN, "Import")
    def layout(query: Query) -> html.Div:
        if site.is_demo:
            return frame(IMPORT, demo.offer())
        shown = int(query["shown"]) if query.get("shown", "").isdecimal() else SHOWN_IMPORTS
        history = start.history(
            past_imports(store, min(shown, 10**6) + 1), shown, site.jobs.latest(TAKE_BACK_JOB)
        )
        return frame(
            IMPORT,
            start.drop_zone(uploads.open_ones()),
            history,
            start.mappings({each.name: each.columns for each in saved_mappings(store)}),
        )

    @site.route("/data/upload", Role.ADMIN, "POST", max_bytes=MAX_BYTES)
    def upload() -> dict:
        folder = uploads.new_folder()
        try:
            paths = save_uploads(request.files.getlist("file"), folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        added = uploads.add(folder, paths, current_account().name)
        added.job.wait(QUICK_SECONDS)
        return {"url": added.url}

    @site.route("/data/take-back/<int:number>", Role.ADMIN, "POST")
    def take_one_back(number: int) -> Response:
        def work(account: str, progress: Progress) -> None:
            take_back(store, number, account)
            site.refresh()

        site.jobs.start(TAKE_BACK_JOB, partial(work, current_account().name)).wait(QUICK_SECONDS)
        return redirect(IMPORT, 303)

    @site.route("/data/forget-mapping", Role.ADMIN, "POST")
    def forget_mapping() -> Response:
        save_mapping(store, request.args.get("name", ""), {})
        return redirect(IMPORT, 303)


def _register_steps(site: Site, uploads: Uploads) -> None:
    @site.page("/data/import/<token>", Role.ADMIN, "Import")
    def layout(query: Query, token: str) -> html.Div:
        upload = uploads.find(token)
        return frame(IMPORT, *upload_view(upload) if upload else [gone()])

    @site.route("/data/import/<token>/<step>", Role.ADMIN, "POST")
    def take_step(token: str, step: str) -> Response:
        upload, account = uploads.find(token), current_account().name
        if upload is None:
            return redirect(f"{IMPORT}/import/gone", 303)
        if step == "discard":
            uploads.discard(upload)
            return redirect(IMPORT, 303)
        if step == "confirm":
            uploads.confirm(upload, account)
        elif step == "preview":
            upload.mapping_name = request.form.get("mapping_name", "").strip()
            columns = columns_from(request.form, upload)
            uploads.preview(upload, replace(options_from(request.form), columns=columns), account)
        upload.job.wait(QUICK_SECONDS)
        return redirect(upload.url, 303)

    @site.route("/data/import/<token>/left-out.csv", Role.ADMIN)
    def left_out(token: str) -> Response:
        upload = uploads.find(token)
        if not (upload and isinstance(upload.job.result, Report)):
            abort(404)
        return attachment(problems_as_csv(upload.job.result), "left-out.csv")
