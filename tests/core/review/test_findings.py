from dataclasses import replace

import numpy as np
import pytest

from core.entries import Entry, EntryKind
from core.review.decisions import prepare, seen_in
from core.review.findings import Judgement, findings
from core.review.funnel import Unusable
from core.review.loading import advance
from core.review.summary import counted_lengths, luteal_days
from core.types import Action, Decision, Flag
from tests.factories import analysed, during, menstruation, on, ring


def starts_of(lengths):
    return np.cumsum([1, *lengths]).tolist()


def cycles_of(*lengths, **curve):
    """These, and an open one."""
    return analysed(ring((*lengths, 20), **curve), entries=menstruation(*starts_of(lengths)))


def titles(analysis, judgement, age=30):
    record = replace(analysis.record, user=replace(analysis.record.user, age=age))
    found = findings(replace(analysis, record=record))
    return [each.title for each in found if each.judgement is judgement]


def unusual(analysis, age=30):
    return titles(analysis, Judgement.UNUSUAL, age)


def decided(analysis, action, day, **details):
    logged = prepare(analysis, Decision(action, on(day), **details), seen_in(analysis))
    first = analysis.record.last_decision_id + 1
    return advance(analysis, [replace(each, id=id) for id, each in enumerate(logged, first)])


@pytest.mark.parametrize(
    "lengths, age, expected",
    [
        ((24, 24, 31), 30, []),
        ((38, 38, 38), 30, []),
        ((23, 23, 23), 30, ["Short cycles"]),
        ((39, 39, 39), 30, ["Long cycles"]),
        ((26, 28, 34), 41, ["Irregular cycles"]),
        ((26, 28, 35), 42, []),
        ((26, 28, 35), None, []),
        ((26, 28, 36), 22, ["Irregular cycles"]),
        ((26, 28, 35), 25.6, []),
        ((22, 41, 44), 16, []),
        ((22, 41, 44), 18, ["Long cycles", "Irregular cycles"]),
        ((28, 30, 46), 16, ["Irregular cycles"]),
    ],
)
def test_limits_of_length_and_regularity(lengths, age, expected):
    assert unusual(cycles_of(*lengths), age) == expected


@pytest.mark.parametrize("days, expected", [(10, ["Short luteal phase"]), (11, [])])
def test_a_luteal_phase_of_ten_days_is_short(days, expected):
    analysis = cycles_of(28, 28, 28, luteal_days=days)
    assert [luteal_days(reviewed) for reviewed in analysis.cycles] == [days, days, days, None]
    assert unusual(analysis) == expected


def test_repeated_anovulation():
    assert unusual(cycles_of(28, 28, shift=0)) == ["Repeated anovulation"]


def test_too_few_cycles_cannot_tell():
    assert {each.judgement for each in findings(cycles_of(28, 45))} == {Judgement.CANNOT_TELL}


def test_a_length_needs_no_temperatures():
    lengths = (28, 62, 29, 75, 27, 58)
    readings, starts = ring((*lengths, 10)), starts_of(lengths)
    thin = np.zeros(len(readings), bool)
    for first, after in zip(starts[1::2], starts[2::2], strict=True):
        thin |= during(readings, first + 8, after - 1)
    analysis = analysed(readings.select(~thin), entries=menstruation(*starts))
    assert [each.unusable for each in analysis.cycles[1::2]] == [Unusable.INCOMPLETE] * 3
    assert unusual(analysis) == ["Long cycles", "Irregular cycles"]
    assert titles(analysis, Judgement.USUAL) == []


@pytest.mark.parametrize("lengths, days", [((28, 28, 28, 170, 10), 170), ((28, 28, 28, 200), 200)])
def test_a_long_time_without_a_period_is_named(lengths, days):
    analysis = analysed(ring(lengths), entries=menstruation(*starts_of(lengths[:-1])))
    assert unusual(analysis)[0] == f"No period for {days} days"
    assert "Regular cycles" not in titles(analysis, Judgement.USUAL)


def test_a_record_with_no_period_at_all_is_named():
    assert unusual(analysed(ring((100,), shift=0), entries=[])) == ["No period for 100 days"]


def test_approving_cycles_with_no_rise_leaves_them_without_one():
    readings, flat = ring((28,) * 7), ring((28,) * 7, shift=0)
    centi = np.where(during(readings, 1, 84), flat.centi, readings.centi)
    analysis = analysed(replace(readings, centi=centi), entries=menstruation(*range(1, 170, 28)))
    for day in (1, 29, 57):
        analysis = decided(analysis, Action.APPROVE, day)
    assert unusual(analysis) == ["Repeated anovulation"]


def test_a_pregnancy_is_neither_usable_nor_a_finding():
    analysis = decided(cycles_of(28, 28, 100, 28), Action.FLAG, 57, subject=Flag.PREGNANT)
    assert analysis.cycles[2].unusable is Unusable.PREGNANT
    assert counted_lengths(analysis) == [28, 28, 28]
    assert len(titles(analysis, Judgement.USUAL)) == len(findings(analysis))


def test_a_faulty_sensor_leaves_the_length_as_it_is():
    analysis = decided(cycles_of(28, 28, 45), Action.FLAG, 57, subject=Flag.HARDWARE_FAULT)
    assert unusual(analysis) == ["Irregular cycles"]


def test_excluding_a_cycle_does_not_make_her_regular():
    analysis = decided(cycles_of(28, 28, 45, 28), Action.FLAG, 57, subject=Flag.EXCLUDED)
    assert counted_lengths(analysis) == [28, 28, 28]
    assert titles(analysis, Judgement.CANNOT_TELL) == ["Regularity"]


def test_an_unlogged_period_makes_her_neither_irregular_nor_regular():
    analysis = analysed(ring((28,) * 6), entries=menstruation(1, 29, 85, 113, 141))
    assert counted_lengths(analysis) == [28, 28, 28]
    assert unusual(analysis) == []
    assert "Regularity" in titles(analysis, Judgement.CANNOT_TELL)


def with_entries(lengths, *entries):
    logged = [*menstruation(*starts_of(lengths)), *entries]
    return analysed(ring((*lengths, 20)), entries=sorted(logged))


def course(drug, first_day, last_day):
    return Entry(on(first_day), EntryKind.MEDICATION, drug, end_date=on(last_day))


def test_bleeding_on_the_pill_shows_no_regular_cycles():
    analysis = with_entries((28,) * 4, course("hormonal_contraception", 1, 110))
    assert not titles(analysis, Judgement.USUAL)


def test_treated_cycles_do_not_hide_her_own_long_ones():
    courses = [course("letrozole", start + 2, start + 6) for start in (127, 155, 183, 211)]
    analysis = with_entries((42, 42, 42, 28, 28, 28, 28), *courses)
    assert counted_lengths(analysis) == [42, 42, 42]
    assert unusual(analysis) == ["Long cycles"]
    assert "under treatment in 4 of 7" in findings(analysis)[-1].detail


def test_luteal_support_is_no_evidence_of_a_normal_luteal_phase():
    courses = [course("progestogen", start + 21, start + 26) for start in (85, 113)]
    assert "Luteal phase" in titles(with_entries((28,) * 5, *courses), Judgement.CANNOT_TELL)


@pytest.mark.parametrize("kind", [EntryKind.PREGNANCY_POSITIVE, EntryKind.PREGNANCY_LOSS])
def test_a_pregnancy_on_record_is_no_amenorrhoea_even_without_its_flag(kind):
    assert "No period for 100 days" in unusual(with_entries((28, 28, 28, 100)))
    analysis = with_entries((28, 28, 28, 100), Entry(on(170), kind))
    assert not unusual(analysis)
    assert "Regular cycles" in titles(analysis, Judgement.USUAL)
