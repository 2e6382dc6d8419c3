"""Worked cases of what passes for a rise. She usually ovulates on day 15."""

from dataclasses import replace

import numpy as np
import pytest

from core.entries import Entry, EntryKind
from core.models.ensemble import Ensemble
from core.review.analysis import analyse
from core.review.priority import is_unremarkable, priority
from core.review.results import find
from core.services.analysis.forecasts import views_for_forecast
from core.types import Action, Decision, DisturbanceKind, SuggestionKind
from tests.factories import during, menstruation, on, record_of, ring, warmed

START = 85  # of the cycle in question, in days of her record
ON_TIME, LATE = (28, 28, 28, 28, 28), (28, 28, 28, 35, 28)


def day(number):
    return START + number - 1


def analysis(readings, lengths, entries=(), decisions=()):
    starts = menstruation(*np.cumsum([1, *lengths[:-1]]).tolist())
    record = record_of(readings, entries=[*starts, *entries]).with_decisions(decisions)
    return analyse(record, find(record))


def cycle(readings, lengths=LATE, **more):
    return analysis(readings, lengths, **more).cycles[3]


def mornings(readings, lengths=LATE, **more):
    views = views_for_forecast(analysis(readings, lengths, **more), 3, [readings])
    return Ensemble.load().forecast([views])[0].recommended


def stepped(lengths, first_day, celsius=0.3):
    return warmed(ring(lengths), day(first_day), 999, celsius)


@pytest.mark.parametrize(
    ("readings", "kind", "first_day"),
    [
        (warmed(ring(LATE), day(10), day(14), 0.4), SuggestionKind.WARM_SPELL, 10),
        (warmed(ring(LATE), day(8), day(14), -0.25), SuggestionKind.LOW_SPELL, 8),
        (stepped(LATE, 12), SuggestionKind.SENSOR_STEP, 12),
    ],
)
def test_it_is_not_dated_as_ovulation_and_becomes_a_suggestion(readings, kind, first_day):
    reviewed = cycle(readings)
    [suggestion] = reviewed.suggestions
    assert reviewed.results.estimates.recommended.day == 22
    assert suggestion.kind is kind
    assert abs((suggestion.date - on(day(first_day))).days) <= 1
    assert not is_unremarkable(reviewed)


@pytest.mark.parametrize(
    "readings",
    [
        warmed(ring(LATE), day(11), day(15), 0.35),
        stepped(LATE, 10),
        stepped(LATE, 16),  # at her usual time: only its abruptness gives it away
    ],
)
def test_no_peak_day_is_free_after_it(readings):
    assert mornings(readings)["fertile_avoid"][19:22].all()


def test_an_undisturbed_rise_still_frees_the_luteal_phase():
    assert not mornings(ring(ON_TIME), ON_TIME)["fertile_avoid"][20:].any()


def test_a_positive_lh_test_after_a_warm_spell_is_fertile_for_three_more_days():
    test = Entry(on(day(21)), EntryKind.LH_POSITIVE)
    said = mornings(warmed(ring(LATE), day(15), day(22), 0.35), entries=[test])
    assert said["fertile_avoid"][20:24].all()


def test_an_illness_on_the_first_of_six_warm_days_puts_them_all_in_doubt():
    ill = Entry(on(day(16)), EntryKind.ILLNESS)
    said = mornings(warmed(ring(LATE), day(16), day(21), 0.4), entries=[ill])
    assert said["fertile_avoid"][15:23].all()


def test_bleeding_that_followed_no_rise_frees_no_day_before_one():
    lengths = (28, 28, 28, 42, 28)  # she ovulates on day 29, four days after she bleeds
    views = views_for_forecast(
        analysis(ring(lengths), lengths, menstruation(day(26))), 4, [ring(lengths)]
    )
    assert Ensemble.load().forecast([views])[0].mornings["fertile_avoid"][:, :5].all()


def test_a_step_is_corrected_for_in_the_estimate_and_in_her_next_baseline():
    plain, moved = (cycle(each).results.estimates for each in (ring(LATE), stepped(LATE, 12)))
    [step] = moved.recommended.disturbances
    assert step.celsius == pytest.approx(0.3, abs=0.05)
    assert moved.recommended.shift_celsius == pytest.approx(
        plain.recommended.shift_celsius, abs=0.04
    )
    assert moved.as_history.baseline_celsius == pytest.approx(
        plain.as_history.baseline_celsius + 0.3, abs=0.05
    )


def test_a_marked_step_is_taken_off_for_every_estimator_and_is_not_suggested_again():
    mark = Decision(
        Action.DISTURBANCE,
        on(day(12)),
        end_date=on(day(12)),
        subject=DisturbanceKind.SENSOR_STEP,
        id=1,
    )
    before, after = (cycle(stepped(LATE, 12), decisions=log) for log in ([], [mark]))
    assert before.results.estimates.by_model["three-over-six"].day < 13
    assert after.results.estimates.by_model["three-over-six"].day in (22, 23)
    assert after.results.estimates.recommended.disturbances[0].celsius == pytest.approx(
        0.3, abs=0.03
    )
    assert not after.suggestions


def test_two_plausible_rises_are_both_shown():
    lengths = (28, 28, 28, 30, 28)
    flat = ring(lengths, shift=0)
    days = (flat.times - np.datetime64(on(START))) / np.timedelta64(1, "D")
    stairs = np.interp(days, [11.5, 13.5, 19.5, 21.5, 29.5, 31], [0, 0.3, 0.3, 0.6, 0.6, 0])
    centi = np.where(during(flat, START, day(31)), flat.centi + stairs * 100, ring(lengths).centi)
    reviewed = cycle(replace(flat, centi=centi.astype("i2")), lengths)
    estimate = reviewed.results.estimates.recommended
    assert sorted([estimate.day, estimate.rival_day]) == pytest.approx([12, 20], abs=1)
    assert priority(reviewed) > 1


def test_night_shifts_are_suggested_and_do_not_move_the_day():
    readings = ring(LATE)
    centi = np.where(
        during(readings, day(10), day(14)), np.roll(readings.centi, 120), readings.centi
    )
    reviewed = cycle(replace(readings, centi=centi))
    assert [each.kind for each in reviewed.suggestions] == [SuggestionKind.SHIFTED_RHYTHM]
    assert reviewed.results.estimates.recommended.day == 22


def test_her_history_weighs_in_only_where_the_cycle_alone_is_unclear():
    short_luteal = ring(ON_TIME, luteal_days=9)  # she ovulates on day 19
    hidden = short_luteal.select(~during(short_luteal, day(13), day(23)))
    clear, unclear = (
        cycle(each, ON_TIME).results.estimates.recommended for each in (short_luteal, hidden)
    )
    assert (clear.day, clear.by_history) == (19, False)
    assert unclear.day in (18, 19) and unclear.by_history
