"""Dates, numbers and links, written one way on every screen."""

import datetime as dt
from urllib.parse import quote, urlencode

UNKNOWN = "–"


def day(date: dt.date | None, year: bool = True) -> str:
    """3 Mar 2026, which no country misreads."""
    if date is None:
        return UNKNOWN
    return f"{date.day} {date:%b %Y}" if year else f"{date.day} {date:%b}"


def days(first: dt.date, last: dt.date) -> str:
    return (
        day(first) if first == last else f"{day(first, year=first.year != last.year)} – {day(last)}"
    )


def moment(utc: dt.datetime) -> str:
    """In the server's time zone, which is taken to be the clinic's."""
    local = utc.replace(tzinfo=dt.UTC).astimezone()
    return f"{day(local)}, {local:%H:%M}"


def number(value: float | None, decimals: int = 0) -> str:
    return (
        UNKNOWN if value is None or value != value else f"{value:,.{decimals}f}".replace("-", "−")
    )


def percent(share: float | None, decimals: int = 0) -> str:
    return UNKNOWN if share is None or share != share else f"{share:.{decimals}%}"


def count(how_many: int, noun: str, plural: str = "") -> str:
    return f"{how_many:,} {noun if how_many == 1 else plural or noun + 's'}"


def link(path: str, **query: object) -> str:
    """Parameters that are None or empty are left out."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def user_link(user_id: str) -> str:
    """Browsers drop the path segments . and .., so those ids go in the query."""
    return (
        f"/users/{quote(user_id, safe='')}" if user_id.strip(".") else link("/users", user=user_id)
    )


def cycle_link(user_id: str, start: dt.date | None = None) -> str:
    return link("/review", user=user_id, start=start, of_user=user_id, status="all", order="user")
