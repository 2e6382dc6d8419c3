"""Where an import starts: the drop zone, earlier imports and saved mappings."""

import shutil

from dash import html
from flask import request

from core.importers.files import GIGABYTE, MAX_BYTES, MAX_ROWS, MAX_UNPACKED_BYTES
from core.importers.formats import FORMATS, apple_health
from core.importers.options import SavedMapping
from core.services.imports.mappings import forget_mapping, saved_mappings
from core.types import Role
from dashboard.components.basics import attributes, badge, card, link, notice, table
from dashboard.components.forms import Form, button
from dashboard.pages.data import demo, history
from dashboard.pages.data.frame import IMPORT, frame
from dashboard.pages.data.mapping import FIELD_NAMES
from dashboard.pages.data.uploads import Upload, Uploads
from dashboard.web.actions import Done, Values
from dashboard.web.site import Query, Site, current_account
from dashboard.web.uploads import save_uploads

FORGET = Form("forget-mapping")
MAX_UPLOAD_FILES = 900  # each is held open while the request is read
APPS = sorted({apple_health.FORMAT, *(each.name for each in FORMATS)}, key=str.lower)
LIMITS = (
    f"Up to {MAX_BYTES // GIGABYTE} GB, {MAX_UNPACKED_BYTES // GIGABYTE} GB once unpacked, and "
    f"{MAX_ROWS:,} rows. Put more than {MAX_UPLOAD_FILES} files in a zip."
)


def register(site: Site, uploads: Uploads) -> None:
    """Adds the Import tab, the route that takes files, and forgetting a mapping."""

    @site.page(IMPORT, Role.ADMIN, "Import")
    def layout(query: Query) -> html.Div:
        if site.is_demo:
            return frame(IMPORT, demo.offer())
        mappings = _mappings(saved_mappings(site.store))
        return frame(IMPORT, _drop_zone(uploads.unfinished()), history.card(site, query), mappings)

    @site.route("/data/upload", Role.ADMIN, "POST", max_bytes=MAX_BYTES)
    def upload() -> dict:
        folder = uploads.new_folder()
        try:
            paths = save_uploads(request.files.getlist("file"), folder)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        added = uploads.add(folder, paths, current_account().name)
        return {"url": added.address(added.latest)}

    @site.action(FORGET, Role.ADMIN)
    def forget(values: Values) -> Done:
        forget_mapping(site.store, values["name"])
        return Done(f"Forgot the mapping {values['name']}.")


def _drop_zone(unfinished: list[Upload]) -> html.Section:
    """assets/data.js sends what is dropped on it."""
    bar = html.Progress(max="1", value="0", **attributes(aria_label="Upload"))
    formats = ["CSV", "Excel", "Parquet", *APPS]
    content = [
        html.H2("Drop files, a folder or a zip here"),
        html.P("You will see the result before anything is stored.", className="muted"),
        button("Choose files", "primary", id="choose-files"),
        html.Div([bar, html.Span("Uploading")], id="upload-progress", className="job"),
        html.Div([badge(name) for name in formats], className="row"),
        html.P(LIMITS, className="muted small"),
    ]
    limits = attributes(
        data_max_bytes=MAX_BYTES, data_max_files=MAX_UPLOAD_FILES, data_limits=LIMITS
    )
    zone = html.Div(content, id="drop-zone", **limits)
    return html.Section([*map(_unfinished, unfinished), zone], className="card")


def _unfinished(upload: Upload) -> html.P:
    state = "is being imported" if upload.imported else "is uploaded but not yet imported"
    opening = link("Open it", upload.address(upload.latest))
    return notice([f"{upload.name} {state}. ", opening], "info")


def _mappings(saved: list[SavedMapping]) -> html.Section | None:
    rows = [
        [each.name, _described(each), FORGET.button("Forget", small=True, name=each.name)]
        for each in saved
    ]
    listed = html.Div(table(["Name", "Says", "Actions"], rows, [2]), className="stacks-rows")
    note = "Each applies to every table that has its headings."
    return card("Saved mappings", listed, note=note) if rows else None


def _described(mapping: SavedMapping) -> str:
    parts = [f"{name}: {FIELD_NAMES[field]}" for field, name in mapping.columns.items() if name]
    for words in mapping.words.values():
        parts += [f"“{word}” means {meaning}" for word, meaning in words.items()]
    if mapping.encoding:
        parts.append(f"encoding {mapping.encoding}")
    if mapping.header_row:
        parts.append(f"header in row {mapping.header_row}")
    return "; ".join(parts) or ", ".join(mapping.headings)
