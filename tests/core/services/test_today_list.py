import datetime as dt

import pytest

from core.goals import Goal
from core.services import today as service
from core.services.analysis import states
from core.services.analysis.refresh import refresh
from core.services.analysis.today import current_forecast, state_today
from core.services.analysis.users import analysis_of
from core.services.goals import edit_goal_and_tags
from core.services.imports.taking_back import take_back
from core.services.review.decisions import undo
from core.services.today import RowStanding, mark_alerts, today_list, today_table, unmark_alerts
from core.store.database import Store
from core.types import DAY, Action, Flag
from tests.current import LAST_DAY, add_current_user, ago
from tests.factories import act, add_user, menstruation, ring
from tests.importing import load

LUTEAL = "progesterone_due;rise_confirmed"


@pytest.fixture
def clinic(store):
    add_current_user(store, "U", first_day=57)
    refresh(store)
    return store


def reasons(store):
    return [";".join(alert.reason for alert in row.alerts) for row in today_list(store).rows]


def let_days_pass(monkeypatch, days):
    monkeypatch.setattr(Store, "now", lambda store: dt.datetime.now(dt.UTC) + days * DAY)


def test_the_list_follows_decisions_imports_take_backs_and_the_day(clinic, monkeypatch):
    [row] = today_table(clinic).to_pylist()
    assert (row["user_id"], row["cycle_day"], row["reasons"]) == ("U", 23, LUTEAL)
    act(clinic, "U", Action.FLAG, ago(22), subject=Flag.ANOVULATORY)
    assert reasons(clinic) == []
    undo(clinic, "reviewer")
    assert reasons(clinic) == [LUTEAL]

    report = load(clinic, f"user_id,date,kind\nU,{ago(0)},pregnancy_positive\n")
    assert (reasons(clinic), today_list(clinic).waiting) == ([], 1)
    refresh(clinic, forecasts=False)
    assert reasons(clinic) == ["pregnancy_positive"]
    take_back(clinic, report.import_id, "ada")
    assert today_table(clinic)["reasons"].to_pylist() == [LUTEAL]

    monkeypatch.setattr(states, "_state", None)  # the turn of the day computes nothing
    let_days_pass(monkeypatch, 3)
    assert (reasons(clinic), today_list(clinic).rows[0].cycle_day) == (
        ["no_data;rise_confirmed"],
        26,
    )
    edit_goal_and_tags(clinic, "ada", "U", Goal.AVOID, "")
    let_days_pass(monkeypatch, 14)
    assert reasons(clinic) == ["fertile_now;no_data"]


def test_a_marked_row_returns_with_anything_new(clinic, monkeypatch):
    def standing():
        return today_list(clinic).rows[0].standing

    shown = [alert.key for alert in today_list(clinic).rows[0].alerts]
    mark_alerts(clinic, "ada", "U", shown, snooze_days=1)
    assert standing() is RowStanding.SNOOZED
    let_days_pass(monkeypatch, 1)
    assert standing() is RowStanding.NEW
    mark_alerts(clinic, "ada", "U", shown)
    act(clinic, "U", Action.NOTE, ago(22), reason="Nothing new")
    assert standing() is RowStanding.SEEN
    unmark_alerts(clinic, "U", shown)
    assert standing() is RowStanding.NEW
    mark_alerts(clinic, "ada", "U", shown)
    let_days_pass(monkeypatch, 3)
    assert (standing(), reasons(clinic)) == (RowStanding.NEW, ["no_data;rise_confirmed"])


def test_a_pregnancy_that_has_ended_is_no_longer_todays_answer(clinic):
    def answer():
        return current_forecast(clinic, analysis_of(clinic, "U"))

    load(clinic, f"user_id,date,kind\nU,{ago(1)},pregnancy_positive\n")
    assert (answer().why_fertile, answer().expected_period) == ("a positive pregnancy test", None)
    act(clinic, "U", Action.FLAG, ago(22), subject=Flag.PREGNANT)
    load(clinic, f"user_id,date,kind\nU,{ago(0)},pregnancy_loss\n")
    assert answer().fertile_avoid and answer().cannot_tell.startswith("no period since the loss")
    told = service.state_as_json(state_today(clinic, analysis_of(clinic, "U")))
    assert (told["pregnancy"]["state"], told["spell"]["cause"]) == ("loss", "loss")
    assert (told["reasons"], today_table(clinic).num_rows) == ([], 0)


def test_each_patient_is_on_her_own_date_and_an_archive_has_none(store):
    add_user(store, "old", ring((28,)), menstruation(1))
    assert (today_table(store).num_rows, today_list(store).current) == (0, 0)
    zones = "user_id,timezone\neast,Etc/GMT-12\nwest,Etc/GMT+12\n"
    entries = "user_id,date,kind\n" + "".join(
        f"{user},{ago(31)},menstruation\n{user},{ago(2)},pregnancy_positive\n"
        for user in ("east", "west")
    )
    load(store, zones, entries)
    days = {row["user_id"]: row["cycle_day"] for row in today_table(store).to_pylist()}
    assert days["east"] == days["west"] + 1


def test_a_failure_is_named_and_hides_nobody_else(store, monkeypatch):
    make = states._state
    monkeypatch.setattr(
        states,
        "_state",
        lambda hers, *rest: make(hers, *rest) if hers.record.user.key > 1 else 1 / 0,
    )
    tests = "".join(f"{user},{ago(1)},lh_positive\n" for user in "AB")
    load(store, f"user_id,date,kind\n{tests}")
    assert today_table(store)["user_id"].to_pylist() == ["B"]
    assert today_list(store).failed == ["A"]


def test_a_demo_from_an_earlier_day_keeps_its_patients(store):
    add_current_user(store, "U", first_day=1, last_day=LAST_DAY - 40)
    store.set_setting("demo_date", str(ago(40)))
    [row] = today_table(store).to_pylist()
    forecast = current_forecast(store, analysis_of(store, "U"))
    assert row["cycle_day"] == forecast.cycle_day == 11
    assert (row["reasons"], forecast.as_of, forecast.last_data) == ("fertile_now", ago(40), ago(40))
