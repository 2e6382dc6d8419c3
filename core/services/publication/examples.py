"""Choosing the cycles and users that a study shows. The same data give the same choice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from core.cycles import DateRange
from core.review.analysis import Analysis, Provenance, ReviewedCycle
from core.review.findings import Judgement, limits_for, regularity
from core.review.summary import has_counted_length, recent_cycles
from core.types import Source, SuggestionKind

USUAL = limits_for(None)  # an adult's lengths
GAPPED_BELOW_DENSITY = 0.7
CLEAR_SHIFT_CELSIUS = 0.35
PLAIN_SPREAD_DAYS = 20  # from her shortest cycle to her longest: more shows it no better
USER_CYCLES = 6  # that a figure of a user shows, at most


class ExampleKind(StrEnum):
    """What an example shows. The values name files."""

    LABELLED = "labelled-cycle"
    ANOVULATORY = "anovulatory-cycle"
    LONG = "long-cycle"
    SHORT = "short-cycle"
    FEVERISH = "feverish-cycle"
    GAPPED = "gapped-cycle"
    REGULAR = "regular-user"
    IRREGULAR = "irregular-user"


@dataclass(frozen=True)
class CycleExample:
    """Some cycles in a row of one user."""

    analysis: Analysis
    cycles: Sequence[ReviewedCycle]
    merit: tuple[float, ...]  # of two candidates, the higher is shown


@dataclass
class Examples:
    """The best example so far of each kind."""

    best: dict[ExampleKind, CycleExample] = field(default_factory=dict)

    def consider(self, analysis: Analysis) -> None:
        """Keeps any of this user's that is better."""
        for kind, example in [*_of_cycles(analysis), *_of_user(analysis)]:
            if kind not in self.best or example.merit > self.best[kind].merit:
                self.best[kind] = example


def fevers_in(reviewed: ReviewedCycle) -> list[DateRange]:
    """The cycle's fevers, whether marked or only suggested."""
    suggested = [each for each in reviewed.suggestions if each.kind is SuggestionKind.FEVER]
    return [*reviewed.fevers, *((each.date, each.end_date or each.date) for each in suggested)]


def _of_cycles(analysis: Analysis) -> Iterator[tuple[ExampleKind, CycleExample]]:
    for reviewed in analysis.cycles:
        if reviewed.unusable:
            continue
        days, density = reviewed.cycle.days, reviewed.results.density
        is_dated = reviewed.ovulation_date is not None
        is_usual = USUAL.shortest_days <= days <= USUAL.longest_days
        is_plain = not (reviewed.suggestions or reviewed.fevers or reviewed.disturbances)
        is_undisturbed = not (fevers_in(reviewed) or reviewed.disturbances)
        was_seen = reviewed.provenance in (Provenance.REVIEWER, Provenance.CONFIRMED)
        is_core = reviewed.results.estimates.source is Source.CORE
        shift = reviewed.results.estimates.recommended.shift_celsius or 0
        is_clear = is_dated and shift >= CLEAR_SHIFT_CELSIUS
        # For each kind: whether the cycle is one, and what counts before its density does.
        candidacies = {
            ExampleKind.LABELLED: (is_dated, (is_usual, is_plain, is_core, is_clear, was_seen)),
            ExampleKind.ANOVULATORY: (
                reviewed.anovulatory,
                (is_usual, is_undisturbed, is_core, was_seen),
            ),
            ExampleKind.LONG: (days > USUAL.longest_days, (is_dated, is_plain, is_core, is_clear)),
            ExampleKind.SHORT: (
                days < USUAL.shortest_days,
                (is_dated, is_plain, is_core, is_clear),
            ),
            ExampleKind.FEVERISH: (fevers_in(reviewed), (is_dated, is_core, bool(reviewed.fevers))),
            ExampleKind.GAPPED: (density < GAPPED_BELOW_DENSITY, (is_dated, is_plain, is_core)),
        }
        for kind, (qualifies, virtues) in candidacies.items():
            if qualifies:
                yield kind, CycleExample(analysis, [reviewed], (*virtues, density))


def _of_user(analysis: Analysis) -> Iterator[tuple[ExampleKind, CycleExample]]:
    shown = [each for each in recent_cycles(analysis) if not each.cycle.open][-USER_CYCLES:]
    if not shown:
        return
    # She is judged on the cycles that the figure shows.
    judgement = regularity(Analysis(analysis.record, tuple(shown))).judgement
    if judgement is not Judgement.CANNOT_TELL:
        kind = ExampleKind.REGULAR if judgement is Judgement.USUAL else ExampleKind.IRREGULAR
        is_settled = all(has_counted_length(each) and not each.unusable for each in shown)
        lengths = [each.cycle.days for each in shown]
        spread_days = min(max(lengths) - min(lengths), PLAIN_SPREAD_DAYS)
        plainness = spread_days if kind is ExampleKind.IRREGULAR else -spread_days
        least_density = min(each.results.density for each in shown)
        yield (
            kind,
            CycleExample(analysis, shown, (is_settled, len(shown), plainness, least_density)),
        )
