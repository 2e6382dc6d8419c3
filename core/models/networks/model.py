"""A network as a model. PyTorch and the weights load on the first forecast, once in a process."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from core.models.interface import CycleView
from core.models.networks.features import Inputs, batch_inputs, cycle_inputs
from core.models.networks.inputs import Input, without
from core.models.networks.metadata import Config

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class NetworkModel:
    """One of the networks in a file of weights."""

    name: str
    label: str
    version: str  # it holds the file's checksum
    path: Path
    config: Config

    @property
    def network(self) -> "nn.Module":
        """The network itself, which all threads share."""
        return _networks(self.path, self.version, self.config)[self.name]

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """The network's chances on each morning."""
        return self.run(self.network, cycles)

    def run(self, network: "nn.Module", cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """The same from a copy of the network, which may have hooks on it."""
        from core.models.networks.layers import chances

        padded = chances(network, _inputs(tuple(cycles), self.config.left_out))
        return [rows[: len(cycle.nights)] for rows, cycle in zip(padded, cycles, strict=True)]


@lru_cache(maxsize=2)
def _inputs(cycles: tuple[CycleView, ...], left_out: tuple[Input, ...]) -> Inputs:
    """A version's networks read the same batch in turn."""
    return batch_inputs([cycle_inputs(without(cycle, left_out)) for cycle in cycles])


@lru_cache(maxsize=2)
def _networks(path: Path, _version: str, config: Config) -> "nn.ModuleDict":
    """In double precision, so that no digit of a forecast depends on the rest of its batch."""
    from core.models.networks.layers import build_networks

    return build_networks(config, path).double().eval()
