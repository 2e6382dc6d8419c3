"""Uploading another algorithm's or a clinic's labels."""

import base64
from pathlib import Path
from tempfile import TemporaryDirectory

from dash import Input, Output, State, dcc, html
from flask import request
from pydantic import BaseModel, ValidationError
from werkzeug.utils import secure_filename

from core.services.models.label_sets import LabelReport, import_labels
from core.types import Refusal, Role
from dashboard.components.basics import card
from dashboard.components.forms import Fields, button
from dashboard.pages.models.address import PATH
from dashboard.web.site import Site, current_account

FIELDS = Fields("labels")
MAX_FILE_MB = 20  # about half a million rows; the command line takes any size
MAX_FILE_BYTES = MAX_FILE_MB * 2**20
MAX_BODY_BYTES = 2 * MAX_FILE_BYTES  # the file travels as base64


class LabelUpload(BaseModel):
    """What assets/models.js sends."""

    name: str
    file_name: str
    content: str  # base64


def register_label_upload(site: Site) -> dict[str, LabelReport]:
    """Adds the upload, and returns where each account's last report will be."""
    reports: dict[str, LabelReport] = {}

    @site.route(f"{PATH}/labels", Role.ADMIN, "POST", max_bytes=MAX_BODY_BYTES)
    def upload() -> dict[str, str]:
        try:
            sent = LabelUpload.model_validate_json(request.get_data())
            content = base64.b64decode(sent.content)
        except (ValidationError, ValueError):
            raise Refusal("The file did not arrive whole. Choose it again.") from None
        account = current_account().name
        with TemporaryDirectory(dir=site.store.temp_dir) as scratch:
            path = Path(scratch, secure_filename(sent.file_name) or "labels.csv")
            path.write_bytes(content)
            reports[account] = import_labels(site.store, [path], sent.name, account)
        return {"scorer": reports[account].scorer}

    site.clientside(
        "models.nameFile", Output("labels-choose", "children"), Input("labels-file", "filename")
    )
    site.clientside(
        "models.uploadLabels",
        Input("labels-import", "n_clicks"),
        State("labels-name", "value"),
        State("labels-file", "filename"),
        State("labels-file", "contents"),
        State("labels-limit", "data"),
    )
    return reports


def upload_section(report: LabelReport | None) -> html.Section:
    """The form, with the report of the import that has just been made."""
    chooser = dcc.Upload(button("Choose a file", id="labels-choose"), id="labels-file")
    fields = [
        FIELDS.text("name", "Scorer’s name", placeholder="clinic"),
        html.Div(chooser, className="submit"),
        button("Import labels", "primary", id="labels-import"),
        dcc.Store(id="labels-limit", data=MAX_FILE_MB),
    ]
    return card(
        "Import labels",
        html.Div(fields, className="fields"),
        html.Pre("\n".join(report.summary()), role="status") if report else None,
        note="Another algorithm’s or a clinic’s ovulation days: user_id, cycle_start and "
        "ovulation_date, empty for anovulatory. For daily chances, add date and p_fertile.",
    )
