"""Writing a study's material."""

from pathlib import Path
from typing import Annotated

import typer

from core.types import Refusal
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say
from dashboard.cli.frozen import FrozenOption

app = typer.Typer()


@app.command()
def report(
    out: Annotated[Path, typer.Option(help="The folder to write to.", metavar="DIR")],
    frozen: FrozenOption = None,
    store: StoreOption = None,
) -> None:
    """Write a study's figures, tables and methods paragraph."""
    from core.services.frozen import as_frozen
    from dashboard.publication import log_report, study_report, write_report

    if out.exists() and not out.is_dir():
        raise Refusal(f"{out} is a file. Give --out a folder.")
    with open_store(store, instead="Write it at {url}/cohort/report") as opened:
        source = as_frozen(opened, frozen)
        out.mkdir(parents=True, exist_ok=True)
        with progress_bar() as progress:
            made = study_report(source, progress)
        log_report(opened, operator(), made)
        write_report(opened, made, out)
    say("\n".join([*made.left_out, f"Wrote {len(made.files)} files to {out}, from {made.source}."]))
