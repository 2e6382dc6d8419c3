"""Backing up, restoring and erasing."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from core.paths import default_store
from core.services.upkeep import backups
from core.types import Refusal
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say

app = typer.Typer()

BACKUP_INSTEAD = """Or back up at {url}/admin/backups, or with an admin token:
  curl --fail -X POST -H "Authorization: Bearer $TOKEN" -o backup.duckdb {url}/api/backup"""


@app.command()
def backup(
    out: Annotated[Path, typer.Option(help="The file to write.")], store: StoreOption = None
) -> None:
    """Write a consistent copy of the store."""
    with open_store(store, instead=BACKUP_INSTEAD) as opened, progress_bar() as progress:
        backups.back_up(opened, out, operator(), progress)
    say(f"Backed up to {out}.")


@app.command()
def restore(
    file: Path,
    replace: Annotated[
        bool, typer.Option("--replace", help="Set an existing store aside.")
    ] = False,
    store: StoreOption = None,
) -> None:
    """Make a store from a backup."""
    path = store or default_store()
    with progress_bar() as progress:
        set_aside = backups.restore(file, path, operator(), replace, progress)
    say(
        f"Restored {path}."
        + (f" The store that was there is now {set_aside}." if set_aside else "")
    )


@app.command()
def erase(
    user: str,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: StoreOption = None,
) -> None:
    """Remove a user from every table and from the store's file, for good."""
    with open_store(store) as opened:
        if not yes and not sys.stdin.isatty():
            raise Refusal("Erasing cannot be undone. Pass --yes to confirm it.")
        if not yes:
            typer.confirm(
                f"Erase {user}, with her readings and every decision about her?",
                abort=True,
                err=True,
            )
        with progress_bar() as progress:
            traces = backups.erase(opened, user, operator(), progress)
    say(f"Erased {user}. Later imports will leave her out.")
    _name_traces(traces)


def _name_traces(traces: backups.Traces) -> None:
    logged = {"backup": traces.backups, "export": traces.exports}
    lines = [
        f"{kind} of {row.made_at:%Y-%m-%d}: {row.detail}"
        for kind, rows in logged.items()
        for row in rows
    ]
    lines += [
        f"backup: {path}"
        for path in traces.backup_files
        if not any(str(path) in line for line in lines)
    ]
    lines += [f"trained model: {version}" for version in traces.models]
    say("She may still be in the files that were imported" + (", and in these:" if lines else "."))
    for line in lines:
        say(f"  {line}")
