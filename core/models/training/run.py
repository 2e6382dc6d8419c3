"""Making a version: fitting its networks, and calibrating them on other users."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from core.models.ensemble import Ensemble
from core.models.estimates import digest
from core.models.networks.layers import build_networks
from core.models.networks.metadata import (
    Config,
    LearningCurve,
    Metadata,
    rewrite_metadata,
    write_weights,
)
from core.models.training.calibration import choose_shares, choose_thresholds, labelled_mornings
from core.models.training.examples import Example
from core.models.training.fitting import fit, write_batches
from core.types import Progress, Refusal

HELD_OUT_SHARE, MAX_HELD_OUT_USERS = 0.15, 800  # once for tuning, and once more for testing
MIN_USERS = 5
PROGRESS_SECONDS = 0.2
LEARNING_RATES = {"lstm": 8e-3, "transformer": 3e-3, "conv-lstm": 8e-3, "conv-transformer": 3e-3}
FINE_TUNING_RATE = 0.1  # of those, when training goes on from fitted weights

# For each of these users, her labelled cycles.
ExamplesOf = Callable[[Sequence[str]], Iterable[list[Example]]]


@dataclass(frozen=True)
class Split:
    """The ids of the users in each part of a training."""

    fitting: Sequence[str]
    tuning: Sequence[str]  # for early stopping and calibration
    testing: Sequence[str]


def split_users(user_ids: Sequence[str], seed: int) -> Split:
    """The users split by a hash of their ids, so that most keep their part as a store grows."""
    if len(user_ids) < MIN_USERS:
        raise Refusal(
            f"Training needs {MIN_USERS} users with a usable, dated cycle, and there are "
            f"{len(user_ids)}. A usable cycle passes the inclusion funnel on /cohort."
        )
    shuffled = sorted(user_ids, key=lambda user_id: digest(seed, user_id))
    held = min(round(HELD_OUT_SHARE * len(shuffled)), MAX_HELD_OUT_USERS)
    return Split(shuffled[2 * held :], shuffled[held : 2 * held], shuffled[:held])


@dataclass(frozen=True)
class Training:
    """One training: whose cycles, for how long, and from which weights."""

    examples_of: ExamplesOf
    split: Split
    epochs: int
    progress: Progress
    start_from: Path | None = None
    cores: int = 1  # how many networks are fitted at once, which changes no weight

    def run(self, metadata: Metadata, path: Path) -> Ensemble:
        """Fits and calibrates the networks, and writes them to `path`."""
        return self.calibrated(self.fitted(metadata, path))

    def fitted(self, metadata: Metadata, path: Path) -> Ensemble:
        """Fits the networks, and writes them to `path` with the metadata and their curves."""
        with TemporaryDirectory(dir=path.parent) as scratch:
            weights, curves = self._fit(metadata, Path(scratch))
        write_weights(path, weights, replace(metadata, curves=curves))
        return Ensemble.load(path)

    def calibrated(self, ensemble: Ensemble) -> Ensemble:
        """Sets the shares and the thresholds on the tuning users, and writes them to the file."""
        users = self._users(self.split.tuning, "Choosing the combination")
        shares = choose_shares(*labelled_mornings(ensemble, users), ensemble.models)
        ensemble = replace(ensemble, metadata=replace(ensemble.metadata, shares=shares))
        users = self._users(self.split.tuning, "Setting thresholds")
        mornings, fertile = labelled_mornings(ensemble, users)
        thresholds = {
            name: choose_thresholds(each, fertile)
            for name, each in zip(ensemble.models, mornings, strict=True)
        }
        rewrite_metadata(ensemble.path, replace(ensemble.metadata, thresholds=thresholds))
        return Ensemble.load(ensemble.path)

    def _fit(
        self, metadata: Metadata, scratch: Path
    ) -> tuple[dict[str, np.ndarray], dict[str, LearningCurve]]:
        fitting = self._batches(self.split.fitting, scratch / "fitting", metadata.config)
        tuning = self._batches(self.split.tuning, scratch / "tuning", metadata.config)
        torch.manual_seed(metadata.seed)
        networks = build_networks(metadata.config, self.start_from)
        steps_done = dict.fromkeys(networks, 0)
        steps = len(networks) * self.epochs * len(fitting)
        stopping = threading.Event()

        def fit_one(name: str) -> LearningCurve:
            def on_step(step: int) -> None:
                if stopping.is_set():
                    raise CancelledError
                steps_done[name] = step

            rate = LEARNING_RATES[name] * (FINE_TUNING_RATE if self.start_from else 1)
            rng = np.random.default_rng(metadata.seed)
            return fit(networks[name], fitting, tuning, self.epochs, rate, rng, on_step)

        # PyTorch works outside Python's lock, so networks in threads use a core each.
        with ThreadPoolExecutor(self.cores) as pool:
            running = {name: pool.submit(fit_one, name) for name in networks}
            try:
                while wait(running.values(), PROGRESS_SECONDS).not_done:
                    self.progress("Training the networks", sum(steps_done.values()), steps)
            finally:
                stopping.set()
        curves = {name: future.result() for name, future in running.items()}
        return {name: values.numpy() for name, values in networks.state_dict().items()}, curves

    def _batches(self, user_ids: Sequence[str], folder: Path, config: Config) -> list[Path]:
        users = self._users(user_ids, f"Preparing cycles for {folder.name}")
        return write_batches(chain.from_iterable(users), folder, config.left_out)

    def _users(self, user_ids: Sequence[str], stage: str) -> Iterator[list[Example]]:
        for done, examples in enumerate(self.examples_of(user_ids)):
            self.progress(stage, done, len(user_ids))
            yield examples
