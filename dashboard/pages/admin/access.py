"""The access log, searched."""

from typing import Any

from dash import html

from core.services.access import Access, Event, search_access
from core.types import Role
from dashboard.components import wording
from dashboard.components.basics import Tone, badge, card, empty_state, link, table
from dashboard.components.forms import Filters
from dashboard.pages.admin.frame import frame
from dashboard.web.site import Query, Site

PATH = "/admin/access"
EXPORT_LINK = "/data/export/access"
PAGE_ROWS = 50
MAX_PAGE_DIGITS = 9

SEARCH = Filters("access-search")

EVENTS: dict[str, str] = {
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
    Event.USER_CHANGE: "Goal or tags",
}


def register(site: Site) -> None:
    """Adds the Access log tab."""

    @site.page(PATH, Role.ADMIN, "Access log")
    def layout(query: Query) -> html.Div:
        text, event = query.get("q", "").strip(), query.get("event", "")
        digits = query.get("page", "")[:MAX_PAGE_DIGITS]
        page = int(digits) if digits.isdecimal() else 0
        # One row more than a page tells whether there are older ones.
        rows = search_access(site.store, text, event, PAGE_ROWS + 1, page * PAGE_ROWS)
        listed = card(
            "Access log",
            _search_form(text, event),
            _results(rows[:PAGE_ROWS]),
            _pager(text, event, page, has_older=len(rows) > PAGE_ROWS),
            note="Reviewers’ decisions are a table of their own, named audit, under Data.",
            actions=[html.A("Export all as CSV", href=EXPORT_LINK, className="button")],
        )
        return frame(PATH, listed)


def _search_form(text: str, event: str) -> html.Form:
    label = "Account, user, detail or date (2026-03-14)"
    return SEARCH.layout(
        PATH,
        SEARCH.text("q", label, text, inputProps={"type": "search"}, flex="1 1 320px", maw=320),
        SEARCH.select("event", "Event", {"": "All events", **EVENTS}, event),
        submit="Search",
    )


def _results(rows: list[Access]) -> html.Div:
    if not rows:
        return empty_state("Nothing matches", "Try fewer words, or all events.")
    return table(["When", "Account", "Event", "User", "Detail"], map(_row, rows))


def _row(row: Access) -> list[Any]:
    when = html.Span(wording.moment(row.made_at), className="nowrap")
    tone: Tone = "danger" if row.event == Event.FAILED_SIGN_IN else "plain"
    return [when, row.account, badge(EVENTS[row.event], tone), _users(row), row.detail]


def _users(row: Access) -> Any:
    if row.user_count > 1:
        return html.Span(wording.count(row.user_count, "user"), className="nowrap")
    if row.user_id:
        return link(row.user_id, wording.user_link(row.user_id), className="whole")
    return None


def _pager(text: str, event: str, page: int, has_older: bool) -> html.Div:
    def turn(label: str, to: int) -> Any:
        return link(label, wording.link(PATH, q=text, event=event, page=to), className="button")

    newer = turn("Newer", page - 1) if page > 0 else None
    older = turn("Older", page + 1) if has_older else None
    return html.Div([newer, older], className="row end")
