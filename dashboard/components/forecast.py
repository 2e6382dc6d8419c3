"""One user's forecast and the models' record for her, for her page and her report."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from dash import html

from core.services.outlook import ModelRecord, Outlook
from dashboard.components.basics import badge, card, empty_state, notice, table
from dashboard.components.review_words import MODEL_NAMES
from dashboard.components.wording import day, days, number, percent


def forecast_card(outlook: Outlook | None) -> html.Section:
    if outlook is None:
        return card("Forecast", empty_state("No cycle yet", "A forecast needs a logged start of menstruation."))
    facts = [html.Div([html.Dt(name), html.Dd(value)]) for name, value in _facts(outlook)]
    return card(
        f"Forecast for {day(outlook.as_of)}",
        notice(_cannot_tell(outlook), "warn") if outlook.cannot_tell else None,
        html.Dl(facts, className="forecast-facts"),
        html.P([html.Strong(outlook.warning), f" {outlook.training_note}"], className="muted small"),
        note=f"By the recommended forecaster. Her last logged start was on {day(outlook.cycle_start)}",
    )


def records_card(records: Sequence[ModelRecord]) -> html.Section:
    title = "Each model’s record for her"
    scored = [record for record in records if not record.note]
    if not scored:
        return card(title, empty_state("Nothing to score yet", "It takes a cycle with a known day of ovulation."))
    headers = ["Model", "Cycles", "Error 5 days ahead", "Brier score", "Free days", "Wrongly free"]
    rows = [
        [
            MODEL_NAMES[record.model],
            record.cycles,
            number(record.error_days, 1),
            number(record.brier, 3),
            percent(record.free_share),
            badge(str(record.wrongly_free_days), "danger") if record.wrongly_free_days else "0",
        ]
        for record in scored
    ]
    unscored = [
        html.P(f"{', '.join(MODEL_NAMES[each.model] for each in alike)}: {note}.", className="muted small")
        for note, alike in groupby(records, key=lambda record: record.note)
        if note
    ]
    note = "Errors in days, against the day that a reviewer set or else the algorithm’s estimate"
    return card(title, table(headers, rows, range(1, 6)), *unscored, note=note)


def _cannot_tell(outlook: Outlook) -> str:
    last = f" Her last temperature is from {day(outlook.last_data)}." if outlook.last_data else ""
    return f"Cannot tell whether today is free: {outlook.cannot_tell}.{last * (outlook.last_data != outlook.as_of)}"


def _facts(outlook: Outlook) -> list[tuple[str, Any]]:
    facts: list[tuple[str, Any]] = [
        ("To avoid pregnancy", "Counts as fertile" if outlook.fertile_avoid else "Free day"),
        ("To conceive", "Likely fertile" if outlook.fertile_conceive else "Not named"),
    ]
    if outlook.p_fertile is not None:
        facts += [
            ("Fertile today, if she ovulates", percent(outlook.p_fertile)),
            ("Ovulation is over", percent(outlook.p_over)),
            ("Chance of conception today", percent(outlook.p_conception)),
        ]
    if outlook.ovulation_date and outlook.interval:
        when = "" if outlook.last_data == outlook.as_of else f", as forecast on {day(outlook.last_data, year=False)}"
        interval = html.Span(f"80%: {days(*outlook.interval)}", className="muted small")
        facts.append((f"Ovulation{when}", [day(outlook.ovulation_date, year=False), interval]))
    return facts
