import pytest

from core.models.reasons import Doubt, Sign
from core.services.analysis.forecasts import forecasts_as_made
from core.services.analysis.refresh import refresh
from core.services.analysis.today import current_forecast, state_today
from core.services.analysis.users import analysis_of
from core.services.models.versions import active_ensemble
from core.services.review.decisions import undo
from core.store.database import Store
from core.types import Action, DisturbanceKind, Flag
from tests.current import LAST_DAY, add_current_user, ago
from tests.factories import act
from tests.importing import load, rows

START = ago(22)
MARKED = Doubt.RISE_MARKED_AS_FEVER_OR_DISTURBED
DECISIONS = [
    (Action.FLAG, START, {"subject": Flag.HARDWARE_FAULT}, Doubt.FLAGGED_AS_A_HARDWARE_FAULT),
    (Action.FLAG, START, {"subject": Flag.EXCLUDED}, Doubt.EXCLUDED_BY_A_REVIEWER),
    (Action.FLAG, START, {"subject": Flag.ANOVULATORY}, Doubt.FLAGGED_AS_ANOVULATORY),
    (Action.FLAG, START, {"subject": Flag.PREGNANT}, Doubt.FLAGGED_AS_PREGNANT),
    (Action.CLEAR_OVULATION, START, {}, Doubt.OVULATION_DAY_CLEARED_BY_A_REVIEWER),
    (Action.SET_OVULATION, START, {"new_date": ago(1)}, Sign.REVIEWERS_DAY),
    (Action.FEVER, ago(7), {"end_date": ago(1)}, MARKED),
    (
        Action.DISTURBANCE,
        ago(7),
        {"end_date": ago(4), "subject": DisturbanceKind.WARM_SPELL},
        MARKED,
    ),
]


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("today") / "store.duckdb") as store:
        add_current_user(store, "U")
        refresh(store)
        yield store


def answer(store):
    return current_forecast(store, analysis_of(store, "U"))


def exported(store):
    """The rows of past mornings, and then today's."""
    found = rows(store, "forecasts", "as_of", "fertile_avoid", "why_fertile")
    todays = [row for row in found if row.startswith(str(ago(0)))]
    return [row for row in found if row not in todays], todays


def test_a_free_day_says_what_comes_next(current):
    today = answer(current)
    assert (today.cycle_day, today.fertile_avoid, today.why_fertile) == (23, False, "")
    assert (today.ovulation_date, today.expected_period) == (ago(8), ago(-6))


def test_today_is_not_free_within_a_day_of_an_ovulation_on_ultrasound(store):
    add_current_user(store, "U")
    past, _ = exported(store)
    load(store, f"user_id,date,kind\nU,{ago(2)},ovulation_seen")
    assert not answer(store).fertile_avoid
    load(store, f"user_id,date,kind\nU,{ago(1)},ovulation_seen")
    assert answer(store).why_fertile == Sign.ULTRASOUND.reason
    past_now, todays = exported(store)
    assert past_now == past
    assert todays and all(row.split()[1].lower() == "true" for row in todays)


@pytest.mark.parametrize(
    "measured, why",
    [
        ([(1, "progesterone,0.4 ng/mL")], Doubt.LOW_PROGESTERONE_AFTER_THE_RISE),
        ([(1, "follicle,19")], Doubt.A_RIPE_FOLLICLE_AFTER_THE_RISE),
        ([(5, "follicle,19")], Sign.FOLLICLE),
        ([(1, "progesterone,12 ng/mL"), (2, "follicle,9")], None),
        ([(9, "progesterone,0.4 ng/mL"), (9, "follicle,19")], None),
        ([(4, "progesterone,2 ng/mL"), (1, "progesterone,9 ng/mL")], None),
        ([(4, "follicle,19"), (3, "ovulation_seen,")], None),
    ],
)
def test_today_is_not_free_against_a_scan_or_a_blood_test(store, measured, why):
    add_current_user(store, "U")
    lines = [f"U,{ago(days)},{entry}" for days, entry in measured]
    load(store, "\n".join(["user_id,date,kind,value", *lines]))
    assert answer(store).why_fertile == (why.reason if why else "")
    reasons = [alert.reason for alert in state_today(store, analysis_of(store, "U")).alerts]
    assert ("rise_confirmed" in reasons) != isinstance(why, Doubt)


def test_bleeding_after_a_positive_test_frees_no_day_until_the_test_is_dismissed(store):
    add_current_user(store, "U")
    load(store, f"user_id,date,kind\nU,{ago(23)},pregnancy_positive")
    assert answer(store).why_fertile == Doubt.BLEEDING_AFTER_A_POSITIVE_TEST.reason
    assert all(row.split()[1].lower() == "true" for row in exported(store)[1])
    act(store, "U", Action.APPROVE, ago(50))
    assert not answer(store).fertile_avoid


def test_a_free_day_is_never_carried_to_a_day_without_data(store):
    add_current_user(store, "U", last_day=LAST_DAY - 3)
    add_current_user(store, "U", first_day=LAST_DAY)
    analysis = analysis_of(store, "U")
    free, gap, later = (current_forecast(store, analysis, ago(days)) for days in (3, 1, -300))
    assert (free.fertile_avoid, free.cannot_tell) == (False, "")
    assert "simulated" in free.training_note and "not a contraceptive" in free.warning
    for forecast in gap, later:
        assert (forecast.fertile_avoid, forecast.p_fertile) == (True, None)
        assert forecast.cannot_tell == forecast.why_fertile == "no data today"
    assert (later.as_of, later.last_data, later.ovulation_date) == (ago(-300), ago(0), ago(8))
    assert current_forecast(store, analysis, ago(LAST_DAY)) is None


def test_every_fertile_morning_has_a_reason_and_no_free_one_has(current):
    for row in rows(current, "forecasts", "fertile_avoid", "why_fertile"):
        assert row.startswith("true") == (len(row.split()) > 1)


@pytest.mark.parametrize("action, date, details, why", DECISIONS)
def test_today_heeds_a_reviewer_and_the_past_does_not(current, action, date, details, why):
    past, _ = exported(current)
    act(current, "U", action, date, **details)
    today, analysis = answer(current), analysis_of(current, "U")
    past_now, todays = exported(current)
    [scored] = forecasts_as_made(current, analysis, [3], active_ensemble(current))
    undo(current, "reviewer")

    assert (today.fertile_avoid, today.why_fertile) == (True, why.reason)
    assert (today.p_fertile is None) == bool(today.cannot_tell)
    assert todays == [f"{ago(0)} true {why.reason}"] * len(scored.models)
    assert past_now == past
    assert not scored.recommended["fertile_avoid"][-1]
    assert not answer(current).fertile_avoid


@pytest.mark.parametrize(
    "action, date, details",
    [
        (Action.SET_OVULATION, START, {"new_date": ago(7)}),
        (Action.FEVER, ago(20), {"end_date": ago(19)}),
        (Action.APPROVE, START, {}),
    ],
)
def test_a_decision_that_leaves_the_rise_standing_leaves_today_free(current, action, date, details):
    act(current, "U", action, date, **details)
    today = answer(current)
    undo(current, "reviewer")
    assert not today.fertile_avoid


@pytest.mark.parametrize("action, date, details, why", [DECISIONS[2], DECISIONS[4], DECISIONS[5]])
def test_the_next_nights_readings_do_not_overrule_a_reviewer(store, action, date, details, why):
    add_current_user(store, "U", last_day=LAST_DAY - 1)
    act(store, "U", action, date, **details)
    assert (answer(store).why_fertile, answer(store).last_data) == (why.reason, ago(1))
    add_current_user(store, "U", first_day=LAST_DAY)
    assert analysis_of(store, "U").cycles[-1].verdict.lapsed
    assert (answer(store).why_fertile, answer(store).last_data) == (why.reason, ago(0))
