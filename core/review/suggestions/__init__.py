"""What the software proposes to a reviewer. It depends on readings, entries, starts and marked fevers alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from core.cycles import Cycle
from core.entries import EntryKind
from core.models.estimates import CycleEstimates
from core.record import Record
from core.review.suggestions.faults import fault_suggestions, faults
from core.review.suggestions.fevers import fevers
from core.review.suggestions.fixes import start_suggestions
from core.review.suggestions.pregnancy import pregnancy
from core.review.suggestions.starts import judge_starts
from core.types import DAY, Suggestion, SuggestionKind

MIN_CONFIDENCE = 0.3
MAX_CONFIDENCE = 0.99
FOLLICULAR_DAYS = 12  # this much of a pregnant cycle still tells where it began


@dataclass(frozen=True)
class Examination:
    suggestions: list[Suggestion]
    doubts: list[
        float
    ]  # for each cycle, the chance that a boundary is wrong or that a start is missing inside


def examine(record: Record, estimates: Sequence[CycleEstimates]) -> Examination:
    """`estimates` has one for each of the record's cycles."""
    if not record.cycles:
        return Examination([], [])
    measured = [nights for nights in record.nights.values() if len(nights)]
    broken = [
        fault for nights in measured for fault in faults(nights, record.too_low[nights.source])
    ]
    sound = [nights.without(record.faulty(nights.source)) for nights in measured]
    illness = record.dates_of(EntryKind.ILLNESS)
    feverish = _apart(_shown(fever for nights in sound for fever in fevers(nights, illness)))
    unreliable = [*record.fevers, *((fault.first, fault.last) for fault in broken)]
    unreliable += [(fever.date, (fever.end_date or fever.date) + DAY) for fever in feverish]
    pregnant = {
        cycle: found
        for cycle, each in zip(record.cycles, estimates, strict=True)
        if (found := pregnancy(record, cycle, each))
    }
    starts = judge_starts(
        record, unreliable, [(c.date_of(FOLLICULAR_DAYS), c.last_day) for c in pregnant]
    )
    fixes = _shown(start_suggestions(starts))
    periods = [cycle.start for cycle in record.cycles] + [fix.new_date or fix.date for fix in fixes]
    anovulatory = [
        _anovulation(cycle, each)
        for cycle, each in zip(record.cycles, estimates, strict=True)
        if each.recommended.anovulatory
        and cycle not in pregnant
        and not any(_reshapes(fix, cycle) for fix in fixes)
    ]
    flags = _shown(
        [*pregnant.values(), *fault_suggestions(broken, record.cycles, periods), *anovulatory]
    )
    return Examination([*fixes, *feverish, *flags], starts.doubts())


def _shown(suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    return [
        replace(suggestion, confidence=round(min(suggestion.confidence, MAX_CONFIDENCE), 2))
        for suggestion in suggestions
        if suggestion.confidence >= MIN_CONFIDENCE
    ]


def _apart(found: Sequence[Suggestion]) -> list[Suggestion]:
    """One fever that two of her sensors saw is suggested once."""
    kept: list[Suggestion] = []
    for fever in sorted(found, key=lambda fever: fever.date):
        if not kept or fever.date > (kept[-1].end_date or kept[-1].date):
            kept.append(fever)
    return kept


def _reshapes(fix: Suggestion, cycle: Cycle) -> bool:
    return cycle.start <= fix.date <= cycle.last_day + DAY


def _anovulation(cycle: Cycle, estimates: CycleEstimates) -> Suggestion:
    reason = "The temperature shows no sustained rise in this cycle."
    return Suggestion(
        SuggestionKind.ANOVULATORY, cycle.start, estimates.recommended.p_anovulatory or 0, reason
    )
