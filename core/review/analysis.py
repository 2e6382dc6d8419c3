"""A user's record with all that models, suggestions and reviewers say of it.

Every screen and export reads this.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from core.cycles import Cycle, DateRange, in_force
from core.entries import Entry, EntryKind
from core.models.estimates import REFERENCES, digest
from core.models.treatment import UNNAMED_DRUG, WARMING_DRUGS, follows_trigger
from core.record import Record
from core.review.funnel import CASTING_DOUBT, DEFAULT_LIMITS, FunnelLimits, Unusable
from core.review.results import CycleResults
from core.review.suggestions.pregnancy import CERTAIN, OUTCOME_BLEEDING_DAYS, OUTCOMES
from core.review.verdicts import Status, Verdict, cycle_index, verdicts
from core.settings import MIN_USABLE_DAYS
from core.types import (
    DAY,
    Action,
    Decision,
    Disturbance,
    DisturbanceKind,
    Flag,
    Suggestion,
    SuggestionKind,
)

CLINICAL_KINDS = frozenset(
    {*REFERENCES, *OUTCOMES, EntryKind.MEDICATION, EntryKind.PREGNANCY_POSITIVE}
)
SAME_SUGGESTION_DAYS = 2  # one that was dismissed stays so when new data shifts it by this much

FLAG_FOR = {
    SuggestionKind.ANOVULATORY: Flag.ANOVULATORY,
    SuggestionKind.PREGNANT: Flag.PREGNANT,
    SuggestionKind.HARDWARE_FAULT: Flag.HARDWARE_FAULT,
}
DISTURBANCES = tuple(SuggestionKind(kind.value) for kind in DisturbanceKind)


class Provenance(StrEnum):
    """Who gave a cycle its ovulation day. Only REVIEWER is independent of the model."""

    REVIEWER = "reviewer"
    CONFIRMED = "confirmed"
    MODEL = "model"
    AUTOMATIC = "automatic"  # flagged as anovulatory with a whole batch


@dataclass(frozen=True)
class ReviewedCycle:
    """One cycle with its results, and what reviewers have made of them."""

    cycle: Cycle
    results: CycleResults
    verdict: Verdict
    fevers: tuple[DateRange, ...]  # as reviewers marked them
    disturbances: tuple[Disturbance, ...]  # likewise
    suggestions: tuple[Suggestion, ...]  # the open ones; also any about the next start
    dismissed: frozenset[SuggestionKind]
    limits: FunnelLimits  # the store's
    clinical: tuple[Entry, ...]  # its CLINICAL_KINDS, with courses that began before it
    follows_a_positive_test: bool  # with no outcome on record, so its bleeding may be no period

    @property
    def has_outcome(self) -> bool:
        """Whether a birth or a loss is on record for it."""
        return any(entry.kind in OUTCOMES for entry in self.clinical)

    @property
    def has_positive_test(self) -> bool:
        """Whether it has a pregnancy test that no trigger explains and no reviewer dismissed."""
        tests = (entry for entry in self.clinical if entry.kind is EntryKind.PREGNANCY_POSITIVE)
        is_unexplained = any(not follows_trigger(test.date, self.clinical) for test in tests)
        return is_unexplained and SuggestionKind.PREGNANT not in self.dismissed

    @property
    def references(self) -> list[Entry]:
        """Its scans and progesterone values."""
        return [entry for entry in self.clinical if entry.kind in REFERENCES]

    @property
    def hormonal_drugs(self) -> set[str]:
        """The named drugs that she took in it."""
        courses = [entry for entry in self.clinical if entry.kind is EntryKind.MEDICATION]
        return {course.word for course in courses} - {UNNAMED_DRUG}

    @property
    def is_warmed(self) -> bool:
        """Whether she took a drug in it that raises the temperature."""
        return not self.hormonal_drugs.isdisjoint(WARMING_DRUGS)

    @property
    def status(self) -> Status:
        """How far its review has come."""
        return self.verdict.status

    @property
    def flags(self) -> list[str]:
        """Its flags in order, and then "fever" if one is marked."""
        flags: list[str] = [*sorted(self.verdict.flags)]
        return [*flags, "fever"] if self.fevers else flags

    @property
    def estimated_date(self) -> dt.date | None:
        """The recommended model's ovulation day."""
        day = self.results.estimates.recommended.day
        return self.cycle.date_of(day) if day else None

    @property
    def provenance(self) -> Provenance:
        """Who gave the cycle its ovulation day, or said that it has none."""
        if self.verdict.ovulation:
            if self.verdict.ovulation.automatic and not self.verdict.approval:
                return Provenance.AUTOMATIC
            was_suggested = self.verdict.ovulation.suggestion is not None
            return Provenance.CONFIRMED if was_suggested else Provenance.REVIEWER
        return Provenance.CONFIRMED if self.verdict.approval else Provenance.MODEL

    @property
    def ovulation_date(self) -> dt.date | None:
        """The day that a reviewer set or approved, and until then the estimated one."""
        decision = self.verdict.ovulation or self.verdict.approval
        return decision.new_date if decision else self.estimated_date

    @property
    def rival_date(self) -> dt.date | None:
        """The ovulation day of a second plausible rise, until a reviewer has chosen."""
        day = self.results.estimates.recommended.rival_day
        return self.cycle.date_of(day) if day and self.provenance is Provenance.MODEL else None

    @property
    def anovulatory(self) -> bool:
        """Whether a reviewer flagged it so or, until one has looked, the estimate says so."""
        if Flag.ANOVULATORY in self.verdict.flags:
            return True
        is_disputed = SuggestionKind.ANOVULATORY in self.dismissed
        is_up_to_model = self.provenance is Provenance.MODEL and not is_disputed
        return is_up_to_model and self.results.estimates.recommended.anovulatory

    @property
    def unusable(self) -> Unusable | None:
        """The first step of the inclusion funnel that it fails, if any."""
        return self.unusable_within(self.limits)

    def unusable_within(self, limits: FunnelLimits) -> Unusable | None:
        """The first step that it fails of a funnel with these limits, if any."""
        flags = self.verdict.flags
        if self.cycle.open or self.results.density < limits.min_density:
            return Unusable.INCOMPLETE
        if Flag.HARDWARE_FAULT in flags:
            return Unusable.HARDWARE_FAULT
        is_surely_pregnant = any(
            each.kind is SuggestionKind.PREGNANT and each.confidence >= CERTAIN
            for each in self.suggestions
        )
        if Flag.PREGNANT in flags or is_surely_pregnant:
            return Unusable.PREGNANT
        if not limits.min_days <= self.cycle.days <= limits.max_days:
            return Unusable.LENGTH
        if Flag.EXCLUDED in flags:
            return Unusable.EXCLUDED
        is_in_doubt = any(each.kind in CASTING_DOUBT for each in self.suggestions)
        return Unusable.IN_DOUBT if is_in_doubt else None

    @cached_property
    def state(self) -> str:
        """A hash that changes with anything that a reviewer of this cycle should have seen."""
        proposed = [
            (each.kind, each.date, each.new_date, each.end_date) for each in self.suggestions
        ]
        marks = (self.fevers, self.disturbances)
        return digest(
            self.results.basis, self.verdict.last_id, marks, self.ovulation_date, proposed
        )


@dataclass(frozen=True)
class Analysis:
    """One user's record and her reviewed cycles."""

    record: Record
    cycles: tuple[ReviewedCycle, ...]
    limits: FunnelLimits = DEFAULT_LIMITS

    def index(self, date: dt.date) -> int:
        """The index of the cycle that holds the date, or else of the nearest."""
        return cycle_index(self.record.cycles, date)

    @property
    def suggestions(self) -> list[Suggestion]:
        """Her open suggestions, each once."""
        shown = (each for reviewed in self.cycles for each in reviewed.suggestions)
        return list(dict.fromkeys(shown))

    @property
    def results(self) -> list[CycleResults]:
        """What was computed for each of her cycles."""
        return [reviewed.results for reviewed in self.cycles]


def analyse(
    record: Record, results: Sequence[CycleResults], limits: FunnelLimits = DEFAULT_LIMITS
) -> Analysis:
    """Lays the reviewers' verdicts over the results. It is cheap, and all that approving redoes."""
    dismissals = [each for each in in_force(record.decisions) if each.action is Action.DISMISS]
    given = verdicts(record, [found.basis for found in results])
    clinical = [entry for entry in record.entries if entry.kind in CLINICAL_KINDS]
    cycles: list[ReviewedCycle] = []
    for cycle, found, verdict in zip(record.cycles, results, given, strict=True):
        dismissed = [
            suggestion
            for suggestion in found.suggestions
            if any(_dismisses(dismissal, suggestion) for dismissal in dismissals)
        ]
        still_open = tuple(
            suggestion
            for suggestion in found.suggestions
            if suggestion not in dismissed and not _is_settled(suggestion, verdict, record)
        )
        fevers = tuple(filter(cycle.overlaps, record.fevers))
        disturbances = tuple(
            each for each in record.disturbances if cycle.overlaps((each.first, each.last))
        )
        kinds = frozenset(suggestion.kind for suggestion in dismissed)
        own = tuple(entry for entry in clinical if _is_of(entry, cycle))
        follows = bool(cycles) and cycles[-1].has_positive_test and not cycles[-1].has_outcome
        cycles.append(
            ReviewedCycle(
                cycle, found, verdict, fevers, disturbances, still_open, kinds, limits, own, follows
            )
        )
    return Analysis(record, tuple(cycles), limits)


def _is_of(entry: Entry, cycle: Cycle) -> bool:
    """A birth or a loss also ends the cycle before, if its bleeding was logged as a start."""
    if entry.kind in OUTCOMES and entry.date - OUTCOME_BLEEDING_DAYS * DAY in cycle:
        return True
    return cycle.overlaps((entry.date, entry.last_date))


def _is_settled(suggestion: Suggestion, verdict: Verdict, record: Record) -> bool:
    if verdict.approval or Flag.EXCLUDED in verdict.flags:
        return True
    if suggestion.kind is SuggestionKind.FEVER:
        return _is_marked(suggestion, record.fevers)
    if suggestion.kind in DISTURBANCES:
        # A reviewer may have called the same days something else.
        marked = [(each.first, each.last) for each in record.disturbances]
        return _is_marked(suggestion, [*marked, *record.fevers])
    if suggestion.kind is SuggestionKind.ANOVULATORY and verdict.ovulation:
        return True
    return FLAG_FOR.get(suggestion.kind) in verdict.flags


def _is_marked(suggestion: Suggestion, marks: Sequence[DateRange]) -> bool:
    end_date = suggestion.end_date or suggestion.date
    return any(first <= end_date and suggestion.date <= last for first, last in marks)


def _dismisses(dismissal: Decision, suggestion: Suggestion) -> bool:
    if dismissal.suggestion is not suggestion.kind:
        return False
    apart_days = abs((dismissal.date - suggestion.date).days)
    if suggestion.kind in FLAG_FOR:  # dated by its cycle's start, which a correction may have moved
        return apart_days < MIN_USABLE_DAYS
    return apart_days <= SAME_SUGGESTION_DAYS
