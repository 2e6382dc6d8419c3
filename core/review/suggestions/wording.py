"""Dates and spans as a clinician would say them."""

import datetime as dt


def on(date: dt.date) -> str:
    return f"{date.day} {date:%B}"


def during(first: dt.date, last: dt.date) -> str:
    return f"on {on(first)}" if first == last else f"from {on(first)} to {on(last)}"


def days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"
