"""What is computed for each cycle of a record, before any verdict is laid over it."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.cycles import Cycle
from core.models.estimates import CycleEstimates, digest, estimate_cycles
from core.models.treatment import bears_on
from core.record import Record, Tally
from core.review.suggestions import examine
from core.review.verdicts import cycle_index
from core.types import (
    Suggestion,
    SuggestionKind,
)


@dataclass(frozen=True)
class CycleResults:
    """What was computed for one cycle. The store caches it; no verdict or note changes it."""

    estimates: CycleEstimates
    suggestions: tuple[Suggestion, ...]
    doubt: float  # the chance that a boundary is wrong, or that a start is missing inside
    density: float
    basis: str


def find(record: Record, known: Sequence[CycleResults] = ()) -> list[CycleResults]:
    """Computes the results of each cycle, reusing the estimates in `known` that still hold."""
    estimates = estimate_cycles(record, [results.estimates for results in known])
    examination = examine(record, estimates)
    suggestions = _by_cycle(record.cycles, examination.suggestions)
    result = []
    for cycle, estimated, suggested, doubt in zip(
        record.cycles, estimates, suggestions, examination.doubts, strict=True
    ):
        tally = record.tally(cycle)
        basis = _basis(record, cycle, tally)
        doubt, density = round(float(doubt), 3), round(tally.density, 4)
        result.append(CycleResults(estimated, tuple(suggested), doubt, density, basis))
    return result


def _basis(record: Record, cycle: Cycle, tally: Tally) -> str:
    """Stored verdicts carry this, so it must stay the same from release to release."""
    end = cycle.length_days or cycle.last_day
    logged = " ".join(str(entry) for entry in record.entries if bears_on(entry, cycle))
    # Format 1 hashed a checksum that misses some revisions. It serves until there is one.
    in_format_1 = digest(f"{cycle.start} {end} {tally.checksum} {logged}")
    is_revised = any(date in cycle for date in record.revised_dates)
    if not is_revised and any(decision.basis == in_format_1 for decision in record.decisions):
        return in_format_1
    return digest(f"{cycle.start} {end} fingerprint {tally.fingerprint} {logged}")


def _by_cycle(cycles: Sequence[Cycle], suggestions: Sequence[Suggestion]) -> list[list[Suggestion]]:
    result: list[list[Suggestion]] = [[] for _ in cycles]
    for suggestion in suggestions:
        index = cycle_index(cycles, suggestion.date)
        result[index].append(suggestion)
        if index and suggestion.kind in (SuggestionKind.MOVE_START, SuggestionKind.REMOVE_START):
            result[index - 1].append(suggestion)  # it is that cycle's end
    return result
