from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.entries import Entry, EntryKind
from core.models.estimates import estimate_cycles
from core.review.analysis import analyse
from core.review.batches import accept_all
from core.review.decisions import accepting, prepare, seen_in
from core.review.results import find
from core.review.suggestions import examine
from core.review.suggestions.phases import phases
from core.simulate import Settings, Timing, simulate_user
from core.types import Action, Decision, Source
from core.types import SuggestionKind as Kind
from tests.benchmarks.suggestions import BULK, SCENARIOS, bad_starts, cohort, outcomes
from tests.factories import during, menstruation, on, record_of, ring, thermometer, warmed

RING = ring((28,) * 5)
STARTS = (1, 29, 57, 85, 113)


def examined(readings=RING, starts=STARTS, entries=(), decisions=()):
    record = record_of(readings, entries=[*menstruation(*starts), *entries]).with_decisions(
        decisions
    )
    return examine(record, estimate_cycles(record))


def only(examination, kind):
    [suggestion] = examination.suggestions
    assert suggestion.kind is kind
    return suggestion


def near(date, day):
    return abs((date - on(day)).days) <= 1


def without(readings, *ranges):
    return readings.select(~np.any([during(readings, *days) for days in ranges], axis=0))


def reading(readings, first_day, last_day, centi):
    return replace(
        readings,
        centi=np.where(during(readings, first_day, last_day), centi, readings.centi).astype("i2"),
    )


def test_a_clean_record_raises_nothing():
    examination = examined()
    assert examination.suggestions == []
    assert max(examination.doubts[:-1]) < 0.02


@pytest.mark.parametrize("logged, side", [(51, "after"), (62, "before")])
def test_a_slipped_start_is_moved_to_the_fall(logged, side):
    examination = examined(starts=(1, 29, logged, 85, 113))
    move = only(examination, Kind.MOVE_START)
    assert move.date == on(logged) and near(move.new_date, 57)
    assert move.reason.startswith("The temperature falls around")
    assert f"days {side} the logged start" in move.reason
    assert [doubt > 0.9 for doubt in examination.doubts] == [False, True, True, False, False]


def test_two_shifts_in_one_cycle_show_a_missing_start():
    examination = examined(starts=(1, 29, 85, 113))
    assert near(only(examination, Kind.ADD_START).date, 57)
    assert [doubt > 0.9 for doubt in examination.doubts] == [False, True, False, False]


def test_spotting_is_removed_and_explains_the_cycle_without_a_rise():
    assert only(examined(starts=(*STARTS, 42)), Kind.REMOVE_START).date == on(42)


def test_her_usual_ring_out_gap_finds_a_start_that_no_fall_shows():
    level = without(ring((28,) * 5, shift=0), *((start + 1, start + 4) for start in STARTS))
    added = [
        each
        for each in examined(level, (1, 29, 85, 113)).suggestions
        if each.kind is Kind.ADD_START
    ]
    assert len(added) == 1 and near(added[0].date, 57)
    assert "taken out" in added[0].reason


@pytest.mark.parametrize("lengths", [(28, 111, 28), (28, 150, 28), (28, 22, 28), (28, 56, 28)])
def test_an_unusual_length_is_no_error(lengths):
    assert examined(ring(lengths), np.cumsum([1, *lengths[:-1]]).tolist()).suggestions == []


def test_a_long_gap_suggests_nothing():
    assert examined(without(RING, (36, 105)), (1, 29, 113)).suggestions == []


def test_an_entry_a_century_ago_changes_nothing():
    examination = examined(starts=(-36_500, 1, 29, 62, 85, 113))
    assert near(only(examination, Kind.MOVE_START).new_date, 57)


def test_a_cycle_without_a_rise_is_anovulatory_and_keeps_its_starts():
    level = ring((28,) * 5, shift=0)
    readings = replace(RING, centi=np.where(during(RING, 60, 88), level.centi, RING.centi))
    assert only(examined(readings), Kind.ANOVULATORY).date == on(57)


@pytest.mark.parametrize(
    "decision",
    [
        Decision(Action.MOVE_START, on(57), on(63), id=1),
        Decision(Action.ADD_START, on(42), id=1),
        Decision(Action.REMOVE_START, on(57), id=1),
    ],
)
def test_a_reviewers_correction_is_never_argued_with(decision):
    kinds = {suggestion.kind for suggestion in examined(decisions=[decision]).suggestions}
    assert kinds.isdisjoint({Kind.MOVE_START, Kind.ADD_START, Kind.REMOVE_START})


def test_verdicts_and_dismissals_change_nothing():
    starts = (1, 29, 62, 85, 113)
    log = [
        Decision(Action.DISMISS, on(62), on(57), suggestion=Kind.MOVE_START, id=1),
        Decision(Action.APPROVE, on(62), id=2),
    ]
    assert examined(starts=starts, decisions=log) == examined(starts=starts)


@pytest.mark.parametrize("first", [35, 40, 50])
def test_fever_has_its_calendar_dates_in_either_phase(first):
    fever = only(examined(warmed(RING, first, first + 2, 1.2)), Kind.FEVER)
    assert fever.date == on(first)
    assert fever.end_date in (
        on(first + 2),
        on(first + 3),
    )  # the last evening is part of the next morning's night


def test_exercise_is_no_fever():
    hour = RING.times.astype("M8[h]").astype(int) % 24
    peaks = during(RING, 33, 37) & (hour >= 17) & (hour < 20)
    assert (
        examined(
            replace(RING, centi=(RING.centi + 70 * peaks + 70 * np.roll(peaks, 3)).astype("i2"))
        ).suggestions
        == []
    )


@pytest.mark.parametrize(
    "source, low", [(Source.BASAL, 36.4), (Source.SKIN, 34.0), (Source.DEVIATION, -0.2)]
)
def test_fever_in_once_a_day_readings(source, low):
    celsius = low + np.r_[np.zeros(15), np.full(13, 0.4)] + np.resize([0, 0.05, -0.05], 28)
    assert examined(thermometer(celsius, source), [1]).suggestions == []
    celsius[7:9] += 1.3
    fever = only(examined(thermometer(celsius, source), [1]), Kind.FEVER)
    assert (fever.date, fever.end_date) == (on(8), on(9))


@pytest.mark.parametrize(
    "readings, symptom",
    [
        (reading(RING, 37, 41, 3700), "stuck"),
        (reading(RING, 37, 41, RING.centi + np.resize([0, 0, 0, 150], len(RING))), "jumps"),
        (warmed(RING, 37, 41, -1), "far below"),
        (reading(RING, 38, 46, 2200), "off the body"),
    ],
)
def test_sensor_faults(readings, symptom):
    fault = only(examined(readings), Kind.HARDWARE_FAULT)
    assert fault.date == on(29) and symptom in fault.reason


def test_a_ring_on_the_shelf_for_menstruation_is_no_fault():
    assert examined(reading(RING, 29, 35, 2200)).suggestions == []


def test_nine_months_of_pregnancy_suggest_only_that():
    quiet = Settings(
        thermometer_share=0, error_rate=0, fever_rate=0, fault_rate=0, partly_worn_rate=0
    )
    one = simulate_user(
        1, 1, quiet, [Timing(28, 15), Timing(28, 15), Timing(270, 15, pregnant=True)]
    )
    record = record_of(
        one.readings, entries=[e for e in one.entries if e.kind is EntryKind.MENSTRUATION]
    )
    assert (
        only(examine(record, estimate_cycles(record)), Kind.PREGNANT).date
        == record.cycles[-1].start
    )


def test_a_flattened_rhythm_speaks_for_a_luteal_phase():
    settings = Settings(thermometer_share=0, disturbance_rate=0, luteal_damping=(0.4, 0.4))
    one = simulate_user(1, 1, settings, [Timing(28, 15)] * 5)
    nights = record_of(one.readings, entries=()).nights[Source.CORE]
    levels_only = replace(nights, amplitude_worth=np.zeros(len(nights)))
    with_rhythm, without_it = (phases([each]) for each in (nights, levels_only))
    for first, last, sign in (44, 55, 1), (31, 40, -1):  # a luteal stretch, and a follicular one
        odds = [each.rise[first] + each.fall[last] for each in (with_rhythm, without_it)]
        assert sign * (odds[0] - odds[1]) > 2


def test_a_positive_test_suggests_pregnancy():
    pregnant = only(examined(entries=[Entry(on(139), EntryKind.PREGNANCY_POSITIVE)]), Kind.PREGNANT)
    assert pregnant.date == on(113) and "positive pregnancy test" in pregnant.reason


@settings(max_examples=40)
@given(
    st.sets(st.integers(-200, 400), min_size=1, max_size=14),
    st.integers(0, 140),
    st.integers(0, 140),
)
def test_any_diary_gets_only_fixes_that_can_be_accepted(starts, first, days):
    record = record_of(without(RING, (first, first + days)), entries=menstruation(*starts))
    analysis = analyse(record, find(record))
    assert all(0 <= findings.doubt <= 1 for findings in analysis.results)
    for suggestion in analysis.suggestions:
        assert 0 < suggestion.confidence < 1
        assert prepare(analysis, accepting(suggestion), seen_in(analysis))


def test_most_simulated_errors_are_found_and_most_suggestions_are_right():
    results = [
        outcome
        for one, record in cohort(*SCENARIOS["ring"], users=120, seed=7)
        for outcome in outcomes(one, record, examine(record, estimate_cycles(record)))
    ]
    for measure, least in {
        "starts found": 0.8,
        "starts right": 0.85,
        "fever found": 0.9,
        "fever right": 0.9,
    }.items():
        assert np.mean([met for name, met in results if name == measure]) >= least, measure


def test_a_thermometer_fills_in_for_the_ring_and_a_shared_fever_is_suggested_once():
    body = warmed(RING, 8, 10, 1.5)
    mornings = thermometer(body.centi[72::288] / 100 - 0.3)
    record = record_of(without(body, (40, 140)), mornings, entries=menstruation(1, 29, 57, 113))
    added, fever = examine(record, estimate_cycles(record)).suggestions
    assert added.kind is Kind.ADD_START and near(added.date, 85)
    assert (fever.kind, fever.date) == (Kind.FEVER, on(8))


def test_one_batch_removes_most_bad_starts_and_a_second_finds_nothing():
    before = after = 0
    for one, record in cohort(*SCENARIOS["ring"], users=120, seed=7):
        analysis = analyse(record, find(record))
        _, cleaned = accept_all(analysis, BULK)
        assert accept_all(cleaned, BULK)[0] == []
        before += bad_starts(one, analysis)
        after += bad_starts(one, cleaned)
    assert after <= 0.25 * before > 0


def test_no_period_is_suggested_while_a_progestogen_holds_it_back():
    supported = warmed(RING.select(during(RING, 1, 124)), 113, 124, 0.35)
    course = Entry(on(103), EntryKind.MEDICATION, "progestogen", end_date=on(150))
    assert not examined(supported, STARTS[:4], [course]).suggestions
