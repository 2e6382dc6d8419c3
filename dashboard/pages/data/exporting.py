"""The export tab: the queue's filters, and a download for each table."""

from dash import dcc, html
from flask import Response, request

from core.review.analysis import Unusable
from core.services.exports import TABLES
from core.store.queue import CycleFilter, counts
from core.types import Role
from dashboard.components.basics import attributes, card, field, notice, select, table
from dashboard.components.review_words import FLAG_NAMES, STATUS_NAMES, SUGGESTION_NAMES
from dashboard.components.wording import count, link, number
from dashboard.pages.data.frame import EXPORT, frame
from dashboard.pages.data.transfer import download
from dashboard.web.site import Query, Site, current_account

TITLES = {"training": "Training set", "audit": "Decisions", "access": "Access log"}
CHOICES = {
    "status": ("Status", {"": "Any", "todo": "Not yet approved", **STATUS_NAMES}),
    "funnel": (
        "Inclusion",
        {
            "": "Any",
            "usable": "Usable",
            Unusable.INCOMPLETE: "Incomplete",
            Unusable.HARDWARE_FAULT: "Hardware fault",
            Unusable.LENGTH: "Too short or too long",
            Unusable.EXCLUDED: "Excluded by a reviewer",
        },
    ),
    "flag": ("Flag", {"": "Any or none", **FLAG_NAMES}),
    "suggestion": (
        "Suggestion",
        {"": "Any or none", "any": "Any", "none": "None", **SUGGESTION_NAMES},
    ),
}
TYPED = {
    "of_user": "User id",
    "min_length": "Length from, days",
    "max_length": "Length to, days",
    "min_density": "Density from, 0–1",
    "max_density": "Density to, 0–1",
    "min_ovulation_day": "Ovulation from day",
    "max_ovulation_day": "Ovulation to day",
    "min_luteal": "Luteal phase from, days",
    "max_luteal": "Luteal phase to, days",
}


def filter_form(given: dict) -> html.Form:
    controls = [
        field(label, select(names, given.get(name, ""), name=name))
        for name, (label, names) in CHOICES.items()
    ]
    controls += [
        field(label, dcc.Input(name=name, value=str(given.get(name, "")), autoComplete="off"))
        for name, label in TYPED.items()
    ]
    return html.Form(controls, action=EXPORT, id="export-filters", className="row bottom")


def downloads(given: dict) -> html.Table:
    def row(title: str, holds: str, name: str, query: dict) -> list:
        links = [
            html.A(
                kind,
                href=link(f"{EXPORT}/{name}.{kind.lower()}", **query),
                className="button small",
                **attributes(aria_label=f"{title} as {kind}"),
            )
            for kind in ("CSV", "Parquet")
        ]
        return [html.B(title), holds, html.Div(links, className="row end")]

    rows = []
    for name, holds in TABLES.items():
        rows.append(
            row(TITLES.get(name, name.capitalize()), holds, name, {} if name == "access" else given)
        )
        if name == "entries":
            holds = "Entries that give the corrected cycles when they are imported again"
            rows.append(row("Corrected entries", holds, name, {**given, "corrected": 1}))
    return table(["Table", "Holds", "Download"], rows, numeric=[2])


def register(site: Site) -> None:
    @site.page(EXPORT, Role.ADMIN, "Export")
    def layout(query: Query) -> html.Div:
        chosen = CycleFilter.parse(query)
        given = chosen.model_dump(mode="json", exclude_defaults=True, exclude={"order"})
        found = counts(site.store, chosen, "")
        note = (
            f"{number(found.chosen)} of {count(found.total, 'cycle')}"
            if given
            else f"All {count(found.total, 'cycle')}"
        )
        waiting = f"Still being analysed: {count(found.pending_users, 'user')}. A download waits for that."
        clear = (
            [html.A("Clear the filters", href=EXPORT, className="button quiet")] if given else []
        )
        pending = notice(waiting, "info") if found.pending_users else None
        return frame(
            EXPORT,
            card("Which cycles", filter_form(given), pending, note=note, actions=clear),
            card(
                "Tables",
                downloads(given),
                note="Each is current when you download it, and each download is logged.",
            ),
        )

    @site.route(f"{EXPORT}/<name>", Role.ADMIN)
    def table_file(name: str) -> Response:
        return download(site.store, name, request.args, current_account().name)
