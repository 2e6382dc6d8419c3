"""Scoring the models, and comparing any two scorers."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from core.entries import EntryKind
from core.types import Refusal
from dashboard.cli.arguments import check_target
from dashboard.cli.common import StoreOption, open_store, progress_bar, say
from dashboard.cli.frozen import FrozenOption
from dashboard.cli.models import ON_THE_PAGE

app = typer.Typer()

Row = Sequence[str | float]


@app.command()
def evaluate(
    truth: Annotated[
        Path | None, typer.Option(help="CSV: user_id, cycle_start, ovulation_date.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(help="The scorer to take as the reference.", metavar="NAME")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Also write the scores over all cycles to this CSV file.")
    ] = None,
    withhold: Annotated[
        list[EntryKind] | None,
        typer.Option(help="A kind of entry that the models must not read.", metavar="KIND"),
    ] = None,
    all_users: Annotated[
        bool,
        typer.Option("--all-users", help="Leave out only users that the active version saw."),
    ] = False,
    frozen: FrozenOption = None,
    store: StoreOption = None,
) -> None:
    """Score every model against a truth file, one scorer, or each reference in the store."""
    from core.services.frozen import as_frozen, is_upgraded
    from core.services.models import scoring
    from dashboard.cli.score_tables import print_report
    from dashboard.components.frozen_words import UPGRADED
    from dashboard.components.score_rows import SCORE_HEADINGS, score_rows

    if out:
        check_target(out, store, *filter(None, [truth]))
        if out.suffix.lower() == ".parquet":
            raise Refusal(f"Scores are written as CSV: give {out} a name that ends in .csv.")
    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        data = as_frozen(opened, frozen)
        report = scoring.evaluate(data, truth, against, withhold or (), all_users, progress)
        has_newer_models = is_upgraded(data)
    if data.frozen:
        say(f"From the frozen set {data.frozen.citation}.")
    if has_newer_models:
        say(UPGRADED)
    print_report(report)
    if out:
        result = report.preferred
        table = _as_csv(SCORE_HEADINGS, score_rows(result))
        out.write_text(table, encoding="utf-8")
        say(f"Wrote the scores against {result.reference.scorer.meaning} to {out}.")


@app.command()
def compare(
    first: str, second: str, frozen: FrozenOption = None, store: StoreOption = None
) -> None:
    """Print how well two scorers agree, as CSV with 95% intervals over users."""
    from core.services.analysis.refresh import refresh
    from core.services.frozen import as_frozen
    from core.services.models import comparison
    from dashboard.components.score_rows import AGREEMENT_HEADINGS, agreement_rows
    from dashboard.components.scores import comparison_notes

    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        data = as_frozen(opened, frozen)
        refresh(data, progress, forecasts=False)
        compared = comparison.compare(data, first, second, progress)
    print(_as_csv(AGREEMENT_HEADINGS, agreement_rows(compared)), end="")
    say("\n".join(comparison_notes(compared)))


def _as_csv(headings: Row, rows: Iterable[Row]) -> str:
    """An unknown number is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(headings)
    for row in rows:
        writer.writerow(
            "" if isinstance(cell, float) and math.isnan(cell) else cell for cell in row
        )
    return text.getvalue()
