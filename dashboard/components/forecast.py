"""One user's forecast and the models' record for her, for her page and her report."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from dash import html

from core.models.registry import model_label
from core.services.analysis.today import ModelRecord, TodaysForecast
from dashboard.components.basics import badge, card, empty_state, notice, table
from dashboard.components.wording import day, days, number, percent


def forecast_card(forecast: TodaysForecast | None) -> html.Section:
    if forecast is None:
        return card(
            "Forecast",
            empty_state("No cycle yet", "A forecast needs a logged start of menstruation."),
        )
    facts = [html.Div([html.Dt(name), html.Dd(value)]) for name, value in _facts(forecast)]
    return card(
        f"Forecast for {day(forecast.as_of)}",
        notice(_cannot_tell(forecast), "warn") if forecast.cannot_tell else None,
        html.Dl(facts, className="forecast-facts"),
        html.P(
            [html.Strong(forecast.warning), f" {forecast.training_note}"], className="muted small"
        ),
        note=f"By the recommended forecaster. Her last logged start was on {day(forecast.cycle_start)}",
    )


def records_card(records: Sequence[ModelRecord]) -> html.Section:
    title = "Each model’s record for her"
    scored = [record for record in records if not record.note]
    if not scored:
        return card(
            title,
            empty_state("Nothing to score yet", "It takes a cycle with a known day of ovulation."),
        )
    headers = ["Model", "Cycles", "Error 5 days ahead", "Brier score", "Free days", "Wrongly free"]
    rows = [
        [
            model_label(record.model),
            record.cycles,
            number(record.error_days, 1),
            number(record.brier, 3),
            percent(record.free_share),
            badge(str(record.wrongly_free_days), "danger") if record.wrongly_free_days else "0",
        ]
        for record in scored
    ]
    unscored = [
        html.P(
            f"{', '.join(model_label(each.model) for each in alike)}: {note}.",
            className="muted small",
        )
        for note, alike in groupby(records, key=lambda record: record.note)
        if note
    ]
    note = "Errors in days, against the day that a reviewer set or else the algorithm’s estimate"
    return card(title, table(headers, rows, range(1, 6)), *unscored, note=note)


def _cannot_tell(forecast: TodaysForecast) -> str:
    last = f" Her last temperature is from {day(forecast.last_data)}." if forecast.last_data else ""
    return f"Cannot tell whether today is free: {forecast.cannot_tell}.{last * (forecast.last_data != forecast.as_of)}"


def _facts(forecast: TodaysForecast) -> list[tuple[str, Any]]:
    facts: list[tuple[str, Any]] = [
        ("To avoid pregnancy", "Counts as fertile" if forecast.fertile_avoid else "Free day"),
        ("To conceive", "Likely fertile" if forecast.fertile_conceive else "Not named"),
    ]
    if forecast.p_fertile is not None:
        facts += [
            ("Fertile today, if she ovulates", percent(forecast.p_fertile)),
            ("Ovulation is over", percent(forecast.p_over)),
            ("Chance of conception today", percent(forecast.p_conception)),
        ]
    if forecast.ovulation_date and forecast.interval:
        when = (
            ""
            if forecast.last_data == forecast.as_of
            else f", as forecast on {day(forecast.last_data, year=False)}"
        )
        interval = html.Span(f"80%: {days(*forecast.interval)}", className="muted small")
        facts.append((f"Ovulation{when}", [day(forecast.ovulation_date, year=False), interval]))
    return facts
