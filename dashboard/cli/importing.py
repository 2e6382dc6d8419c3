"""Importing files."""

import datetime as dt
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from core.importers.options import (
    DateOrder,
    Options,
    Question,
    TableTop,
    parse_columns,
    parse_words,
)
from core.paths import default_store
from core.types import Source
from dashboard.cli.arguments import CURL, check_target, query_of
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say

if TYPE_CHECKING:
    from core.importers.report import ImportReport, UserSummary

SHOWN_LINES = 50
SHOWN_USERS = 10

app = typer.Typer()

Text = str | None
Files = Annotated[list[Path], typer.Argument(help="Tables or exports, or folders or zips of them.")]
ColumnOption = Option(metavar="FIELD=HEADING", help="Map a column.")
WordOption = Option(metavar="FIELD:WORD=MEANING", help="Say what a word means, as in tak=yes.")
DayOneOption = Option(formats=["%Y-%m-%d"], help="For a table with cycle days and no dates.")


@app.command("import")
def import_command(
    files: Files,
    user: Annotated[Text, Option(help="Her id, for files that have no column of ids.")] = None,
    timezone: Annotated[Text, Option(help="For users who have none, as Europe/Berlin.")] = None,
    date_order: Annotated[DateOrder | None, Option(help="If the dates leave it open.")] = None,
    source: Annotated[Source | None, Option(help="Where the temperature was taken.")] = None,
    column: Annotated[list[str] | None, ColumnOption] = None,
    word: Annotated[list[str] | None, WordOption] = None,
    encoding: Annotated[Text, Option(help="Of text files, such as cp1250 or shift_jis.")] = None,
    header_row: Annotated[int | None, Option(min=1, help="The row with the headings.")] = None,
    day_one: Annotated[dt.datetime | None, DayOneOption] = None,
    save_mapping: Annotated[
        Text, Option(metavar="NAME", help="Keep the columns, words, encoding and header row.")
    ] = None,
    overrule: Annotated[
        bool, Option("--overrule", help="Import a file that contradicts the store.")
    ] = False,
    labels: Annotated[
        Text, Option(metavar="NAME", help="The files hold the labels of this scorer.")
    ] = None,
    report: Annotated[Path | None, Option(help="List the rows left out in this CSV file.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Report, and store nothing.")] = False,
    store: StoreOption = None,
) -> None:
    """Import files, and create the store if need be."""
    from core.services.imports.importing import import_files
    from core.services.upkeep.drafts import write_whole

    options = Options(
        user,
        timezone,
        date_order,
        source,
        parse_columns(column or []),
        parse_words(word or []),
        encoding,
        header_row,
        day_one.date() if day_one else None,
        save_as=save_mapping,
        dry_run=dry_run,
        overrule=overrule,
    )
    if report:
        check_target(report, store, *files)
    instead = _over_http(
        options, column=column, word=word, save_mapping=save_mapping, labels=labels
    )
    with (
        _store_path(store, dry_run) as path,
        open_store(path, create=True, instead=instead) as opened,
    ):
        if labels is not None:
            from core.services.models.label_sets import import_labels

            _say_some(import_labels(opened, files, labels, operator(), options).summary(), "more")
            return
        try:
            with progress_bar() as progress:
                result = import_files(opened, files, options, operator(), progress)
        except Question as question:
            _show_top(question.top if question.option in ("columns", "words", "") else None)
            raise
        _tell(result, dry_run)
        if report:
            from core.services.exports.writing import problems_as_csv  # it loads the models

            write_whole(opened, report, problems_as_csv(result))


@contextmanager
def _store_path(store: Path | None, dry_run: bool) -> Iterator[Path | None]:
    """A dry run creates no store. It works in a passing one, as near to that place as it can."""
    from core.services.upkeep import store_exists

    path = (store or default_store()).resolve()
    if not dry_run or store_exists(path):
        yield store
        return
    nearest = next(folder for folder in path.parents if folder.is_dir())
    with tempfile.TemporaryDirectory(dir=nearest) as folder:
        yield Path(folder) / "empty.duckdb"


def _over_http(options: Options, **as_typed: object) -> str:
    """What to do instead while a server holds the store."""
    names = ("user", "timezone", "date_order", "source", "encoding", "header_row", "day_one")
    given = {name: getattr(options, name) for name in (*names, "overrule", "dry_run")}
    query = query_of(given | as_typed)
    return f"Import at {{url}}/data, or with\n  {CURL} -F file=@FILE '{{url}}/api/import{query}'"


def _show_top(top: TableTop | None) -> None:
    """Shows each column with its first values, so that a person can map it."""
    if top:
        fields = {heading: field for field, heading in top.columns.items()}
        lines = [
            f"  {heading} → {fields.get(heading, 'not read')}: {', '.join(top.examples(position))}"
            for position, heading in enumerate(top.header)
        ]
        _say_some([f"The header is row {len(top.above) + 1}:", *lines], "more columns")


def _tell(report: "ImportReport", dry_run: bool) -> None:
    from core.importers.report import RowOutcome

    _say_some([report.warning] if report.warning else [], "")
    _say_some([f"{each.name}: {each.description}" for each in report.files], "more tables")
    _say_some([f"Passed over {reason}" for reason in report.passed_over], "more were passed over")
    problems = [
        f"{each.file}, line {each.line}: {each.outcome}: {each.cause}" for each in report.problems
    ]
    _say_some(problems, "more rows; --report FILE lists them")
    _say_some(report.notes, "more notes")
    dated = [each for each in report.users if each.first_date][:SHOWN_USERS]
    count = f"{report.user_count:,} {'user' if report.user_count == 1 else 'users'}"
    _say_some([count, *map(_about, dated), *report.summary()], "")
    if dry_run:
        say("A dry run: nothing was stored.")
    elif report.total(RowOutcome.NEW, RowOutcome.CHANGED):
        say(f"Stored as import {report.import_id}.")
    else:
        say("There was nothing new to store.")


def _about(user: "UserSummary") -> str:
    cycles = f"{len(user.starts)} {'cycle' if len(user.starts) == 1 else 'cycles'}"
    return f"  {user.user_id}: {user.first_date} to {user.last_date}, {cycles}"


def _say_some(lines: Sequence[str], rest: str) -> None:
    """Says the first lines, without the control characters that a file may hold."""
    for line in lines[:SHOWN_LINES]:
        say("".join(character if character.isprintable() else " " for character in line))
    if len(lines) > SHOWN_LINES:
        say(f"… and {len(lines) - SHOWN_LINES:,} {rest}")
