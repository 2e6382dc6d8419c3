"""A report as tables and curves, for the reference, the group and the model that the URL names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dash import html

from core.models.ensemble import COMBINED
from core.models.registry import model_label
from core.models.scoring import EVERYONE, GroupScores, Measure
from core.services.models.references import Reference
from core.services.models.scoring import Miss, ScoreReport
from core.store import records
from core.store.database import Store
from dashboard.components import scores
from dashboard.components.basics import attributes, badge, card, empty_state, graph, notice, table
from dashboard.components.wording import cycle_link, day, link, moment, number
from dashboard.figures.scores import calibration_figure, error_figure
from dashboard.web.site import Query

# The only truth that a store keeps is the demo's.
REFERENCE_NAMES = {
    Reference.TRUTH: "Simulated truth",
    Reference.REVIEWERS: "Reviewers",
    Reference.ALGORITHM: "Algorithm",
}
AGAINST = scores.AGAINST | {Reference.TRUTH: "the simulator’s truth"}


@dataclass(frozen=True)
class Choice:
    against: Reference
    group: str
    model: str

    def link(self, **changes: str) -> str:
        return link("/models", **vars(self) | changes)


def comparison(store: Store, report: ScoreReport, query: Query) -> list[Any]:
    if not report.results:
        explanation = f"No cycle here has a known day of ovulation yet. {scores.left_out(report)}"
        return [card("Scores", empty_state("Nothing to score", explanation))]
    choice = _choose(report, query)
    result, name = report.results[choice.against], model_label(choice.model)
    group = result.groups[choice.group]
    references = {each: REFERENCE_NAMES[each] for each in report.results}
    groups = {each: title for each, title in scores.GROUP_NAMES.items() if each in result.groups}
    return [
        html.Div(
            [
                _tabs("Against", choice, "against", references),
                _tabs("Among", choice, "group", groups),
            ],
            className="models-choices",
        ),
        notice(scores.AGREEMENT_ONLY, "info") if choice.against is Reference.ALGORITHM else None,
        card(
            "Forecasts",
            _scores_table(group, list(group.measures), scores.FORECAST_COLUMNS, choice),
            note=f"Scored against {AGAINST[choice.against]} on {moment(report.made_at)}: {scores.extent(group)}. "
            f"Over all days of the ovulatory cycles, with 95% intervals over users. "
            f"A model that could not keep wrongly free days rare calls no day free. {scores.left_out(report)}",
        ),
        html.Div(_curve_cards(group, choice.model), className="grid models-curves"),
        card(
            "Estimates",
            _scores_table(group, scores.estimators(group), scores.ESTIMATE_COLUMNS, choice),
            note="Where ovulation was, with the whole cycle in view. A wrongly logged start adds error until corrected",
        ),
        card(
            f"Worst cycles: {name}",
            _worst_table(store, result.worst[choice.model]),
            note="Among all cycles: most wrongly free days first, then the highest Brier score",
        ),
    ]


def _choose(report: ScoreReport, query: Query) -> Choice:
    against = next(
        (each for each in report.results if each == query.get("against")),
        next(iter(report.results)),
    )
    group, model = query.get("group", ""), query.get("model", "")
    return Choice(
        against,
        group if group in report.results[against].groups else EVERYONE,
        model if model in against.models else against.models[0],
    )


def _tabs(label: str, choice: Choice, field: str, titles: Mapping[Any, str]) -> html.Nav:
    links = [
        html.A(
            title, href=choice.link(**{field: value}), **_current(value == getattr(choice, field))
        )
        for value, title in titles.items()
    ]
    return html.Nav(
        [html.Span(label, className="muted"), *links],
        className="tabs",
        **attributes(aria_label=label),
    )


def _current(is_current: bool) -> dict[str, Any]:
    return attributes(aria_current="true") if is_current else {}


def _scores_table(
    group: GroupScores, models: Sequence[str], columns: Sequence[scores.Column], choice: Choice
) -> html.Div:
    def name(model: str) -> list[Any]:
        anchor = html.A(
            model_label(model), href=choice.link(model=model), **_current(model == choice.model)
        )
        return [anchor, badge("Recommended", "info") if model == COMBINED else None]

    def cell(column: scores.Column, measure: Measure) -> list[Any]:
        return [column.write(measure[0]), html.Span(column.interval(measure), className="interval")]

    headers = [
        "Model",
        *([column.title, html.Span(column.meaning, className="meaning")] for column in columns),
    ]
    rows = [
        [name(model), *(cell(each, group.measures[model][each.measure]) for each in columns)]
        for model in models
    ]
    return html.Div(table(headers, rows), className="scores")


def _curve_cards(group: GroupScores, model: str) -> list[html.Section]:
    name = model_label(model)
    return [
        card(
            f"Error as ovulation nears: {name}",
            graph(
                error_figure(group, model),
                f"The error of {name}’s ovulation day, by days from ovulation",
            ),
            note="The other models are grey. Choose one by its name in the table",
        ),
        card(
            f"Calibration: {name}",
            graph(
                calibration_figure(group, model),
                f"How often days were fertile, by the chance that {name} gave",
            ),
            note="On the dotted line, a chance means what it says",
        ),
    ]


def _worst_table(store: Store, misses: Sequence[Miss]) -> html.Table:
    user_ids = {
        user.key: user.user_id for user in records.users(store, [miss.user_key for miss in misses])
    }
    rows = [
        [
            html.A(
                user_id, href=f"{cycle_link(user_id, miss.start)}&known_day={miss.ovulation_day}"
            ),
            day(miss.start),
            miss.ovulation_day,
            badge(str(miss.wrongly_free_days), "danger") if miss.wrongly_free_days else "0",
            number(miss.brier, 3),
        ]
        for miss in misses
        if (user_id := user_ids.get(miss.user_key))
    ]
    return table(
        ["User", "Cycle from", "Ovulation day", "Wrongly free days", "Brier score"],
        rows,
        range(2, 5),
    )
