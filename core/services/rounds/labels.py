"""A round's own label for each of its cycles: the adjudicator's, or what the readers agree on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from core.labels import ANOVULATORY, Label, Labels
from core.review.analysis import Analysis
from core.review.rounds import Round, SampledCycle
from core.review.standings import CycleOutcome, outcome_of
from core.services.analysis.cache import cached
from core.store import rounds as sql
from core.store.database import Store


@dataclass(frozen=True)
class Reading:
    """A round's sample, and the answers that have been handed in."""

    round: Round
    by_user: dict[int, list[SampledCycle]]  # by her key
    answers: sql.Answers

    def outcomes(self, analysis: Analysis) -> Iterator[tuple[int, CycleOutcome]]:
        """Each of her sampled cycles, with the index of the one that now holds its middle day."""
        for sampled in self.by_user.get(analysis.record.user.key, ()):
            for index, now in enumerate(analysis.cycles):
                if sampled.middle_day in now.cycle:
                    answers = self.answers.get(sampled.number, {})
                    yield index, outcome_of(self.round, sampled, answers, now)


def reading_of(store: Store, name: str) -> Reading:
    """What has been read in the round of this name."""

    def load() -> Reading:
        read, by_user = sql.find_round(store, name), defaultdict(list)
        for sampled in sql.sample_of(store, read.id):
            by_user[sampled.user_key].append(sampled)
        return Reading(read, dict(by_user), sql.answers_of(store, read.id, read.finished))

    return cached(store, ("reading", name), load)


def round_labels(store: Store, name: str, analysis: Analysis) -> Labels:
    """A round's labels for one user. A cycle that is disputed, or hardly read, has none."""
    labels = {}
    for index, outcome in reading_of(store, name).outcomes(analysis):
        cycle, settled = analysis.cycles[index].cycle, outcome.settled
        if settled and settled.day:
            date = outcome.sampled.cycle.date_of(settled.day)
            if date in cycle:  # a corrected start may have cut it off
                labels[index] = Label(True, cycle.day_of(date))
        elif settled and settled.label:
            labels[index] = ANOVULATORY
    return labels
