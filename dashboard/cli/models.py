"""Simulating users, and training and choosing versions of the networks."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from core.types import Refusal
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
    labels: Annotated[
        str | None,
        typer.Option(
            help="The scorer to learn from.",
            show_default="reviewers, else the estimates",
            metavar="NAME",
        ),
    ] = None,
    simulated: Annotated[
        Path | None,
        typer.Option(
            help="Train on the simulator, not on a store, and write this file.", dir_okay=False
        ),
    ] = None,
    store: StoreOption = None,
) -> None:
    """Fit a new version of the networks, and compare it with the active one."""
    from core.models.training.shipped import train_on_simulator
    from core.services.models import training
    from core.services.models.versions import find_ensemble
    from dashboard.cli.score_tables import print_trial

    if simulated:
        if labels:
            raise Refusal("The simulator has its own true days. Leave out --labels.")
        with progress_bar() as progress:
            train_on_simulator(simulated, progress, seed=seed)
        say(f"Wrote {simulated}.")
        return
    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        trial = training.train(opened, operator(), progress, seed, epochs, labels)
        note = find_ensemble(opened, trial.version).training_note()
    print(f"Version {trial.version}. {note}")
    print_trial(trial)
    say(f"{trial.active} stays active. To change that: cyclescope model activate {trial.version}")


@model.command("list")
def list_versions(store: StoreOption = None) -> None:
    """List the versions, one a line, with tabs between the name, the state and the origin."""
    from core.services.models.versions import active_ensemble, ensembles

    with open_store(store, instead=ON_THE_PAGE) as opened:
        active = active_ensemble(opened)
        for ensemble in ensembles(opened):
            state = "active" if ensemble == active else "idle"
            print(ensemble.metadata.version, state, ensemble.training_note(), sep="\t")


@model.command()
def activate(
    version: str,
    yes: Annotated[bool, typer.Option("--yes", help="Accept what it loses, unasked.")] = False,
    store: StoreOption = None,
) -> None:
    """Make a version the one that forecasts. If it does worse than the active one, ask first."""
    from core.services.models import activation
    from core.services.models.versions import active_ensemble
    from dashboard.cli.score_tables import print_trial

    with open_store(store, instead=ON_THE_PAGE) as opened:
        if version == active_ensemble(opened).metadata.version:
            say(f"{version} is active already.")
            return
        with progress_bar() as progress:
            trial = activation.try_version(opened, version, progress)
        print_trial(trial)
        if trial.needs_consent and not yes:
            if not sys.stdin.isatty():
                raise Refusal(f"{trial.active} stays active. Pass --yes to accept these losses.")
            typer.confirm(f"Make {version} active all the same?", abort=True, err=True)
        activation.activate(opened, version, operator(), accept_losses=trial.needs_consent)
    say(f"{version} is now active.")
