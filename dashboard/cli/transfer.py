"""Files in and tables out."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core.importers.options import DateOrder, Field, Options
from core.paths import default_store
from core.types import Refusal, Source
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say

if TYPE_CHECKING:
    from core.importers.report import Report

SHOWN_LINES = 50

app = typer.Typer()


@app.command("import")
def import_command(
    files: Annotated[list[Path], typer.Argument(help="Tables or device exports, or folders or zips of them.")],
    user: Annotated[str | None, typer.Option(help="Her id, for files that have no column of ids.")] = None,
    timezone: Annotated[str | None, typer.Option(help="For users who have none, such as Europe/Berlin.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="Where the dates do not settle it.")] = None,
    source: Annotated[Source | None, typer.Option(help="Where the temperature was taken, if no column says.")] = None,
    column: Annotated[list[str] | None, typer.Option(metavar="FIELD=HEADING", help="Map a column.")] = None,
    save_mapping: Annotated[str | None, typer.Option(metavar="NAME", help="Keep the --column options.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write the rows that were left out to this CSV file.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    store: StoreOption = None,
) -> None:
    """Import files, and create the store if need be."""
    from core.services import imports

    options = Options(user, timezone, date_order, source, _columns(column or []), dry_run=dry_run)
    with ExitStack() as stack:
        if dry_run and not (store or default_store()).exists():
            store = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "empty.duckdb"
        opened = stack.enter_context(open_store(store, create=True, instead="Import at {url}/data"))
        with progress_bar() as progress:
            result = imports.import_files(opened, files, options, operator(), progress)
        if save_mapping and not dry_run:
            imports.save_mapping(opened, save_mapping, options.columns)
    _tell(result)
    if dry_run:
        say("This was a dry run: nothing was stored.")


def _columns(pairs: list[str]) -> dict[Field, str]:
    try:
        return {Field(field.strip().lower()): heading for field, heading in (pair.split("=", 1) for pair in pairs)}
    except ValueError:
        raise Refusal(f"Write --column FIELD=HEADING, where FIELD is one of {', '.join(Field)}.") from None


def _tell(report: "Report") -> None:
    problems = [f"{each.file}, line {each.line}: {each.outcome}: {each.cause}" for each in report.problems]
    for line in [*problems[:SHOWN_LINES], *report.passed_over, *report.notes, *report.summary()]:
        say(line)
