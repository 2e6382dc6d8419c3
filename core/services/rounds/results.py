"""What comes of a round: each cycle's label, and how readers and models agree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from core.labels import Label
from core.models.agreement.pairs import Agreement, Pairing
from core.models.registry import estimators
from core.review.analysis import Analysis
from core.review.rounds import ReaderAnswer, Round
from core.review.standings import CycleOutcome
from core.review.standings import Standing as Standing
from core.services.analysis.cache import cached
from core.services.analysis.users import analyses
from core.services.models.reference import Reference, set_aside
from core.services.models.scorers import Scorer, Scorers
from core.services.models.versions import scoring_inputs
from core.services.rounds.labels import Reading, reading_of
from core.store import records
from core.store import rounds as sql
from core.store.database import Store
from core.store.failures import Inputs, inputs_of

ByNumber = dict[int, Label]  # one scorer's labels for one user's sampled cycles


@dataclass(frozen=True)
class RoundResults:
    """A round's cycles and measures of agreement."""

    outcomes: Sequence[CycleOutcome]
    between_readers: Mapping[tuple[str, str], Agreement]
    readers: Mapping[str, Agreement]  # each against the reference
    models: Mapping[str, Agreement]  # likewise


@dataclass(frozen=True)
class _UserLabels:
    """What everyone says of one user's sampled cycles."""

    outcomes: Sequence[CycleOutcome]
    known: ByNumber  # the reference's
    by_reader: Mapping[str, ByNumber]
    by_model: Mapping[str, ByNumber]


def answered_counts(store: Store, read: Round) -> Counter[str]:
    """How many cycles each reader has answered."""
    answers = sql.answers_of(store, read.id, list(read.readers))
    return Counter(reader for by_reader in answers.values() for reader in by_reader)


def references_for(store: Store) -> list[Scorer]:
    """The clinical rules and imported sets, without any round's readers."""
    return [each for each in Scorers.of(store).others if not each.blind_round]


def results_of(store: Store, read: Round, against: Scorer | None = None) -> RoundResults:
    """A round's results, against a scorer or else against its own adjudicated labels."""
    key = ("round", repr(read), against, scoring_inputs(store))
    return cached(store, key, lambda: _results(store, read, against))


def _results(store: Store, read: Round, against: Scorer | None) -> RoundResults:
    answers, outcomes = reading_of(store, read.name).answers, {}
    for sampled in sql.sample_of(store, read.id):
        said = answers.get(sampled.number, {})
        outcomes[sampled.number] = CycleOutcome(sampled, said, Standing.LEFT_OUT)
    pairs = {pair: Pairing() for pair in combinations(read.readers, 2)}
    readers = {reader: Pairing() for reader in read.readers}
    models = {model.name: Pairing() for model in estimators()}
    for hers in _by_user(store, read, against):
        outcomes |= {each.sampled.number: each for each in hers.outcomes}
        for (first, second), pairing in pairs.items():
            _add(pairing, hers.by_reader[first], hers.by_reader[second])
        for reader, pairing in readers.items():
            _add(pairing, hers.by_reader[reader], hers.known)
        for model, labels in hers.by_model.items():
            _add(models[model], labels, hers.known)
    return RoundResults(
        list(outcomes.values()),
        {pair: pairing.result() for pair, pairing in pairs.items()},
        {reader: pairing.result() for reader, pairing in readers.items()},
        {model: pairing.result() for model, pairing in models.items()},
    )


def _by_user(store: Store, read: Round, against: Scorer | None) -> list[_UserLabels]:
    """They are kept, so that a decision costs only its own user's."""
    scorers, reading = Scorers.of(store), reading_of(store, read.name)
    reference = Reference.of(scorers, against) if against else None
    kept: dict[int, tuple[Inputs, _UserLabels]]
    kept = cached(store, ("round's users", read.name, reference), dict)
    people = records.users(store, list(reading.by_user))
    inputs = inputs_of(store.read(), [user.key for user in people])
    current = {key: hers for key, (seen, hers) in kept.copy().items() if seen == inputs.get(key)}
    for analysis in analyses(store, [user for user in people if user.key not in current]):
        key = analysis.record.user.key
        current[key] = _user_labels(scorers, reading, reference, analysis)
        kept[key] = inputs[key], current[key]
    return [current[user.key] for user in people if user.key in current]


def _user_labels(
    scorers: Scorers, reading: Reading, reference: Reference | None, analysis: Analysis
) -> _UserLabels:
    hers = [
        outcome
        for index, outcome in reading.outcomes(analysis)
        if not set_aside(analysis.cycles[index])
    ]
    by_reader = {
        reader: _labels({each.sampled.number: each.answers.get(reader) for each in hers})
        for reader in reading.round.readers
    }
    if reference:
        known = _scorer_labels(scorers, analysis, reference.scorer.name, hers)
    else:
        known = _labels({each.sampled.number: each.settled for each in hers})
    by_model = {}
    if known:
        seen = reference.blinded(analysis) if reference else analysis
        for model in estimators():
            by_model[model.name] = _scorer_labels(scorers, seen, model.name, hers)
    return _UserLabels(hers, known, by_reader, by_model)


def _labels(answers: Mapping[int, ReaderAnswer | None]) -> ByNumber:
    return {number: each.label for number, each in answers.items() if each and each.label}


def _scorer_labels(
    scorers: Scorers, analysis: Analysis, name: str, hers: Sequence[CycleOutcome]
) -> ByNumber:
    """A scorer's labels, with days counted from the starts that the readers were shown."""
    labels, result = scorers.labels(analysis, name), {}
    for sampled in (each.sampled for each in hers):
        index = analysis.index(sampled.middle_day)
        if label := labels.get(index):
            date = analysis.cycles[index].cycle.date_of(label.day) if label.day else None
            day = sampled.cycle.day_of(date) if date else None
            result[sampled.number] = Label(label.ovulated, day)
    return result


def _add(pairing: Pairing, first: ByNumber, second: ByNumber) -> None:
    pairing.add([(label, second[number]) for number, label in first.items() if number in second])
