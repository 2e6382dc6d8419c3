"""Taking an import back."""

from typing import Annotated

import typer

from dashboard.cli.common import StoreOption, open_store, operator, say

app = typer.Typer()


@app.command("take-back")
def take_back_command(
    number: Annotated[int, typer.Argument(help="The number that the import's report gave.")],
    undo_decisions: Annotated[
        bool, typer.Option("--undo-decisions", help="Also undo the decisions that rested on it.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: StoreOption = None,
) -> None:
    """Leave the store as if one import had never been made. It first shows what that does."""
    from core.services.imports.taking_back import preview_take_back, take_back
    from dashboard.components import take_back_words as words

    with open_store(store, instead="Take it back at {url}/data") as opened:
        effects = preview_take_back(opened, number)
        for sentence in words.effect_sentences(effects):
            say(sentence)
        decisions = words.decision_count(effects)
        if effects.decisions:
            say("\n  ".join([f"{decisions} rested on it:", *words.decision_lines(effects)]))
        if dry_run:
            return
        if not yes:
            typer.confirm(words.title(effects), abort=True, err=True)
            if effects.decisions and not undo_decisions:
                undo_decisions = typer.confirm(f"Also undo {decisions}?", err=True)
        take_back(opened, number, operator(), undo_decisions, effects.digest)
    say(f"Took back import {number}.")
    if effects.decisions:
        say(f"Undid {decisions}." if undo_decisions else f"Left {decisions} in force.")
