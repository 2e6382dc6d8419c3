"""The form for what a file does not say: whose it is, its time zone, its dates and its text."""

import datetime as dt
from dataclasses import replace
from typing import Any

from dash import html

from core.importers.cells import user_id, zones
from core.importers.options import DateOrder, Options, Question, TableTop
from core.importers.report import ImportReport
from core.types import Source
from dashboard.components.basics import card
from dashboard.components.forms import submit_button
from dashboard.figures.curves import SOURCE_NAMES
from dashboard.pages.data import mapping
from dashboard.pages.data.mapping import ANSWERS
from dashboard.pages.data.uploads import ImportPreview
from dashboard.web.actions import FieldRefusal, Values

HEADER_CHOICES = 25
HEADER_CHARACTERS = 50
ORDERS = {
    "": "As the dates show",
    DateOrder.DAY_FIRST: "Day first",
    DateOrder.MONTH_FIRST: "Month first",
}
ENCODINGS = {
    "": "Unicode or Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac_roman": "Western, from an old Mac",
    "cp850": "Western, from DOS",
}


def fields(preview: ImportPreview) -> html.Section:
    """Returns the card with all that a person can answer, with what was asked for at its top."""
    options, result = preview.options, preview.job.result
    asked = result.option if isinstance(result, Question) else None
    top, words = mapping.mapped_table(preview), mapping.word_fields(preview)
    parts: dict[str, list[Any]] = {
        "general": [html.H3("About the files"), html.Div(_general(preview, top), className="grid")],
        "columns": [html.H3("What each column holds"), mapping.column_fields(top)] if top else [],
        "words": [html.H3("What its words mean"), words] if words else [],
    }
    first = parts.pop(asked, []) if asked else []
    name = ANSWERS.text("save_as", "Save this mapping for later files as", options.save_as or "")
    is_report = isinstance(result, ImportReport)
    submit = submit_button("Read again", "plain") if is_report else submit_button("Continue")
    last = html.Div([name if top or words else None, submit], className="fields")
    return card("How to read it", *first, *(each for part in parts.values() for each in part), last)


def options_from(values: Values, preview: ImportPreview) -> Options:
    """The options that the form says. Another header or encoding starts the mapping afresh."""
    before = preview.options
    row = values["header_row"]
    options = replace(
        before,
        user=_user(values["user"].strip()),
        timezone=zones().get(values["timezone"].lower()),
        date_order=next((each for each in DateOrder if each == values["date_order"]), None),
        source=next((each for each in Source if each == values["source"]), None),
        encoding=values["encoding"] or None,
        header_row=int(row) if row.isdecimal() else None,
        day_one=_day_one(values["day_one"]),
        save_as=values["save_as"].strip() or None,
        overrule=bool(values["overrule"]),
    )
    if (options.encoding, options.header_row) != (before.encoding, before.header_row):
        return replace(options, columns={}, words={})
    columns, words = mapping.columns_from(values, preview), mapping.words_from(values, preview)
    return replace(options, columns=columns, words=words)


def _general(preview: ImportPreview, top: TableTop | None) -> list[Any]:
    options, result = preview.options, preview.job.result
    questions = result.unread_files if isinstance(result, ImportReport) else [result]
    asked = {each.option for each in questions if isinstance(each, Question)}
    zone_names = {"": "Not given", **{name: name for name in sorted(zones().values())}}
    sources = {"": "As the file shows", **{str(each): SOURCE_NAMES[each] for each in Source}}
    orders = {str(order): name for order, name in ORDERS.items()}
    user = options.user or ""
    hint = "Never her name"
    controls: list[Any] = [
        ANSWERS.text("user", "User id, if the file has none", user, placeholder=hint),
        ANSWERS.select(
            "timezone", "Her time zone", zone_names, options.timezone or "", searchable=True
        ),
        ANSWERS.select("date_order", "Date order", orders, options.date_order or ""),
        ANSWERS.select("source", "Kind of temperature", sources, options.source or ""),
        ANSWERS.select("encoding", "Encoding of the text", ENCODINGS, options.encoding or ""),
    ]
    if top or options.header_row:
        rows = _header_choices(top)
        controls.append(ANSWERS.select("header_row", "Header", rows, str(options.header_row)))
    if options.day_one or "day_one" in asked:
        controls.insert(0, ANSWERS.date("day_one", "Date of day 1", str(options.day_one or "")))
    if options.overrule or "overrule" in asked:
        label = "It is hers, and its rows are to count"
        controls.insert(0, ANSWERS.checkbox("overrule", label, options.overrule))
    return controls


def _header_choices(top: TableTop | None) -> dict[str, str]:
    rows = [*top.above, top.header, *top.sample[:HEADER_CHOICES]] if top else []
    choices = {"": "The likeliest row"}
    for number, row in enumerate(rows, start=1):
        if text := ", ".join(filter(str.strip, row)):
            choices[str(number)] = f"Row {number}: {text[:HEADER_CHARACTERS]}"
    return choices


def _user(text: str) -> str | None:
    try:
        return user_id(text) if text else None
    except ValueError as error:
        raise FieldRefusal("user", f"That {error}.") from None


def _day_one(text: str) -> dt.date | None:
    try:
        return dt.date.fromisoformat(text) if text else None
    except ValueError:
        raise FieldRefusal("day_one", "That is not a date.") from None
