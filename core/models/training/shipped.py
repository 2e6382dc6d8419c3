"""How the shipped weights are made: from simulated users alone."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from core.models.ensemble import Ensemble
from core.models.networks.metadata import Metadata
from core.models.training.examples import Example, simulated_examples
from core.models.training.run import Training, split_users
from core.simulate import Settings, simulate_user
from core.types import Progress

USERS, EPOCHS = 16_000, 4
SIMULATION_SEED = 2**32  # above every seed that `simulate` takes, so no store holds these users
# Wider than the simulator's own ranges, since the networks will meet other devices and other women.
SIMULATION = Settings(
    error_rate=0.03,  # forecasts run on corrected starts
    thermometer_share=0.15,
    lh_testing_share=0.12,
    monitor_share=0.14,
    mucus_share=0.14,
    disturbance_rate=0.22,
    shift_celsius=(0.16, 0.5),
    # de Mouzon 1984 found the first high value only 8 hours after ovulation.
    half_risen_days=(1.1, 2.6),
    rise_days=(1.2, 3.5),
    luteal_damping=(0, 0.45),
    wander_celsius=(0, 0.1),
    noise_celsius=(0.06, 0.27),
    noise_memory=(0.85, 0.97),
)


def simulated_training(progress: Progress, users: int = USERS, seed: int = 0) -> Training:
    """The training of the shipped weights."""

    def examples_of(numbers: Sequence[str]) -> Iterator[list[Example]]:
        for number in numbers:
            yield simulated_examples(simulate_user(int(number), SIMULATION_SEED, SIMULATION))

    split = split_users([str(number) for number in range(users)], seed)
    return Training(examples_of, split, EPOCHS, progress, cores=os.cpu_count() or 1)


def train_on_simulator(
    path: Path, progress: Progress, users: int = USERS, seed: int = 0
) -> Ensemble:
    """Trains from random weights, and writes the file whole or not at all."""
    training = simulated_training(progress, users, seed)
    fitted_users = len(training.split.fitting)
    metadata = Metadata("shipped", "simulated cycles only", seed=seed, fitted_users=fitted_users)
    with TemporaryDirectory(dir=path.parent) as scratch:
        training.run(metadata, Path(scratch) / path.name).path.replace(path)
    return Ensemble.load(path)
