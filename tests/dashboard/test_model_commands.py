import csv

import pytest

from core.store.database import Store
from tests.core.services.test_models import add_timid_version
from tests.harness import cyclescope


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    out = tmp_path_factory.mktemp("simulated")
    store = ("--store", out / "store.duckdb")
    cyclescope("simulate", "--users", 2, "--seed", 1, "--out", out, *store)
    cyclescope("import", out / "readings.csv", out / "entries.csv", out / "users.csv", *store)
    return out, store


def test_evaluate_prints_tables_and_writes_a_file(simulated):
    out, store = simulated
    arguments = "--truth", out / "truth.csv", "--out", out / "scores.csv"
    printed = cyclescope("evaluate", *arguments, *store).stdout
    assert "Scored against the truth file" in printed and "not a contraceptive" in printed
    assert "Too few to rank" in printed
    assert {"bayesian", "calendar", "conv-transformer", "combined"} <= set(printed.split())
    rows = list(csv.DictReader((out / "scores.csv").read_text().splitlines()))
    assert list(rows[0]) == ["model", "measure", "value", "low", "high"]
    values = {(row["model"], row["measure"]): row["value"] for row in rows}
    assert f"{float(values['combined', 'brier']):.3f}" in printed


def test_compare_prints_only_csv(simulated):
    out, store = simulated
    cyclescope("import", out / "truth.csv", "--labels", "truth", *store)
    printed = cyclescope("compare", "bayesian", "truth", *store).stdout
    values = {row["measure"]: row["value"] for row in csv.DictReader(printed.splitlines())}
    assert {"cycles", "mae_days", "within_1", "within_2", "kappa_anovulatory"} <= set(values)
    assert int(values["cycles"]) > 0 and 0 < float(values["within_2"]) <= 1


def test_activation_names_what_is_lost_and_wants_consent(simulated):
    _, store = simulated
    with Store(store[1]) as opened:
        add_timid_version(opened)
    refused = cyclescope("model", "activate", "timid", *store, check=False)
    assert refused.returncode and "Pass --yes" in refused.stderr
    assert "Free days of Combined" in refused.stdout and "→ 0.0%" in refused.stdout
    assert "now active" in cyclescope("model", "activate", "timid", "--yes", *store).stderr
