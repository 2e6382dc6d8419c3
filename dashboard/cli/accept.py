"""Accepting suggestions in bulk, and undoing that."""

from typing import Annotated

import typer

from core.types import SuggestionKind
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say

app = typer.Typer()

ON_THE_PAGE = "Do it at {url}/cohort/clean"


@app.command()
def accept(
    kind: Annotated[
        list[SuggestionKind], typer.Option(help="A kind of suggestion. It may be repeated.")
    ],
    min_confidence: Annotated[float, typer.Option(help="From 0 to 1.", metavar="X")] = 0.9,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: StoreOption = None,
) -> None:
    """Accept suggestions in bulk, as one automatic step. It first shows what that does."""
    from core.review.batches import BatchRule
    from core.services.review import batches
    from dashboard.components.batch_words import accepted_words, preview_sentences

    rule = BatchRule(tuple(dict.fromkeys(kind)), min_confidence)
    with open_store(store, instead=ON_THE_PAGE) as opened:
        with progress_bar() as progress:
            previewed = batches.preview(opened, rule, progress)
        say("\n".join(preview_sentences(previewed)))
        if dry_run or not previewed.changes:
            return
        if not yes:
            typer.confirm("Accept them all?", abort=True, err=True)
        with progress_bar() as progress:
            accepted = batches.accept(opened, operator(), previewed, progress)
    say(f"{accepted_words(accepted)} `cyclescope undo-batch {accepted.batch.step}` undoes it.")


@app.command("undo-batch")
def undo_batch(
    number: Annotated[int, typer.Argument(help="The number that `accept` gave.")],
    store: StoreOption = None,
) -> None:
    """Undo a bulk accept, except in cycles that a person has decided since."""
    from core.services.analysis.refresh import refresh
    from core.services.review import batches
    from dashboard.components.batch_words import undone_words

    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        undone = batches.undo_batch(opened, operator(), number)
        say(undone_words(undone, batches.find_batch(opened, number)))
        refresh(opened, progress, forecasts=False)
