"""What a file of weights says about itself. Reading it does not load PyTorch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from core.models.estimates import digest
from core.models.forecast import Thresholds

HEADER_KEY = "card"  # stored files have it, so it never changes


@dataclass(frozen=True)
class Config:
    """The size of the networks."""

    width: int = 64
    layers: int = 2
    heads: int = 4
    channels: int = 12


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

    def saw(self, user_id: str) -> bool:
        """Whether this version learned from her, or was calibrated on her."""
        return user_hash(self.version, user_id) in self.users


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
