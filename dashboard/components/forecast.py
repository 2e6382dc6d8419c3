"""Today's answer for one user in sentences, and the models' scores on her cycles."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from dash import html

from core.cycles import DateRange
from core.models.forecast import NOT_A_CONTRACEPTIVE
from core.models.reasons import LIKELY_OVER
from core.models.registry import model_label
from core.review.today import PatientState, Reason
from core.review.today.alerts import CURRENT_DAYS
from core.review.today.ovulation import Ovulation, OvulationBasis
from core.review.today.spells import SpellCause
from core.services.analysis.today import TodaysForecast
from core.services.models.user_scores import ModelRecord
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE
from core.types import DAY
from dashboard.components.basics import Tone, badge, notice, table
from dashboard.components.wording import day, days, number, percent

SMALLEST_SHOWN_CHANCE = 0.01
# The sentences already say what the other reasons for attention would.
LISTED_REASONS = (Reason.LH_POSITIVE, Reason.TEST_DUE, Reason.PROGESTERONE_DUE)
COUNTS_AS_FERTILE = "Counts as fertile"


@dataclass(frozen=True)
class TodayInWords:
    """What is said of one user's day."""

    title: str
    verdict: tuple[str, Tone]
    sentences: list[str]
    due: Sequence[str] = ()
    chances: str = ""
    caution: str = NOT_A_CONTRACEPTIVE


def in_words(
    state: PatientState, forecast: TodaysForecast | None, span: DateRange | None
) -> TodayInWords:
    """Her cycle day, what is known, what comes next, and her expected period.

    In a pregnancy, and after a birth, a loss or the pill, her last start dates none of these.
    """
    today = f"Today, {day(state.as_of)}"
    sentences = [state.pregnancy.describe(state.as_of)] if state.pregnancy else []
    if state.pregnancy and state.pregnancy.ongoing:
        return TodayInWords(today, ("Pregnant", "info"), sentences, caution="")
    if span and (state.as_of - span[1]).days > CURRENT_DAYS:
        sentences.append(f"Her record ends on {day(span[1])}, so nothing is known of today.")
        return TodayInWords(today, (COUNTS_AS_FERTILE, "warn"), sentences)
    due = [
        f"{alert.reason.label}. {alert.text}"
        for alert in state.alerts
        if alert.reason in LISTED_REASONS
    ]
    if state.spell:
        sentences.append(state.spell.describe())
    if not forecast or (state.spell and state.spell.cause is not SpellCause.LONG_WAIT):
        sentences.append("With no period to count from, every day counts as fertile.")
        return TodayInWords(today, (COUNTS_AS_FERTILE, "warn"), sentences, due)
    verdict: tuple[str, Tone] = ("Free day", "info")
    if forecast.fertile_avoid:
        verdict = (COUNTS_AS_FERTILE, "warn" if forecast.cannot_tell else "good")
    ovulation = _dated_ovulation(state.ovulation, forecast) or _ovulation(forecast)
    sentences += filter(None, [_what_is_known(forecast), ovulation, _period(forecast)])
    if state.test_after_trigger:
        test = f"The positive pregnancy test of {day(state.test_after_trigger)}"
        sentences.append(f"{test} may be due to the hCG trigger, so it is not counted.")
    title = f"{today}, is cycle day {forecast.cycle_day}"
    caution = f"{forecast.warning} {forecast.training_note}"
    return TodayInWords(title, verdict, sentences, due, _chances(forecast), caution)


def today_card(words: TodayInWords) -> html.Section:
    """The card with which her page begins."""
    content = [
        html.Div([html.H2(words.title), badge(*words.verdict)], className="row"),
        html.P(" ".join(words.sentences)),
        *(notice(each, "info") for each in words.due),
        html.P(words.chances) if words.chances else None,
        html.P(words.caution, className="muted small") if words.caution else None,
    ]
    return html.Section(content, className="card lead")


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


def _dated_ovulation(ovulation: Ovulation | None, forecast: TodaysForecast) -> str:
    """Once a test or a confirmed rise dates it, her page names the day that today's list does."""
    if not ovulation or ovulation.basis is OvulationBasis.REVIEWER:
        return ""
    if ovulation.basis is OvulationBasis.ULTRASOUND:
        return f"Ovulation was seen by ultrasound on {day(ovulation.date)}."
    if ovulation.basis is OvulationBasis.RISE:
        return f"Ovulation was probably around {day(ovulation.date)}."
    if forecast.interval == (ovulation.date, ovulation.date):
        return f"Ovulation is dated to about {day(ovulation.date)} by {ovulation.basis.words}."
    return ""


def _ovulation(forecast: TodaysForecast) -> str:
    date, interval = forecast.ovulation_date, forecast.interval
    if not date or not interval:
        return ""
    when = f"on {day(date)}"
    if interval[0] != interval[1]:
        when = f"around {day(date, year=False)} (likely range {days(*interval)})"
    opens, closes = date - FERTILE_DAYS_BEFORE * DAY, date + FERTILE_DAYS_AFTER * DAY
    if forecast.as_of < opens and forecast.cannot_tell:
        # A window that opens later would reassure about the very days that are in doubt.
        return f"Ovulation would usually come {when}, but it may come on any day before."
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
    """Where a reason outweighs the model's chance, that chance would only mislead."""
    if forecast.p_fertile is None or forecast.p_conception is None:
        return ""
    is_thought_over = (forecast.p_over or 0) >= LIKELY_OVER
    is_still_ahead = forecast.ovulation_date and forecast.ovulation_date >= forecast.as_of
    if forecast.p_fertile < SMALLEST_SHOWN_CHANCE or (is_thought_over and is_still_ahead):
        return ""
    best = "It is one of her most fertile days. " if forecast.fertile_conceive else ""
    conception = f"under {percent(SMALLEST_SHOWN_CHANCE)}"
    if forecast.p_conception >= SMALLEST_SHOWN_CHANCE:
        conception = percent(forecast.p_conception)
    fertile = percent(forecast.p_fertile)
    if forecast.p_fertile > 1 - SMALLEST_SHOWN_CHANCE:
        fertile = f"over {percent(1 - SMALLEST_SHOWN_CHANCE)}"
    return (
        f"{best}If she ovulates this cycle, the chance that today is fertile is "
        f"{fertile}. The chance of conceiving today is {conception}."
    )
