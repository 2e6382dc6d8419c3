from dataclasses import replace

import numpy as np
import pytest

from core.cycles import effective_starts
from core.services.imports.importing import import_files
from core.settings import READINGS_PER_DAY
from core.simulate import Cause, LifeEvent, Settings, Timing, simulate_user, simulate_users
from core.simulate.disturbances import draw_events
from core.simulate.files import write_files
from core.simulate.truth import starts_of
from core.types import DAY, Action, Decision, Source

CLEAN = Settings(
    thermometer_share=0,
    fever_rate=0,
    disturbance_rate=0,
    fault_rate=0,
    partly_worn_rate=0,
    missed_share=(0, 0),
)


@pytest.fixture(scope="module")
def cohort():
    return list(simulate_users(400, seed=1))


def days_of(first, last):
    return (last - first).days + 1


def celsius_between(one, first, last):
    times = one.readings.times
    values = (
        one.readings.centi[(times >= np.datetime64(first)) & (times < np.datetime64(last + DAY))]
        / 100
    )
    return values[values > 35]


def test_a_seed_gives_the_same_user_and_another_seed_does_not():
    one, again, other = (simulate_user(3, seed) for seed in (1, 1, 2))
    assert (one.truth, one.entries, one.user) == (again.truth, again.entries, again.user)
    assert np.array_equal(one.readings.centi, again.readings.centi)
    assert one.truth != other.truth


def test_the_cohort_has_the_figures_of_a_clinical_archive(cohort):
    closed = [[cycle for cycle in one.truth.cycles if not cycle.open] for one in cohort]
    lengths = [days_of(cycle.start, cycle.last_day) for cycles in closed for cycle in cycles]
    assert np.percentile(lengths, [25, 50, 75]) == pytest.approx([26, 28, 32], abs=1)
    assert np.percentile([len(cycles) for cycles in closed], [25, 50, 75]) == pytest.approx(
        [2, 4, 8], abs=1
    )
    assert min(lengths) <= 22 and max(lengths) > 80
    assert (
        0.055
        < np.mean([cycle.ovulation_date is None for cycles in closed for cycle in cycles])
        < 0.128
    )
    rings = [one for one in cohort if one.readings.source is Source.CORE]
    days = sum(days_of(one.truth.cycles[0].start, one.truth.cycles[-1].last_day) for one in rings)
    assert sum(len(one.readings) for one in rings) / days / READINGS_PER_DAY == pytest.approx(
        0.9, abs=0.02
    )


def test_the_cohort_has_every_kind_of_trouble(cohort):
    assert {error.kind for one in cohort for error in one.truth.errors} == {
        "late",
        "early",
        "missing",
        "spurious",
    }
    assert {fault.kind for one in cohort for fault in one.truth.faults} == {
        "stuck",
        "jumping",
        "offset",
    }
    assert {one.readings.source for one in cohort} == {Source.CORE, Source.BASAL}
    assert any(one.truth.cycles[-1].pregnant for one in cohort)
    assert any(one.readings.centi.min(initial=3700) < 2700 for one in cohort)


def test_the_fixes_of_her_logging_errors_give_back_the_true_starts(cohort):
    for one in cohort:
        fixes = [
            Decision(Action(error.fix), error.date, error.new_date) for error in one.truth.errors
        ]
        starts = [cycle.start for cycle in one.truth.cycles]
        assert effective_starts(one.entries, fixes) == starts
        assert (effective_starts(one.entries, []) != starts) == bool(fixes)


@pytest.mark.parametrize(("ovulation_day", "shift_celsius"), [(14, 0.32), (None, 0)])
def test_temperature_rises_after_the_given_ovulation_only(ovulation_day, shift_celsius):
    shifts = []
    for number in range(40):
        one = simulate_user(number, 1, CLEAN, [Timing(28, ovulation_day), Timing(28, 14)])
        start = one.truth.cycles[0].start
        low, high = (
            celsius_between(one, start + first * DAY, start + (first + 5) * DAY)
            for first in (7, 18)
        )
        shifts.append(high.mean() - low.mean())
    assert np.mean(shifts) == pytest.approx(shift_celsius, abs=0.05)


def test_a_fever_is_where_the_truth_says():
    one = simulate_user(
        1, 1, replace(CLEAN, fever_rate=1, ring_out_in_menses_share=0), [Timing(30, 15)] * 6
    )
    assert len(one.truth.fevers) >= 5
    for fever in one.truth.fevers:
        assert (
            celsius_between(one, fever.first, fever.last).mean()
            > np.median(one.readings.centi) / 100 + 0.25
        )


@pytest.mark.parametrize("as_parquet", [False, True])
def test_the_files_import_whole(store, tmp_path, as_parquet):
    users = list(simulate_users(3, 1, Settings(thermometer_share=0.5)))
    import_files(store, write_files(users, tmp_path / "out", as_parquet))
    stored = (
        store.read()
        .execute("SELECT count(*), sum(centi), (SELECT count(*) FROM entries) FROM readings")
        .fetchone()
    )
    readings = np.concatenate([one.readings.centi for one in users])
    assert stored == (len(readings), readings.sum(), sum(len(one.entries) for one in users))
    truth = (tmp_path / "out" / "truth.csv").read_text().splitlines()[1:]
    assert len(truth) == sum(cycle.settled for one in users for cycle in one.truth.cycles)


@pytest.mark.parametrize("thermometer_share", [0, 1])
@pytest.mark.parametrize(
    ("cause", "least", "most"),
    [
        (Cause.WARM_SPELL, 0.1, 0.7),
        (Cause.LOOSE_SENSOR, -0.7, -0.1),
        (Cause.NEW_SENSOR, 0.1, 0.6),
    ],
)
def test_a_disturbance_moves_only_the_days_that_the_truth_names(
    cause, least, most, thermometer_share
):
    settings = replace(CLEAN, thermometer_share=thermometer_share, upward_step_share=1)
    timings = [Timing(30, 15)] * 3
    plain, disturbed = (
        simulate_user(2, 1, settings, timings, events) for events in ([], [LifeEvent(cause, 40, 6)])
    )
    [episode] = disturbed.truth.disturbances

    def moved(first, last):
        return (
            celsius_between(disturbed, first, last).mean()
            - celsius_between(plain, first, last).mean()
        )

    assert least < moved(episode.first + 2 * DAY, episode.last - DAY) < most
    assert moved(episode.first - 10 * DAY, episode.first - DAY) == 0


def test_an_illness_or_a_journey_can_hold_ovulation_up():
    settings = Settings(disturbance_rate=1, causes={Cause.JET_LAG: 1}, delay_rate=1)
    timings = [Timing(28, 15)] * 20
    events, delayed = draw_events(np.random.default_rng(0), settings, timings, may_delay=True)
    for event, start, timing in zip(events, starts_of(delayed), delayed, strict=True):
        assert (timing.ovulation_day > 15) == (event.first_day - start < 15)
        assert timing.length_days - timing.ovulation_day == 13
