"""The explanation beside the curve: its HTML, and the nights that the browser lays on the chart."""

from dataclasses import dataclass

import numpy as np

from core.models.explanation.explain import Explanation, answer_without
from core.models.explanation.questions import ModelAnswer
from core.review.analysis import Analysis, Provenance
from core.services.analysis.explanations import (
    Unexplained,
    explain_estimate,
    explain_forecast,
    overruling,
)
from dashboard.components.explanation_words import night_notes
from dashboard.components.wording import percent
from dashboard.figures.curves import Scale, scale_for
from dashboard.pages.review.charts import opened, source_shown
from dashboard.pages.review.markup import macros
from dashboard.pages.review.messages import AskWhy, NightRead, Why
from dashboard.pages.review.place import Place
from dashboard.web.site import Site

LEAST_DAYS = 28  # on the axis of ovulation days
DAYS_BEYOND = 5  # the axis goes on past the last day that any answer names
MOST_TICKS, TICK_DAYS = 8, 7
LEAST_CHANCE = 0.005  # the map leaves a smaller one blank


@dataclass(frozen=True)
class DayAxis:
    """The axis that an explanation's small charts share."""

    days: int

    @property
    def ticks(self) -> range:
        """The days that are labelled: whole weeks."""
        step = TICK_DAYS * (1 + self.days // (TICK_DAYS * MOST_TICKS))
        return range(step, self.days + 1, step)

    def cells(self, beliefs: np.ndarray) -> list[tuple[int, int, float]]:
        """The map's cells as morning, day and darkness, which shows small chances too."""
        shown = beliefs[:, : self.days]
        return [
            (row + 1, column + 1, round(float(np.sqrt(shown[row, column])), 2))
            for row, column in np.argwhere(shown >= LEAST_CHANCE).tolist()
        ]


def why(site: Site, asked: AskWhy) -> Why:
    """The explanation of one lane of the cycle that the query names."""
    place = Place.parse(asked.query)
    analysis, index = opened(site, place)
    parts = macros("why.html")
    try:
        if asked.morning is None:
            explanation = explain_estimate(site.store, analysis, index, asked.model)
            overruled = _reviewers_word(analysis, index, explanation.answer)
        else:
            explanation = explain_forecast(site.store, analysis, index, asked.model, asked.morning)
            reason = overruling(site.store, analysis, index, asked.model, asked.morning)
            overruled = reason and (
                f"A decision or a test overrules this today. The day counts as fertile: {reason}."
            )
    except Unexplained as refusal:
        return Why(html=parts.unexplained(str(refusal)))

    source = explanation.question.view.nights.source
    scale = scale_for(analysis.record.nights[source], place.unit)
    nights = _nights(explanation, scale)
    withheld = sorted({night.day for night in nights}.intersection(asked.without))
    changed = answer_without(explanation.question, withheld) if withheld else None
    is_on_chart = source is source_shown(analysis, index, place)
    axis = _axis(explanation, changed)
    html = parts.why(explanation, overruled, withheld, changed, axis, scale, is_on_chart)
    if not is_on_chart:
        return Why(html=html)
    return Why(html=html, nights=nights, **_lines(explanation, scale))


def _reviewers_word(analysis: Analysis, index: int, answer: ModelAnswer) -> str:
    reviewed = analysis.cycles[index]
    day = reviewed.ovulation_date and reviewed.cycle.day_of(reviewed.ovulation_date)
    if reviewed.provenance is Provenance.MODEL or day == answer.day:
        return ""
    return f"A reviewer’s decision stands instead: {f'day {day}' if day else 'no ovulation day'}."


def _axis(explanation: Explanation, changed: ModelAnswer | None) -> DayAxis:
    answers = filter(None, (explanation.answer, explanation.expected, changed))
    named = [max(each.interval or (each.day or 0,)) + DAYS_BEYOND for each in answers]
    mornings, all_days = explanation.beliefs.shape
    return DayAxis(min(max(LEAST_DAYS, mornings, *named), all_days))


def _nights(explanation: Explanation, scale: Scale) -> list[NightRead]:
    workings, notes, nights = explanation.workings, night_notes(explanation), []
    if workings.celsius is None:
        return []
    for row in np.flatnonzero(np.isfinite(workings.celsius)).tolist():
        day, value = row + 1, float(scale(workings.celsius[row]))
        weight = 1.0 if workings.weights is None else float(workings.weights[row])
        title = f"Day {day}: {value:.2f} °{scale.unit}"
        if workings.weights is not None:
            title += f", counts {percent(weight)}" if weight else ", left out"
        if day in notes:
            title += f" ({notes[day]})"
        nights.append(NightRead(day=day, value=value, weight=weight, title=title))
    return nights


def _lines(explanation: Explanation, scale: Scale) -> dict[str, list[tuple[int, float]]]:
    workings, lines = explanation.workings, {}
    if workings.fitted is not None:
        lines["fitted"] = list(enumerate(scale(workings.fitted).tolist(), 1))
    if shift := workings.shift:
        height = float(scale(shift.cover_centi / 100))
        lines["cover"] = [(shift.first_low_day, height), (shift.confirmed_day, height)]
    return lines
