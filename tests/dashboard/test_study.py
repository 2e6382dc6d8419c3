"""The Python API, on a store's file and through a server that holds a copy of it."""

import datetime as dt
import io
import json
import shutil
import stat

import numpy as np
import pandas as pd
import pytest
import requests
from pandas.testing import assert_frame_equal

import cyclescope
from core.models.estimates import RECOMMENDED_VERSION
from core.models.rules import Calendar
from core.services.access import TokenRole, search_access
from core.services.access.accounts import set_role
from core.services.access.tokens import add_token
from core.services.analysis.refresh import refresh
from core.services.background import workers
from core.services.exports import TABLES
from core.services.frozen import freeze
from core.store.database import Store
from core.types import Action, Role
from cyclescope import Entry, EntryKind, Refusal
from dashboard.api.parameters import ExportParameters, ImportParameters
from dashboard.study.arguments import FilterArguments, ImportOptions
from dashboard.web.app import create_site
from tests import factories
from tests.factories import act, add_user, menstruation, on, ring
from tests.harness import ThreadServer, add_accounts, free_port

ODD_ID = "=<b>/é"
LABELS = pd.DataFrame(
    {"user_id": "A", "cycle_start": [on(1), on(29)], "ovulation_date": [on(14), on(45)]}
)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "store.duckdb"
    with Store(path) as store:
        add_accounts(store)
        for user_id in "A", ODD_ID:
            add_user(store, user_id, ring(), menstruation(1, 29, 57))
        refresh(store)
        act(store, ODD_ID, Action.SET_OVULATION, on(1), new_date=on(17))
        act(store, ODD_ID, Action.APPROVE, on(29), account="ada")
    with cyclescope.open(path) as study:
        study.import_data(LABELS, labels="scan")
    return path


@pytest.fixture(scope="module")
def server(original):
    with Store(shutil.copy(original, original.with_name("served.duckdb"))) as store:
        site = create_site(store)
        with ThreadServer(site) as server:
            server.tokens = {role: add_token(store, role, "admin", role, "t") for role in TokenRole}
            yield server
        site.jobs.stop()


@pytest.fixture(scope="module")
def local(original, server):
    with cyclescope.open(str(original)) as study:
        yield study


@pytest.fixture(scope="module")
def remote(server):
    return cyclescope.open(server.url + "/", token=server.tokens["export"])


@pytest.fixture(params=["local", "remote"])
def study(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("table", [name for name in TABLES if name != "access"])
def test_each_table_is_the_same_both_ways_and_keeps_its_dtypes_when_empty(local, remote, table):
    whole = getattr(local, table)()
    assert_frame_equal(whole, getattr(remote, table)())
    empty = getattr(remote, table)(min_length=99)
    assert empty.empty and list(empty.dtypes) == list(whole.dtypes)
    assert np.dtype(object) not in set(whole.dtypes)


def test_cycles_give_the_shift_the_phases_and_the_labeller(study):
    first, second, last = (row for _, row in study.cycles(user=ODD_ID).iterrows())
    assert (first.user_id, first.cycle_start) == (ODD_ID, pd.Timestamp(on(1)))
    assert (first.follicular_days, first.luteal_days, first.labelled_by) == (17, 11, "reviewer")
    assert pd.isna(first.model_version) and first.shift_celsius == pytest.approx(0.35, abs=0.1)
    assert (second.labelled_by, second.model_version) == ("ada", RECOMMENDED_VERSION)
    assert last.labelled_by == last.model_version == RECOMMENDED_VERSION
    assert last.luteal_days is pd.NA and last.length_days is pd.NA
    assert len(study.cycles(usable=True)) == 4


@pytest.mark.parametrize(
    "wrong", [{"user": ""}, {"user": []}, {"user": ["A", "B"]}, {"user_id": "A"}, {"status": "x"}]
)
def test_a_doubtful_filter_is_refused_by_name(study, wrong):
    with pytest.raises(Refusal, match=f"“{next(iter(wrong))}”"):
        study.cycles(**wrong)


def test_the_typed_arguments_are_the_apis():
    assert set(ImportOptions.__annotations__) == set(ImportParameters.model_fields)
    elsewhere = {"of_user", "order", "corrected", "frozen"}
    assert set(FilterArguments.__annotations__) == set(ExportParameters.model_fields) - elsewhere


def test_scores_are_the_same_both_ways(local, remote):
    assert_frame_equal(local.evaluate("scan"), remote.evaluate("scan"))
    assert_frame_equal(local.compare("scan", "bayesian"), remote.compare("scan", "bayesian"))
    dated = local.cycles(user="A").ovulation_date[:2]
    apart = (dated - pd.to_datetime(LABELS.ovulation_date)).dt.days.abs().mean()
    agreement = remote.compare("scan", "bayesian").set_index("measure").value
    assert (agreement.cycles, agreement.mae_days) == (2, apart)
    assert "2 ovulatory cycles" in remote.evaluate("scan").attrs["notes"][0]


class Mine:
    name, label, version = "mine", "Mine", "1"

    def forecast(self, cycles):
        return Calendar().forecast(cycles)

    def estimate(self, cycle):
        return Calendar().estimate(cycle)


def test_a_model_object_is_scored_as_its_installed_twin_and_leaves_no_trace(local, remote):
    scores = local.evaluate("scan", models=[Mine()]).set_index(["model", "measure"]).value
    for measure in "brier", "answered", "error_days":
        assert scores["mine", measure] == scores["calendar", measure]
    assert "mine" not in set(local.evaluate("scan").model)
    with pytest.raises(Refusal, match="already a scorer named calendar"):
        local.evaluate("scan", models=[Calendar()])
    with pytest.raises(Refusal, match="open a store's file"):
        remote.evaluate("scan", models=[Mine()])


def test_figures_stand_alone_and_are_the_same_both_ways(local, remote):
    figure = local.plot_cycle(ODD_ID, pd.Timestamp(on(9)))
    assert figure == remote.plot_cycle(ODD_ID, "2025-03-01")
    assert figure.layout.title.text == "=&lt;b&gt;/é: cycle from 1 Mar 2025, 28 days"
    assert {"Reviewer", "<b>day 17</b> set"} <= {each.text for each in figure.layout.annotations}
    curve = next(figure.select_traces({"name": "Smoothed"}))
    assert curve.x[0].startswith("2025-03-01T") and 36.7 < curve.y[0] < 37.1
    timeline = local.plot_timeline("a", on(29), unit="F")
    assert timeline == remote.plot_timeline("a", on(29), unit="F")
    assert timeline.layout.xaxis.range[0] == "2025-03-29"
    assert json.loads(timeline.to_json())["layout"]["yaxis"]["title"]["text"].endswith("°F")


def test_a_figure_of_what_she_lacks_is_refused(study):
    with pytest.raises(Refusal, match="They start on 2025-03-01, 2025-03-29"):
        study.plot_cycle("A", "2024-03-01")
    with pytest.raises(Refusal, match="no readings from the source skin"):
        study.plot_timeline("A", source="skin")


def test_an_export_token_changes_nothing_reads_no_log_and_is_logged(server, remote):
    for refused in remote.access, lambda: remote.import_data(LABELS, labels="other"):
        with pytest.raises(Refusal, match="needs the role admin, and yours is export"):
            refused()
    bearer = {"Authorization": f"Bearer {server.tokens['export']}"}
    assert requests.post(f"{server.url}/api/backup", headers=bearer).status_code == 403
    assert requests.get(f"{server.url}/api/export/access", headers=bearer).status_code == 403
    remote.readings(user="A")
    remote.plot_timeline("A")
    log = cyclescope.open(server.url, token=server.tokens["admin"]).access()[-3:-1]
    assert list(log.event) == ["export", "open_user"] and set(log.user_id) == {"A"}
    assert set(log.account) == {"admin (token export)"}


@pytest.mark.parametrize("role", ["viewer", "reviewer"])
def test_other_tokens_gain_nothing(server, role):
    with pytest.raises(Refusal, match="role export or admin"):
        cyclescope.open(server.url, token=server.tokens[role]).cycles()


def test_an_export_token_needs_no_admin_and_ends_with_a_demotion(server):
    store = server.site.store
    study = cyclescope.open(server.url, token=add_token(store, "r", "reviewer", "export", "t"))
    assert len(study.users()) == 2
    set_role(store, "reviewer", Role.VIEWER, "admin")
    with pytest.raises(Refusal, match="no longer takes it"):
        study.users()


def test_imports_are_the_same_both_ways(server, local, tmp_path):
    (tmp_path / "diary.csv").write_text(factories.diary(days=5) + "\nnever,36.5,,")
    frame = pd.read_csv(io.StringIO(factories.diary(days=9)), parse_dates=["date"], index_col=0)
    for study in local, cyclescope.open(server.url, token=server.tokens["admin"]):
        result = study.import_data(tmp_path, user="C", dry_run=True)
        assert (result.import_id, result.counts["readings"]["new"]) == (None, 5)
        assert list(result.problems.line) == [7]
        assert study.import_data(frame, user="C", dry_run=True).counts["readings"]["new"] == 9
        with pytest.raises(Refusal, match="the parameter user"):
            study.import_data(frame)


def test_a_new_store_is_private_uses_no_workers_and_is_let_go(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "FEW_TASKS", 0)
    monkeypatch.setattr(workers, "ProcessPoolExecutor", None)
    path = tmp_path / "new" / "store.duckdb"
    with pytest.raises(Refusal, match="create=True"):
        cyclescope.open(path)
    with cyclescope.open(path, create=True) as study:
        study.import_data(pd.read_csv(io.StringIO(factories.diary())), user="C")
        assert list(study.cycles(usable=True).length_days) == [28, 28]
        assert not any(each.stat().st_mode & stat.S_IRWXO for each in path.parent.iterdir())
        with pytest.raises(Refusal, match="Close the study"):
            cyclescope.open(path)
    with pytest.raises(Refusal, match="closed"):
        study.cycles()
    cyclescope.open(path).close()


def test_a_frozen_set_gives_the_same_after_a_decision(server, remote):
    store = server.site.store
    freeze(store, "paper", "admin")
    frozen = cyclescope.open(server.url, token=server.tokens["export"], frozen="paper")
    cycles, figure = remote.cycles(), remote.plot_cycle("A", on(1))
    agreement = remote.compare("reviewers", "bayesian")
    act(store, "A", Action.SET_OVULATION, on(1), new_date=on(19))
    assert remote.cycles().follicular_days[0] == 19
    assert_frame_equal(frozen.cycles(), cycles)
    assert_frame_equal(frozen.compare("reviewers", "bayesian"), agreement)
    assert frozen.plot_cycle("A", on(1)) == figure
    for refused in frozen.today, lambda: frozen.import_data(LABELS, labels="other"):
        with pytest.raises(Refusal, match="frozen set"):
            refused()


def test_today_lists_who_needs_attention_and_logs_only_her(server, remote):
    store, today = server.site.store, dt.date.today()
    start = Entry(today - dt.timedelta(days=12), EntryKind.MENSTRUATION)
    add_user(store, "T", entries=[start, Entry(today, EntryKind.LH_POSITIVE)])
    [row] = remote.today().itertuples()
    assert (row.user_id, row.cycle_day) == ("T", 13) and "lh_positive" in row.reasons
    assert search_access(store, "today.parquet")[0].user_id == "T"
    assert remote.today(user="A").empty
    address = f"{server.url}/api/users/T/today"
    state = requests.get(address, headers={"Authorization": f"Bearer {server.tokens['export']}"})
    assert ";".join(each["reason"] for each in state.json()["reasons"]) == row.reasons


def test_a_wrong_way_in_says_the_right_one(server):
    store = server.site.store
    store.files.server_url.write_text(server.url)
    for where, token, told in [
        (store.path, None, f'cyclescope.open\\("{server.url}", token='),
        (server.url, None, "/admin/tokens"),
        (server.url, "cyc_wrong", "does not know this token"),
        (f"http://127.0.0.1:{free_port()}", "cyc_any", "No whole answer"),
        ("127.0.0.1:8050", "cyc_any", "begins with https://"),
    ]:
        with pytest.raises(Refusal, match=told):
            cyclescope.open(where, token=token)
