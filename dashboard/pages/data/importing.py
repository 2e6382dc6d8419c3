"""The page of one upload, and its steps: read again, import, discard."""

from dataclasses import replace

from dash import html
from flask import Response, abort, request

from core.importers.report import ImportReport
from core.services.exports.writing import problems_as_csv
from core.services.imports.mappings import mapping_from
from core.types import Refusal, Role
from dashboard.pages.data import preview as views
from dashboard.pages.data.frame import IMPORT, frame
from dashboard.pages.data.mapping import ANSWERS
from dashboard.pages.data.questions import options_from
from dashboard.pages.data.uploads import ImportPreview, Upload, Uploads
from dashboard.web.actions import Done, Values, beside
from dashboard.web.site import Query, Site, current_account


def register(site: Site, uploads: Uploads) -> None:
    """Adds the page, its actions, and the download of the rows that were left out."""

    def shown(token: str, number: str) -> tuple[Upload, ImportPreview] | None:
        """Once an upload is imported, every address of it shows that."""
        upload = uploads.find(token)
        if upload is None:
            return None
        return upload, upload.imported or upload.preview(number) or upload.latest

    @site.page("/data/import/<token>", Role.ADMIN, "Import")
    def layout(query: Query, token: str) -> html.Div:
        found = shown(token, query.get("preview", ""))
        return frame(IMPORT, views.upload_view(*found) if found else views.gone())

    @site.action(ANSWERS, Role.ADMIN)
    def answer(values: Values) -> Done:
        upload, account = uploads.find(values["upload"]), current_account().name
        preview = upload and upload.preview(values["preview"])
        if not upload or not preview:
            raise Refusal("This preview is no longer here, so nothing was done. Reload the page.")
        options, report = options_from(values, preview), preview.job.result
        is_as_shown = replace(options, save_as=preview.options.save_as) == preview.options
        if values["step"] == "import" and is_as_shown and isinstance(report, ImportReport):
            if options.save_as:
                with beside("save_as"):
                    mapping_from(options.save_as, report)
            uploads.confirm(upload, preview, options.save_as, account)
            return Done()
        address = upload.address(uploads.read(upload, options, account))
        changed = "Your answers have changed, so it was read again. Nothing is stored yet."
        return Done(changed if values["step"] == "import" else "", go=address)

    @site.action(views.DISCARD, Role.ADMIN)
    def discard(values: Values) -> Done:
        if upload := uploads.find(values["upload"]):
            uploads.discard(upload)
            if upload.imported and isinstance(upload.imported.job.result, ImportReport):
                return Done("It had been imported already. You can take it back.", go=IMPORT)
        return Done(go=IMPORT)

    @site.route("/data/import/<token>/left-out.csv", Role.ADMIN)
    def left_out(token: str) -> Response:
        found = shown(token, request.args.get("preview", ""))
        if not (found and isinstance(report := found[1].job.result, ImportReport)):
            abort(404)
        headers = {"Content-Disposition": "attachment; filename=left-out.csv"}
        return Response(problems_as_csv(report), mimetype="text/csv", headers=headers)
