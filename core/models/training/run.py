"""Making a version: fit the four networks, calibrate them, and score them on users that they never saw."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from core.models.ensemble import MODELS, Ensemble
from core.models.estimates import digest
from core.models.networks.layers import build_networks
from core.models.networks.metadata import Metadata, rewrite_metadata, write_weights
from core.models.scoring import EVERYONE, Case, Scorer
from core.models.training.calibration import choose_shares, choose_thresholds, labelled_mornings
from core.models.training.examples import Example, simulated_examples
from core.models.training.fitting import fit, write_batches
from core.simulate import Settings, simulate_user
from core.types import Progress, Refusal

HELD_OUT_SHARE, MAX_HELD_OUT_USERS = 0.15, 800  # once for tuning, and once more for testing
MIN_USERS = 5
LEARNING_RATES = {"lstm": 8e-3, "transformer": 3e-3, "conv-lstm": 8e-3, "conv-transformer": 3e-3}
FINE_TUNING_RATE = 0.1  # of those, when training goes on from fitted weights

SIMULATED_USERS, SIMULATED_EPOCHS = 14_000, 4
SIMULATION_SEED = 2**32  # above every seed that `simulate` takes, so no store holds these users
# Wider than the simulator's own ranges, since the networks will meet other devices and other women.
SIMULATION = Settings(
    error_rate=0.03,  # forecasts run on corrected starts
    thermometer_share=0.15,
    shift_celsius=(0.16, 0.5),
    half_risen_days=(
        1.1,
        2.6,
    ),  # de Mouzon 1984 found the first high value only 8 hours after ovulation
    rise_days=(1.2, 3.5),
    luteal_damping=(0, 0.45),
    wander_celsius=(0, 0.1),
    noise_celsius=(0.06, 0.27),
    noise_memory=(0.85, 0.97),
)

ExamplesOf = Callable[
    [Sequence[str]], Iterable[list[Example]]
]  # for each of these users, her labelled cycles


@dataclass(frozen=True)
class Split:
    fitting: Sequence[str]
    tuning: Sequence[str]  # for early stopping and calibration
    testing: Sequence[str]


def split_users(user_ids: Sequence[str], seed: int) -> Split:
    """By a hash of the id, so that most users keep their part as a store grows."""
    if len(user_ids) < MIN_USERS:
        raise Refusal(
            f"Training needs {MIN_USERS} users with a usable, dated cycle, and there are {len(user_ids)}. "
            "A usable cycle is finished, 10–150 days long and not excluded."
        )
    shuffled = sorted(user_ids, key=lambda user_id: digest(seed, user_id))
    held = min(round(HELD_OUT_SHARE * len(shuffled)), MAX_HELD_OUT_USERS)
    return Split(shuffled[2 * held :], shuffled[held : 2 * held], shuffled[:held])


@dataclass(frozen=True)
class Training:
    examples_of: ExamplesOf
    split: Split
    epochs: int
    progress: Progress
    start_from: Path | None = None

    def run(self, metadata: Metadata, path: Path) -> Ensemble:
        """Writes the weights to `path`, and completes the metadata but for its scores."""
        with TemporaryDirectory(dir=path.parent) as scratch:
            weights = self._fit(metadata, Path(scratch))
        write_weights(path, weights, metadata)
        return self.calibrated(metadata, path)

    def calibrated(self, metadata: Metadata, path: Path) -> Ensemble:
        mornings = labelled_mornings(
            Ensemble(path, metadata), self._users(self.split.tuning, "Choosing the combination")
        )
        metadata = replace(metadata, shares=choose_shares(*mornings))
        said, fertile = labelled_mornings(
            Ensemble(path, metadata), self._users(self.split.tuning, "Setting thresholds")
        )
        thresholds = {
            name: choose_thresholds(each, fertile) for name, each in zip(MODELS, said, strict=True)
        }
        return Ensemble(path, replace(metadata, thresholds=thresholds))

    def scores(
        self, ensemble: Ensemble, user_ids: Sequence[str], models: Sequence[str]
    ) -> dict[str, dict[str, float]]:
        scorer = Scorer(models)
        for examples in self._users(user_ids, f"Scoring {ensemble.metadata.version}"):
            said = zip(examples, ensemble.forecast([each.views for each in examples]), strict=True)
            scorer.add(
                [
                    Case(each.ovulation_day, len(each.view.history), {}, forecasts)
                    for each, forecasts in said
                ]
            )
        measures = scorer.result()[EVERYONE].measures if user_ids else {}
        return {
            model: {name: value for name, (value, _, _) in values.items() if np.isfinite(value)}
            for model, values in measures.items()
        }

    def _fit(self, metadata: Metadata, scratch: Path) -> dict[str, np.ndarray]:
        fitting, tuning = (
            write_batches(
                chain.from_iterable(self._users(user_ids, f"Preparing cycles for {use}")),
                scratch / use,
            )
            for use, user_ids in (("fitting", self.split.fitting), ("tuning", self.split.tuning))
        )
        torch.manual_seed(metadata.seed)
        networks, rng = (
            build_networks(metadata.config, self.start_from),
            np.random.default_rng(metadata.seed),
        )
        for name, network in networks.items():
            rate = LEARNING_RATES[name] * (FINE_TUNING_RATE if self.start_from else 1)
            fit(network, fitting, tuning, self.epochs, rate, rng, self.progress, f"Training {name}")
        return {name: values.numpy() for name, values in networks.state_dict().items()}

    def _users(self, user_ids: Sequence[str], stage: str) -> Iterator[list[Example]]:
        for done, examples in enumerate(self.examples_of(user_ids)):
            self.progress(stage, done, len(user_ids))
            yield examples


def train_on_simulator(
    path: Path, progress: Progress, users: int = SIMULATED_USERS, seed: int = 0
) -> Ensemble:
    """How the shipped weights are made."""

    def examples_of(numbers: Sequence[str]) -> Iterator[list[Example]]:
        return (
            simulated_examples(simulate_user(int(number), SIMULATION_SEED, SIMULATION))
            for number in numbers
        )

    split = split_users([str(number) for number in range(users)], seed)
    training = Training(examples_of, split, SIMULATED_EPOCHS, progress)
    with TemporaryDirectory(dir=path.parent) as scratch:
        metadata = Metadata(
            "shipped", "simulated cycles only", seed=seed, fitted_users=len(split.fitting)
        )
        ensemble = training.run(metadata, Path(scratch) / path.name)
        metadata = replace(
            ensemble.metadata,
            tested_users=len(split.testing),
            scores=training.scores(ensemble, split.testing, MODELS),
        )
        rewrite_metadata(ensemble.path, metadata)
        ensemble.path.replace(path)
    return Ensemble.load(path)
