"""Every model with its thresholds, and the recommended forecaster that pools the best of them."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from core.models.estimates import analysis_version, digest
from core.models.forecast import Forecasts, Thresholds, derive, overlong
from core.models.interface import CycleView, Model
from core.models.networks.metadata import Metadata, read_metadata
from core.models.networks.model import NetworkModel
from core.models.registry import (
    BAYESIAN,
    COMBINED,
    NETWORKS,
    TRAINED_LABELS,
    model_names,
    untrained_models,
    versions_of,
)
from core.paths import shipped
from core.settings import MAX_USABLE_DAYS
from core.types import DAY

SHIPPED_WEIGHTS = shipped("data") / "weights" / "simulated.safetensors"
POOLED = (BAYESIAN.name, *NETWORKS)
BATCH_CYCLES = 32
MAX_PADDING_DAYS = 120  # over a batch: about what one more batch costs
# Raise it with any change to the networks' inputs, the pooling or `derive`.
FORECAST_VERSION = "6"


@dataclass(frozen=True)
class Combined:
    """A weighted mean, so that a day is free only if no member thinks it likely to be fertile."""

    members: tuple[Model, ...]
    shares: Mapping[str, float]
    name = COMBINED
    label = TRAINED_LABELS[COMBINED]

    @property
    def version(self) -> str:
        """It changes with any of its members."""
        return digest(versions_of(self.members))

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """The mean of its members' forecasts."""
        return self.pool({member.name: member.forecast(cycles) for member in self.members})

    def pool(self, made: Mapping[str, Sequence[np.ndarray]]) -> list[np.ndarray]:
        """The same from forecasts that its members have already made, by their names."""
        shares = np.array([self.shares.get(member.name, 1) for member in self.members])
        by_cycle = zip(*(made[member.name] for member in self.members), strict=True)
        totals = (np.einsum("m,mdo->do", shares, np.nan_to_num(rows)) for rows in by_cycle)
        return [total / total.sum(axis=1, keepdims=True) for total in totals]


@dataclass(frozen=True)
class Ensemble:
    """All models, with the networks and thresholds of one file. It is cheap to pickle."""

    path: Path
    metadata: Metadata
    checksum: str = ""  # of the file, so that weights rebuilt under one name are another version

    recommended = COMBINED

    @classmethod
    def load(cls, path: Path = SHIPPED_WEIGHTS) -> Self:
        """The ensemble of a file of weights."""
        return cls(path, read_metadata(path), f"{zlib.crc32(path.read_bytes()):08x}")

    @property
    def models(self) -> tuple[str, ...]:
        """The names of its models, the recommended one first."""
        absent = set(NETWORKS).difference(self.metadata.config.networks)
        return tuple(name for name in model_names() if name not in absent)

    @cached_property
    def version(self) -> str:
        """It changes whenever any model's forecasts do."""
        others = digest(analysis_version(), versions_of(untrained_models()))
        return f"{self._weights_version}.{others[:8]}"

    @property
    def combined(self) -> Combined:
        """The recommended forecaster."""
        config, version = self.metadata.config, self._weights_version
        networks = [
            NetworkModel(name, TRAINED_LABELS[name], version, self.path, config)
            for name in config.networks
        ]
        return Combined((BAYESIAN, *networks), self.metadata.shares)

    def by_name(self) -> dict[str, Model]:
        """Each of its models, in the order of `models`."""
        combined = self.combined
        models = (combined, *combined.members, *untrained_models())
        return {model.name: model for model in models}

    def training_note(self, model: str = COMBINED) -> str:
        """A sentence on what a model learned from."""
        if model in TRAINED_LABELS:
            return f"Trained on {self.metadata.trained_on}."
        return "Not trained by Cyclescope."

    def forecast(self, cycles: Sequence[Sequence[CycleView]]) -> list[Forecasts]:
        """Every model's mornings. Each cycle comes as a view of each source, most trusted first."""
        used = [[view for view in views if view.nights.count] or views[:1] for views in cycles]
        mornings = iter(self._mornings([_usable_part(view) for views in used for view in views]))
        return [
            _from_fullest_source(self.models, views, list(islice(mornings, len(views))))
            for views in used
        ]

    def outcomes(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """For each cycle, every model's chances as [models, days, OUTCOMES]."""
        others = {name: model for name, model in self.by_name().items() if name != COMBINED}
        made = {name: model.forecast(cycles) for name, model in others.items()}
        made[COMBINED] = self.combined.pool(made)
        return [np.stack(rows) for rows in zip(*(made[name] for name in self.models), strict=True)]

    @property
    def _weights_version(self) -> str:
        return f"{self.metadata.version}.{self.checksum}.{FORECAST_VERSION}"

    def _mornings(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        thresholds = [self.metadata.thresholds.get(name, Thresholds()) for name in self.models]
        result = {}
        for batch in _batches(cycles):
            for cycle, outcomes in zip(batch, self.outcomes(batch), strict=True):
                result[cycle] = derive(cycle, outcomes, thresholds)
        return [result[cycle] for cycle in cycles]


def _batches(cycles: Sequence[CycleView]) -> list[list[CycleView]]:
    """Cycles of like length together, since the networks pad each to the longest in its batch."""
    batches: list[list[CycleView]] = []
    for cycle in sorted(cycles, key=lambda cycle: len(cycle.nights)):
        batch = batches[-1] if batches else []
        padding = sum(len(cycle.nights) - len(other.nights) for other in batch)
        if 0 < len(batch) < BATCH_CYCLES and padding <= MAX_PADDING_DAYS:
            batch.append(cycle)
        else:
            batches.append([cycle])
    return batches


def _usable_part(view: CycleView) -> CycleView:
    if len(view.nights) <= MAX_USABLE_DAYS:
        return view
    nights = view.nights.between(view.nights.first, view.nights.first + (MAX_USABLE_DAYS - 1) * DAY)
    grid = None if view.grid is None else view.grid[:MAX_USABLE_DAYS]
    return replace(view, nights=nights, grid=grid)


def _from_fullest_source(
    names: tuple[str, ...], views: Sequence[CycleView], mornings: Sequence[np.ndarray]
) -> Forecasts:
    """Sources are never blended: each morning is told from the one with the most nights so far."""
    models, usable_days = mornings[0].shape
    days = np.arange(usable_days)
    nights_so_far = [np.cumsum(np.isfinite(view.nights.level[days])) for view in views]
    told = np.stack(mornings)[np.argmax(nights_so_far, axis=0), :, days].T
    later = overlong(models, len(views[0].nights) - usable_days)
    return Forecasts(names, np.concatenate([told, later], axis=1))
