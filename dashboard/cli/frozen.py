"""Freezing a store's data under a name."""

import sys
from typing import Annotated

import typer

from core.types import Refusal
from dashboard.cli.common import StoreOption, open_store, operator, print_table, progress_bar, say

app = typer.Typer()
sets = typer.Typer(help="List the frozen sets, or delete one.", no_args_is_help=True)
app.add_typer(sets, name="frozen")

ON_THE_PAGE = "Use {url}/data/frozen"


def _not_empty(name: str | None) -> str | None:
    """A script's unset variable must not quietly choose the live store."""
    if name == "":
        raise typer.BadParameter("Name a frozen set, or leave the option out.")
    return name


FrozenOption = Annotated[
    str | None,
    typer.Option(
        "--frozen", help="Use this frozen set, as it was.", metavar="NAME", callback=_not_empty
    ),
]


@app.command("freeze")
def freeze_command(name: str, store: StoreOption = None) -> None:
    """Name the data, decisions, criteria and models as they are now, and print the set's hash."""
    from core.services.frozen import freeze, summary_of
    from dashboard.components import frozen_words

    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        summary = summary_of(opened, freeze(opened, name, operator(), progress))
    say(f"Froze {summary.frozen.name}: {frozen_words.contents(summary)}")
    for warning in frozen_words.warnings(summary):
        say(warning)
    print(summary.frozen.hash)


@sets.command("list")
def list_sets(store: StoreOption = None) -> None:
    """List the frozen sets, with what differs in the store today."""
    from core.services.analysis.refresh import refresh
    from core.services.frozen import frozen_sets, summary_of
    from dashboard.components import frozen_words

    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        if frozen := frozen_sets(opened):
            refresh(opened, progress, forecasts=False)
        summaries = [summary_of(opened, each) for each in frozen]
    rows = [
        (
            each.frozen.name,
            each.frozen.hash,
            f"{each.frozen.made_at:%Y-%m-%d %H:%M} UTC",
            " ".join([frozen_words.contents(each), *frozen_words.warnings(each)]),
            "; ".join(frozen_words.differences(each)) or "nothing",
        )
        for each in summaries
    ]
    print_table(("Name", "Hash", "Frozen", "Holds", "Differs today"), rows)


@sets.command()
def delete(
    name: str,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    store: StoreOption = None,
) -> None:
    """Delete a frozen set for good."""
    from core.services.frozen import delete_frozen

    if not yes:
        if not sys.stdin.isatty():
            raise Refusal("A deleted set cannot be made again. Pass --yes to delete it.")
        typer.confirm(f"Delete {name}? It cannot be made again.", abort=True, err=True)
    with open_store(store, instead=ON_THE_PAGE) as opened:
        delete_frozen(opened, name, operator())
    say(f"Deleted {name}.")
