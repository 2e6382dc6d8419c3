"""What a file of weights says about itself. Reading it does not load PyTorch."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from core.models.estimates import digest
from core.models.forecast import Thresholds
from core.models.networks.inputs import Input
from core.models.registry import NETWORKS

HEADER_KEY = "card"  # stored files have it, so it never changes


class Start(StrEnum):
    """The weights that a run begins with. Files hold the values, so they never change."""

    SHIPPED = "shipped"
    FRESH = "fresh"


class Part(StrEnum):
    """What a user was to a run."""

    FITTING = "fitting"
    TUNING = "tuning"
    LEARNED_FROM = "fitting_or_tuning"  # version 1 did not note which
    HELD_OUT = "held_out"


@dataclass(frozen=True)
class Config:
    """Which networks a version has, their size, and what they do not read."""

    width: int = 64
    layers: int = 2
    heads: int = 4
    channels: int = 12
    networks: tuple[str, ...] = NETWORKS
    left_out: tuple[Input, ...] = ()


@dataclass(frozen=True)
class LearningCurve:
    """One network's mean loss in each epoch."""

    fitting: list[float]  # from epoch 1, while the weights moved
    tuning: list[float]  # from epoch 0, which is before any training
    kept_epoch: int


@dataclass(frozen=True)
class Run:
    """The settings of the training on a store that made a version, beside its Config and seed."""

    start: Start
    epochs: int  # the most that were allowed
    labels: str | None  # the scorer's name. None: reviewers, else the estimates
    tuning_users: frozenset[str]  # by `user_hash`
    frozen_set: str | None = None  # the name and hash of the frozen set that it learned from


@dataclass(frozen=True)
class Metadata:
    """One version of the networks: how it was made, and how its chances become answers."""

    version: str
    trained_on: str  # completes "Trained on …"
    config: Config = Config()
    seed: int = 0
    fitted_users: int = 0
    tested_users: int = 0
    # Each member's part in the recommended forecaster.
    shares: dict[str, float] = field(default_factory=dict)
    thresholds: dict[str, Thresholds] = field(default_factory=dict)
    # The `user_hash` of each user of a store that it learned from or was calibrated on.
    users: frozenset[str] = frozenset()
    run: Run | None = None
    curves: dict[str, LearningCurve] = field(default_factory=dict)  # by network

    def saw(self, user_id: str) -> bool:
        """Whether this version learned from her, or was calibrated on her."""
        return user_hash(self.version, user_id) in self.users

    def part_of(self, user_id: str) -> Part:
        """What she was to the run that made this version."""
        if not self.saw(user_id):
            return Part.HELD_OUT
        if self.run is None:
            return Part.LEARNED_FROM
        is_tuning = user_hash(self.version, user_id) in self.run.tuning_users
        return Part.TUNING if is_tuning else Part.FITTING


def user_hash(version: str, user_id: str) -> str:
    """What stands for a user in a version. Weights can be handed on, so they name nobody."""
    return digest(version, user_id)


def read_metadata(path: Path) -> Metadata:
    """The metadata in a file of weights."""
    with safe_open(path, "numpy") as file:
        return TypeAdapter(Metadata).validate_json(file.metadata()[HEADER_KEY])


def write_weights(path: Path, weights: dict[str, np.ndarray], metadata: Metadata) -> None:
    """Writes a file of weights."""
    save_file(weights, path, {HEADER_KEY: json.dumps(asdict(metadata), default=sorted)})


def rewrite_metadata(path: Path, metadata: Metadata) -> None:
    """Gives a file of weights other metadata."""
    write_weights(path, load_file(path), metadata)
