"""Where an import starts: the drop zone, earlier imports and saved mappings."""

from collections.abc import Mapping

from dash import html

from core.importers.files import GIGABYTE, MAX_BYTES, MAX_ROWS, MAX_UNPACKED_BYTES
from core.importers.options import ColumnNames
from core.importers.report import RowOutcome as Outcome
from core.services.background.jobs import Job
from core.store.imports import PastImport
from dashboard.components.basics import attributes, badge, card, empty_state, notice, table
from dashboard.components.wording import count, link, moment, number
from dashboard.pages.data.frame import IMPORT, post_button, waiting_for
from dashboard.pages.data.questions import FIELD_NAMES
from dashboard.pages.data.transfer import MAX_UPLOAD_FILES
from dashboard.pages.data.uploads import Upload

FORMATS = (
    "CSV",
    "Excel",
    "Parquet",
    "Apple Health",
    "drip",
    "Natural Cycles",
    "Oura",
    "Fitbit",
    "iButton",
)
LIMITS = (
    f"Up to {MAX_BYTES // GIGABYTE} GB, {MAX_UNPACKED_BYTES // GIGABYTE} GB once unpacked, and {MAX_ROWS:,} rows. "
    f"Put more than {MAX_UPLOAD_FILES} files in a zip."
)


def drop_zone(unfinished: list[Upload]) -> html.Section:
    progress = [
        html.Progress(max="1", value="0", **attributes(aria_label="Upload")),
        html.Span("Uploading"),
    ]
    zone = html.Div(
        [
            html.H2("Drop files, a folder or a zip here"),
            html.P(
                "You will see what was understood before anything is stored.", className="muted"
            ),
            html.Button("Choose files", id="choose-files", className="button primary"),
            html.Div(progress, id="upload-progress", className="job", hidden=True),
            html.Div([badge(name) for name in FORMATS], className="row"),
            html.P(LIMITS, className="muted small"),
        ],
        id="drop-zone",
        **attributes(data_max_bytes=MAX_BYTES, data_max_files=MAX_UPLOAD_FILES, data_limits=LIMITS),
    )
    return html.Section([*map(_unfinished, unfinished), zone], className="card")


def _unfinished(upload: Upload) -> html.P:
    state = "is being imported" if upload.is_confirmed else "is uploaded but not yet imported"
    return notice([f"{upload.name} {state}. ", html.A("Open it", href=upload.url)], "info")


def history(imports: list[PastImport], shown: int, taking_back: Job | None) -> html.Section:
    """`imports` holds one more than are shown, if there are more."""
    if not imports:
        return card("Earlier imports", empty_state("Nothing has been imported yet"))
    state = None
    if taking_back and (taking_back.error or not taking_back.finished):
        state = (
            notice(taking_back.error, "danger") if taking_back.error else waiting_for(taking_back)
        )
    headers = [
        "No.",
        "When",
        "By",
        "Format",
        "Users",
        "New readings",
        "New entries",
        "Left out",
        "Actions",
    ]
    older = (
        html.A("Show older imports", href=link(IMPORT, shown=shown * 5))
        if len(imports) > shown
        else None
    )
    return card(
        "Earlier imports",
        state,
        table(headers, map(_row, imports[:shown]), numeric=range(4, 9)),
        older,
    )


def _row(past: PastImport) -> list:
    new = [past.count(Outcome.NEW, table=name) for name in ("readings", "entries")]
    left_out = past.count(Outcome.CONFLICTING, Outcome.UNREADABLE)
    action = (
        badge(f"Taken back {moment(past.taken_back_at)}")
        if past.taken_back_at
        else _take_back(past, *new)
    )
    numbers = [past.user_id or number(past.users), *map(number, (*new, left_out))]
    return [
        past.id,
        moment(past.made_at),
        past.account,
        ", ".join(past.formats),
        *numbers,
        action,
    ]


def _take_back(past: PastImport, readings: int, entries: int) -> html.Div:
    name = f"take-back-{past.id}"
    whose = f" of {past.user_id}" if past.user_id else ""
    warning = (
        f"This removes {count(readings, 'reading')} and {count(entries, 'entry', 'entries')}{whose}, "
        "except those that a later import in this list held too. "
        "If a later file had other values for them, or nothing new, import it again afterwards. "
        "Decisions stay on the record, and reviewed cycles whose data changes return to the queue."
    )
    buttons = [
        html.Button("Keep it", className="button", **attributes(data_closes="")),
        post_button("Take it back", f"/data/take-back/{past.id}", "danger"),
    ]
    body = [
        html.H2(f"Take back import {past.id}?"),
        html.P(warning),
        html.Div(buttons, className="row end"),
    ]
    dialog = html.Dialog(
        html.Div(body, className="stack"), id=name, **attributes(aria_label="Take back an import")
    )
    return html.Div(
        [html.Button("Take back", className="button small", **attributes(data_opens=name)), dialog]
    )


def mappings(saved: Mapping[str, ColumnNames]) -> html.Section | None:
    rows = [
        [
            name,
            "; ".join(
                f"{heading}: {FIELD_NAMES[field]}" for field, heading in columns.items() if heading
            ),
            post_button("Forget", link("/data/forget-mapping", name=name), "small"),
        ]
        for name, columns in saved.items()
    ]
    note = "Each applies to every table that has its headings."
    return (
        card("Saved mappings", table(["Name", "Columns", "Actions"], rows, numeric=[2]), note=note)
        if rows
        else None
    )
