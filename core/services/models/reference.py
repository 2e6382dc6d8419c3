"""A scorer as the reference: which cycles count, who may be scored, and what they may not read."""

import datetime as dt
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from core.entries import EntryKind
from core.labels import DatedLabel, Labels
from core.models.agreement.clinical import LH
from core.models.agreement.resampling import MIN_USERS_FOR_INTERVAL
from core.models.ensemble import COMBINED, POOLED
from core.models.estimates import RECOMMENDED, estimate_cycles
from core.review.analysis import Analysis, ReviewedCycle
from core.review.rounds import LABEL_PREFIX
from core.services.models.scorers import (
    ALGORITHM,
    RULES,
    SIMULATED_TRUTH,
    TRUTH_FILE,
    Scorer,
    ScorerKind,
    Scorers,
)
from core.settings import MAX_USABLE_DAYS
from core.store.labels import LabelsByUser, entry_dates, kinds_on_record
from core.types import Flag

# With fewer ovulatory cycles than this, or too few users for an interval, no model is called best.
ENOUGH_CYCLES = 20

SIGNS = frozenset({*LH.rests_on, EntryKind.MUCUS})  # the entries that help models date ovulation
# Imported labels are taken to rest on LH tests if this share of them, in at least this many
# cycles, lies at one distance from a positive test. A true day's distance varies far more.
FOLLOWING_SHARE, FOLLOWING_CYCLES = 0.9, 10
FOLLOWING_DAYS = range(-1, 4)  # from the test to the label


@dataclass(frozen=True)
class Reference:
    """A scorer that others are held against, with the kinds of entry that models must not read."""

    scorer: Scorer
    withheld: frozenset[EntryKind] = frozenset()
    # Those that models do read, though an imported set may rest on them for all that is known.
    signs_read: frozenset[EntryKind] = frozenset()

    @classmethod
    def of(cls, scorers: Scorers, scorer: Scorer, withhold: Collection[EntryKind] = ()) -> Self:
        """Withholds what the scorer is known to rest on, and any further kinds."""
        on_record = frozenset(kinds_on_record(scorers.store))
        withheld = on_record & {*withhold, *_rests_on(scorers, scorer)}
        unknown = _is_from_outside(scorer) and not scorers.store.is_demo
        return cls(scorer, withheld, (SIGNS & on_record) - withheld if unknown else frozenset())

    @property
    def independent(self) -> bool:
        """Whether it comes from something other than the models."""
        return self.scorer.kind not in (ScorerKind.MODEL, ScorerKind.ALGORITHM)

    def can_score(self, other: Scorer) -> bool:
        """Whether another scorer's labels can be held against these: not if one read the other."""
        if other in (self.scorer, ALGORITHM, SIMULATED_TRUTH):
            return False
        if is_part_of(other, self.scorer) or is_part_of(self.scorer, other):
            return False
        # Reviewers and adjudicators see every entry, and every stored scorer as a lane.
        if other.kind in (ScorerKind.REVIEWERS, ScorerKind.ROUND):
            return self.scorer == TRUTH_FILE and not self.withheld
        if other.kind is ScorerKind.RULE:
            return not RULES[other.name].rests_on & self.withheld
        if self.independent or other.kind is not ScorerKind.MODEL:
            return True
        source = RECOMMENDED if self.scorer.kind is ScorerKind.ALGORITHM else self.scorer.name
        pair = {source, other.name}
        pooled_together = COMBINED in pair and not pair.isdisjoint(POOLED)
        return other.name != source and not pooled_together

    def shares_entries_with(self, scorers: Scorers, other: Scorer) -> bool:
        """Whether an imported set seems to rest on entries that these labels rest on too."""
        is_imported = other.kind is ScorerKind.IMPORTED
        return is_imported and bool(self.withheld and self.withheld & _rests_on(scorers, other))

    def known(self, analysis: Analysis, labels: Labels) -> dict[int, int]:
        """Of its labels for one user, the days to score on, by cycle index. 0 is anovulatory."""
        return {
            index: label.day or 0
            for index, label in labels.items()
            if label.settled
            and (label.day or 0) <= MAX_USABLE_DAYS
            and self._counts(analysis.cycles[index])
        }

    def blinded(self, analysis: Analysis) -> Analysis:
        """One user's analysis as the models make it without the withheld entries."""
        entries = tuple(each for each in analysis.record.entries if each.kind not in self.withheld)
        if len(entries) == len(analysis.record.entries):
            return analysis
        record = replace(analysis.record, entries=entries)
        estimates = estimate_cycles(record, [results.estimates for results in analysis.results])
        cycles = tuple(
            replace(reviewed, results=replace(reviewed.results, estimates=blind))
            for reviewed, blind in zip(analysis.cycles, estimates, strict=True)
        )
        return replace(analysis, record=record, cycles=cycles)

    def _counts(self, reviewed: ReviewedCycle) -> bool:
        # With two plausible rises, the algorithm's day is a guess.
        guessed = self.scorer.kind is ScorerKind.ALGORITHM and reviewed.rival_date
        if guessed or set_aside(reviewed):
            return False
        # Labels that were read off the curve are no better than the curve.
        from_curve = self.scorer.kind not in (ScorerKind.IMPORTED, ScorerKind.RULE)
        return not (from_curve and reviewed.unusable and not reviewed.cycle.open)


def set_aside(reviewed: ReviewedCycle) -> bool:
    """Whether a reviewer excluded the cycle or flagged a hardware fault in it."""
    return bool(reviewed.verdict.flags & {Flag.EXCLUDED, Flag.HARDWARE_FAULT})


def is_part_of(scorer: Scorer, whole: Scorer) -> bool:
    """Whether a scorer's labels go into a round's own: its readers' do, and reviewers' rulings."""
    if whole.kind is not ScorerKind.ROUND:
        return False
    is_reader = whole.name == f"{LABEL_PREFIX}{scorer.blind_round}"
    return is_reader or scorer.kind is ScorerKind.REVIEWERS


def is_enough(cycles: int, users: int) -> bool:
    """Whether models can be ranked on this many ovulatory cycles of this many users."""
    return cycles >= ENOUGH_CYCLES and users >= MIN_USERS_FOR_INTERVAL


def preferred(extents: Mapping[str, tuple[int, int]]) -> str:
    """Of references with their cycles and users, the first with enough, or else the largest."""
    enough = (name for name, extent in extents.items() if is_enough(*extent))
    return next(enough, max(extents, key=lambda name: extents[name]))


def _is_from_outside(scorer: Scorer) -> bool:
    """Whether nobody knows what its labels rest on. A blind reader saw no test and no sign."""
    return scorer.kind is ScorerKind.IMPORTED and not scorer.blind_round


def _rests_on(scorers: Scorers, scorer: Scorer) -> frozenset[EntryKind]:
    if rule := RULES.get(scorer.name.casefold()):
        return rule.rests_on
    if _is_from_outside(scorer):
        positive = entry_dates(scorers.store, EntryKind.LH_POSITIVE)
        if positive and _follows_tests(scorers.dated_labels(scorer), positive):
            return LH.rests_on
    return frozenset()


def _follows_tests(labels: LabelsByUser, positive: Mapping[int, list[dt.date]]) -> bool:
    tested = [
        leads
        for user_key, hers in labels.items()
        for label in hers
        if (leads := _leads(label, positive.get(user_key, ())))
    ]
    if len(tested) < FOLLOWING_CYCLES:
        return False
    [(_, commonest)] = Counter(lead for leads in tested for lead in leads).most_common(1)
    return commonest >= FOLLOWING_SHARE * len(tested)


def _leads(label: DatedLabel, positive: Iterable[dt.date]) -> set[int]:
    """The days from each positive test near a label's ovulation to that ovulation."""
    if label.ovulation_date is None:
        return set()
    return {(label.ovulation_date - date).days for date in positive} & set(FOLLOWING_DAYS)
