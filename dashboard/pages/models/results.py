"""The scores: the answer, then the curves and tables, for what the address names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dash import html

from core.models.ensemble import COMBINED
from core.models.scoring import EVERYONE, GroupScores
from core.services import Store
from core.services.models.scorers import scorer_title
from core.services.models.scoring import Result, ScoreReport, can_rank, worst_cycles
from core.services.models.versions import active_ensemble
from dashboard.components import scores
from dashboard.components.basics import badge, card, empty_state, graph, link, notice, table
from dashboard.components.forms import Filters
from dashboard.components.lead import lead
from dashboard.components.scores import MeasureFormat
from dashboard.components.wording import count, cycle_link, day, moment
from dashboard.figures import scores as figures
from dashboard.pages.models.address import PATH, kept_query
from dashboard.web.site import Query

CHOICES = Filters("score-choices")


@dataclass(frozen=True)
class Choice:
    """The reference, the group of cycles and the model that are in view."""

    result: Result
    group_name: str
    model: str

    @property
    def group(self) -> GroupScores:
        """The scores in view."""
        return self.result.groups[self.group_name]


def score_sections(
    store: Store, usual: ScoreReport | None, report: ScoreReport | None, query: Query
) -> list[Any]:
    """The part of /models that shows a report: the usual one, or that against a model."""
    if report is None:
        return []
    references = _references(store, usual)
    if not report.results:
        explanation = "No cycle that can be scored has a known day of ovulation yet."
        others = _against(references, query.get("against", ""))
        nothing = card("Scores", empty_state("Nothing to score", explanation))
        return [None if report is usual else CHOICES.layout(PATH, others), nothing]
    choice = _choose(report, query)
    group = choice.group
    estimates = card(
        "Estimates",
        _scores_table(group, scores.estimators(group), scores.ESTIMATE_COLUMNS),
        note="Where ovulation was, with the whole cycle in view. A wrong start adds error.",
    )
    answer = [_choices(references, choice, query), _answer(report, choice), _rankings(group)]
    if not group.cycles:
        return [*answer, estimates]
    forecasts = card(
        "Forecasts",
        _scores_table(group, scores.forecasters(group), scores.FORECAST_COLUMNS),
        note="Over all days of the ovulatory cycles, each with its 95% interval over users. "
        "A model that cannot keep wrongly free days rare calls no day free.",
    )
    return [
        *answer,
        html.Div(_main_charts(choice), className="grid"),
        forecasts,
        estimates,
        html.Div(_further_charts(choice), className="grid"),
        _worst_cycles(store, choice),
    ]


def _choose(report: ScoreReport, query: Query) -> Choice:
    result = report.results.get(query.get("against", "")) or report.preferred
    group = query.get("group", "")
    group = group if group in result.groups else EVERYONE
    models = scores.forecasters(result.groups[group]) or [COMBINED]
    model = query.get("model", "")
    return Choice(result, group, model if model in models else models[0])


def _references(store: Store, usual: ScoreReport | None) -> dict[str, str]:
    """The titles of the references that label any cycle, and then of the models."""
    scored = {
        name: f"{each.reference.scorer.title} ({count(each.everyone.cycles, 'cycle')})"
        for name, each in (usual.results if usual else {}).items()
    }
    return scored | {name: f"Model: {scorer_title(name)}" for name in active_ensemble(store).models}


def _against(references: dict[str, str], chosen: str) -> Any:
    return CHOICES.select("against", "Against", references, chosen, className="models-wide")


def _choices(references: dict[str, str], choice: Choice, query: Query) -> html.Form:
    groups = {
        name: title for name, title in scores.GROUP_NAMES.items() if name in choice.result.groups
    }
    models = {name: scorer_title(name) for name in scores.forecasters(choice.group)}
    against = choice.result.reference.scorer.name
    return CHOICES.layout(
        PATH,
        _against(references, against),
        CHOICES.select("group", "Among", groups, choice.group_name),
        CHOICES.select("model", "Highlight", models, choice.model) if models else None,
        **kept_query(query, "first", "second"),
    )


def _answer(report: ScoreReport, choice: Choice) -> html.Section:
    group, reference = choice.group, choice.result.reference
    headline, *rest = (
        scores.plain_answer(group, choice.model) if can_rank(group) else [scores.too_few(group)]
    )
    basis = (
        f"Scored against {reference.scorer.meaning} on {moment(report.made_at)}: "
        f"{scores.extent(group)}. Brackets and bars are 95% intervals over users."
    )
    notes = " ".join(scores.result_notes(report, choice.result))
    return lead(headline, *map(html.P, rest), notice(notes) if notes else None, note=basis)


def _rankings(group: GroupScores) -> html.Section | None:
    rankings = [
        _ranking(group, scores.BRIER_GAP, "Brier score, behind the best"),
        _ranking(group, scores.ERROR, "Error in days, behind the best"),
    ]
    if all(each is None for each in rankings):
        return None
    return card("Which model is best here", html.Div(rankings, className="grid rankings"))


def _ranking(group: GroupScores, gap: MeasureFormat, axis_title: str) -> html.Div | None:
    sentences = scores.ranking_sentences(group, gap)
    if not sentences:
        return None
    headline, *rest = sentences
    figure = figures.ranking_figure(group.rankings[gap.measure], axis_title)
    words = html.Div([html.P(headline, className="models-headline"), html.P(" ".join(rest))])
    return html.Div([words, graph(figure, axis_title)], className="stack")


def _main_charts(choice: Choice) -> list[html.Section]:
    trade = figures.trade_figure(choice.group, choice.model)
    conception = figures.conception_figure(choice.group, choice.model)
    return [
        card(
            "Free days, and their price",
            graph(
                trade, "The share of days called free, against the share of those that were fertile"
            ),
            note="A bolder threshold moves a model along its line. The dot is where it is set. "
            "One with no line is off the chart.",
        ),
        card(
            "Chance of conception",
            graph(conception, "The chance of conception by days from ovulation"),
            note="Bars follow Wilcox 1995, with day +1 set by rule. "
            "Lines are what each model said, not knowing the day.",
        ),
    ]


def _further_charts(choice: Choice) -> list[html.Section]:
    error = figures.error_figure(choice.group, choice.model)
    calibration = figures.calibration_figure(choice.group, choice.model)
    return [
        card(
            "Error as ovulation nears",
            graph(error, "The error of the forecast ovulation day, by days from ovulation"),
            note="How far the forecast day was from the known one.",
        ),
        card(
            "Calibration",
            graph(calibration, "How often days were fertile, by the chance that was given"),
            note="On the dotted line, a chance means what it says.",
        ),
    ]


def _scores_table(
    group: GroupScores, models: Sequence[str], columns: Sequence[MeasureFormat]
) -> html.Div:
    def cell(model: str, column: MeasureFormat) -> list[Any]:
        measure = group.measures[model][column.measure]
        ranking = group.rankings.get(column.measure)
        is_best = ranking is not None and ranking.best == model and can_rank(group)
        return [
            column.write(measure.value),
            badge("Best", "good") if is_best else None,
            html.Span(column.interval(measure), className="interval"),
        ]

    headings = [[each.title, html.Span(each.meaning, className="meaning")] for each in columns]
    rows = [
        [
            [scorer_title(model), badge("Recommended", "info") if model == COMBINED else None],
            *(cell(model, column) for column in columns),
        ]
        for model in models
    ]
    return html.Div(table(["Model", *headings], rows), className="scores")


def _worst_cycles(store: Store, choice: Choice) -> html.Section:
    rows = []
    for user_id, miss in worst_cycles(store, choice.result.reference.scorer.name, choice.model):
        address = f"{cycle_link(user_id, miss.cycle_start)}&known_day={miss.ovulation_day}"
        wrongly_free = badge(
            str(miss.wrongly_free_days), "danger" if miss.wrongly_free_days else "plain"
        )
        brier = scores.BRIER.write(miss.brier)
        rows.append(
            [link(user_id, address), day(miss.cycle_start), miss.ovulation_day, wrongly_free, brier]
        )
    headings = ["User", "Cycle from", "Ovulation day", "Wrongly free days", "Brier score"]
    return card(
        f"Worst cycles: {scorer_title(choice.model)}",
        table(headings, rows, numeric=range(2, len(headings))),
        note="Among all cycles: most wrongly free days first, then the highest Brier score.",
    )
