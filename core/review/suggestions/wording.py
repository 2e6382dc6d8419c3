"""Dates and spans as a clinician would say them."""

import datetime as dt


def on(date: dt.date) -> str:
    """A date without its year, such as "3 May"."""
    return f"{date.day} {date:%B}"


def during(first: dt.date, last: dt.date) -> str:
    """A span of dates with its preposition, such as "from 3 May to 5 May"."""
    return f"on {on(first)}" if first == last else f"from {on(first)} to {on(last)}"


def days(count: int) -> str:
    """A number of days, in the singular or the plural."""
    return "1 day" if count == 1 else f"{count} days"
