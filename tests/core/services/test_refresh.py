import numpy as np
import pytest

from core.review.loading import analysis_from
from core.services.analysis import users as analysis_service
from core.services.analysis.forecasts import forecasts_of
from core.services.analysis.refresh import refresh
from core.services.analysis.states import outdated_patients
from core.services.analysis.users import analysis_of, load_users
from core.services.models.versions import active_ensemble
from core.store import caches
from core.store.records import ANALYSIS_VERSION, users
from core.types import Action
from tests.current import add_current_user
from tests.factories import act, add_user, analysed, during, menstruation, on, ring

READINGS, ENTRIES = ring(noise=0.15), menstruation(1, 29, 57)


def summary(analysis):
    return [
        (each.cycle, each.results.basis, each.results.estimates.by_model)
        for each in analysis.cycles
    ]


def statuses(store):
    return [
        status
        for (status,) in store.read()
        .execute("SELECT status FROM cycles ORDER BY cycle_start")
        .fetchall()
    ]


def test_readings_that_arrive_in_pieces_and_out_of_order_give_the_same_analysis(store):
    add_user(store, "U", entries=ENTRIES)
    for piece in (slice(9000, 20_000), slice(20_000, None), slice(9000)):
        add_user(store, "U", READINGS.select(piece))
        pending = analysis_of(store, "U")
        refresh(store, forecasts=False)
    [stored] = load_users(store, users(store)).values()
    assert stored.change is None
    assert (
        summary(pending)
        == summary(analysis_from(stored))
        == summary(analysed(READINGS, entries=ENTRIES))
    )


def test_one_new_night_reads_and_forecasts_only_what_it_touches(store):
    add_user(store, "U", READINGS.select(during(READINGS, 1, 70)), ENTRIES)
    refresh(store)
    add_user(store, "U", READINGS.select(during(READINGS, 71, 71)))
    [stored] = load_users(store, users(store)).values()
    assert len(stored.change.readings[0]) < 2 * 288
    fresh = forecasts_of(store, analysis_of(store, "U"))[-1]
    refresh(store, forecasts=False)
    assert list(caches.unforecast_cycles(store, active_ensemble(store).version).values()) == [
        [on(57)]
    ]
    refresh(store)
    assert store.read().execute("SELECT count(*) FROM forecasts").fetchall() == [(3,)]
    cached = forecasts_of(store, analysis_of(store, "U"))[-1]
    assert len(cached.recommended) == 15
    np.testing.assert_array_equal(cached.recommended["p_fertile"], fresh.recommended["p_fertile"])


def test_a_decision_made_meanwhile_is_not_overwritten(store):
    add_user(store, "U", READINGS, ENTRIES)
    caches.expire_other_versions(store)
    [stored] = load_users(store, users(store)).values()
    act(store, "U", Action.APPROVE, on(1))
    caches.publish(store, [caches.refreshed(analysis_from(stored), stored.change)])
    assert caches.pending_users(store)
    refresh(store, forecasts=False)
    assert statuses(store) == ["approved", "unreviewed", "unreviewed"]


def test_an_interrupted_run_resumes_in_worker_processes(store, monkeypatch):
    monkeypatch.setattr(analysis_service, "BATCH_USERS", 1)
    for number in range(7):
        add_user(store, f"U{number}", READINGS.select(during(READINGS, 1, 30)), ENTRIES[:2])

    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        refresh(store, interrupt, forecasts=False)
    assert len(caches.pending_users(store)) == 6
    refresh(store, forecasts=False)
    assert len(statuses(store)) == 14


def test_caches_of_another_version_are_made_again_and_verdicts_hold(store):
    add_user(store, "U", READINGS, ENTRIES)
    refresh(store, forecasts=False)
    act(store, "U", Action.APPROVE, on(1))
    with store.long_write() as cursor:
        cursor.execute("UPDATE cycles SET findings = 'unreadable', status = 'unknown'")
    store.set_setting(ANALYSIS_VERSION, "0")
    assert analysis_of(store, "U").cycles[0].status == "approved"
    refresh(store, forecasts=False)
    assert statuses(store) == ["approved", "unreviewed", "unreviewed"]


def test_a_night_with_a_new_start_is_read_once_for_results_forecasts_and_state(store):
    add_current_user(store, "U", last_day=84)
    refresh(store)
    add_current_user(store, "U", first_day=85)
    expected = forecasts_of(store, analysis_of(store, "U"))
    stages = set()
    refresh(store, lambda stage, done, total: stages.add(stage))
    assert stages == {"New nights"}
    assert not caches.unforecast_cycles(store, active_ensemble(store).version)
    assert not outdated_patients(store)
    cached = forecasts_of(store, analysis_of(store, "U"))
    assert [each.to_bytes() for each in cached] == [each.to_bytes() for each in expected]
