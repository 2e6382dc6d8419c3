"""A user's record with all that models, suggestions and reviewers say of it. Every screen and export reads this."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.cycles import Cycle, DateRange, in_force
from core.models.estimates import CycleEstimates, digest, estimate_cycles
from core.record import Record
from core.review.suggestions import examine
from core.review.verdicts import Status, Verdict, cycle_index, verdicts
from core.settings import MAX_USABLE_DAYS, MIN_USABLE_DAYS
from core.types import Action, Decision, Flag, Suggestion, SuggestionKind

SAME_SUGGESTION_DAYS = 2  # one that was dismissed stays so when new data shifts it by this much
MIN_DENSITY = 0.3  # a cycle recorded more thinly than this counts as incomplete
FLAG_FOR = {
    SuggestionKind.ANOVULATORY: Flag.ANOVULATORY,
    SuggestionKind.PREGNANT: Flag.PREGNANT,
    SuggestionKind.HARDWARE_FAULT: Flag.HARDWARE_FAULT,
}
NOT_ABOUT_STARTS = (SuggestionKind.FEVER, *FLAG_FOR)
SLIGHT_DOUBT = 0.05  # about a start: in the queue, any more than this outranks a fever or a fault
UNREMARKABLE_DENSITY = 0.7
UNREMARKABLE_PRIORITY = (
    0.012  # below it the models agree to within a few days, and nothing hints at an error
)


class Provenance(StrEnum):
    """Who gave a cycle its ovulation day, or said that it has none. Only REVIEWER is independent of the model."""

    REVIEWER = "reviewer"
    CONFIRMED = "confirmed"
    MODEL = "model"


class Unusable(StrEnum):
    """The steps of the inclusion funnel, in order."""

    INCOMPLETE = "incomplete"
    HARDWARE_FAULT = "hardware_fault"
    LENGTH = "length"
    EXCLUDED = "excluded"


@dataclass(frozen=True)
class CycleResults:
    """What was computed for one cycle. The store caches it; no verdict or note changes it."""

    estimates: CycleEstimates
    suggestions: tuple[Suggestion, ...]
    doubt: float  # the chance that a boundary is wrong, or that a start is missing inside
    density: float
    basis: str


@dataclass(frozen=True)
class ReviewedCycle:
    cycle: Cycle
    results: CycleResults
    verdict: Verdict
    fevers: tuple[DateRange, ...]
    suggestions: tuple[
        Suggestion, ...
    ]  # the open ones, which reviewers are shown; also any about the next start
    dismissed: frozenset[SuggestionKind]

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def flags(self) -> list[str]:
        return [*sorted(self.verdict.flags), *(["fever"] if self.fevers else [])]

    @property
    def estimated_date(self) -> dt.date | None:
        day = self.results.estimates.recommended.day
        return self.cycle.date_of(day) if day else None

    @property
    def label(self) -> Provenance:
        if self.verdict.ovulation:
            return (
                Provenance.CONFIRMED if self.verdict.ovulation.suggestion else Provenance.REVIEWER
            )
        return Provenance.CONFIRMED if self.verdict.approval else Provenance.MODEL

    @property
    def ovulation_date(self) -> dt.date | None:
        decision = self.verdict.ovulation or self.verdict.approval
        return decision.new_date if decision else self.estimated_date

    @property
    def anovulatory(self) -> bool:
        """By a reviewer's flag or, until one has looked or disagreed, by the recommended estimate."""
        undisputed = (
            self.label is Provenance.MODEL and SuggestionKind.ANOVULATORY not in self.dismissed
        )
        by_model = undisputed and self.results.estimates.recommended.anovulatory
        return by_model or Flag.ANOVULATORY in self.verdict.flags

    @property
    def unusable(self) -> Unusable | None:
        if self.cycle.open or self.results.density < MIN_DENSITY:
            return Unusable.INCOMPLETE
        if Flag.HARDWARE_FAULT in self.verdict.flags:
            return Unusable.HARDWARE_FAULT
        if not MIN_USABLE_DAYS <= self.cycle.days <= MAX_USABLE_DAYS:
            return Unusable.LENGTH
        return Unusable.EXCLUDED if Flag.EXCLUDED in self.verdict.flags else None

    @property
    def state(self) -> str:
        """Changes with anything that a reviewer of this cycle should have seen."""
        proposed = [
            (each.kind, each.date, each.new_date, each.end_date) for each in self.suggestions
        ]
        return digest(
            self.results.basis, self.verdict.last_id, self.fevers, self.ovulation_date, proposed
        )

    @property
    def priority(self) -> float:
        """Questions, then likely errors in a start, then other suggestions, then the models' disagreement."""
        if self.verdict.question:
            return 3
        if fixes := [
            each.confidence
            for each in self.suggestions
            if each.kind not in NOT_ABOUT_STARTS and each.date in self.cycle
        ]:
            return 1 + max(fixes)
        if self.verdict.lapsed and not self.cycle.open:
            return 1
        concern = max(
            (1 + each.confidence for each in self.suggestions), default=self._disagreement()
        )
        return max(self.results.doubt, SLIGHT_DOUBT * concern / 2)

    @property
    def unremarkable(self) -> bool:
        untouched = (
            self.status is Status.UNREVIEWED and self.label is Provenance.MODEL and not self.flags
        )
        well_recorded = not self.unusable and self.results.density >= UNREMARKABLE_DENSITY
        return untouched and well_recorded and self.priority < UNREMARKABLE_PRIORITY

    def _disagreement(self) -> float:
        """From 0 to 1."""
        estimates = self.results.estimates
        best = estimates.recommended
        if self.cycle.open:
            return 0
        if not (best.day and best.interval):
            return 1
        others = [estimates.by_model[name].day for name in ("three-over-six", "calendar")]
        apart_days = (
            sum(abs(day - best.day) if day else 3 for day in others)
            + best.interval[1]
            - best.interval[0]
        )
        return max(apart_days / (apart_days + 10), 2 * (best.p_anovulatory or 0))


@dataclass(frozen=True)
class Analysis:
    record: Record
    cycles: tuple[ReviewedCycle, ...]

    def index(self, date: dt.date) -> int:
        """Of the cycle that holds the date, or else the nearest."""
        return cycle_index(self.record.cycles, date)

    @property
    def suggestions(self) -> list[Suggestion]:
        """The open ones, each once."""
        return list(
            dict.fromkeys(each for reviewed in self.cycles for each in reviewed.suggestions)
        )

    @property
    def results(self) -> list[CycleResults]:
        return [reviewed.results for reviewed in self.cycles]


def find(record: Record, known: Sequence[CycleResults] = ()) -> list[CycleResults]:
    """One for each of the record's cycles, reusing the estimates in `known` that still hold."""
    estimates = estimate_cycles(record, [results.estimates for results in known])
    suggestions: list[list[Suggestion]] = [[] for _ in record.cycles]
    examination = examine(record, estimates)
    for suggestion in examination.suggestions:
        index = cycle_index(record.cycles, suggestion.date)
        suggestions[index].append(suggestion)
        if index and suggestion.kind in (SuggestionKind.MOVE_START, SuggestionKind.REMOVE_START):
            suggestions[index - 1].append(suggestion)  # it is that cycle's end
    result = []
    for cycle, estimated, suggested, doubt in zip(
        record.cycles, estimates, suggestions, examination.doubts, strict=True
    ):
        tally = record.tally(cycle)
        density, checksum = tally.density, tally.checksum
        logged = [str(entry) for entry in record.entries if entry.date in cycle]
        # Stored verdicts carry this: it must stay the same from release to release.
        basis = digest(
            f"{cycle.start} {cycle.length_days or cycle.last_day} {checksum} {' '.join(logged)}"
        )
        result.append(
            CycleResults(
                estimated, tuple(suggested), round(float(doubt), 3), round(density, 4), basis
            )
        )
    return result


def analyse(record: Record, results: Sequence[CycleResults]) -> Analysis:
    """Lay the reviewers' verdicts over the results. This is cheap, and all that an approval repeats."""
    dismissals = [
        decision for decision in in_force(record.decisions) if decision.action is Action.DISMISS
    ]
    cycles = []
    for cycle, found, verdict in zip(
        record.cycles, results, verdicts(record, [f.basis for f in results]), strict=True
    ):
        fevers = tuple(fever for fever in record.fevers if cycle.overlaps(fever))
        dismissed = [
            each for each in found.suggestions if any(_dismisses(d, each) for d in dismissals)
        ]
        still_open = [
            each
            for each in found.suggestions
            if not (each in dismissed or _settled(each, verdict, fevers))
        ]
        kinds = frozenset(each.kind for each in dismissed)
        cycles.append(ReviewedCycle(cycle, found, verdict, fevers, tuple(still_open), kinds))
    return Analysis(record, tuple(cycles))


def _settled(suggestion: Suggestion, verdict: Verdict, fevers: Sequence[DateRange]) -> bool:
    if (
        verdict.approval
        or Flag.EXCLUDED in verdict.flags
        or FLAG_FOR.get(suggestion.kind) in verdict.flags
    ):
        return True
    if suggestion.kind is SuggestionKind.FEVER:
        return any(
            first <= (suggestion.end_date or suggestion.date) and suggestion.date <= last
            for first, last in fevers
        )
    return suggestion.kind is SuggestionKind.ANOVULATORY and verdict.ovulation is not None


def _dismisses(dismissal: Decision, suggestion: Suggestion) -> bool:
    if dismissal.suggestion is not suggestion.kind:
        return False
    if suggestion.kind in FLAG_FOR:  # dated by its cycle's start, which a correction may have moved
        return abs((dismissal.date - suggestion.date).days) < MIN_USABLE_DAYS
    return abs((dismissal.date - suggestion.date).days) <= SAME_SUGGESTION_DAYS
