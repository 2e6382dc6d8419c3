"""Scores in words, the same on the page and on the command line."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from core.models.estimates import ESTIMATORS
from core.models.forecast import NOT_A_CONTRACEPTIVE
from core.models.networks.metadata import Metadata
from core.models.scoring import EVERYONE, LEADS, SPECIFICITY, GroupScores, Measure
from core.services.models.references import Reference
from core.services.models.scoring import ScoreReport
from dashboard.components.wording import count, number, percent


@dataclass(frozen=True)
class Column:
    measure: str
    title: str
    write: Callable[[float | None], str]
    meaning: str

    def interval(self, measure: Measure) -> str:
        low, high = (self.write(bound) for bound in measure[1:])
        joint = " to " if "−" in low else "–"
        return "" if low == high else f"{low.removesuffix('%')}{joint}{high}"

    def with_interval(self, measure: Measure) -> str:
        interval = self.interval(measure)
        return self.write(measure[0]) + (f" ({interval})" if interval else "")


_days, _share = partial(number, decimals=2), partial(percent, decimals=1)

FORECAST_COLUMNS = (
    Column(
        "sensitivity", "Sensitivity", _share, f"Fertile days found at {SPECIFICITY:.0%} specificity"
    ),
    Column(
        "brier",
        "Brier score",
        partial(number, decimals=3),
        "Squared error of the chance; lower is better",
    ),
    Column("free", "Free days", _share, "To avoid: days called free"),
    Column(
        "wrongly_free",
        "Wrongly free",
        partial(percent, decimals=2),
        "To avoid: free days that were fertile",
    ),
    Column("named_right", "Named rightly", _share, "To conceive: named days that were fertile"),
    Column("cycles_hit", "Cycles hit", _share, "To conceive: cycles with a rightly named day"),
    Column("answered", "Answered", _share, "Days with a chance given"),
)
ESTIMATE_COLUMNS = (
    Column("error_days", "Error, days", _days, "Mean absolute error over the dated cycles"),
    Column("dated", "Dated", _share, "Ovulatory cycles given a day"),
    Column("bias_days", "Late by, days", _days, "Mean signed error"),
    Column("anovulation_found", "Anovulation found", _share, "Anovulatory cycles called so"),
    Column("false_anovulation", "False alarms", _share, "Ovulatory cycles called anovulatory"),
)
GROUP_NAMES = {
    EVERYONE: "All cycles",
    "regular": "Regular users",
    "irregular": "Irregular users",
    "no-history": "First cycle",
    "short-history": "1–2 earlier cycles",
    "long-history": "3 or more earlier",
}
AGAINST = {
    Reference.TRUTH: "the truth file",
    Reference.REVIEWERS: "the days that reviewers set themselves",
    Reference.ALGORITHM: "the algorithm’s own estimates",
}
AGREEMENT_ONLY = (
    "This shows agreement with the Bayesian estimate, not accuracy. The Bayesian model and the combination that "
    "includes it are left out, since no model is scored against its own output."
)
SHOWN_LEADS = (-10, -7, -5, -3, -1, 0, 1, 3, 5)


def small_print(trained_on: str) -> str:
    return (
        f"The networks were trained on {trained_on}. {NOT_A_CONTRACEPTIVE} "
        "It uses readings up to noon of its day, and its one piece of hindsight is the corrected cycle starts."
    )


def estimators(group: GroupScores) -> list[str]:
    return [each.name for each in ESTIMATORS if each.name in group.measures]


def extent(group: GroupScores) -> str:
    cycles = (
        f"{count(group.cycles, 'ovulatory cycle')} and {group.anovulatory_cycles:,} anovulatory"
    )
    return f"{cycles}, of {count(group.users, 'user')}"


def left_out(report: ScoreReport) -> str:
    users = count(report.skipped_users, "user")
    return (
        f"Left out: {users} that the active networks learned from." if report.skipped_users else ""
    )


def report_text(report: ScoreReport) -> str:
    return "\n\n".join(filter(None, _report_parts(report)))


def comparison(card: Metadata) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """For each network, the version's figure and its rival's under each of FORECAST_COLUMNS."""
    for model, new in card.scores.items():
        old = card.rival_scores.get(model, {})
        yield (
            model,
            [
                (each.write(new.get(each.measure)), each.write(old.get(each.measure)))
                for each in FORECAST_COLUMNS
            ],
        )


def comparison_text(card: Metadata) -> str:
    rows = [[model, *(f"{new} ({old})" for new, old in cells)] for model, cells in comparison(card)]
    table = _aligned(["Model", *(column.title for column in FORECAST_COLUMNS)], rows)
    return (
        f"Version {card.version}, trained on {card.trained_on}.\n{comparison_note(card)}\n\n{table}"
    )


def comparison_note(card: Metadata) -> str:
    return (
        f"On {count(card.tested_users, 'user')} that neither saw, with {card.rival} in brackets. "
        "Scored against reviewers’ days where there are any, else the algorithm’s."
    )


def _report_parts(report: ScoreReport) -> Iterator[str]:
    for reference, result in report.results.items():
        everyone = result.groups[EVERYONE]
        yield f"Scored against {AGAINST[reference]}: {extent(everyone)}. In brackets: 95% intervals over users."
        yield AGREEMENT_ONLY if reference is Reference.ALGORITHM else ""
        yield _table("Estimates", estimators(everyone), everyone.measures, ESTIMATE_COLUMNS)
        yield _lead_table(everyone)
        for name, title in GROUP_NAMES.items():
            if (group := result.groups.get(name)) and group.cycles:
                heading = f"Forecasts: {title.lower()} ({extent(group)})"
                yield _table(heading, list(group.measures), group.measures, FORECAST_COLUMNS)
    yield "\n".join(f"{column.title}: {column.meaning}." for column in FORECAST_COLUMNS)
    yield left_out(report)
    yield small_print(report.trained_on)


def _table(
    title: str,
    models: Sequence[str],
    measures: Mapping[str, Mapping[str, Measure]],
    columns: Sequence[Column],
) -> str:
    rows = [
        [model, *(each.with_interval(measures[model][each.measure]) for each in columns)]
        for model in models
    ]
    return f"{title}\n{_aligned(['Model', *(column.title for column in columns)], rows)}"


def _lead_table(group: GroupScores) -> str:
    rows = [
        [model, *(_days(curves["error_by_lead"][lead - LEADS[0]]) for lead in SHOWN_LEADS)]
        for model, curves in group.curves.items()
    ]
    table = _aligned(["Model", *map(number, SHOWN_LEADS)], rows)
    return f"Error of the forecast ovulation day in days, by days from ovulation\n{table}"


def _aligned(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(headers, *rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (headers, *rows))
    return "\n".join(lines)
