"""Files in and tables out."""

import sys
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

import typer

from core.importers.options import DateOrder, Field, Options
from core.paths import default_store
from core.types import Refusal, Source
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say

if TYPE_CHECKING:
    from core.importers.report import Report

SHOWN_LINES = 50
CURL = 'curl --fail-with-body -H "Authorization: Bearer $TOKEN"'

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

    options = Options(user, timezone, date_order, source, _pairs(column, "--column", list(Field)), dry_run=dry_run)
    if report:
        _check_target(report, store, *files)
    with ExitStack() as stack:
        if dry_run and not (store or default_store()).exists():
            store = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "empty.duckdb"
        fields = {"user": user, "timezone": timezone, "date_order": date_order, "source": source, "dry_run": dry_run}
        instead = f"Import at {{url}}/data, or with\n  {CURL} -F file=@FILE '{{url}}/api/import{_query(fields)}'"
        opened = stack.enter_context(open_store(store, create=True, instead=instead))
        with progress_bar() as progress:
            result = imports.import_files(opened, files, options, operator(), progress)
        if save_mapping and not dry_run:
            imports.save_mapping(opened, save_mapping, options.columns)
    _tell(result, dry_run)
    if report:
        from core.services.exports.writing import problems_as_csv

        _write(report, problems_as_csv(result))


@app.command("take-back")
def take_back_command(
    number: Annotated[int, typer.Argument(help="The number that the import's report gave.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: StoreOption = None,
) -> None:
    """Remove what one import added and no later one held too. Decisions stay."""
    from core.services.imports import take_back

    with open_store(store, instead="Take it back at {url}/data") as opened:
        if not yes:
            typer.confirm(f"Remove what import {number} added?", abort=True, err=True)
        take_back(opened, number, operator())
    say(f"Took back import {number}. If a later file had other values for its rows, or nothing new, import it again.")


@app.command("export")
def export_command(
    table: Annotated[
        str,
        typer.Argument(
            help="readings, entries, users, cycles, estimates, forecasts, suggestions, training, audit or access."
        ),
    ],
    out: Annotated[Path | None, typer.Option(help="A CSV or .parquet file.", show_default="standard output")] = None,
    corrected: Annotated[bool, typer.Option("--corrected", help="Entries that give the corrected cycles.")] = False,
    usable: Annotated[bool, typer.Option("--usable", help="Only cycles that pass the inclusion funnel.")] = False,
    user: Annotated[str | None, typer.Option(help="Only this user.")] = None,
    status: Annotated[str | None, typer.Option(help="todo, unreviewed, changed, second_look or approved.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A filter of the queue, such as min_length=35.")
    ] = None,
    store: StoreOption = None,
) -> None:
    """Write a table, whole or for some cycles."""
    from core.services.exports import Export, export
    from core.store.queue import CycleFilter

    named = {"of_user": user, "status": status, "funnel": "usable" if usable else None}
    chosen = CycleFilter.parse(named | _pairs(where, "--where", list(CycleFilter.model_fields)))
    wanted = Export(table, chosen, corrected, parquet=out is not None and out.suffix.lower() == ".parquet")
    if out:
        _check_target(out, store)
    address = f"/api/export/{table}.{'parquet' if wanted.parquet else 'csv'}"
    address += _query(chosen.model_dump(mode="json", exclude_defaults=True) | {"corrected": corrected})
    instead = f"Export at {{url}}/data/export, or with\n  {CURL} -OJ '{{url}}{address}'"
    with open_store(store, instead=instead) as opened, progress_bar() as progress:
        pieces = export(opened, wanted, operator(), progress)
        if out:
            _write(out, pieces)
        else:
            sys.stdout.buffer.writelines(pieces)


def _query(values: dict) -> str:
    given = urlencode({name: value for name, value in values.items() if value is not None and value is not False})
    return f"?{given}" if given else ""


def _pairs(texts: list[str] | None, option: str, names: list) -> dict:
    pairs = [text.partition("=") for text in texts or []]
    if not all(name in names and sign for name, sign, _ in pairs):
        raise Refusal(f"Write {option} NAME=VALUE, where NAME is one of {', '.join(names)}.")
    return {names[names.index(name)]: value for name, _, value in pairs}


def _check_target(target: Path, store: Path | None, *inputs: Path) -> None:
    if target.resolve() in [path.resolve() for path in (store or default_store(), *inputs)]:
        raise Refusal(f"Writing to {target} would overwrite the store or a file that is being imported.")
    if target.suffix.lower() in (".duckdb", ".wal", ".xlsx", ".xls"):
        raise Refusal(f"Cannot write {target}: give it a name that ends in .csv or .parquet.")
    if target.is_dir() or not target.parent.is_dir():
        raise Refusal(f"Cannot write {target}: it must be a file in a folder that exists.")


def _write(target: Path, pieces: Iterable[bytes]) -> None:
    """Whole or not at all, so that half a table never passes for the table."""
    if target.exists() and not target.is_file():  # a pipe or a device
        with target.open("wb") as stream:
            return stream.writelines(pieces)
    with tempfile.TemporaryDirectory(dir=target.resolve().parent) as folder:
        draft = Path(folder) / "draft"
        with draft.open("wb") as stream:
            stream.writelines(pieces)
        draft.replace(target.resolve())
    return None


def _tell(report: "Report", dry_run: bool) -> None:
    problems = [f"{each.file}, line {each.line}: {each.outcome}: {each.cause}" for each in report.problems]
    for lines, rest in (
        ([f"{each.name}: {each.description}" for each in report.files], "more tables"),
        ([f"Passed over {reason}" for reason in report.passed_over], "more were passed over"),
        (problems, "more rows were left out; --report FILE lists them"),
    ):
        for line in lines[:SHOWN_LINES] + [f"… and {len(lines) - SHOWN_LINES:,} {rest}"] * (len(lines) > SHOWN_LINES):
            say("".join(character if character.isprintable() else " " for character in line))
    stored = f"Stored as import {report.import_id}." if report.import_id else "There was nothing new to store."
    say("\n".join([*report.notes, *report.summary(), "A dry run: nothing was stored." if dry_run else stored]))
