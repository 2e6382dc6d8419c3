"""The list of users. Its search, filter, order and page are in its address."""

from collections import Counter
from operator import itemgetter
from typing import Any

from dash import html

from core.review.findings import completed_years
from core.services import Store
from core.services.analysis.overview import ListedUser, UserStatus, listed_users
from core.services.background.jobs import JobKind
from dashboard.components.basics import (
    Tone,
    empty_state,
    link,
    no_users,
    page,
    page_header,
    redraw_after,
)
from dashboard.components.forms import Filters
from dashboard.components.grid import column, grid, link_column
from dashboard.components.wording import count, user_link
from dashboard.web.site import Query

PAGE_USERS = 25
MAX_PAGE_DIGITS = 9
FILTERS = Filters("user")
STATUSES: dict[str, tuple[str, Tone]] = {
    UserStatus.FAILED: ("Analysis failed", "danger"),
    UserStatus.PENDING: ("Analysis pending", "info"),
    UserStatus.NO_CYCLE: ("No cycle yet", "plain"),
    UserStatus.SECOND_LOOK: ("Second look", "info"),
    UserStatus.SUGGESTED: ("Has suggestions", "suggested"),
    UserStatus.TO_REVIEW: ("To review", "plain"),
    UserStatus.APPROVED: ("All approved", "good"),
}
# Its functions are in assets/users.js.
AS_DAY: dict[str, Any] = {
    "valueFormatter": {"function": "isoDay(params.value)"},
    "cellDataType": False,
}
LARGEST_FIRST: dict[str, Any] = {"numeric": True, "sortingOrder": ["desc", "asc"]}
# A row is a list in this order. With names, thousands of rows would take twice as long to arrive.
CELLS = (
    *("user_id", "href", "status", "failure", "age", "cycles", "median_length"),
    *("first_start", "last_day", "unapproved", "suggested"),
)
PLACE = {name: str(place) for place, name in enumerate(CELLS)}
AS_BADGE: dict[str, Any] = {
    "cellRenderer": "UserStatus",
    "cellRendererParams": {"tones": dict(STATUSES.values())},
}
COLUMNS = [
    link_column("user_id", "User", PLACE["href"], minWidth=110, cellDataType=False),
    column("status", "Status", **AS_BADGE, tooltipField=PLACE["failure"], minWidth=140),
    column("age", "Age", **LARGEST_FIRST, flex=0.5, minWidth=60),
    column("cycles", "Cycles", **LARGEST_FIRST, flex=0.5, minWidth=75),
    column("median_length", "Median length, days", **LARGEST_FIRST, minWidth=140),
    column("first_start", "First start", **LARGEST_FIRST, **AS_DAY, minWidth=110),
    column("last_day", "Last recorded", **LARGEST_FIRST, **AS_DAY, minWidth=115),
    column("unapproved", "To review", **LARGEST_FIRST, minWidth=95),
    column("suggested", "With a suggestion", **LARGEST_FIRST, minWidth=140),
]


def listing(store: Store, query: Query, may_import: bool) -> html.Div:
    """The page /users."""
    everyone = listed_users(store)
    if not everyone:
        return page(page_header("Users"), no_users(may_import))
    search = query.get("search", "").strip()
    status = query["status"] if query.get("status") in STATUSES else ""
    matching = [user for user in everyone if search.casefold() in user.user_id.casefold()]
    found = [user for user in matching if status in ("", user.status)]
    subtitle = count(len(everyone), "user")
    if search or status:
        subtitle = f"{len(found):,} of {subtitle}"
    is_waiting = any(user.status is UserStatus.PENDING for user in everyone)
    return page(
        page_header("Users", subtitle, [_filters(query, search, status, matching)]),
        _grid(found, query) if found else _no_match(),
        redraw_after(JobKind.ANALYSIS) if is_waiting else None,
    )


def _filters(query: Query, search: str, status: str, matching: list[ListedUser]) -> html.Form:
    counts = Counter(user.status.value for user in matching)
    options = {value: f"{name} ({counts[value]:,})" for value, (name, _) in STATUSES.items()}
    return FILTERS.layout(
        "/users",
        FILTERS.select("status", "Status", {"": "Any", **options}, status),
        FILTERS.text("search", "Search users", search, placeholder="Part of an id"),
        submit="Search",
        sort=query.get("sort", ""),
        order=query.get("order", ""),
    )


def _grid(users: list[ListedUser], query: Query) -> html.Div:
    direction = "desc" if query.get("order") == "down" else "asc"
    columns = [each | {"colId": each["field"], "field": PLACE[each["field"]]} for each in COLUMNS]
    for each in columns:
        if each["colId"] == query.get("sort"):
            each["initialSort"] = direction
    asked = query.get("page", "")[:MAX_PAGE_DIGITS]
    page_index = max(int(asked) - 1, 0) if asked.isdecimal() else 0
    options = {
        "pagination": True,
        "paginationPageSize": PAGE_USERS,
        "paginationPageSizeSelector": False,
        "suppressPaginationPanel": len(users) <= PAGE_USERS,
        "suppressMultiSort": True,
        "enableBrowserTooltips": True,
        "initialState": {"pagination": {"page": page_index}, "partialColumnState": True},
    }
    return grid("user-list", columns, [_row(user) for user in users], options=options)


def _row(user: ListedUser) -> tuple:
    status, _ = STATUSES[user.status]
    shown = {"href": user_link(user.user_id), "status": status, "age": completed_years(user.age)}
    return itemgetter(*CELLS)(vars(user) | shown)


def _no_match() -> html.Div:
    show_all = link("Show all users", "/users", className="button")
    return empty_state("No user matches", action=show_all)
