"""Exporting tables."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from core.types import Refusal
from dashboard.cli.arguments import CURL, check_target, pairs_of, query_of
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar
from dashboard.cli.frozen import FrozenOption

app = typer.Typer()


@app.command("export")
def export_command(
    table: Annotated[
        str,
        typer.Argument(
            help="readings, entries, users, cycles, estimates, forecasts, suggestions, training, "
            "labels, today, versions, audit or access."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(help="A CSV or .parquet file.", show_default="standard output")
    ] = None,
    corrected: Annotated[
        bool, typer.Option("--corrected", help="Entries that give the corrected cycles.")
    ] = False,
    usable: Annotated[
        bool, typer.Option("--usable", help="Only cycles that pass the inclusion funnel.")
    ] = False,
    user: Annotated[str | None, typer.Option(help="Only this user.")] = None,
    status: Annotated[
        str | None, typer.Option(help="todo, unreviewed, changed, second_look or approved.")
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A filter of the queue, such as min_length=35."),
    ] = None,
    frozen: FrozenOption = None,
    store: StoreOption = None,
) -> None:
    """Write a table, whole or for some cycles."""
    from core.services.exports import CycleFilter, Export, export
    from core.services.upkeep.drafts import write_whole

    named = {"of_user": user, "status": status, "funnel": "usable" if usable else None}
    given = named | pairs_of(where, "--where", list(CycleFilter.model_fields))
    if "" in given.values():
        raise Refusal("A filter is empty. To export without it, leave it out.")
    chosen = CycleFilter.parse(given)
    is_parquet = out is not None and out.suffix.lower() == ".parquet"
    wanted = Export(table, chosen, corrected, is_parquet, frozen)
    if out:
        check_target(out, store)
    address = f"/api/export/{table}.{'parquet' if wanted.parquet else 'csv'}"
    address += query_of(
        chosen.model_dump(mode="json", exclude_defaults=True)
        | {"corrected": corrected, "frozen": frozen}
    )
    instead = f"Export at {{url}}/data/export, or with\n  {CURL} -OJ '{{url}}{address}'"
    with open_store(store, instead=instead) as opened, progress_bar() as progress:
        to = str(out.resolve()) if out else ""
        exported = export(opened, wanted, operator(), progress, to)
        if out:
            write_whole(opened, out, exported.pieces)
        else:
            sys.stdout.buffer.writelines(exported.pieces)
    for failure in exported.left_out:
        cause = f"her {failure.stage} failed ({failure.cause})"
        typer.echo(f"Left out {failure.user_id}: {cause}.", err=True)
