"""From what the store holds on a user to her analysis, computing only what its caches lack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import TypeAdapter

from core.entries import Entry
from core.record import build_record
from core.review.analysis import Analysis, CycleResults, analyse, find
from core.signal.days import SUMMARY, summarise
from core.types import Action, Decision, Readings, Source, User

CYCLE_RESULTS = TypeAdapter(CycleResults)
CHANGES_RESULTS = (
    Action.MOVE_START,
    Action.ADD_START,
    Action.REMOVE_START,
    Action.FEVER,
    Action.DISTURBANCE,
)


@dataclass(frozen=True)
class Change:
    """Imports have changed her data since her caches were made."""

    last_id: int
    days: (
        tuple[np.datetime64, np.datetime64] | None
    )  # the noon-to-noon days in which readings came or went
    readings: Sequence[Readings] = ()  # all that there now are on those days

    def covers(self, days: np.ndarray) -> np.ndarray:
        return (
            (days >= self.days[0]) & (days <= self.days[1])
            if self.days
            else np.zeros(len(days), bool)
        )


@dataclass
class StoredUser:
    user: User
    entries: list[Entry] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    summaries: dict[Source, np.ndarray] = field(default_factory=dict)
    results: list[str] = field(default_factory=list)  # as JSON
    change: Change | None = None


def analysis_from(stored: StoredUser) -> Analysis:
    record = build_record(stored.user, stored.entries, stored.decisions, _current_summaries(stored))
    known = [CYCLE_RESULTS.validate_json(results) for results in stored.results]
    return analyse(record, find(record, known) if stored.change else known)


def advance(analysis: Analysis, decisions: Sequence[Decision]) -> Analysis:
    """The analysis after these further decisions."""
    record = analysis.record.with_decisions((*analysis.record.decisions, *decisions))
    undone = {decision.undoes for decision in decisions}
    new = [*decisions, *(decision for decision in record.decisions if decision.id in undone)]
    changed = any(decision.action in CHANGES_RESULTS for decision in new)
    return analyse(record, find(record, analysis.results) if changed else analysis.results)


def _current_summaries(stored: StoredUser) -> Mapping[Source, np.ndarray]:
    if not stored.change:
        return stored.summaries
    fresh = {readings.source: summarise(readings) for readings in stored.change.readings}
    result = {}
    for source in Source:
        old = stored.summaries.get(source, np.zeros(0, SUMMARY))
        merged = np.concatenate(
            [old[~stored.change.covers(old["day"])], fresh.get(source, old[:0])]
        )
        result[source] = merged[np.argsort(merged["day"])]
    return result
