"""From what the store holds on a user to her analysis, computing only what its caches lack."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import TypeAdapter

from core.entries import Entry
from core.record import build_record
from core.review.analysis import Analysis, analyse
from core.review.funnel import DEFAULT_LIMITS, FunnelLimits
from core.review.results import CycleResults, find
from core.signal.days import SUMMARY, summarise
from core.types import Action, Decision, Readings, Source, User

CYCLE_RESULTS = TypeAdapter(CycleResults)
CHANGES_RESULTS = (
    Action.MOVE_START,
    Action.ADD_START,
    Action.REMOVE_START,
    Action.FEVER,
    Action.DISTURBANCE,
    Action.ADD_ENTRY,
    Action.STRIKE_ENTRY,
)


@dataclass(frozen=True)
class Change:
    """Imports have changed her data since her caches were made."""

    last_id: int
    # The first and last noon-to-noon day on which readings came or went.
    days: tuple[np.datetime64, np.datetime64] | None
    readings: Sequence[Readings] = ()  # all that there now are on those days

    def covers(self, days: np.ndarray) -> np.ndarray:
        """Which of these days have changed."""
        if not self.days:
            return np.zeros(len(days), bool)
        first, last = self.days
        return (days >= first) & (days <= last)


@dataclass
class StoredUser:
    """All that the store holds on one user, with her caches in place of her readings."""

    user: User
    entries: list[Entry] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    summaries: dict[Source, np.ndarray] = field(default_factory=dict)
    results: list[str] = field(default_factory=list)  # CycleResults as JSON
    change: Change | None = None
    revised_dates: tuple[dt.date, ...] = ()
    withdrawn_bleeding: tuple[dt.date, ...] = ()
    limits: FunnelLimits = DEFAULT_LIMITS


def analysis_from(stored: StoredUser) -> Analysis:
    """Her current analysis. Cached results are made again only after an import."""
    record = build_record(
        stored.user,
        stored.entries,
        stored.decisions,
        _current_summaries(stored),
        stored.revised_dates,
        stored.withdrawn_bleeding,
    )
    known = [CYCLE_RESULTS.validate_json(results) for results in stored.results]
    return analyse(record, find(record, known) if stored.change else known, stored.limits)


def advance(analysis: Analysis, decisions: Sequence[Decision]) -> Analysis:
    """The analysis after these further decisions."""
    record = analysis.record.with_decisions((*analysis.record.decisions, *decisions))
    undone_ids = {decision.undoes for decision in decisions}
    undone = [decision for decision in record.decisions if decision.id in undone_ids]
    changed = any(decision.action in CHANGES_RESULTS for decision in (*decisions, *undone))
    results = find(record, analysis.results) if changed else analysis.results
    return analyse(record, results, analysis.limits)


def _current_summaries(stored: StoredUser) -> Mapping[Source, np.ndarray]:
    if not stored.change:
        return stored.summaries
    fresh = {readings.source: summarise(readings) for readings in stored.change.readings}
    no_days = np.zeros(0, SUMMARY)
    result = {}
    for source in Source:
        cached = stored.summaries.get(source, no_days)
        unchanged = cached[~stored.change.covers(cached["day"])]
        merged = np.concatenate([unchanged, fresh.get(source, no_days)])
        result[source] = merged[np.argsort(merged["day"])]
    return result
