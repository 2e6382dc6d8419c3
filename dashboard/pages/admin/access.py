"""The access log, searched."""

from dash import dcc, html

from core.store.access import Access, Event, search_access
from core.types import Role
from dashboard.components.basics import badge, card, empty_state, field, table, tabs
from dashboard.components.wording import link, moment, user_link
from dashboard.pages.admin.frame import frame
from dashboard.web.site import Query, Site

PATH = "/admin/access"
PAGE_ROWS = 50
EXPORT_LINK = "/data/export/access"

EVENTS = {
    Event.SIGN_IN: "Sign-in",
    Event.FAILED_SIGN_IN: "Failed sign-in",
    Event.SIGN_OUT: "Sign-out",
    Event.OPEN_USER: "Opened a user",
    Event.IMPORT: "Import",
    Event.EXPORT: "Export",
    Event.ERASE: "Erasure",
    Event.MODEL_CHANGE: "Model change",
    Event.ACCOUNT_CHANGE: "Account change",
    Event.BACKUP: "Backup",
    Event.RESTORE: "Restore",
}


def access_row(row: Access) -> list:
    event = badge(
        EVENTS[Event(row.event)], "danger" if row.event == Event.FAILED_SIGN_IN else "plain"
    )
    user = (
        html.A(row.user_id, href=user_link(row.user_id), className="whole") if row.user_id else None
    )
    return [
        html.Span(moment(row.made_at), className="nowrap"),
        row.account,
        event,
        user,
        row.detail,
    ]


def filters(text: str, event: str) -> list:
    search = [
        field(
            "Account, user, detail or date (2026-03-14)", dcc.Input(text, name="q", type="search")
        ),
        dcc.Input(event, name="event", type="hidden"),
        html.Button("Search", className="button"),
    ]
    links = {
        link(PATH, q=text, event=value): name for value, name in [("", "All"), *EVENTS.items()]
    }
    form = html.Form(search, action=PATH, method="get", className="row bottom", role="search")
    return [form, tabs("Events", links, link(PATH, q=text, event=event))]


def results(rows: list[Access], text: str, event: str, page: int) -> list:
    """`rows` holds one more than a page when there are older ones."""
    if not rows:
        return [empty_state("Nothing matches", "Try fewer words, or all events.")]
    turns = [("Newer", page - 1)] * (page > 0) + [("Older", page + 1)] * (len(rows) > PAGE_ROWS)
    pager = [
        html.A(name, href=link(PATH, q=text, event=event, page=to), className="button")
        for name, to in turns
    ]
    listed = table(
        ["When", "Account", "Event", "User", "Detail"], map(access_row, rows[:PAGE_ROWS])
    )
    return [listed, html.Div(pager, className="row end")]


def register(site: Site) -> None:
    @site.page(PATH, Role.ADMIN, "Access log")
    def layout(query: Query) -> html.Div:
        text, event, number = (
            query.get("q", "").strip(),
            query.get("event", ""),
            query.get("page", "")[:9],
        )
        page = int(number) if number.isdecimal() else 0
        rows = search_access(site.store, text, event, PAGE_ROWS + 1, page * PAGE_ROWS)
        export = html.A("Export all as CSV", href=EXPORT_LINK, className="button")
        note = "Reviewers’ decisions are a table of their own, named audit, under Data."
        listed = card(
            "Access log",
            *filters(text, event),
            *results(rows, text, event, page),
            note=note,
            actions=[export],
        )
        return frame(PATH, listed)
