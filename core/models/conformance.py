"""One check that any model can run: `check_model(MyModel())`. It raises ValueError with the fix."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.models.explanation.withholding import as_of
from core.models.interface import CycleView, Estimator, Model
from core.models.outside import checked_estimate, checked_forecast
from core.models.registry import NAME_PATTERN
from core.models.training.examples import simulated_examples
from core.simulate import Settings, Timing, simulate_user
from core.types import DAY

TOLERANCE = 1e-6
CUT_DAYS = (1, 6, 13, 17, 24)  # the mornings after which the future is removed
TIMINGS = (Timing(27, 13), Timing(33, 20), Timing(26, None), Timing(45, 15, pregnant=True))
EVENTFUL = Settings(
    thermometer_share=0,
    error_rate=0,
    fever_rate=0.5,
    disturbance_rate=1,
    logged_share=0.5,
    lh_testing_share=1,
    monitor_share=1,
    mucus_share=1,
)


def check_model(model: Model) -> None:
    """Checks a model's name, the form of its answers, and that it sees nothing it should not."""
    _check_names(model)
    cycles = list(_cycles())
    together = model.forecast(cycles)
    if len(together) != len(cycles):
        raise ValueError("`forecast` returns one array for each cycle that it is given.")
    for cycle, rows in zip(cycles, together, strict=True):
        rows = checked_forecast(rows, cycle)
        if not _same(model.forecast([cycle])[0], rows):
            raise ValueError("A forecast changes with the other cycles in its batch, or by chance.")
        for day in (day for day in CUT_DAYS if day < len(rows)):
            if not _same(model.forecast([as_of(cycle, day)])[0], rows[:day]):
                raise ValueError(
                    f"The model peeks: its forecasts up to day {day} change when later days are "
                    "removed. A row may use nothing after noon of its day, nor `closed`."
                )
        if isinstance(model, Estimator):
            checked_estimate(model.estimate(cycle), cycle)


def _check_names(model: Model) -> None:
    for attribute in "name", "label", "version":
        value = getattr(model, attribute, None)
        if not (value and isinstance(value, str)):
            raise ValueError(f"A model has a `{attribute}`, which is text.")
    if not NAME_PATTERN.fullmatch(model.name):
        raise ValueError("A model's name is up to 40 lower-case letters, digits and hyphens.")


def _cycles() -> Iterator[CycleView]:
    """A ring's cycles and a thermometer's, a cycle with no readings, and one of a single day."""
    for settings in EVENTFUL, replace(EVENTFUL, thermometer_share=1, mucus_share=0):
        examples = simulated_examples(simulate_user(1, 1, settings, TIMINGS))
        yield from (example.view for example in examples)
    last = examples[-1].view
    unrecorded = last.nights.without(
        [(last.nights.first, last.nights.first + len(last.nights) * DAY)]
    )
    yield replace(last, nights=unrecorded, grid=None, entries=())
    yield as_of(last, 1)


def _same(one: np.ndarray, other: np.ndarray) -> bool:
    return np.shape(one) == other.shape and np.allclose(one, other, atol=TOLERANCE, equal_nan=True)
