"""Importing files."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core.importers.options import DateOrder, Field, Options
from core.paths import default_store
from core.types import Source
from dashboard.cli.arguments import CURL, check_target, pairs_of, query_of, write_whole
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say

if TYPE_CHECKING:
    from core.importers.report import Report

SHOWN_LINES = 50

app = typer.Typer()


@app.command("import")
def import_command(
    files: Annotated[
        list[Path], typer.Argument(help="Tables or device exports, or folders or zips of them.")
    ],
    user: Annotated[
        str | None, typer.Option(help="Her id, for files that have no column of ids.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="For users who have none, such as Europe/Berlin.")
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="Where the dates do not settle it.")
    ] = None,
    source: Annotated[
        Source | None, typer.Option(help="Where the temperature was taken, if no column says.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=HEADING", help="Map a column.")
    ] = None,
    save_mapping: Annotated[
        str | None, typer.Option(metavar="NAME", help="Keep the --column options.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write the rows that were left out to this CSV file.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    store: StoreOption = None,
) -> None:
    """Import files, and create the store if need be."""
    from core.services.imports import importing as imports

    options = Options(
        user,
        timezone,
        date_order,
        source,
        pairs_of(column, "--column", list(Field)),
        dry_run=dry_run,
    )
    if report:
        check_target(report, store, *files)
    with ExitStack() as stack:
        if dry_run and not (store or default_store()).exists():
            store = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "empty.duckdb"
        fields = {
            "user": user,
            "timezone": timezone,
            "date_order": date_order,
            "source": source,
            "dry_run": dry_run,
        }
        instead = f"Import at {{url}}/data, or with\n  {CURL} -F file=@FILE '{{url}}/api/import{query_of(fields)}'"
        opened = stack.enter_context(open_store(store, create=True, instead=instead))
        with progress_bar() as progress:
            result = imports.import_files(opened, files, options, operator(), progress)
        if save_mapping and not dry_run:
            imports.save_mapping(opened, save_mapping, options.columns)
    _tell(result, dry_run)
    if report:
        from core.services.exports.writing import problems_as_csv

        write_whole(report, problems_as_csv(result))


def _tell(report: "Report", dry_run: bool) -> None:
    problems = [
        f"{each.file}, line {each.line}: {each.outcome}: {each.cause}" for each in report.problems
    ]
    for lines, rest in (
        ([f"{each.name}: {each.description}" for each in report.files], "more tables"),
        ([f"Passed over {reason}" for reason in report.passed_over], "more were passed over"),
        (problems, "more rows were left out; --report FILE lists them"),
    ):
        for line in lines[:SHOWN_LINES] + [f"… and {len(lines) - SHOWN_LINES:,} {rest}"] * (
            len(lines) > SHOWN_LINES
        ):
            say("".join(character if character.isprintable() else " " for character in line))
    stored = (
        f"Stored as import {report.import_id}."
        if report.import_id
        else "There was nothing new to store."
    )
    say(
        "\n".join(
            [
                *report.notes,
                *report.summary(),
                "A dry run: nothing was stored." if dry_run else stored,
            ]
        )
    )
