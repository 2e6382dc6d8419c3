from tests.harness import cyclescope


def test_simulate_import_and_evaluate(tmp_path):
    store, out = ("--store", tmp_path / "store.duckdb"), tmp_path / "out"
    cyclescope("simulate", "--users", 2, "--seed", 1, "--out", out, *store)
    cyclescope("import", out / "readings.csv", out / "entries.csv", out / "users.csv", *store)
    printed = cyclescope("evaluate", "--truth", out / "truth.csv", *store).stdout
    assert "Scored against the truth file" in printed and "not a contraceptive" in printed
    assert {"bayesian", "calendar", "conv-transformer", "combined"} <= set(printed.split())
