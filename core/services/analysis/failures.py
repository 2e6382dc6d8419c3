"""One user's failure is hers alone: it is noted and shown, and the work goes on without her."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import duckdb

from core.errors import explain_fault
from core.store.failures import Failure, Stage, failures, retry_failures
from core.types import Refusal

__all__ = ["AnalysisFailed", "Failed", "Failure", "Stage", "attempt", "failures", "retry_failures"]

T = TypeVar("T")

# These are about the store or the machine, so they would strike any user, and they stop the work.
NOT_HERS = (duckdb.Error, OSError, MemoryError)


class AnalysisFailed(Refusal):
    """This user's analysis or forecasts cannot be made."""

    def __init__(self, stage: Stage, cause: str) -> None:
        super().__init__(
            f"This user’s {stage} failed ({cause}). Her data is safe, and nobody else is affected. "
            "It is tried again when her data or the version of Cyclescope changes."
        )


@dataclass(frozen=True)
class Failed:
    """Stands in for a result that could not be made."""

    cause: str  # the error's type and place; its message may quote health data


def attempt(stage: Stage, work: Callable[[], T]) -> T | Failed:
    """Does one user's work. An error in it is logged, and returned in place of the result."""
    try:
        return work()
    except NOT_HERS:
        raise
    except Exception as error:
        explain_fault(f"A user's {stage}", error)
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Failed(f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}")
