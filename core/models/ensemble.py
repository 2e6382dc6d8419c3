"""Every forecaster with its thresholds, and the recommended one that pools the best of them."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from core.models import estimates
from core.models.forecast import Forecasts, Thresholds, derive, overlong
from core.models.interface import CycleView
from core.models.networks.features import batch_inputs, cycle_inputs
from core.models.networks.metadata import NETWORKS, Config, Metadata, read_metadata
from core.paths import shipped
from core.settings import MAX_USABLE_DAYS
from core.types import DAY

if TYPE_CHECKING:
    from torch import nn

SHIPPED_WEIGHTS = shipped("data") / "weights" / "simulated.safetensors"
COMBINED = "combined"
POOLED = (estimates.RECOMMENDED, *NETWORKS)
MODELS = (
    COMBINED,
    *POOLED,
    *(each.name for each in estimates.ESTIMATORS if each.name not in POOLED),
)
BATCH_CYCLES = 32
# Raise it with any change to the features, the pooling or `derive`: stores then forecast again.
VERSION = "4"


@dataclass(frozen=True)
class Ensemble:
    """Cheap to make and to pickle. The networks load on the first forecast, once in each process."""

    path: Path
    metadata: Metadata
    checksum: str = ""  # of the file, so that weights rebuilt under one name are another version

    models = MODELS
    recommended = COMBINED

    @classmethod
    def load(cls, path: Path = SHIPPED_WEIGHTS) -> Self:
        return cls(path, read_metadata(path), f"{zlib.crc32(path.read_bytes()):08x}")

    @property
    def version(self) -> str:
        return f"{self.metadata.version}.{self.checksum}.{estimates.VERSION}.{VERSION}"

    def training_note(self, model: str = COMBINED) -> str:
        if model in (COMBINED, *NETWORKS):
            return f"Trained on {self.metadata.trained_on}."
        return "Not trained: it follows published figures."

    def forecast(self, cycles: Sequence[Sequence[CycleView]]) -> list[Forecasts]:
        """Each cycle comes as a view through each of its sources, most trusted first."""
        used = [[view for view in views if view.nights.count] or views[:1] for views in cycles]
        flat = [(number, _usable_part(view)) for number, views in enumerate(used) for view in views]
        said = zip(flat, self._mornings([view for _, view in flat]), strict=True)
        return [
            _from_fullest_source(used[number], [mornings for _, mornings in group])
            for number, group in groupby(said, key=lambda pair: pair[0][0])
        ]

    def outcomes(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """For each cycle, [MODELS, days, OUTCOMES]."""
        from core.models.networks.layers import chances

        networks = _networks(self.path, self.checksum, self.metadata.config)
        by_model = {each.name: each.forecast(cycles) for each in estimates.ESTIMATORS}
        padded = chances(networks, batch_inputs([cycle_inputs(cycle) for cycle in cycles]))
        result = []
        for number, cycle in enumerate(cycles):
            rows = {name: each[number] for name, each in by_model.items()}
            rows |= zip(NETWORKS, padded[:, number, : len(cycle.nights)], strict=True)
            rows[COMBINED] = _pool(rows, self.metadata.shares)
            result.append(np.stack([rows[name] for name in MODELS]))
        return result

    def _mornings(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        thresholds = [self.metadata.thresholds.get(name, Thresholds()) for name in MODELS]
        by_length = sorted(range(len(cycles)), key=lambda number: len(cycles[number].nights))
        result = {}
        for first in range(0, len(cycles), BATCH_CYCLES):
            numbers = by_length[first : first + BATCH_CYCLES]
            for number, outcomes in zip(
                numbers, self.outcomes([cycles[each] for each in numbers]), strict=True
            ):
                result[number] = derive(cycles[number], outcomes, thresholds)
        return [result[number] for number in range(len(cycles))]


@lru_cache(maxsize=2)
def _networks(path: Path, _checksum: str, config: Config) -> "nn.ModuleDict":
    """In double precision, so that not even a forecast's last digit depends on the other cycles in its batch."""
    from core.models.networks.layers import build_networks

    return build_networks(config, path).double().eval()


def _pool(rows: Mapping[str, np.ndarray], shares: Mapping[str, float]) -> np.ndarray:
    """A weighted mean, so that a day is free only if no member thinks it likely to be fertile."""
    total = np.sum([shares.get(name, 1) * np.nan_to_num(rows[name]) for name in POOLED], axis=0)
    return total / total.sum(axis=1, keepdims=True)


def _usable_part(view: CycleView) -> CycleView:
    if len(view.nights) <= MAX_USABLE_DAYS:
        return view
    nights = view.nights.between(view.nights.first, view.nights.first + (MAX_USABLE_DAYS - 1) * DAY)
    return replace(
        view, nights=nights, grid=None if view.grid is None else view.grid[:MAX_USABLE_DAYS]
    )


def _from_fullest_source(views: Sequence[CycleView], mornings: Sequence[np.ndarray]) -> Forecasts:
    """Sources are never blended: each morning is told from the one with the most nights so far."""
    days = np.arange(mornings[0].shape[1])
    fullest = np.argmax([np.cumsum(np.isfinite(view.nights.level[days])) for view in views], axis=0)
    told = np.stack(mornings)[fullest, :, days].T
    return Forecasts(
        MODELS,
        np.concatenate([told, overlong(len(MODELS), len(views[0].nights) - len(days))], axis=1),
    )
