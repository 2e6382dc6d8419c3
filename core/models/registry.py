"""Every model by name: our own, and those that other packages register as entry points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points

import numpy as np

from core.errors import explain_fault
from core.models.bayesian.model import Bayesian
from core.models.interface import CycleView, Estimator, Model
from core.models.outside import Outside, no_answers
from core.models.rules import Calendar, LastCycle, Symptothermal, ThreeOverSix

ENTRY_POINT_GROUP = "cyclescope.models"
NAME_PATTERN = re.compile(r"[a-z][a-z0-9-]{0,39}")

BAYESIAN = Bayesian()
RULES: tuple[Model, ...] = (ThreeOverSix(), Symptothermal(), LastCycle(), Calendar())
COMBINED = "combined"
# These come with a file of weights: see core.models.ensemble.
TRAINED_LABELS = {
    COMBINED: "Combined",
    "lstm": "LSTM",
    "transformer": "Transformer",
    "conv-lstm": "Conv-LSTM",
    "conv-transformer": "Conv-Transformer",
}
NETWORKS = tuple(name for name in TRAINED_LABELS if name != COMBINED)
OWN_NAMES = (COMBINED, BAYESIAN.name, *NETWORKS, *(rule.name for rule in RULES))


@dataclass(frozen=True)
class Unloadable:
    """Stands in for an outside model that could not be loaded, so that its lane says so."""

    name: str
    label: str
    version: str = "not loaded"

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """A failure on every morning."""
        return [no_answers(cycle) for cycle in cycles]


@cache
def outside_models() -> tuple[Model, ...]:
    """The models of other installed packages, by name. One with a taken or odd name is left out."""
    models: dict[str, Model] = {}
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        model = _load(entry_point)
        if NAME_PATTERN.fullmatch(model.name) and model.name not in (*OWN_NAMES, *models):
            models[model.name] = model
        else:
            explain_fault(f"Naming the model of {entry_point.value}", ValueError())
    return tuple(models[name] for name in sorted(models))


def untrained_models() -> tuple[Model, ...]:
    """Every model that needs no file of weights from us, the recommended estimator first."""
    return (BAYESIAN, *RULES, *outside_models())


@cache
def estimators() -> tuple[Estimator, ...]:
    """The models that also look back, the recommended one first."""
    return tuple(model for model in untrained_models() if isinstance(model, Estimator))


def model_names() -> tuple[str, ...]:
    """The names of all models, the recommended forecaster first and outside models last."""
    return (*OWN_NAMES, *(model.name for model in outside_models()))


def model_label(name: str) -> str:
    """What screens call a model."""
    labels = TRAINED_LABELS | {model.name: model.label for model in untrained_models()}
    return labels.get(name, name)


def versions_of(models: Sequence[Model]) -> str:
    """The names and versions of these models as one text, for keys of caches."""
    return ", ".join(f"{model.name} {model.version}" for model in models)


def _load(entry_point: EntryPoint) -> Model:
    try:
        return Outside.around(entry_point.load()())
    except Exception as error:
        explain_fault(f"Loading the model {entry_point.name}", error)
        return Unloadable(entry_point.name, entry_point.name)
