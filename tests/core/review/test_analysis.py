from dataclasses import replace

import numpy as np
import pytest

from core.models.estimates import RECOMMENDED
from core.models.forecast import MORNING, Forecasts
from core.review.analysis import DISTURBANCES, Provenance, analyse
from core.review.corrected import labelled_days, menses
from core.review.funnel import Unusable
from core.review.heeding import heed_reviewers
from core.review.priority import LAPSED_PRIORITY, is_unremarkable, priority
from core.review.summary import in_question, trusted
from core.store.failures import Stage
from core.types import Action, Decision, Source, Suggestion
from tests.factories import analysed, menstruation, on, ring


@pytest.fixture(scope="module")
def plain():
    analysis = analysed(ring((28,) * 4), entries=menstruation(1, 29, 57, 85))
    assert is_unremarkable(analysis.cycles[1])
    return analysis


def with_second(analysis, *decisions, **results):
    """The analysis with other results for her second cycle."""
    changed = analysis.results
    changed[1] = replace(changed[1], **results)
    return analyse(analysis.record.with_decisions(decisions), changed)


@pytest.mark.parametrize("kind", DISTURBANCES)
def test_a_suggested_disturbance_ranks_high_until_it_is_marked(plain, kind):
    suggestions = (Suggestion(kind, on(35), 0.4, "", end_date=on(38)),)
    analysis = with_second(plain, suggestions=suggestions)
    reviewed = analysis.cycles[1]
    assert priority(reviewed) > LAPSED_PRIORITY and not is_unremarkable(reviewed)
    assert not in_question(reviewed)
    assert trusted(analysis, Source.CORE).between(on(35), on(38)).count == 0

    mark = Decision(Action.DISTURBANCE, on(37), end_date=on(39), subject=kind, id=1)
    marked = with_second(plain, mark, suggestions=suggestions).cycles[1]
    assert marked.suggestions == () and not is_unremarkable(marked)
    assert marked.state != plain.cycles[1].state


def test_two_plausible_rises_rank_high_and_label_nothing_until_a_reviewer_chooses(plain):
    results = plain.results[1]
    rival = {RECOMMENDED: replace(results.estimates.recommended, rival_day=8)}
    estimates = replace(results.estimates, by_model={**results.estimates.by_model, **rival})
    reviewed = with_second(plain, estimates=estimates).cycles[1]
    assert reviewed.rival_date == on(36)
    assert priority(reviewed) > LAPSED_PRIORITY and not is_unremarkable(reviewed)
    assert {day.fertile for day in labelled_days(reviewed, on(29))} == {None}

    chosen = Decision(Action.SET_OVULATION, on(29), on(36), on(56), basis=results.basis, id=1)
    assert with_second(plain, chosen, estimates=estimates).cycles[1].rival_date is None


def test_a_model_that_alone_goes_by_a_marked_rise_is_alone_in_doubt(plain):
    fever = Decision(Action.FEVER, on(33), end_date=on(36), id=1)
    reviewed = with_second(plain, fever).cycles[1]
    mornings = np.zeros((2, 24), MORNING)
    mornings["day"] = [[15], [5]]
    heeded = heed_reviewers(Forecasts(("right", "misled"), mornings), reviewed, on(52)).mornings
    assert np.argwhere(heeded["fertile_avoid"]).tolist() == [[1, 23]]


def test_menses_run_from_a_moved_start_through_the_logged_bleeding():
    record = analysed(entries=menstruation(4, 5, 6, 7, 8, 30)).record
    moved = record.with_decisions([Decision(Action.MOVE_START, on(4), on(1), id=1)])
    assert menses(moved) == [(on(1), on(8)), (on(30), on(30))]


def test_stored_codes_are_pinned():
    assert " ".join(Unusable) == "incomplete hardware_fault pregnant length excluded in_doubt"
    assert list(Provenance) == ["reviewer", "confirmed", "model", "automatic"]
    assert list(Stage) == ["analysis", "forecast"]
