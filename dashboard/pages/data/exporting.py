"""The export tab: the queue's filters, and a download for each table."""

import json
from collections.abc import Mapping
from typing import Any

from dash import html
from flask import Response, request

from core.review.funnel import FUNNEL_LABELS
from core.services import Store
from core.services.analysis.failures import failures
from core.services.analysis.overview import pending_users
from core.services.exports import TABLES, CycleFilter, Export, export, named_user
from core.services.frozen import as_frozen, frozen_sets
from core.services.review.queue import counts
from core.types import Refusal, Role
from dashboard.components import basics
from dashboard.components.basics import attributes, card, notice, table
from dashboard.components.forms import Form, button, submit_button
from dashboard.components.review_words import FLAG_NAMES, STATUS_NAMES, SUGGESTION_NAMES
from dashboard.components.wording import count, link, number
from dashboard.pages.data.frame import EXPORT, frame
from dashboard.web.actions import Done, FieldRefusal, Values, beside
from dashboard.web.site import Query, Site, current_account

FORM = Form("export")
TITLES = {"training": "Training set", "audit": "Decisions", "access": "Access log"}
CORRECTED = "Entries that give the corrected cycles when they are imported again"
NAMED_FAILURES = 10
CHOICES: dict[str, tuple[str, Mapping[str, str]]] = {
    "status": ("Status", {"": "Any", "todo": "Not yet approved", **STATUS_NAMES}),
    "funnel": ("Inclusion", {"": "Any", "usable": "Usable", **FUNNEL_LABELS}),
    "flag": ("Flag", {"": "Any or none", **FLAG_NAMES}),
    "suggestion": (
        "Suggestion",
        {"": "Any or none", "any": "Any", "none": "None", **SUGGESTION_NAMES},
    ),
}
BOUNDS = {
    "min_length": "Length from, days",
    "max_length": "Length to, days",
    "min_density": "Density from, 0–1",
    "max_density": "Density to, 0–1",
    "min_ovulation_day": "Ovulation from day",
    "max_ovulation_day": "Ovulation to day",
    "min_luteal": "Luteal phase from, days",
    "max_luteal": "Luteal phase to, days",
}
MAX_DAYS = 100_000


def register(site: Site) -> None:
    """Adds the tab, its form and its downloads."""

    @site.page(EXPORT, Role.ADMIN, "Export")
    def layout(query: Query) -> html.Div:
        note = "Each is current when you download it, and each download is logged."
        form = FORM.layout(_filters_card(site.store, query), card("Tables", _tables(), note=note))
        return frame(EXPORT, form)

    @site.action(FORM, Role.ADMIN)
    def choose(values: Values) -> Done:
        # The access log is always whole.
        is_whole = values["table"] == "access"
        chosen = CycleFilter() if is_whole else _filter_from(site.store, values)
        given = chosen.model_dump(mode="json", exclude_defaults=True)
        if values["frozen"] and not is_whole:
            given["frozen"] = values["frozen"]
        if not values["table"]:
            return Done(go=link(EXPORT, **given))
        with beside("frozen"):  # a download could not show its refusal
            Export(values["table"], chosen, frozen=given.get("frozen"))
        address = f"{EXPORT}/{values['table']}.{values['format']}"
        return Done(download=link(address, **given, corrected=values["corrected"]))

    @site.route(f"{EXPORT}/<name>", Role.ADMIN)
    def table_file(name: str) -> Response:
        wanted = Export(
            name.removesuffix(".csv").removesuffix(".parquet"),
            _filter_from(site.store, request.args),
            corrected=request.args.get("corrected") == "1",
            parquet=name.endswith(".parquet"),
            frozen=request.args.get("frozen"),
        )
        exported = export(site.store, wanted, current_account().name)
        headers = {"Content-Disposition": f"attachment; filename={wanted.file_name}"}
        return Response(exported.pieces, mimetype=wanted.media_type, headers=headers)


def _filter_from(store: Store, values: Mapping[str, str]) -> CycleFilter:
    """The filter as it is typed. Anything wrong with it is refused beside its field."""
    given: dict[str, object] = {}
    with beside("frozen"):
        store = as_frozen(store, values.get("frozen"))
    for name in CHOICES:
        given[name] = values.get(name, "")
        with beside(name):
            CycleFilter.parse(given)
    if typed := values.get("of_user"):
        with beside("of_user"):
            given["of_user"] = named_user(store, typed).user_id
    bounds: dict[str, float] = {}
    for name in BOUNDS:
        if typed := values.get(name, "").strip():
            with beside(name):
                bounds[name] = _share(typed) if name.endswith("density") else _days(typed)
                if bounds[name] < bounds.get(name.replace("max_", "min_"), 0):
                    raise Refusal("This is below the number that it starts from.")
    return CycleFilter.parse(given | bounds)


def _share(typed: str) -> float:
    is_number = typed.replace(".", "", 1).isdecimal()
    if not is_number or float(typed) > 1:
        raise Refusal("Give a number from 0 to 1, with a point: 0.8.")
    return float(typed)


def _days(typed: str) -> int:
    if not typed.isdecimal() or float(typed) > MAX_DAYS:
        raise Refusal("Give a whole number of days, such as 28.")
    return int(typed)


def _filters_card(store: Store, query: Query) -> html.Section:
    errors, note = {}, None
    try:
        chosen = _filter_from(store, query)
        note = _how_many(as_frozen(store, query.get("frozen")), chosen)
    except FieldRefusal as refusal:
        errors[refusal.field_name] = str(refusal)
    choices = [
        FORM.select(name, label, options, query.get(name, ""), error=errors.get(name))
        for name, (label, options) in CHOICES.items()
    ]
    if sets := {each.name: f"Frozen: {each.name}" for each in frozen_sets(store)}:
        options, shown = {"": "As they are now", **sets}, query.get("frozen", "")
        choices.append(FORM.select("frozen", "Data", options, shown, error=errors.get("frozen")))
    user, *bounds = (
        FORM.text(name, label, query.get(name, ""), error=errors.get(name))
        for name, label in {"of_user": "User id", **BOUNDS}.items()
    )
    # It is the form's first button, so Enter counts and does not download.
    actions: list[Any] = [submit_button("Count the cycles", "plain")]
    if query:
        actions.insert(0, basics.link("Clear the filters", EXPORT, className="button quiet"))
    content = [
        html.Div([user, *choices], className="export-fields"),
        html.Div(bounds, className="export-fields bounds"),
        *_notices(store),
    ]
    return card("Which cycles", *content, note=note, actions=actions)


def _how_many(store: Store, chosen: CycleFilter) -> str:
    found = counts(store, chosen, "")
    everything = count(found.total, "cycle")
    if chosen == CycleFilter():
        return f"All {everything}"
    return f"{number(found.chosen)} of {everything}"


def _notices(store: Store) -> list[html.P]:
    notices = []
    if pending := pending_users(store):
        text = f"Still being analysed: {count(len(pending), 'user')}. A download waits for that."
        notices.append(notice(text, "info"))
    if failed := failures(store):
        named = [f"{each.user_id} ({each.stage})" for each in failed[:NAMED_FAILURES]]
        if len(failed) > NAMED_FAILURES:
            named.append(f"and {len(failed) - NAMED_FAILURES:,} more")
        text = "Left out of the tables that need her analysis or forecast, since it failed: "
        notices.append(notice(f"{text}{', '.join(named)}.", "warn"))
    return notices


def _tables() -> html.Div:
    rows = []
    for name, holds in TABLES.items():
        rows.append(_table_row(TITLES.get(name, name.capitalize()), holds, table=name))
        if name == "entries":
            rows.append(_table_row("Corrected entries", CORRECTED, table=name, corrected="1"))
    listed = table(["Table", "Holds", "Download"], rows, numeric=[2])
    return html.Div(listed, className="stacks-rows")


def _table_row(title: str, holds: str, **values: str) -> list[Any]:
    buttons = []
    for kind in ("CSV", "Parquet"):
        sent = json.dumps({**values, "format": kind.lower()})
        props = attributes(data_values=sent, aria_label=f"{title} as {kind}")
        buttons.append(button(kind, small=True, buttonProps={"type": "submit"}, **props))
    return [html.B(title), holds, html.Div(buttons, className="row end")]
