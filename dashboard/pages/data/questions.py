"""The form for what a file does not say: whose it is, its time zone, its date order and its columns."""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import dcc, html

from core.importers.cells import zones
from core.importers.options import ColumnNames, DateOrder, Field, Question
from core.importers.plain.headings import candidates
from core.importers.report import Report
from dashboard.components.basics import card, field, select
from dashboard.figures.curves import SOURCE_NAMES
from dashboard.pages.data.uploads import Upload

FIELD_NAMES: dict[str, str] = {
    Field.USER: "User id",
    Field.TIMESTAMP: "Date and time",
    Field.DATE: "Date",
    Field.TIME: "Time of day",
    Field.UTC_OFFSET: "Offset from UTC",
    Field.TEMPERATURE: "Temperature",
    Field.UNIT: "Unit (°C or °F)",
    Field.SOURCE: "Where it was taken",
    Field.DISTURBED: "Disturbed",
    Field.KIND: "Kind of entry",
    "menstruation": "Bleeding",
    "spotting": "Spotting",
    "intercourse": "Intercourse",
    "lh_positive": "LH test",
    "pregnancy_positive": "Pregnancy test",
    "illness": "Illness",
    Field.AGE: "Age",
    Field.HEIGHT: "Height, cm",
    Field.WEIGHT: "Weight, kg",
    Field.TIMEZONE: "Time zone",
}
ORDER_NAMES = {
    "": "As the dates show",
    DateOrder.DAY_FIRST: "Day first",
    DateOrder.MONTH_FIRST: "Month first",
}


def form(upload: Upload) -> html.Section:
    options, result = upload.options, upload.job.result
    asked = result.option if isinstance(result, Question) else ""

    def text(name: str, value: str | None, **props: Any) -> dcc.Input:
        is_asked = name == asked
        return dcc.Input(
            name=name,
            value=value or "",
            autoFocus=is_asked,
            required=is_asked,
            autoComplete="off",
            **props,
        )

    order = select(
        ORDER_NAMES, options.date_order or "", name="date_order", autoFocus=asked == "date_order"
    )
    sources = {
        "": "As the file shows",
        **{str(source): name for source, name in SOURCE_NAMES.items()},
    }
    controls = [
        field(
            "User id, if the file has none",
            text("user", options.user, placeholder="A pseudonym, never her name"),
        ),
        field(
            "Her time zone",
            text("timezone", options.timezone, list="zones", placeholder="Europe/Berlin"),
        ),
        field("Date order", order),
        field("Kind of temperature", select(sources, options.source or "", name="source")),
    ]
    names = html.Datalist(
        [html.Option(value=name) for name in sorted(zones().values())], id="zones"
    )
    button = html.Button(
        "Read again" if not asked else "Continue", className=f"button {'primary' if asked else ''}"
    )
    mapping = _mapping(
        upload, text("mapping_name", upload.mapping_name), is_open=asked == "columns"
    )
    children = [html.Div(controls, className="grid"), names, mapping, html.Div(button)]
    return card(
        "How to read it",
        html.Form(children, action=f"{upload.url}/preview", method="post", className="stack"),
    )


def _mapping(upload: Upload, name: dcc.Input, is_open: bool) -> html.Details | None:
    headings, columns = _mappable(upload)
    fields = {heading: str(each) for each, heading in columns.items()}
    choices = [
        field(
            heading,
            select(
                {"": "Not read", **FIELD_NAMES}, fields.get(heading, ""), name=f"column-{position}"
            ),
        )
        for position, heading in enumerate(headings)
        if heading
    ]
    body = [
        html.Div(choices, className="grid"),
        field("Save this mapping for later files as", name),
    ]
    details = [html.Summary("What each column holds"), html.Div(body, className="stack")]
    return html.Details(details, open=is_open or bool(upload.options.columns)) if choices else None


def _mappable(upload: Upload) -> tuple[Sequence[str], ColumnNames]:
    """The headings of the table that was asked about, or else of the first dated one, and how they are read now."""
    result = upload.job.result
    if isinstance(result, Report):
        plain = sorted(
            (each for each in result.files if each.headings),
            key=lambda each: each.date_field is None,
        )
        return (plain[0].headings, plain[0].columns) if plain else ((), {})
    headings, chosen = getattr(result, "headings", ()), upload.options.columns
    guessed = {
        each: heading
        for heading in headings
        if heading not in chosen.values()
        for each in candidates(heading)
    }
    return headings, {**guessed, **chosen}


def columns_from(values: Mapping[str, str], upload: Upload) -> ColumnNames:
    """Only a change makes a mapping. A recognised column that she sets to "Not read" has to be said to be so."""
    headings, before = _mappable(upload)
    if not headings:
        return upload.options.columns
    picked = (
        (values.get(f"column-{position}", ""), heading) for position, heading in enumerate(headings)
    )
    after = {Field(each): heading for each, heading in picked if each in FIELD_NAMES}
    was_asked = getattr(upload.job.result, "option", "") == "columns"
    if after == {each: heading for each, heading in before.items() if heading} and not (
        was_asked or upload.mapping_name
    ):
        return upload.options.columns
    unread = [heading for heading in headings if heading not in after.values()]
    return {**{each: "" for heading in unread for each in candidates(heading)}, **after}
