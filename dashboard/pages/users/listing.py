"""The searchable, sortable list. All that it shows is in its URL."""

from collections.abc import Callable
from math import ceil
from typing import Any

from dash import dcc, html

from core.store.database import Store
from core.store.directory import PAGE_USERS, Listed, listed, matching
from dashboard.components.basics import (
    attributes,
    badge,
    empty_state,
    no_users,
    page,
    page_header,
    table,
)
from dashboard.components.wording import UNKNOWN, count, day, link, number, user_link
from dashboard.web.site import Query

COLUMNS = {
    "user_id": "User",
    "age": "Age",
    "cycles": "Cycles",
    "median_length": "Median length, days",
    "first_start": "First start",
    "last_day": "Last recorded",
    "unapproved": "Cycles to review",
    "suggested": "With a suggestion",
}


def listing(store: Store, query: Query, may_import: bool) -> html.Div:
    search, descending = query.get("search", "").strip(), query.get("order") == "down"
    sort = query["sort"] if query.get("sort") in COLUMNS else "user_id"
    total = matching(store, search)
    pages = max(ceil(total / PAGE_USERS), 1)
    asked = query.get("page", "")[:9]
    current = min(max(int(asked), 1), pages) if asked.isdecimal() else 1

    def href(**changes: object) -> str:
        return link(
            "/users",
            **{"search": search, "sort": sort, "order": "down" if descending else "", **changes},
        )

    found = f"{count(total, 'user')} with “{search}” in the id" if search else count(total, "user")
    header = page_header("Users", found, [_search_form(search, sort, descending)])
    if not total:
        return page(header, _no_match() if search else no_users(may_import))
    headers = [_heading(column, sort, descending, href) for column in COLUMNS]
    rows = table(
        headers,
        map(_row, listed(store, search, sort, descending, current)),
        numeric=range(1, len(COLUMNS)),
    )
    return page(header, html.Div(rows, className="card user-list"), _pager(current, pages, href))


def _search_form(search: str, sort: str, descending: bool) -> html.Form:
    box = dcc.Input(
        id="user-search", name="search", value=search, type="search", placeholder="Part of an id"
    )
    kept = [dcc.Input(type="hidden", name="sort", value=sort)]
    kept += [dcc.Input(type="hidden", name="order", value="down")] if descending else []
    label = html.Label(
        [html.Span("Search users", className="visually-hidden"), box], className="field"
    )
    button = html.Button("Search", className="button")
    return html.Form(
        [label, button, html.Div(kept, hidden=True)],
        action="/users",
        role="search",
        className="row",
    )


def _no_match() -> html.Div:
    return empty_state(
        "No user matches", None, html.A("Show all users", href="/users", className="button")
    )


def _heading(column: str, sort: str, descending: bool, href: Callable[..., str]) -> html.A:
    """A first click puts ids in order, and the largest or latest of anything else on top."""
    chosen = column == sort
    down = not descending if chosen else column != "user_id"
    text = COLUMNS[column] + ((" ↓" if descending else " ↑") if chosen else "")
    return html.A(
        text,
        href=href(sort=column, order="down" if down else ""),
        className="sorted" if chosen else "",
    )


def _row(user: Listed) -> list[Any]:
    name = html.A(user.user_id, href=user_link(user.user_id))
    if user.pending:
        return [name, number(user.age), *[UNKNOWN] * 5, badge("Analysis pending", "info")]
    length = UNKNOWN if user.median_length is None else f"{user.median_length:g}"
    counts = [number(cycles or None) for cycles in (user.unapproved, user.suggested)]
    return [
        name,
        number(user.age),
        user.cycles,
        length,
        day(user.first_start),
        day(user.last_day),
        *counts,
    ]


def _pager(current: int, pages: int, href: Callable[..., str]) -> html.Nav | None:
    def step(text: str, to: int) -> html.A | html.Button:
        if 1 <= to <= pages:
            return html.A(text, href=href(page=to), className="button")
        return html.Button(text, disabled=True, className="button")

    parts = [html.Span(f"Page {current:,} of {pages:,}", className="muted")]
    buttons = [step("Previous", current - 1), step("Next", current + 1)]
    return (
        html.Nav([*parts, *buttons], className="row end", **attributes(aria_label="Pages"))
        if pages > 1
        else None
    )
