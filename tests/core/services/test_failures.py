import os

import pytest

from core.models.ensemble import Ensemble
from core.review import loading
from core.services.analysis import refresh as refreshing
from core.services.analysis.failures import AnalysisFailed, Stage, failures, retry_failures
from core.services.analysis.overview import UserStatus, listed_users, pending_users
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analyses, analysis_of
from core.services.background import workers
from core.services.exports import Export, export
from core.store.database import Store
from core.store.records import ANALYSIS_VERSION
from tests.factories import add_user, menstruation, thermometer
from tests.importing import exported, rows


@pytest.fixture
def tries(store, monkeypatch):
    """Of the users A, B and C, B's analysis raises. This lists each try."""
    find, tried = loading.find, []

    def failing(record, known=()):
        if record.user.user_id == "B":
            tried.append("B")
            raise ValueError("36.71 on 3 March")
        return find(record, known)

    add_three(store)
    monkeypatch.setattr(loading, "find", failing)
    return tried


def add_three(store):
    for user_id in "ABC":
        add_user(store, user_id, thermometer([36.4] * 15 + [36.8] * 15), menstruation(1, 29))


def left_out(store, table):
    return [each.user_id for each in export(store, Export(table), "admin").left_out]


def test_the_others_go_on_and_exports_say_whom_they_leave_out(store, tries):
    refresh(store)
    [failure] = failures(store)
    assert failure.user_id == "B" and failure.cause.startswith("ValueError in test_failures.py")
    assert "36.71" not in failure.cause
    assert pending_users(store) == []
    assert [user.status is UserStatus.FAILED for user in listed_users(store)] == [0, 1, 0]
    assert [each.record.user.user_id for each in analyses(store)] == ["A", "C"]
    for table in ("cycles", "estimates", "forecasts", "training"):
        assert set(rows(store, table, "user_id")) == {"A", "C"}
        assert left_out(store, table) == ["B"]
    assert set(rows(store, "readings", "user_id")) == {"A", "B", "C"}
    assert left_out(store, "readings") == []
    with pytest.raises(AnalysisFailed):
        exported(store, "cycles", of_user="B")
    with pytest.raises(AnalysisFailed):
        analysis_of(store, "B")


def test_she_is_tried_again_only_when_something_has_changed(store, tries, monkeypatch):
    refresh(store, forecasts=False)
    store.close()
    with Store(store.path) as again:
        refresh(again, forecasts=False)
        assert (len(tries), len(failures(again))) == (1, 1)
        add_user(again, "B", entries=menstruation(2))
        refresh(again, forecasts=False)
        again.set_setting(ANALYSIS_VERSION, "0")
        refresh(again, forecasts=False)
        assert len(tries) == 3
        monkeypatch.undo()
        retry_failures(again)
        refresh(again, forecasts=False)
        assert failures(again) == []
        assert rows(again, "cycles", "density", of_user="B") == ["1", "1"]


def test_rows_that_cannot_be_read_fail_alone_and_leave_nothing_stale(store):
    add_three(store)
    refresh(store, forecasts=False)
    with store.long_write() as cursor:
        cursor.execute("UPDATE entries SET kind = 'unknown' WHERE user_key = 2")
    assert [each.record.user.user_id for each in analyses(store)] == ["A", "C"]
    assert set(rows(store, "cycles", "user_id")) == {"A", "C"}
    assert left_out(store, "cycles") == ["B"]


def test_a_failed_forecast_costs_only_her_forecasts(store, monkeypatch):
    forecast = Ensemble.forecast

    def failing(ensemble, cycles):
        if any(views[0].user.user_id == "B" for views in cycles):
            raise IndexError
        return forecast(ensemble, cycles)

    add_three(store)
    monkeypatch.setattr(Ensemble, "forecast", failing)
    assert set(rows(store, "forecasts", "user_id")) == {"A", "C"}
    assert [(each.user_id, each.stage) for each in failures(store)] == [("B", Stage.FORECAST)]
    assert (left_out(store, "forecasts"), left_out(store, "cycles")) == (["B"], [])


def make_but_die_on_b(batch):
    if any(stored.user.user_id == "B" for stored in batch.loaded.values()):
        os._exit(1)
    return refreshing.make(batch)


def test_a_killed_worker_costs_only_the_user_who_kills_it_again(store, monkeypatch):
    add_three(store)
    monkeypatch.setattr(workers, "FEW_TASKS", 0)
    monkeypatch.setattr(refreshing, "make", make_but_die_on_b)
    refresh(store, forecasts=False)
    [failure] = failures(store)
    assert failure.user_id == "B" and "killed" in failure.cause
    assert pending_users(store) == []
    assert set(rows(store, "cycles", "user_id")) == {"A", "C"}
