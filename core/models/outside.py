"""Running another package's model, so that its failure costs only its own lane."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from core.errors import explain_fault
from core.models.interface import OUTCOMES, CycleView, Estimate, Estimator, Model

FAILED = -1.0  # in every column of a forecast that the model failed to make
SUM_TOLERANCE = 1e-3
ESTIMATE = TypeAdapter(Estimate)


def no_answers(cycle: CycleView) -> np.ndarray:
    """The forecast of a model that failed on this cycle."""
    return np.full((len(cycle.nights), OUTCOMES), FAILED)


def checked_forecast(rows: np.ndarray, cycle: CycleView) -> np.ndarray:
    """The forecast as an array of floats. Raises ValueError unless it has the right form."""
    rows, shape = np.asarray(rows, float), (len(cycle.nights), OUTCOMES)
    if rows.shape != shape:
        raise ValueError(f"A forecast for this cycle has the shape {shape}, not {rows.shape}.")
    answered = rows[~np.isnan(rows).all(axis=1)]
    if not ((answered >= 0).all() and np.allclose(answered.sum(axis=1), 1, atol=SUM_TOLERANCE)):
        raise ValueError("Each row of a forecast is chances that sum to 1, or is all NaN.")
    return rows


def checked_estimate(estimate: Estimate, cycle: CycleView) -> Estimate:
    """The estimate in plain Python values. Raises ValueError unless it has the right form."""
    plain = ESTIMATE.validate_json(
        ESTIMATE.dump_json(estimate, warnings=False, fallback=np.generic.item)
    )
    last_day = len(cycle.nights) + (0 if cycle.closed else OUTCOMES)
    days = [plain.day, plain.rival_day, *(plain.interval or ()), *(day for day, _ in plain.chances)]
    if not all(1 <= day <= last_day for day in days if day is not None):
        raise ValueError("The days of an estimate lie in its cycle, and count from 1.")
    if plain.day is None and not plain.reason:
        raise ValueError("An estimate with no day gives a reason.")
    return plain


@dataclass(frozen=True)
class Outside:
    """Another package's model. It reads copies, and its answers are checked."""

    name: str
    label: str
    version: str
    model: Model

    @staticmethod
    def around(model: Model) -> "Outside":
        """The model wrapped, as an estimator if it is one."""
        names = str(model.name), str(model.label), str(model.version)
        if isinstance(model, Estimator):
            return OutsideEstimator(*names, model)
        return Outside(*names, model)

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """Its forecasts. If it fails on a batch, each cycle is tried alone."""
        try:
            made = self.model.forecast(copy.deepcopy(list(cycles)))
            return [checked_forecast(*pair) for pair in zip(made, cycles, strict=True)]
        except Exception as error:
            if len(cycles) > 1:
                return [rows for cycle in cycles for rows in self.forecast([cycle])]
            explain_fault(f"The model {self.name}", error)
            return [no_answers(cycle) for cycle in cycles]


@dataclass(frozen=True)
class OutsideEstimator(Outside):
    """Another package's model that also looks back."""

    model: Estimator

    def estimate(self, cycle: CycleView) -> Estimate:
        """Its estimate, or "model failed"."""
        try:
            return checked_estimate(self.model.estimate(copy.deepcopy(cycle)), cycle)
        except Exception as error:
            explain_fault(f"The model {self.name}", error)
            return Estimate(reason="model failed")
