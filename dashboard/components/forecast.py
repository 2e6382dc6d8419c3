"""Today's answer for one user in sentences, and the models' scores on her cycles."""

from collections.abc import Sequence
from itertools import groupby

from dash import html

from core.models.registry import model_label
from core.services.analysis.today import TodaysForecast
from core.services.models.user_scores import ModelRecord
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from core.types import DAY
from dashboard.components.basics import badge, card, table
from dashboard.components.wording import day, days, number, percent

SMALLEST_SHOWN_CHANCE = 0.01


def today_card(forecast: TodaysForecast | None) -> html.Section:
    """Her cycle day, whether today is free and why, what comes next, and her expected period."""
    if forecast is None:
        return card("Today", html.P("No cycle of hers has begun, so there is no forecast."))
    if forecast.fertile_avoid:
        verdict = badge("Counts as fertile", "warn" if forecast.cannot_tell else "good")
    else:
        verdict = badge("Free day", "info")
    sentences = [_what_is_known(forecast), _ovulation(forecast), _period(forecast)]
    chances = _chances(forecast)
    caution: list = [html.Strong(forecast.warning), f" {forecast.training_note}"]
    title = html.H2(f"Today, {day(forecast.as_of)}, is cycle day {forecast.cycle_day}")
    content = [
        html.Div([title, verdict], className="row"),
        html.P(" ".join(filter(None, sentences)), className="today-sentence"),
        html.P(chances) if chances else None,
        html.P(caution, className="muted small"),
    ]
    return html.Section(content, className="card today")


def model_scores_table(records: Sequence[ModelRecord]) -> list:
    """How each model has done on her cycles, with the reason for each that has no score."""
    scored = [record for record in records if not record.note]
    if not scored:
        return [html.P("Scoring needs a cycle with a known day of ovulation.", className="muted")]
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
    notes = ["Errors are in days, against the day that a reviewer set or else the estimate."]
    for note, alike in groupby(records, key=lambda record: record.note):
        if note:
            notes.append(f"{', '.join(model_label(each.model) for each in alike)}: {note}.")
    return [
        table(headers, rows, numeric=range(1, len(headers))),
        *(html.P(note, className="muted small") for note in notes),
    ]


def _what_is_known(forecast: TodaysForecast) -> str:
    if forecast.fertile_avoid and forecast.why_fertile == forecast.cannot_tell:
        known = f"Whether today is free cannot be told: {forecast.cannot_tell}."
    elif forecast.fertile_avoid:
        known = f"Today counts as fertile: {forecast.why_fertile}."
    elif forecast.ovulation_date and forecast.ovulation_date < forecast.as_of:
        known = "Today is free: her temperature has risen and stayed up."
    else:
        known = "Today is free: going by her earlier cycles, ovulation is still some way off."
    if forecast.last_data and forecast.last_data != forecast.as_of:
        known += f" Her last temperature is from {day(forecast.last_data)}."
    return known


def _ovulation(forecast: TodaysForecast) -> str:
    date, interval = forecast.ovulation_date, forecast.interval
    if not date or not interval:
        return ""
    when = f"on {day(date)}"
    if interval[0] != interval[1]:
        when = f"around {day(date, year=False)} (likely range {days(*interval)})"
    opens, closes = date - FERTILE_DAYS_BEFORE * DAY, date + FERTILE_DAYS_AFTER * DAY
    if forecast.as_of < opens:
        return f"Ovulation is expected {when}, and her fertile window from {day(opens)}."
    if forecast.as_of <= date:
        return f"Ovulation is expected {when}, and her fertile window until {day(closes)}."
    if forecast.last_data and date <= forecast.last_data:
        return f"Ovulation was probably {when}."
    return f"At that time, ovulation was expected {when}."


def _period(forecast: TodaysForecast) -> str:
    expected = forecast.expected_period
    if not expected:
        return ""
    if expected < forecast.as_of:
        return f"Her period was expected around {day(expected)}, and none has been logged."
    return f"Her next period is expected around {day(expected)}."


def _chances(forecast: TodaysForecast) -> str:
    """Where a reason outweighs a chance of next to nothing, the chance would only mislead."""
    if forecast.p_fertile is None or forecast.p_conception is None:
        return ""
    if forecast.p_fertile < SMALLEST_SHOWN_CHANCE:
        return ""
    best = "It is one of her best days to conceive. " if forecast.fertile_conceive else ""
    conception = f"under {percent(SMALLEST_SHOWN_CHANCE)}"
    if forecast.p_conception >= SMALLEST_SHOWN_CHANCE:
        conception = percent(forecast.p_conception)
    return (
        f"{best}If she ovulates this cycle, the chance that today is fertile is "
        f"{percent(forecast.p_fertile)}. The chance of conceiving today is {conception}."
    )
