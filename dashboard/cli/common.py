"""What commands share. Data goes to standard output; progress and messages go to standard error."""

import getpass
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer
from rich import progress as bars
from rich.console import Console

from core.paths import default_store
from core.services import Store
from core.services.upkeep import COMMAND_MEMORY_MB, StoreHeld
from core.types import Progress, Refusal

StoreOption = Annotated[
    Path | None, typer.Option("--store", help="The store's file.", show_default="your own store")
]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def operator() -> str:
    """Whom the logs name for what is done from the command line."""
    return f"{getpass.getuser()} (command line)"


def open_store(
    path: Path | None, create: bool = False, instead: str = "", memory_mb: int = COMMAND_MEMORY_MB
) -> Store:
    """`instead` is the page or curl line that does the same while a server holds the store; {url} is its address."""
    path = path or default_store()
    if not create and not path.exists():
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
