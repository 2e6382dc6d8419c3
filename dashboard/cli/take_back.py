"""Taking an import back."""

from typing import Annotated

import typer

from dashboard.cli.common import StoreOption, open_store, operator, say

app = typer.Typer()


@app.command("take-back")
def take_back_command(
    number: Annotated[int, typer.Argument(help="The number that the import's report gave.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: StoreOption = None,
) -> None:
    """Remove what one import added and no later one held too. Decisions stay."""
    from core.services.imports.importing import take_back

    with open_store(store, instead="Take it back at {url}/data") as opened:
        if not yes:
            typer.confirm(f"Remove what import {number} added?", abort=True, err=True)
        take_back(opened, number, operator())
    say(
        f"Took back import {number}. If a later file had other values for its rows, or nothing new, import it again."
    )
