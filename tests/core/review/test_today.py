"""A worked case for each reason and each drug. Cycles last 28 days, with ovulation on day 15."""

from functools import cache

import numpy as np
import pytest

from core.entries import DRUG_WORDS, Entry, EntryKind
from core.goals import Goal
from core.models.bayesian.model import Bayesian
from core.models.forecast import Forecasts, Thresholds, derive
from core.review.decisions import prepare, seen_in
from core.review.loading import advance
from core.review.today import PregnancyState, Reason, patient_state
from core.review.today.alerts import due
from core.review.today.ovulation import OvulationBasis
from core.review.today.spells import SpellCause
from core.services.analysis.forecasts import views_for_forecast
from core.types import DAY, Action, Decision, Flag
from tests.factories import analysed, menstruation, on, thermometer

BEFORE = 84  # days of her record before the cycle in question


def day(number):
    return on(BEFORE + number)


def entry(kind, number, word="", last=None):
    return Entry(day(number), EntryKind(kind), word, end_date=day(last) if last else None)


def drug(word, first, last=None):
    return entry("medication", first, word, last)


@cache
def her(days, *entries, high=((17, 999),), starts=(1, 29, 57, 85)):
    """Her analysis with temperatures up to this day of the cycle, which are high on those days."""
    earlier = [(number % 28 or 28) >= 17 and bool(starts) for number in range(1, BEFORE + 1)]
    now = [any(first <= number <= last for first, last in high) for number in range(1, days + 1)]
    noise = np.random.default_rng(1).normal(0, 0.03, BEFORE + days)
    readings = thermometer(36.4 + 0.4 * np.array(earlier + now) + noise)
    return analysed(readings, entries=[*menstruation(*starts), *entries])


@cache
def _forecasts(days, *entries, **shape):
    analysis = her(days, *entries, **shape)
    if not analysis.cycles or analysis.cycles[-1].cycle.days > 150:
        return None
    [view] = views_for_forecast(analysis, len(analysis.cycles) - 1, [])
    outcomes = np.array(Bayesian().forecast([view]))
    return Forecasts(("bayesian",), derive(view, outcomes, [Thresholds()]))


def state(days, *entries, today=None, goal=None, decided=None, **shape):
    analysis = her(days, *entries, **shape)
    if decided:
        analysis = advance(analysis, prepare(analysis, decided, seen_in(analysis)))
    return patient_state(analysis, _forecasts(days, *entries, **shape), day(today or days), goal)


def reasons(*case, **options):
    return " ".join(alert.reason for alert in state(*case, **options).alerts)


LH, PREGNANT = entry("lh_positive", 14), entry("pregnancy_positive", 29)
NO_RISE = {"high": ()}


@pytest.mark.parametrize(
    "days, entries, options, expected",
    [
        (5, [], {}, ""),
        (13, [], {}, "fertile_now"),
        (13, [], {"today": 14}, "fertile_now"),
        (15, [LH], {}, "lh_positive fertile_now"),
        (25, [LH], {}, "rise_confirmed"),
        (22, [], {}, "progesterone_due rise_confirmed"),
        (22, [Entry(day(21), EntryKind.PROGESTERONE, amount=12)], {}, "rise_confirmed"),
        (22, [entry("progesterone", 3)], {}, "progesterone_due rise_confirmed"),
        (22, [LH], NO_RISE, "progesterone_due"),
        (32, [], {}, "rise_confirmed"),
        (35, [], {}, "test_due"),
        (35, [], {"high": ((17, 29),)}, ""),
        (35, [entry("pregnancy_negative", 24)], {}, "test_due"),
        (35, [entry("pregnancy_negative", 32)], {}, ""),
        (39, [entry("pregnancy_negative", 32)], {}, "test_due"),
        (35, [PREGNANT], {}, "pregnancy_positive"),
        (95, [PREGNANT], {}, ""),
        (90, [], NO_RISE, ""),
        (91, [], NO_RISE, "no_period"),
        (2, [], {"today": 4}, ""),
        (2, [], {"today": 5}, "no_data"),
        (2, [], {"today": 33}, ""),
    ],
)
def test_each_reason(days, entries, options, expected):
    assert reasons(days, *entries, **options) == expected


def test_doubt_counts_as_fertile_only_for_avoiding():
    for days, today, expected in (9, 9, "fertile_now"), (2, 3, "fertile_now"), (25, 26, ""):
        found = reasons(days, today=today, goal=Goal.AVOID).replace("rise_confirmed", "")
        assert found == expected
    assert reasons(2, today=3, goal=Goal.CONCEIVE) == ""


def test_a_rise_under_progestogen_is_no_ovulation_and_luteal_support_no_pregnancy():
    assert reasons(22, drug("progestogen", 15, 26)) == ""
    assert reasons(36, drug("progestogen", 20, 40)) == ""
    assert reasons(22, LH, drug("progestogen", 20, 40)) == "rise_confirmed"


def test_a_trigger_dates_ovulation_and_explains_positive_tests():
    trigger = drug("hcg_trigger", 13)
    assert reasons(14, trigger, LH) == "fertile_now"
    assert reasons(25, trigger, entry("pregnancy_positive", 24)) == "rise_confirmed"
    assert reasons(30, trigger, PREGNANT) == "pregnancy_positive"
    assert state(22, trigger, **NO_RISE).ovulation.date == day(15)
    assert reasons(5, trigger) == ""  # only planned


def test_hormonal_contraception_silences_the_cycle():
    pill = drug("hormonal_contraception", 1, 120)
    assert reasons(13, pill, goal=Goal.AVOID) == reasons(22, pill) == reasons(95, pill) == ""


@pytest.mark.parametrize("word", ["letrozole", "clomiphene", "gonadotropin", "other"])
def test_under_any_other_drug_the_rise_counts_and_no_day_is_free(word):
    assert word in DRUG_WORDS
    course = drug(word, 3, 22 if word == "other" else 7)
    assert reasons(22, course) == "progesterone_due rise_confirmed"
    assert "fertile_now" in reasons(22, course, goal=Goal.AVOID)


@pytest.mark.parametrize(
    "action, details, expected",
    [
        (Action.FLAG, {"subject": Flag.ANOVULATORY}, ""),
        (Action.FLAG, {"subject": Flag.HARDWARE_FAULT}, ""),
        (Action.FLAG, {"subject": Flag.PREGNANT}, ""),
        (Action.SET_OVULATION, {"new_date": day(18)}, "rise_confirmed"),
        (Action.SET_OVULATION, {"new_date": day(21)}, "fertile_now"),
    ],
)
def test_reviewers_are_heeded(action, details, expected):
    assert reasons(22, decided=Decision(action, day(1), **details)) == expected


def test_a_pregnancy_is_dated_from_ovulation():
    pregnancy = state(57, PREGNANT).pregnancy
    assert (pregnancy.ovulation.date, pregnancy.ovulation.basis) == (day(15), OvulationBasis.RISE)
    assert pregnancy.due_date == day(15) + 266 * DAY
    assert pregnancy.describe(day(57)).startswith("Pregnant: 8 weeks 0 days, dated by the rise")
    assert state(35, PREGNANT, today=400).pregnancy.state is PregnancyState.OUTCOME_UNKNOWN


@pytest.mark.parametrize(
    "ending, expected",
    [
        ([entry("pregnancy_loss", 50)], PregnancyState.LOSS),
        ([entry("pregnancy_loss", 50), entry("pregnancy_positive", 54)], PregnancyState.LOSS),
        ([entry("menstruation", 48), entry("pregnancy_loss", 50)], PregnancyState.LOSS),
        ([entry("birth", 50)], PregnancyState.BIRTH),
        ([entry("menstruation", 50)], PregnancyState.NEW_CYCLE),
        ([entry("pregnancy_negative", 50)], PregnancyState.NEGATIVE_TEST),
    ],
)
def test_a_finished_pregnancy_asks_for_nothing(ending, expected):
    ended = state(55, PREGNANT, *ending)
    assert (ended.pregnancy.state, ended.pregnancy.gestational_days(day(55))) == (expected, 49)
    assert not {Reason.TEST_DUE, Reason.PREGNANCY_POSITIVE} & {a.reason for a in ended.alerts}
    is_listed = Reason.BLEEDING_AFTER_TEST in {a.reason for a in ended.alerts}
    assert is_listed == (expected is PregnancyState.NEW_CYCLE)


def test_bleeding_before_a_positive_test_does_not_end_or_redate_a_pregnancy():
    bled = state(55, PREGNANT, entry("menstruation", 45), entry("pregnancy_positive", 50))
    assert bled.pregnancy.ongoing and abs((bled.ovulation.date - day(15)).days) <= 1


@pytest.mark.parametrize(
    "entries, shape, cause",
    [
        ([PREGNANT, entry("pregnancy_loss", 60)], {"high": ((17, 60), (172, 999))}, "loss"),
        ([entry("birth", 100)], {"high": ((17, 60), (172, 999))}, "birth"),
        (
            [drug("hormonal_contraception", 1, 150)],
            {"high": ((1, 151), (172, 999))},
            "contraception",
        ),
        ([], {"high": ((172, 999),)}, "long_wait"),
        ([], {"high": ((172, 999),), "starts": ()}, "no_start"),
    ],
)
def test_a_first_rise_is_found_without_a_start(entries, shape, cause):
    waiting, risen = state(170, *entries, **shape), state(177, *entries, **shape)
    assert (waiting.spell.cause, waiting.spell.first_rise) == (SpellCause(cause), None)
    assert abs((risen.spell.first_rise - day(170)).days) <= 1
    assert {Reason.RISE_CONFIRMED, Reason.PROGESTERONE_DUE} <= {a.reason for a in risen.alerts}


@pytest.mark.parametrize("goal", [Goal.CONCEIVE, Goal.AVOID])
@pytest.mark.parametrize(
    "case", [(2,), (13,), (15, LH), (20,), (32,), (35, PREGNANT), (14, drug("hcg_trigger", 13))]
)
def test_a_schedule_says_what_each_later_day_would(case, goal):
    schedule = state(*case).schedule
    for later in range(case[0], case[0] + 35, 2):
        assert due(schedule, day(later), goal) == [*state(*case, today=later, goal=goal).alerts]


def test_the_stored_codes_stay():
    assert " ".join(Goal) == "conceive avoid observe"
    assert " ".join(sorted(Reason)) == (
        "bleeding_after_test fertile_now lh_positive no_data no_period pregnancy_positive "
        "progesterone_due rise_confirmed test_due"
    )
    assert state(15, LH).alerts[0].key == f"lh_positive {day(14)}"


@pytest.mark.parametrize("kind", ["alcohol", "poor_sleep"])
def test_a_rise_needs_three_nights_that_nothing_logged_explains(kind):
    logged = [entry(kind, number) for number in range(16, 22)]
    assert "rise_confirmed" not in reasons(23, *logged)
    assert "fertile_now" in reasons(23, *logged, goal=Goal.AVOID)
    assert "rise_confirmed" in reasons(25, *logged)
    assert "fertile_now" not in reasons(25, *logged, goal=Goal.AVOID)
