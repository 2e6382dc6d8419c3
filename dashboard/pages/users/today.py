"""Her state today, as her page, her letter and her summary give it."""

from dash import html

from core.review.analysis import Analysis
from core.services import Store
from core.services.analysis.failures import AnalysisFailed
from core.services.analysis.today import current_forecast, state_today
from dashboard.components.basics import card, notice
from dashboard.components.forecast import TodayInWords, in_words, today_card

FAILED = "Today counts as fertile."


def today_section(store: Store, analysis: Analysis) -> html.Section:
    """Today's answer, or why it could not be made."""
    try:
        return today_card(_words(store, analysis))
    except AnalysisFailed as failure:
        return card("Today", notice(f"{FAILED} {failure}", "danger"))


def today_paragraph(store: Store, analysis: Analysis) -> str:
    """The same as plain text, without the chances."""
    try:
        words = _words(store, analysis)
    except AnalysisFailed as failure:
        return f"{FAILED} {failure}"
    return " ".join([f"{words.title}.", *words.sentences, *words.due, words.caution])


def _words(store: Store, analysis: Analysis) -> TodayInWords:
    state, forecast = state_today(store, analysis), current_forecast(store, analysis)
    return in_words(state, forecast, analysis.record.span)
