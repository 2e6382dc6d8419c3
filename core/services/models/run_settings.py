"""What can be chosen for one run of training, and which choices cannot go together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.models.networks.inputs import Input
from core.models.networks.metadata import Config, Start
from core.models.registry import NETWORKS
from core.types import Refusal

EPOCHS, MAX_EPOCHS = 8, 200
MAX_SEED = 2**32 - 1
NAME_PATTERN = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")  # it is also a file's name
SHIPPED_SIZE = "standard"
SIZES = {
    "small": Config(width=32, layers=1, heads=2, channels=8),
    SHIPPED_SIZE: Config(),
    "large": Config(width=128, layers=3, heads=8, channels=24),
}


@dataclass(frozen=True)
class RunSettings:
    """The choices for one run. Making it refuses those that cannot work."""

    name: str = ""  # empty: the date and four random characters
    networks: Sequence[str] = NETWORKS
    left_out: Sequence[str] = ()  # of the inputs
    size: str = SHIPPED_SIZE
    labels: str | None = None  # a scorer's name. None: reviewers, else the estimates
    start: str = Start.SHIPPED
    seed: int = 0
    epochs: int = EPOCHS

    def __post_init__(self) -> None:
        _check_among("network", self.networks, NETWORKS)
        _check_among("input", self.left_out, tuple(Input))
        _check_among("size", [self.size], tuple(SIZES))
        _check_among("start", [self.start], tuple(Start))
        if self.name and not NAME_PATTERN.fullmatch(self.name):
            raise Refusal(
                "A run’s name has up to 40 lower-case letters, digits, dots, hyphens and "
                "underscores, and begins with a letter or a digit."
            )
        if not self.networks:
            raise Refusal("Choose at least one network.")
        if not 1 <= self.epochs <= MAX_EPOCHS:
            raise Refusal(f"Choose from 1 to {MAX_EPOCHS} epochs.")
        if not 0 <= self.seed <= MAX_SEED:
            raise Refusal(f"Choose a seed from 0 to {MAX_SEED:,}.")
        if self.start == Start.SHIPPED and self.size != SHIPPED_SIZE:
            raise Refusal(
                f"The shipped weights fit only the {SHIPPED_SIZE} size. "
                f"For {self.size} networks, choose a fresh start."
            )
        convolving = [name for name in self.networks if name.startswith("conv")]
        if convolving and Input.CURVE in self.left_out:
            raise Refusal(
                f"Without the input {Input.CURVE}, there is nothing to convolve for "
                f"{' and '.join(convolving)}. Keep that input, or choose only lstm or transformer."
            )

    @property
    def config(self) -> Config:
        """The networks that these choices describe."""
        return replace(
            SIZES[self.size],
            networks=tuple(name for name in NETWORKS if name in self.networks),
            left_out=tuple(each for each in Input if each in self.left_out),
        )


def size_of(config: Config) -> str:
    """The name of a version's size."""
    shape = replace(config, networks=NETWORKS, left_out=())
    return next((name for name, each in SIZES.items() if each == shape), f"{config.width} wide")


def _check_among(what: str, chosen: Sequence[str], known: Sequence[str]) -> None:
    for name in chosen:
        if name not in known:
            raise Refusal(f"There is no {what} “{name}”. Choose from {', '.join(known)}.")
