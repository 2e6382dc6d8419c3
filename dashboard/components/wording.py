"""Dates, numbers and links, written one way on every screen."""

import datetime as dt
import math
from urllib.parse import quote, urlencode

UNKNOWN = "–"


def day(date: dt.date | None, year: bool = True) -> str:
    """Writes a date as 3 Mar 2026, which no country misreads."""
    if date is None:
        return UNKNOWN
    return f"{date.day} {date:%b %Y}" if year else f"{date.day} {date:%b}"


def days(first: dt.date, last: dt.date) -> str:
    """Writes a span of dates, naming the year once if both ends share it."""
    if first == last:
        return day(first)
    return f"{day(first, year=first.year != last.year)} – {day(last)}"


def moment(utc: dt.datetime) -> str:
    """Writes a UTC time in the server's time zone, which is taken to be the clinic's."""
    local = utc.replace(tzinfo=dt.UTC).astimezone()
    return f"{day(local)}, {local:%H:%M}"


def number(value: float | None, decimals: int = 0) -> str:
    """Writes a number with thousands separated and a true minus sign."""
    if value is None or math.isnan(value):
        return UNKNOWN
    return f"{value:,.{decimals}f}".replace("-", "−")


def percent(share: float | None, decimals: int = 0) -> str:
    """Writes a share from 0 to 1 as a percentage."""
    if share is None or math.isnan(share):
        return UNKNOWN
    return f"{share:.{decimals}%}"


def count(how_many: int, noun: str, plural: str = "") -> str:
    """Writes a number with its noun: 1 cycle, 2 cycles."""
    word = noun if how_many == 1 else (plural or f"{noun}s")
    return f"{how_many:,} {word}"


def link(path: str, **query: object) -> str:
    """Returns an address with a query, which leaves out values that are None or empty."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def user_link(user_id: str) -> str:
    """Returns the address of a user's page."""
    if not user_id.strip("."):  # browsers drop the path segments . and ..
        return link("/users", user=user_id)
    return f"/users/{quote(user_id, safe='')}"


def cycle_link(user_id: str, start: dt.date | None = None) -> str:
    """Returns the address of the workbench on one user's cycles."""
    return link("/review", user=user_id, start=start, of_user=user_id, status="all", order="user")
