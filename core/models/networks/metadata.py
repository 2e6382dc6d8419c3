"""What a file of weights says about itself. Reading it does not load PyTorch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from core.models.estimates import digest
from core.models.forecast import Thresholds

NETWORKS = ("lstm", "transformer", "conv-lstm", "conv-transformer")


@dataclass(frozen=True)
class Config:
    width: int = 64
    layers: int = 2
    heads: int = 4
    channels: int = 12


@dataclass(frozen=True)
class Metadata:
    version: str
    trained_on: str  # completes "Trained on …"
    config: Config = Config()
    seed: int = 0
    fitted_users: int = 0
    tested_users: int = 0
    shares: dict[str, float] = field(
        default_factory=dict
    )  # each member's part in the recommended forecaster
    thresholds: dict[str, Thresholds] = field(default_factory=dict)
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # on users that it never saw
    rival: str = ""  # the version that was active when this one was made
    rival_scores: dict[str, dict[str, float]] = field(default_factory=dict)  # on the same users
    users: frozenset[str] = (
        frozenset()
    )  # the `user_hash` of each user of a store that it learned from or was calibrated on

    def saw(self, user_id: str) -> bool:
        return user_hash(self.version, user_id) in self.users


def user_hash(version: str, user_id: str) -> str:
    """Weights can be handed on, so they name nobody."""
    return digest(version, user_id)


def read_metadata(path: Path) -> Metadata:
    with safe_open(path, "numpy") as file:
        values = json.loads(file.metadata()["card"])
    values["thresholds"] = {name: Thresholds(**each) for name, each in values["thresholds"].items()}
    return Metadata(
        **values | {"config": Config(**values["config"]), "users": frozenset(values["users"])}
    )


def write_weights(path: Path, weights: dict, metadata: Metadata) -> None:
    save_file(weights, path, {"card": json.dumps(asdict(metadata), default=sorted)})


def rewrite_metadata(path: Path, metadata: Metadata) -> None:
    write_weights(path, load_file(path), metadata)
