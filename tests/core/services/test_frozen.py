"""A frozen set gives the same results, whatever happens to the store afterwards."""

import datetime as dt
from dataclasses import replace

import duckdb
import pytest
from safetensors.numpy import load_file

from core.models import ensemble, estimates
from core.review.funnel import DEFAULT_LIMITS
from core.services import frozen as freezing
from core.services.analysis.refresh import refresh, refresh_states
from core.services.exports import TABLES
from core.services.frozen import as_frozen, delete_frozen, freeze, frozen_sets, summary_of
from core.services.imports.taking_back import take_back
from core.services.models.activation import activate
from core.services.models.label_sets import import_labels
from core.services.models.run_settings import RunSettings
from core.services.models.scoring import evaluate, kept_report
from core.services.models.training import train
from core.services.models.versions import find_ensemble
from core.services.upkeep.backups import erase
from core.store.access import search_access
from core.store.frozen.sets import COPIED_TABLES
from core.store.limits import set_funnel_limits
from core.types import Action, Flag, Refusal
from dashboard.components.frozen_words import differences, warnings
from dashboard.web.app import create_site
from tests.factories import act, diary, on
from tests.importing import exported, load, rows, written

HER = "Her-0412"
ZONED = "user_id,timestamp,temperature\nZ,2025-03-31T23:30:00+01:00,36.6\n"
# Tables about users on which no result depends.
NOT_FROZEN = {
    "places",
    "unticked",
    "answers_read",
    "repeats",
    "diaries",
    "stamped_offsets",
    "worst_cycles",
    "patient_states",
    "alerts",
    "alert_marks",
}


def labels(store, day):
    text = f"user_id,cycle_start,ovulation_date\nA,{on(1)},{on(day)}\n"
    return import_labels(store, [written(store, text)], "clinic", "ada")


def tables(store, *names):
    return {name: exported(store, name) for name in names or TABLES.keys() - {"access"}}


def scores(store):
    return repr(evaluate(store).results)


def kept_aside(store):
    return store.read().execute("SELECT count(*) FROM frozen_readings").fetchone()[0]


def test_results_stay_through_imports_revisions_decisions_and_take_backs(store):
    first, hers = load(store, diary(), user="A"), load(store, diary(warmer=0.1), user=HER)
    load(store, ZONED)
    labelled = labels(store, 14)
    act(store, "A", Action.SET_OVULATION, on(29), new_date=on(44))
    before, scored = tables(store), scores(store)
    freeze(store, "Paper", "ada")
    assert tables(as_frozen(store, "paper")) == before
    assert differences(summary_of(store, frozen_sets(store)[0])) == []

    longer = load(store, diary(periods=(1, 29, 57, 85), days=100), user="A")
    assert kept_aside(store) == 0
    load(store, diary(day_12=(37.1, "x")), user="A")
    assert kept_aside(store) == 31  # her March
    act(store, "A", Action.MOVE_START, on(29), new_date=on(30))
    act(store, HER, Action.FLAG, on(1), subject=Flag.EXCLUDED)
    load(store, "user_id,age,timezone,goal\nZ,40,Asia/Tokyo,avoid\n")
    load(store, diary(), user="New")
    labels(store, 18)
    between = tables(store, "readings", "cycles")
    freeze(store, "Revision", "ada")
    set_funnel_limits(store, replace(DEFAULT_LIMITS, max_days=27))
    for report in first, hers, labelled, longer:
        take_back(store, report.import_id, "ada")
    refresh(store)

    with as_frozen(store, "Paper") as paper:
        assert tables(paper) == before != tables(store)
        assert scores(paper) == scored
    assert tables(as_frozen(store, "Revision"), "readings", "cycles") == between
    said = differences(summary_of(store, frozen_sets(store)[0]))
    assert {"3 imports taken back", "2 decisions made", "1 user added", "1 user gone"} < set(said)
    assert "other limits in the inclusion funnel" in said


def test_the_hash_follows_the_content_and_not_the_name(store):
    load(store, diary(), user="A")
    hashes = [freeze(store, name, "ada").hash for name in ("one", "two")]
    load(store, diary(day_12=(36.41, "")), user="A")
    hashes.append(freeze(store, "three", "ada").hash)
    act(store, "A", Action.APPROVE, on(1))
    hashes.append(freeze(store, "four", "ada").hash)
    assert hashes[0] == hashes[1] and len(set(hashes)) == 3


def test_a_set_cannot_be_changed_and_its_use_is_logged_but_leaves_no_scores(store):
    load(store, diary(), user="A")
    freeze(store, "paper", "ada")
    paper = as_frozen(store, "paper")
    with pytest.raises(duckdb.Error):
        act(paper, "A", Action.APPROVE, on(1))
    with pytest.raises(Refusal, match="is frozen"):
        load(paper, diary(), user="B")
    evaluate(paper)
    exported(paper, "cycles")
    assert kept_report(store) is None and rows(store, "audit", "id") == []
    assert [row.event for row in search_access(store, "")][1:3] == ["export", "freeze"]


def test_nothing_computed_from_a_set_reaches_todays_list(store):
    start = dt.date.today() - dt.timedelta(days=9)
    load(store, f"user_id,date,kind\nA,{start},menstruation\nA,{dt.date.today()},lh_positive\n")
    freeze(store, "paper", "ada")
    refresh_states(as_frozen(store, "paper"))
    assert not store.read().execute("FROM patient_states").fetchall()
    refresh_states(store)
    assert store.read().execute("FROM patient_states").fetchall()


def test_names_are_checked_and_a_deleted_set_leaves_nothing(store):
    with pytest.raises(Refusal, match="no users"):
        freeze(store, "paper", "ada")
    report = load(store, diary(), user="A")
    freeze(store, "paper", "ada")
    for name, cause in ("PAPER", "already"), ("a'b", "letters"), ("", "letters"):
        with pytest.raises(Refusal, match=cause):
            freeze(store, name, "ada")
    with pytest.raises(Refusal, match="This store has: paper"):
        as_frozen(store, "other")
    take_back(store, report.import_id, "ada")
    delete_frozen(store, "paper", "ada")
    query = "SELECT table_name FROM duckdb_tables() WHERE starts_with(table_name, 'frozen')"
    for (table,) in store.read().execute(query).fetchall():
        assert not store.read().execute(f"FROM {table}").fetchall()


def test_erasure_reaches_a_set_and_marks_it(store):
    load(store, diary(), user="A")
    freeze(store, "without her", "ada")
    report = load(store, diary(warmer=0.1), user=HER)
    act(store, "A", Action.FLAG, on(1), subject=Flag.EXCLUDED, reason=f"same as {HER}")
    freeze(store, "with her", "ada")
    take_back(store, report.import_id, "ada")
    assert erase(store, HER, "ada").frozen_sets == ["with her"]
    assert HER.encode() not in store.path.read_bytes() and kept_aside(store) == 0
    assert rows(as_frozen(store, "with her"), "users", "user_id") == ["A"]
    assert [each.erased_users for each in frozen_sets(store)] == [0, 1]
    assert "changed since" in frozen_sets(store)[1].citation


def test_tables_survive_an_upgrade_once_their_forecasts_are_made(store, monkeypatch, request):
    monkeypatch.setattr(freezing, "FORECAST_AT_ONCE_CYCLES", 0)
    load(store, diary(), user="A")
    freeze(store, "served", "ada")
    served = exported(store, "forecasts")
    act(store, "A", Action.MOVE_START, on(57), new_date=on(59))
    create_site(store).refresh().wait(60)
    load(store, diary(), user="B")
    used, unused = freeze(store, "used", "ada"), freeze(store, "unused", "ada")
    assert "3 cycles are made when first used" in warnings(summary_of(store, used))[0]
    before = tables(as_frozen(store, "used"))
    assert warnings(summary_of(store, used)) == []

    monkeypatch.setattr(estimates, "SIGNAL_VERSION", "next")
    monkeypatch.setattr("core.store.frozen.sets.RECOMMENDED_VERSION", "bayesian next")
    estimates.analysis_version.cache_clear()
    request.addfinalizer(estimates.analysis_version.cache_clear)
    monkeypatch.setattr(ensemble.Ensemble, "version", property(lambda _: "next"))
    monkeypatch.setattr(ensemble.Combined, "pool", lambda _, made: made["lstm"])
    assert exported(store, "forecasts") != before["forecasts"]
    assert tables(as_frozen(store, "used")) == before
    assert exported(as_frozen(store, "served"), "forecasts") == served
    assert "bayesian next" in rows(store, "training", "labelled_by")
    assert summary_of(store, unused).models_upgraded
    with pytest.raises(Refusal, match="never made"):
        exported(as_frozen(store, "unused"), "forecasts")


def test_training_and_held_out_users_stay_as_they_were(store):
    reports = [load(store, diary(warmer=n / 50), user=f"U{n}") for n in range(5)]
    frozen = freeze(store, "paper", "ada")
    scored, toy = scores(store), RunSettings("live", ["lstm"], [], "small", start="fresh", epochs=1)
    train(store, "ada", toy)
    activate(store, "live", "ada", accept_losses=True)
    take_back(store, reports[0].import_id, "ada")
    train(as_frozen(store, "paper"), "ada", replace(toy, name="again"))
    live, again = find_ensemble(store, "live"), find_ensemble(store, "again")
    assert repr(load_file(live.path)) == repr(load_file(again.path))
    assert live.metadata.curves == again.metadata.curves
    assert again.metadata.run.frozen_set == frozen.citation
    assert scores(as_frozen(store, "paper")) == scored
    assert as_frozen(store, "paper").now() == frozen.made_at.replace(tzinfo=dt.UTC)


def test_every_table_about_users_is_frozen_or_known_not_to_matter(store):
    query = """
        SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
        WHERE column_name = 'user_key' AND NOT starts_with(table_name, 'frozen')"""
    about_users = {table for (table,) in store.read().execute(query).fetchall()}
    assert about_users - NOT_FROZEN - set(COPIED_TABLES) == {"readings"}
