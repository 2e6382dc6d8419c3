"""Simulating users, and training and choosing versions of the networks."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from core.types import Refusal
from dashboard.cli.common import StoreOption, open_store, operator, progress_bar, say
from dashboard.cli.frozen import FrozenOption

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
    name: Annotated[
        str, typer.Option(help="The name of the run and of its version.", show_default="the date")
    ] = "",
    network: Annotated[
        list[str] | None,
        typer.Option(
            help="lstm, transformer, conv-lstm or conv-transformer. It may repeat.",
            show_default="all",
            metavar="NAME",
        ),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(
            help="An input to leave out: curve, history, person, lh, mucus or circumstances.",
            metavar="INPUT",
        ),
    ] = None,
    size: Annotated[str, typer.Option(help="small, standard or large.")] = "standard",
    start: Annotated[
        str, typer.Option(help="The weights to start from: shipped, or fresh and random.")
    ] = "shipped",
    frozen: FrozenOption = None,
    simulated: Annotated[
        Path | None,
        typer.Option(
            help="Train on the simulator, not on a store, and write this file.", dir_okay=False
        ),
    ] = None,
    store: StoreOption = None,
) -> None:
    """Fit a new version of the networks, and compare it with the active one."""
    from core.models.registry import NETWORKS
    from core.models.training.shipped import train_on_simulator
    from core.services.frozen import as_frozen
    from core.services.models import training
    from core.services.models.run_settings import RunSettings
    from core.services.models.versions import active_ensemble, find_ensemble
    from dashboard.cli.score_tables import print_trial

    networks, left_out = network or NETWORKS, without or ()
    settings = RunSettings(name, networks, left_out, size, labels, start, seed, epochs)
    if simulated:
        if frozen or settings != RunSettings(seed=seed, epochs=epochs):
            raise Refusal(
                "--simulated makes the shipped weights again, and takes only --seed. "
                "For other settings, import the files of `cyclescope simulate` and train on those."
            )
        with progress_bar() as progress:
            train_on_simulator(simulated, progress, seed=seed)
        say(f"Wrote {simulated}.")
        return
    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        data, cores = as_frozen(opened, frozen), os.cpu_count() or 1
        trial = training.train(data, operator(), settings, progress, cores)
        note = find_ensemble(opened, trial.version).training_note()
        active = active_ensemble(opened).metadata.version
    print(f"Version {trial.version}. {note}")
    print_trial(trial)
    say(f"{active} stays active. To change that: cyclescope model activate {trial.version}")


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
def show(version: str, store: StoreOption = None) -> None:
    """Print a run's settings, and its learning curves as CSV."""
    from core.services.models.versions import find_ensemble
    from dashboard.components.runs import settings_of

    with open_store(store, instead=ON_THE_PAGE) as opened:
        metadata = find_ensemble(opened, version).metadata
    for heading, value in settings_of(metadata).items():
        say(f"{heading}: {value}")
    rows = [
        (network, epoch, fitting, tuning, epoch == curve.kept_epoch)
        for network, curve in metadata.curves.items()
        for epoch, (fitting, tuning) in enumerate(
            zip([None, *curve.fitting], curve.tuning, strict=True)
        )
    ]
    _print_csv(("network", "epoch", "fitting_loss", "tuning_loss", "kept"), rows)


@model.command()
def split(version: str, store: StoreOption = None) -> None:
    """Print as CSV whether a run fitted each user, tuned on her or held her out."""
    from core.services.models.runs import user_split

    with open_store(store, instead=ON_THE_PAGE) as opened:
        _print_csv(("user_id", "part"), user_split(opened, version).items())


@model.command()
def compare(
    first: str,
    second: str,
    against: Annotated[
        str, typer.Option(help="The reference.", show_default="the best there is", metavar="NAME")
    ] = "",
    frozen: FrozenOption = None,
    store: StoreOption = None,
) -> None:
    """Print the second run minus the first on the same held-out users, as CSV with intervals."""
    from core.services.frozen import as_frozen
    from core.services.models.runs import compare_runs
    from dashboard.components.runs import verdict
    from dashboard.components.scores import contrast_note

    with open_store(store, instead=ON_THE_PAGE) as opened, progress_bar() as progress:
        contrast = compare_runs(as_frozen(opened, frozen), first, second, against, progress)
    rows = [
        (each.model, each.in_place_of, each.measure, each.before, each.after, *each.difference)
        for each in contrast.changes
    ]
    headings = ("model", "in_place_of", "measure", "first", "second", "difference", "low", "high")
    _print_csv(headings, rows)
    say(f"{verdict(first, second, contrast)}\n{contrast_note(first, second, contrast)}")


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


def _print_csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table as exports write theirs: no text is a formula, and NaN is an empty cell."""
    import pyarrow as pa

    from core.services.exports.writing import as_csv

    cells = list(zip(*rows, strict=True)) or [()] * len(headings)
    columns = [pa.array(column, from_pandas=True) for column in cells]
    print(b"".join(as_csv(iter([pa.record_batch(columns, names=headings)]))).decode(), end="")
