"""What commands share. Data goes to standard output; progress and messages to standard error."""

import getpass
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from core.paths import default_store
from core.services import Store
from core.services.upkeep import COMMAND_MEMORY_MB, StoreHeld, store_exists
from core.types import Progress, Refusal

StoreOption = Annotated[
    Path | None, typer.Option("--store", help="The store's file.", show_default="your own store")
]


def say(message: str) -> None:
    """Tells the person at the terminal something that is not data."""
    print(message, file=sys.stderr, flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table for a person, or for a pipe its bare rows with tabs between the cells."""
    console = Console()
    if not console.is_terminal:
        for row in rows:
            print(*row, sep="\t")
        return
    table = Table(*headings, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    console.print(table)


def operator() -> str:
    """Whom the logs name for what is done from the command line."""
    return f"{getpass.getuser()} (command line)"


def open_store(
    path: Path | None, create: bool = False, instead: str = "", memory_mb: int = COMMAND_MEMORY_MB
) -> Store:
    """Opens the named store, or the default one.

    `instead` is the page or curl line that does the same while a server holds the store, with
    {url} for the server's address.
    """
    path = path or default_store()
    if not create and not store_exists(path):
        raise Refusal(f"There is no store at {path}. `cyclescope import FILE` creates one.")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        return Store(path, memory_mb)
    except StoreHeld as held:
        if not (held.server_url and instead):
            raise
        raise Refusal(f"{held}\n{instead.replace('{url}', held.server_url)}") from None


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar in a terminal, and one line for each stage in a log."""
    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
    )
    display = bars.Progress(
        *columns,
        bars.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    task = display.add_task("", total=None)
    seen: set[str] = set()

    def report(stage: str, done: int, total: int) -> None:
        if not console.is_terminal and stage not in seen:
            seen.add(stage)
            say(f"{stage}…")
        display.update(task, description=stage, completed=done, total=total or None)

    with display if console.is_terminal else nullcontext():
        yield report
