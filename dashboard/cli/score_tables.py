"""Scores as tables in a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from core.models.scoring import LEADS, GroupScores
from core.services.models.activation import Trial
from core.services.models.scoring import Result, ScoreReport
from dashboard.components import scores
from dashboard.components.scores import ESTIMATE_COLUMNS, FORECAST_COLUMNS, MeasureFormat
from dashboard.components.wording import number

SHOWN_LEADS = (-10, -7, -5, -3, -1, 0, 1, 3, 5)
UNWRAPPED_COLUMNS = 400  # in a file or a pipe, each row stays on one line


def print_report(report: ScoreReport) -> None:
    """Prints the scores against each reference, that with enough cycles first."""
    console, first = _console(), report.preferred
    for result in first, *(each for each in report.results.values() if each is not first):
        _print_result(console, report, result)
    for column in FORECAST_COLUMNS:
        _print_text(console, f"{column.title}: {column.meaning}.")
    _print_text(console, "\n" + scores.small_print(report.trained_on))


def print_trial(trial: Trial) -> None:
    """Prints how a version does against the active one, and what it would lose."""
    console = _console()
    for contrast in trial.contrasts:
        headings = [column.title for column in scores.CONTRAST_COLUMNS]
        rows = [
            [model, *map(scores.change_text, changes)]
            for model, changes in scores.contrast_rows(contrast).items()
        ]
        _print_table(
            console, scores.contrast_note(trial.active, trial.version, contrast), headings, rows
        )
    losses = scores.loss_sentences(trial)
    _print_text(console, "What would be lost:" if losses else "No loss was found.")
    for loss in losses:
        _print_text(console, f"  {loss}")


def _print_result(console: Console, report: ScoreReport, result: Result) -> None:
    everyone = result.everyone
    lines = [
        f"Scored against {result.reference.scorer.meaning}: {scores.extent(everyone)}. "
        "In brackets: 95% intervals over users.",
        *scores.result_notes(report, result),
        scores.too_few(everyone),
        " ".join(scores.ranking_sentences(everyone, scores.BRIER_GAP)),
        " ".join(scores.ranking_sentences(everyone, scores.ERROR)),
    ]
    _print_text(console, "\n".join(filter(None, lines)) + "\n")
    _print_scores(console, "Estimates", everyone, scores.estimators(everyone), ESTIMATE_COLUMNS)
    _print_leads(console, everyone)
    for name, title in scores.GROUP_NAMES.items():
        group = result.groups.get(name)
        if group and group.cycles:
            heading = f"Forecasts: {title.lower()} ({scores.extent(group)})"
            _print_scores(console, heading, group, scores.forecasters(group), FORECAST_COLUMNS)


def _print_scores(
    console: Console,
    title: str,
    group: GroupScores,
    models: Sequence[str],
    columns: Sequence[MeasureFormat],
) -> None:
    rows = [
        [model, *(each.with_interval(group.measures[model][each.measure]) for each in columns)]
        for model in models
    ]
    _print_table(console, title, [column.title for column in columns], rows)


def _print_leads(console: Console, group: GroupScores) -> None:
    rows = []
    for model in scores.forecasters(group):
        errors = dict(zip(LEADS.tolist(), group.curves[model]["error_by_lead"], strict=True))
        rows.append([model, *(scores.ERROR.write(errors[lead]) for lead in SHOWN_LEADS)])
    title = "Error of the forecast ovulation day in days, by days from ovulation"
    _print_table(console, title, map(number, SHOWN_LEADS), rows)


def _print_table(
    console: Console, title: str, headings: Iterable[str], rows: Sequence[Sequence[str]]
) -> None:
    if not rows:
        return
    columns = [Column(heading, overflow="fold") for heading in headings]
    table = Table(Column("Model", no_wrap=True), *columns, box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*row)
    _print_text(console, title)
    console.print(table)
    console.line()


def _print_text(console: Console, text: str) -> None:
    console.print(text, soft_wrap=True)


def _console() -> Console:
    """Scorers' names are users' text, so nothing is read as markup."""
    width = None if Console().is_terminal else UNWRAPPED_COLUMNS
    return Console(width=width, markup=False, emoji=False, highlight=False)
