"""Simulating users, and training, choosing and scoring models."""

from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say

app = typer.Typer()
model = typer.Typer(
    help="List the versions of the networks, and choose the active one.", no_args_is_help=True
)
app.add_typer(model, name="model")

SeedOption = Annotated[int, typer.Option(min=0, max=2**32 - 1)]
ON_THE_PAGE = "Use {url}/models"


@app.command()
def simulate(
    out: Annotated[Path, typer.Option(help="The folder to write to.", file_okay=False)],
    users: Annotated[int, typer.Option(min=1, max=100_000)] = 60,
    seed: SeedOption = 0,
    error_rate: Annotated[
        float | None, typer.Option(min=0, max=1, help="Of wrongly logged starts.")
    ] = None,
    parquet: Annotated[
        bool, typer.Option("--parquet", help="Write the import files as Parquet.")
    ] = False,
    _store: Annotated[Path | None, typer.Option("--store", hidden=True)] = None,
) -> None:
    """Write simulated readings, entries and users to import, and the truth beside them."""
    from core.simulate import Settings, simulate_users
    from core.simulate.files import write_files

    settings = Settings() if error_rate is None else Settings(error_rate=error_rate)
    with progress_bar() as progress:
        paths = write_files(simulate_users(users, seed, settings, progress), out, parquet)
    say(f"Wrote {', '.join(path.name for path in paths)} and truth.csv to {out}.")


@app.command()
def train(
    seed: SeedOption = 0,
    epochs: Annotated[
        int, typer.Option(min=1, max=200, help="The most passes over a store's cycles.")
    ] = 8,
    simulated: Annotated[
        Path | None,
        typer.Option(
            help="Train on the simulator, not on a store, and write this file.", dir_okay=False
        ),
    ] = None,
    store: StoreOption = None,
) -> None:
    """Fit a new version of the networks, and compare it with the active one."""
    from core.models.training.run import train_on_simulator
    from core.services.models import training
    from dashboard.components.scores import comparison_text

    if simulated:
        with progress_bar() as progress:
            train_on_simulator(simulated, progress, seed=seed)
        return say(f"Wrote {simulated}.")
    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        metadata = training.train(opened, operator(), progress, seed, epochs)
    print(comparison_text(metadata))
    return say(
        f"{metadata.rival} stays active. To change that: cyclescope model activate {metadata.version}"
    )


@app.command()
def evaluate(
    truth: Annotated[
        Path | None, typer.Option(help="CSV: user_id, cycle_start, ovulation_date.")
    ] = None,
    store: StoreOption = None,
) -> None:
    """Score every model against a truth file, or else against reviewers and the algorithm."""
    from core.services.models.references import read_truth
    from core.services.models.scoring import evaluate
    from dashboard.components.scores import report_text

    known = read_truth(truth) if truth else None
    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        report = evaluate(opened, known, progress)
    print(report_text(report))


@model.command("list")
def list_versions(store: StoreOption = None) -> None:
    """List the versions."""
    from core.services.models.versions import active_ensemble, ensembles

    with open_store(store, instead=ON_THE_PAGE) as opened:
        active = active_ensemble(opened)
        for ensemble in ensembles(opened):
            print(
                ensemble.metadata.version,
                "active" if ensemble == active else "idle",
                ensemble.training_note(),
                sep="\t",
            )


@model.command()
def activate(version: str, store: StoreOption = None) -> None:
    """Make a version the one that forecasts."""
    from core.services.models import versions as models

    with open_store(store, instead=ON_THE_PAGE) as opened:
        models.activate(opened, version, operator())
    say(f"{version} is now active.")
