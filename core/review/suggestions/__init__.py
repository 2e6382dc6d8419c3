"""What the software proposes to a reviewer, from readings, entries, starts and marks alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from core.cycles import Cycle, DateRange
from core.entries import EntryKind
from core.models.estimates import CycleEstimates
from core.models.treatment import warmed_dates
from core.record import Record
from core.review.suggestions.disturbances import clear_disturbances, disturbances
from core.review.suggestions.faults import fault_suggestions, faults
from core.review.suggestions.fevers import fevers
from core.review.suggestions.fixes import start_suggestions
from core.review.suggestions.pregnancy import pregnancy
from core.review.suggestions.starts import judge_starts
from core.review.suggestions.withdrawn import withdrawn_starts
from core.types import DAY, Suggestion, SuggestionKind

MIN_CONFIDENCE = 0.3
MAX_CONFIDENCE = 0.99
FOLLICULAR_DAYS = 12  # this much of a pregnant cycle still tells where it began


@dataclass(frozen=True)
class Examination:
    """The suggestions for one user, and how doubtful each of her cycles' boundaries are."""

    suggestions: list[Suggestion]
    # For each cycle, the chance that a boundary is wrong or that a start is missing inside.
    doubts: list[float]


def examine(record: Record, estimates: Sequence[CycleEstimates]) -> Examination:
    """Examines a record, given the estimates of each of its cycles."""
    if not record.cycles:
        return Examination([], [])
    by_cycle = dict(zip(record.cycles, estimates, strict=True))
    measured = [nights for nights in record.nights.values() if len(nights)]
    broken = [each for nights in measured for each in faults(nights, record.too_low[nights.source])]
    sound = [nights.without(record.faulty(nights.source)) for nights in measured]
    illness = record.dates_of(EntryKind.ILLNESS)
    feverish = _apart(_shown(fever for nights in sound for fever in fevers(nights, illness)))
    unreliable = [(fault.first, fault.last) for fault in broken]
    unreliable += [(fever.date, (fever.end_date or fever.date) + DAY) for fever in feverish]
    pregnant = {
        cycle: found
        for cycle, each in by_cycle.items()
        if (found := pregnancy(record, cycle, each))
    }

    unreadable = [(cycle.date_of(FOLLICULAR_DAYS), cycle.last_day) for cycle in pregnant]
    starts = judge_starts(record, [*unreliable, *unreadable], clear_disturbances(by_cycle))
    withdrawn = withdrawn_starts(record)
    settled = {fix.date for fix in withdrawn}
    fixes = withdrawn + [
        fix
        for fix in _shown(start_suggestions(starts))
        if fix.date not in settled and not _is_under_a_drug(record, fix)
    ]

    # With a wrong start, or in a pregnancy, the curve has an odd shape for a known reason.
    plain = {
        cycle: each
        for cycle, each in by_cycle.items()
        if cycle not in pregnant and not any(_reshapes(fix, cycle) for fix in fixes)
    }
    periods = [cycle.start for cycle in record.cycles] + [fix.new_date or fix.date for fix in fixes]
    others = [
        *_disturbances(record, plain, unreliable),
        *pregnant.values(),
        *fault_suggestions(broken, record.cycles, periods),
        *_anovulations(plain),
    ]
    return Examination([*fixes, *feverish, *_shown(others)], starts.doubts())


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


def _is_under_a_drug(record: Record, fix: Suggestion) -> bool:
    """A progestogen holds up both the temperature and the period, so neither tells of a start."""
    first, last = min(fix.date, fix.new_date or fix.date), max(fix.date, fix.new_date or fix.date)
    cycles = [cycle for cycle in record.cycles if cycle.overlaps((first, last))]
    warmed = [dates for cycle in cycles for dates in warmed_dates(record.entries, cycle)]
    return any(map(Cycle(first, last).overlaps, warmed))


def _reshapes(fix: Suggestion, cycle: Cycle) -> bool:
    return cycle.start <= fix.date <= cycle.last_day + DAY


def _disturbances(
    record: Record, cycles: Mapping[Cycle, CycleEstimates], explained: Sequence[DateRange]
) -> list[Suggestion]:
    """Those on days that no fever or fault explains."""
    return [
        found
        for cycle, estimates in cycles.items()
        for found in disturbances(record, cycle, estimates)
        if not any(map(Cycle(found.date, found.end_date or found.date).overlaps, explained))
    ]


def _anovulations(cycles: Mapping[Cycle, CycleEstimates]) -> list[Suggestion]:
    reason = "The temperature shows no sustained rise in this cycle."
    return [
        Suggestion(SuggestionKind.ANOVULATORY, cycle.start, estimate.p_anovulatory or 0, reason)
        for cycle, estimates in cycles.items()
        if (estimate := estimates.recommended).anovulatory
    ]
