"""All that a study reports, gathered in one pass over a store, so that its counts agree."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations

from core.cycles import in_force
from core.models.agreement.pairs import Agreement, Pairing
from core.models.estimates import RECOMMENDED
from core.review.analysis import Analysis
from core.review.funnel import FunnelLimits
from core.review.rounds import Round
from core.review.standings import Standing
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analyses
from core.services.frozen import is_upgraded
from core.services.models import scoring
from core.services.models.reference import Reference, set_aside
from core.services.models.scorers import ALGORITHM, Scorer, ScorerKind, Scorers
from core.services.models.scoring import ScoreReport
from core.services.models.versions import scoring_inputs
from core.services.publication.cohort import CohortSummary
from core.services.publication.examples import Examples
from core.services.rounds.results import results_of
from core.store import records
from core.store.batches import Batch, batches
from core.store.database import Store
from core.store.frozen.sets import estimated_by
from core.store.limits import funnel_limits
from core.store.rounds import all_rounds
from core.types import Action, Progress, Refusal, no_progress

Pair = tuple[Scorer, Scorer]


@dataclass
class StudyData:
    """The figures of one store."""

    is_simulated: bool
    limits: FunnelLimits
    batches: list[Batch]  # with a decision in force
    users: int
    estimated_by: str  # the model and its version
    is_upgraded: bool  # a frozen set, since which the models have changed
    failed_users: int = 0  # whose analysis failed
    cohort: CohortSummary = field(default_factory=CohortSummary)
    examples: Examples = field(default_factory=Examples)
    by_people: Counter[Action] = field(default_factory=Counter)  # the decisions in force
    agreements: dict[Pair, Agreement] = field(default_factory=dict)
    # The blind rounds that two readers have handed in, each with where its cycles stand.
    rounds: list[tuple[Round, Counter[Standing]]] = field(default_factory=list)
    scores: ScoreReport | None = None
    why_no_scores: str = ""


def gather(store: Store, progress: Progress = no_progress) -> StudyData:
    """Describes a store. Scores that are kept and current are not made again."""
    refresh(store, progress, forecasts=False)
    people = records.users(store)
    if not people:
        raise Refusal("The store has no users, so there is nothing to report.")
    standing = [batch for batch in batches(store) if batch.in_force]
    study = StudyData(
        store.is_demo,
        funnel_limits(store.read()),
        standing,
        len(people),
        estimated_by(store),
        is_upgraded(store),
    )
    scorers = Scorers.of(store)
    pairings = {pair: Pairing() for pair in _pairs(scorers)}
    done = 0
    for done, analysis in enumerate(analyses(store, people), 1):
        progress("Describing the cohort", done, len(people))
        study.cohort.add(analysis)
        study.examples.consider(analysis)
        log = in_force(analysis.record.decisions)
        study.by_people.update(each.action for each in log if not each.automatic)
        _pair_labels(scorers, analysis, pairings)
    study.failed_users = len(people) - done
    agreements = {pair: pairing.result() for pair, pairing in pairings.items()}
    study.agreements = {pair: each for pair, each in agreements.items() if each.cycles}
    for read in all_rounds(store):
        if read.has_labels and (outcomes := results_of(store, read).outcomes):
            study.rounds.append((read, Counter(each.standing for each in outcomes)))
    try:
        study.scores = _scores(store, progress)
    except Refusal as refusal:
        study.why_no_scores = str(refusal)
    return study


def _pairs(scorers: Scorers) -> list[Pair]:
    """Any two scorers that are no models; and the estimate with each that it cannot have read."""
    independent = [each for each in scorers.references if each != ALGORITHM]
    unread = [each for each in independent if not Reference.of(scorers, each).withheld]
    estimate = scorers.find(RECOMMENDED)
    pairs = [*combinations(independent, 2), *((estimate, each) for each in unread)]
    # A round's rulings are reviewers' decisions, so those two cannot but agree.
    alike = {ScorerKind.ROUND, ScorerKind.REVIEWERS}
    return [(first, second) for first, second in pairs if {first.kind, second.kind} != alike]


def _pair_labels(scorers: Scorers, analysis: Analysis, pairings: dict[Pair, Pairing]) -> None:
    involved = {scorer for pair in pairings for scorer in pair}
    labels = {scorer: scorers.labels(analysis, scorer.name) for scorer in involved}
    for (first, second), pairing in pairings.items():
        both = sorted(labels[first].keys() & labels[second].keys())
        kept = [index for index in both if not set_aside(analysis.cycles[index])]
        pairing.add([(labels[first][index], labels[second][index]) for index in kept])


def _scores(store: Store, progress: Progress) -> ScoreReport:
    kept = scoring.kept_report(store)
    if kept and kept.results and kept.inputs == scoring_inputs(store):
        return kept
    return scoring.evaluate(store, progress=progress)
