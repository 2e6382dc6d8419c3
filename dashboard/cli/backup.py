"""Backing up, checking, restoring and backups."""

import datetime as dt
import sys
from pathlib import Path
from typing import Annotated

import typer

from core.paths import default_store
from core.services.upkeep import backups, restoring
from core.types import Refusal
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say

app = typer.Typer()

BACKUP_INSTEAD = """Or back up at {url}/admin/backups, or with an admin token:
  curl --fail -X POST -H "Authorization: Bearer $TOKEN" -o backup.duckdb {url}/api/backup"""

KNOWS_THIS_PATH = (
    "Erasures and losses of rights that were made at this path still hold. "
    "Repeat any that were made in a copy of the store elsewhere."
)
CANNOT_KNOW = (
    "Nothing at this path tells what happened to the store after this copy was made. So "
    "Cyclescope cannot know who was erased since, which accounts were disabled or changed, or "
    "which tokens were revoked. They are back as they were: erase, disable and revoke them again."
)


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
        restored = restoring.restore(file, path, operator(), replace, progress)
    say(f"Restored {path}.")
    _describe(restored)


@app.command()
def recover(store: StoreOption = None) -> None:
    """Go on with what is left of a store whose journal is damaged or missing."""
    path = store or default_store()
    with progress_bar() as progress:
        restored = restoring.recover(path, operator(), progress)
    say(f"Recovered {path}. Its latest decisions and imports may have to be made again.")
    _describe(restored)


@app.command()
def check(store: StoreOption = None) -> None:
    """Read the whole store, and name any damage."""
    path = store or default_store()
    restoring.check(path)
    say(f"{path} is sound.")


def _describe(restored: restoring.Restored) -> None:
    if restored.last_logged_at:
        local = restored.last_logged_at.replace(tzinfo=dt.UTC).astimezone()
        say(f"The last sign-in, import or other logged event in it is of {local:%Y-%m-%d %H:%M}.")
    if restored.set_aside:
        say(f"The store that was there is now {restored.set_aside}.")
    for change in restored.withdrawn_again:
        say(f"Kept from later: {change}")
    say(KNOWS_THIS_PATH if restored.knows_withdrawals else CANNOT_KNOW)
    if not restored.has_admin:
        say("It has no admin. Make one with `cyclescope account add NAME --role admin`.")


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
    for name in traces.frozen_sets:
        say(f"The frozen set {name} held her, and is now marked as changed.")
    _name_traces(traces)


def _name_traces(traces: backups.Traces) -> None:
    lines = [f"backup of {row.made_at:%Y-%m-%d}: {row.detail}" for row in traces.backups]
    logged = {row.detail for row in traces.backups}
    for path in traces.backup_files:
        if str(path) not in logged:
            kind = "backup from before an upgrade" if "-format-" in path.name else "backup"
            lines.append(f"{kind}: {path}")
    lines += [f"backup that was restored: {path}" for path in traces.restored_from]
    lines += [f"export of {row.made_at:%Y-%m-%d}: {row.detail}" for row in traces.exports]
    lines += [f"unfinished backup or export: {path}" for path in traces.drafts]
    lines += [f"trained model: {version}" for version in traces.models]
    say("She may still be in the files that were imported" + (", and in these:" if lines else "."))
    for line in lines:
        say(f"  {line}")
