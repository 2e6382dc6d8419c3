"""A study's methods paragraph, from its real settings and counts."""

from collections.abc import Iterator

from core.review.funnel import Unusable
from core.review.standings import Standing
from core.review.verdicts import MARKS
from core.services.publication import StudyData
from core.settings import (
    ANOVULATORY_CHANCE,
    FERTILE_DAYS_AFTER,
    FERTILE_DAYS_BEFORE,
    PERIOD_GAP_DAYS,
)
from core.signal.loess import DEFAULT_SPAN_DAYS
from core.types import Action
from dashboard.components.batch_words import error_words, rule_words
from dashboard.components.wording import count
from dashboard.publication.tables import scored_against

START_CORRECTIONS = (Action.MOVE_START, Action.ADD_START, Action.REMOVE_START)


def methods(study: StudyData, source: str) -> str:
    """The paragraph. `source` completes "The data are from …"."""
    parts = (
        _data(study, source),
        _cleaning(study),
        _inclusion(study),
        _ovulation(study),
        _blind_reading(study),
        _scoring(study),
    )
    return " ".join(sentence for part in parts for sentence in part)


def _data(study: StudyData, source: str) -> Iterator[str]:
    if study.is_simulated:
        yield "All data are simulated, and describe no real person."
    yield (
        f"The data were analysed with Cyclescope, and are from {source}: "
        f"{count(study.cohort.cycles, 'cycle')} of {count(study.users, 'user')}."
    )
    if study.failed_users:
        yield f"The analysis failed for {study.failed_users:,} of them, who are left out."
    yield (
        "A cycle ran from the first day of one menstruation to the day before the next; bleeding "
        f"days with at most {count(PERIOD_GAP_DAYS, 'day')} between them were one menstruation."
    )


def _cleaning(study: StudyData) -> Iterator[str]:
    starts = sum(study.by_people[action] for action in START_CORRECTIONS)
    marks = sum(study.by_people[action] for action in MARKS)
    if starts or marks:
        marked = count(marks, "fever or disturbance", "fevers or disturbances")
        yield f"Reviewers corrected {count(starts, 'start')} and marked {marked}."
    else:
        yield "No reviewer corrected a start or marked a fever."
    for batch in reversed(study.batches):
        yield (
            f"The software’s suggestions were accepted automatically in "
            f"{count(batch.accepted, 'case')} ({rule_words(batch.rule)})."
        )
        if batch.checked:
            yield f"In a random sample of these, reviewers found {error_words(batch)}."
        else:
            yield "No sample of these was checked."
        if undone := batch.accepted - batch.in_force:
            yield f"Of that batch, {count(undone, 'decision was', 'decisions were')} later undone."


def _inclusion(study: StudyData) -> Iterator[str]:
    limits, cohort = study.limits, study.cohort
    reasons = {
        Unusable.INCOMPLETE: "were unfinished or had under "
        f"{100 * limits.min_density:g}% of the expected readings",
        Unusable.HARDWARE_FAULT: "were flagged for a hardware fault",
        Unusable.PREGNANT: "held a pregnancy",
        Unusable.LENGTH: f"lasted under {limits.min_days} or over {limits.max_days} days",
        Unusable.EXCLUDED: "were excluded by a reviewer",
        Unusable.IN_DOUBT: "had an unanswered suggestion about a start or a sensor fault",
    }
    steps = "; ".join(f"{reasons[why]} ({cohort.left_out[why]:,})" for why in Unusable)
    yield f"Cycles were left out, in this order, if they {steps}."
    yield f"That left {count(cohort.usable, 'cycle')} of {count(cohort.included_users, 'user')}."


def _ovulation(study: StudyData) -> Iterator[str]:
    cohort = study.cohort
    yield (
        "Ovulation was estimated from each whole cycle’s nightly temperatures and any logged "
        f"signs (model: {study.estimated_by}), and a cycle was called anovulatory from a chance "
        f"of {ANOVULATORY_CHANCE:.0%}, unless a reviewer decided otherwise."
    )
    yield (
        f"Of the usable cycles, reviewers approved {cohort.approved:,} and set the day themselves "
        f"in {cohort.dated_by_reviewer:,}."
    )
    yield (
        f"The fertile window ran from {count(FERTILE_DAYS_BEFORE, 'day')} before ovulation to "
        f"{count(FERTILE_DAYS_AFTER, 'day')} after it. Curves in the figures are LOESS fits with a "
        f"span of {DEFAULT_SPAN_DAYS:g} days, after any daily rhythm was taken out."
    )


def _blind_reading(study: StudyData) -> Iterator[str]:
    for read, standings in study.rounds:
        yield (
            f"In the blind round {read.name}, {count(len(read.finished), 'reader')} labelled a "
            f"random sample of {count(standings.total(), 'cycle')} ({read.chosen_by}; seed "
            f"{read.seed}) without seeing a model, a test or each other’s answers."
        )
        yield (
            f"Answers of one kind and within {count(read.tolerance_days, 'day')} gave the label in "
            f"{standings[Standing.AGREED]:,}, and an adjudicator who saw everything gave it in "
            f"{standings[Standing.ADJUDICATED]:,}; {standings[Standing.DISPUTED]:,} remained "
            f"disputed, {standings[Standing.UNREAD]:,} had fewer than two answers and "
            f"{standings[Standing.LEFT_OUT]:,} had been set aside."
        )


def _scoring(study: StudyData) -> Iterator[str]:
    if study.scores:
        yield scored_against(study.scores)
        if study.is_upgraded and study.scores.preferred.reference.withheld:
            yield "Without those entries, the models were run again in a later version."
        yield f"The networks were trained on {study.scores.trained_on}."
        yield "Intervals of scores and agreement are 95% intervals, from resampling users."
