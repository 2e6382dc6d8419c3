import pyarrow.parquet as pq

from tests.harness import cyclescope
from tests.importing import EXAMPLES


def test_import_export_and_take_back(tmp_path):
    store = ["--store", tmp_path / "new" / "store.duckdb"]
    diary = tmp_path / "diary.csv"
    diary.write_text(
        (EXAMPLES / "diary.csv").read_text("utf-8").replace("10.03.2025", "10.03.202"), "utf-8"
    )

    assert "29 new" in cyclescope("import", diary, "--user", "007", "--dry-run", *store).stderr
    assert not (tmp_path / "new").exists()
    imported = cyclescope(
        "import", diary, "--user", "007", "--report", tmp_path / "left.csv", *store
    )
    assert imported.stdout == ""
    assert "diary.csv, line 11: unreadable: “10.03.202” has a mistyped year" in imported.stderr
    assert (
        (tmp_path / "left.csv")
        .read_text("utf-8")
        .splitlines()[1]
        .startswith("diary.csv,11,unreadable,")
    )

    _, cycle = cyclescope(
        "export", "cycles", "--usable", "--where", "min_length=28", *store
    ).stdout.splitlines()
    assert cycle.startswith("007,2025-03-03,28,")
    assert (
        "overwrite the store"
        in cyclescope("export", "users", "--out", store[1], *store, check=False).stderr
    )
    cyclescope("take-back", 1, "--yes", *store)
    cyclescope("export", "readings", "--out", tmp_path / "readings.parquet", *store)
    assert len(pq.read_table(tmp_path / "readings.parquet")) == 0


def test_a_refusal_names_the_option_that_lifts_it(tmp_path):
    refused = cyclescope(
        "import", EXAMPLES / "drip.csv", "--store", tmp_path / "store.duckdb", check=False
    )
    assert refused.returncode == 1
    assert "drip.csv: It has no column of user ids" in refused.stderr
    assert "--user" in refused.stderr
