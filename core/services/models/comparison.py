"""Any two scorers compared, and the cycles in which one differs from what screens show."""

import datetime as dt
import threading
from collections import Counter
from dataclasses import dataclass, field

from core.entries import EntryKind
from core.labels import Label, Labels
from core.models.agreement.pairs import Agreement, Pairing
from core.models.estimates import RECOMMENDED
from core.review.analysis import Analysis
from core.services.analysis.cache import cached
from core.services.analysis.users import analyses
from core.services.models.reference import Reference, set_aside
from core.services.models.scorers import ALGORITHM, Scorer, ScorerKind, Scorers, shown_label
from core.services.models.versions import active_ensemble, scoring_inputs, was_trained
from core.settings import MAX_USABLE_DAYS
from core.store import records
from core.store.database import Store, utc_now
from core.store.models import decided_since
from core.types import Progress, Refusal, no_progress

# Why a label is not compared. Each completes "3 labels …", as a Mismatch does.
SET_ASIDE = "in cycles that a reviewer excluded or flagged as a hardware fault"
LEARNED_FROM = "of users that the active networks learned from"


@dataclass(frozen=True)
class Comparison:
    """How well two scorers agree on a store."""

    first: Scorer
    second: Scorer
    made_at: dt.datetime
    inputs: str  # changes when the result would
    agreement: Agreement
    withheld: frozenset[EntryKind]  # from a model, because the other scorer rests on them
    signs_read: frozenset[EntryKind]  # by a model, though the other scorer may rest on them
    unused_labels: dict[str, int]  # counted by why


def compare(store: Store, first: str, second: str, progress: Progress = no_progress) -> Comparison:
    """Compares two scorers over the cycles that both label, and remembers the result."""
    scorers = Scorers.of(store)
    inputs = scoring_inputs(store)
    sides = _sides(scorers, scorers.find(first), scorers.find(second))
    learned = any(was_trained(side.scorer.name) for side in sides)
    metadata = active_ensemble(store).metadata
    pairing, unused = Pairing(), Counter[str]()
    people = scorers.users_of(*(side.scorer for side in sides))
    for done, analysis in enumerate(analyses(store, people)):
        progress("Comparing", done, len(people))
        ours, theirs = (side.labels(analysis, unused) for side in sides)
        both = sorted(ours.keys() & theirs.keys())
        if learned and metadata.saw(analysis.record.user.user_id):
            unused[LEARNED_FROM] += len(both)
            continue
        kept = [index for index in both if not set_aside(analysis.cycles[index])]
        unused[SET_ASIDE] += len(both) - len(kept)
        pairing.add([(ours[index], theirs[index]) for index in kept])
    references = [side.blind_to for side in sides if side.blind_to]
    comparison = Comparison(
        first=sides[0].scorer,
        second=sides[1].scorer,
        made_at=utc_now(),
        inputs=inputs,
        agreement=pairing.result(),
        withheld=frozenset(kind for each in references for kind in each.withheld),
        signs_read=frozenset(kind for each in references for kind in each.signs_read),
        unused_labels=dict(+unused),
    )
    _remembered(store)[comparison.first.name, comparison.second.name] = comparison
    return comparison


def last_comparison(store: Store, first: Scorer, second: Scorer) -> Comparison | None:
    """The last comparison of these two since the last import. Decisions may have outdated it."""
    return _remembered(store).get((first.name, second.name))


def differing_cycles(store: Store, name: str, days: int) -> list[tuple[int, dt.date]]:
    """The user's key and start of each cycle whose shown day is this far or more from a scorer's.

    A cycle differs by any number of days if only one of the two calls it anovulatory.
    """
    scorers = Scorers.of(store)
    scorer = scorers.find(name)
    key = ("differences", scorer.name, active_ensemble(store).version)
    differences = cached(store, key, _Differences).current(scorers, scorer)
    return [
        (user_key, start)
        for user_key, hers in differences.items()
        for start, days_apart in hers.items()
        if days_apart >= days
    ]


@dataclass(frozen=True)
class _Side:
    """One of two scorers that are compared."""

    scorers: Scorers
    scorer: Scorer
    blind_to: Reference | None  # for a model, the other scorer

    def labels(self, analysis: Analysis, unused: Counter[str]) -> Labels:
        if self.scorer.kind is ScorerKind.IMPORTED:
            matching = self.scorers.matching(analysis, self.scorer)
            unused.update(why for _, why in matching.unmatched)
            return matching.labels
        seen = self.blind_to.blinded(analysis) if self.blind_to else analysis
        return self.scorers.labels(seen, self.scorer.name)


def _sides(scorers: Scorers, first: Scorer, second: Scorer) -> list[_Side]:
    if first == second:
        raise Refusal("Choose two different scorers.")
    sides = []
    for scorer, other in (first, second), (second, first):
        reads_entries = scorer.kind in (ScorerKind.MODEL, ScorerKind.ALGORITHM)
        blind_to = Reference.of(scorers, other) if reads_entries else None
        if scorer == ALGORITHM and blind_to and blind_to.withheld:
            raise Refusal(
                f"Approved estimates have read the entries that {other.name} rests on. "
                f"Compare {RECOMMENDED} with it, which can estimate again without them."
            )
        sides.append(_Side(scorers, scorer, blind_to))
    return sides


def _remembered(store: Store) -> dict[tuple[str, str], Comparison]:
    return cached(store, "comparisons", dict)


@dataclass
class _Differences:
    """Days from a scorer's label to the shown one. A decision costs only its user's cycles."""

    by_user: dict[int, dict[dt.date, int]] | None = None
    last_decision_id: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def current(self, scorers: Scorers, scorer: Scorer) -> dict[int, dict[dt.date, int]]:
        with self.lock:
            store = scorers.store
            decided = decided_since(store, self.last_decision_id)
            is_first = self.by_user is None
            people = scorers.users_of(scorer) if is_first else records.users(store, list(decided))
            fresh = {
                analysis.record.user.key: _days_from_shown(scorers, scorer, analysis)
                for analysis in analyses(store, people)
            }
            self.by_user = (self.by_user or {}) | fresh
            self.last_decision_id = max(decided.values(), default=self.last_decision_id)
            return self.by_user


def _days_from_shown(scorers: Scorers, scorer: Scorer, analysis: Analysis) -> dict[dt.date, int]:
    result = {}
    for index, label in scorers.labels(analysis, scorer.name).items():
        reviewed = analysis.cycles[index]
        if shown := shown_label(reviewed):
            result[reviewed.cycle.start] = _days_apart(label, shown)
    return result


def _days_apart(one: Label, other: Label) -> int:
    if one.ovulated != other.ovulated:
        return MAX_USABLE_DAYS
    return abs(one.day - other.day) if one.day and other.day else 0
