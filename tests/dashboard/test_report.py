"""A study's report, and the commands that clean a store and write it."""

import csv
import io

import pytest

from core.review.funnel import FunnelLimits
from core.services.analysis.overview import cohort, set_funnel_limits
from core.services.analysis.refresh import refresh
from core.services.frozen import as_frozen, freeze
from core.services.publication import gather
from core.store.database import Store
from core.types import Action, Flag
from dashboard.publication.formats import StudyTable, as_csv, as_latex
from dashboard.publication.methods import methods
from tests.factories import act, add_user, menstruation, on, ring, warmed
from tests.harness import cyclescope

HOSTILE = "=50%_a&\\input{x}"


def fill(store):
    feverish = warmed(ring([28] * 5), 5, 7, 1.5)
    add_user(store, HOSTILE, feverish, menstruation(1, 29, 64, 85, 113))
    add_user(store, "uneven", ring([22, 45, 30, 28]), menstruation(1, 23, 68, 98))


def rows(path):
    return {row[0]: row[1:] for row in csv.reader(path.read_text("utf-8").splitlines())}


def test_the_commands_clean_a_store_and_report_on_it(tmp_path):
    path, out = tmp_path / "store.duckdb", tmp_path / "paper"
    with Store(path) as store:
        fill(store)
    accept = ("accept", "--kind", "move_start", "--kind", "fever", "--store", path)
    assert cyclescope(*accept, stdin="n\n", check=False).returncode == 1
    assert "Accepted 2 suggestions" in cyclescope(*accept, "--yes").stderr

    out.mkdir()
    (out / "captions.md").write_text("**Figure `example-gapped-cycle`.** Of an older report.")
    for name in "example-gapped-cycle.pdf", "mine.pdf":
        (out / name).touch()
    said = cyclescope("report", "--out", out, "--store", path).stderr
    assert "no example for: anovulatory cycle, gapped cycle." in said
    assert not (out / "example-gapped-cycle.pdf").exists() and (out / "mine.pdf").exists()
    assert rows(out / "inclusion.csv")["usable"] == ["Usable", "7"]
    assert rows(out / "cohort.csv")["Cycle length, days"][-1] == "45.0"
    assert rows(out / "key-to-examples.csv")["example-feverish-cycle"][0] == f"'{HOSTILE}"
    for name in "flow-diagram", "example-long-cycle", "example-irregular-user", "scores":
        assert (out / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "<image" not in (out / f"{name}.svg").read_text("utf-8")
    paragraph = (out / "methods.md").read_text("utf-8")
    assert "automatically in 2 cases (misplaced start, fever; confidence 0.9" in paragraph
    assert "data are simulated" not in paragraph


def test_a_frozen_set_is_reported_as_it_was_and_the_store_as_the_cohort_counts_it(store):
    fill(store)
    store.set_setting("demo", "true")
    set_funnel_limits(store, FunnelLimits(0.5, 21, 40))
    freeze(store, "paper", "admin")
    paragraph = methods(gather(store), "here")
    assert paragraph.startswith("All data are simulated")
    assert "under 50% of the expected" in paragraph and "under 21 or over 40 days (1)" in paragraph

    act(store, "uneven", Action.FLAG, on(1), subject=Flag.EXCLUDED)
    set_funnel_limits(store, FunnelLimits())
    refresh(store, forecasts=False)
    assert methods(gather(as_frozen(store, "paper")), "here") == paragraph
    now = gather(store).cohort
    assert {**now.left_out, "usable": now.usable} == cohort(store).funnel


@pytest.mark.parametrize(
    ("text", "in_csv", "in_latex"),
    [
        (HOSTILE, f"'{HOSTILE}", r"=50\%\_a\&\textbackslash{}input\{x\}"),
        ("[a]\n\n$b", "[a]\n\n$b", r"{[}a{]} \$b"),
        ("a--b!`", "a--b!`", r"a-{}-b!\textasciigrave{}"),
    ],
)
def test_text_stays_text_in_a_table(text, in_csv, in_latex):
    table = StudyTable(
        "t", "", [["Name"], [text]], [["name", "x", "y"], [text, -0.2, float("nan")]]
    )
    assert list(csv.reader(io.StringIO(as_csv(table))))[1] == [in_csv, "-0.2", ""]
    assert f"\n{in_latex} \\\\\n" in as_latex(table, "")


def test_a_wide_table_prints_each_interval_under_its_value():
    printed = [["Model", "Error"], ["Mine (new)", "0.5 (0.4–0.6)"]]
    latex = as_latex(StudyTable("t", "", printed, [], intervals_below=True), "")
    assert "\nMine (new) & 0.5 \\\\\n & (0.4--0.6) \\\\\n" in latex
