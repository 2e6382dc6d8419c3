"""Scores as rows of data, the same on the command line, over HTTP and in Python."""

from collections.abc import Iterator
from math import nan

from core.services.models.comparison import Comparison
from core.services.models.scoring import Result
from dashboard.components import scores

AGREEMENT_HEADINGS = ("measure", "value", "low", "high")
SCORE_HEADINGS = ("model", *AGREEMENT_HEADINGS)

Row = tuple[str | float, ...]  # NaN is unknown


def score_rows(result: Result) -> Iterator[Row]:
    """Each model's measures over all cycles, under SCORE_HEADINGS."""
    group = result.everyone
    for models, columns in (
        (scores.forecasters(group), scores.FORECAST_COLUMNS),
        (scores.estimators(group), scores.ESTIMATE_COLUMNS),
    ):
        for model in models:
            for column in columns:
                yield model, column.measure, *group.measures[model][column.measure]


def agreement_rows(comparison: Comparison) -> list[Row]:
    """The measures of two scorers' agreement, under AGREEMENT_HEADINGS."""
    agreement = comparison.agreement
    return [
        ("cycles", agreement.cycles, nan, nan),
        *((name, *measure) for name, measure in agreement.measures.items()),
        ("cycles_dated", agreement.cycles_dated, nan, nan),
        ("users", agreement.users, nan, nan),
    ]
