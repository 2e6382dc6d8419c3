"""Every model goes through one interface, another package's too."""

import csv
import io
import os
import re
import textwrap

import numpy as np
import pytest

from core.entries import Entry, EntryKind
from core.models.conformance import check_model
from core.models.ensemble import Ensemble
from core.models.estimates import cycle_views, estimate_cycles
from core.models.interface import OUTCOMES, Estimator
from core.models.priors import DAYS
from core.models.registry import OWN_NAMES
from core.models.rules import Calendar
from core.store.database import Store
from tests.factories import add_user, menstruation, on, record_of, ring, warmed
from tests.harness import ROOT, cyclescope

MODELS = Ensemble.load().by_name()

# For each model: its version, and two numbers that sum up what that version answers.
PINNED = {
    "combined": ("02ec4301c35884a1", (320.47, 0)),
    "bayesian": ("2", (323.32, 48.08)),
    "lstm": ("shipped.16008112.6", (317.7, 0)),
    "transformer": ("shipped.16008112.6", (317.63, 0)),
    "conv-lstm": ("shipped.16008112.6", (318.34, 0)),
    "conv-transformer": ("shipped.16008112.6", (320.09, 0)),
    "three-over-six": ("2", (289.11, 36)),
    "symptothermal": ("1", (64.23, 15)),
    "last-cycle": ("1", (215.03, 31)),
    "calendar": ("2", (297.29, 46)),
}


@pytest.mark.parametrize("name", OWN_NAMES)
def test_our_models_conform(name):
    check_model(MODELS[name])


class Peeking(Calendar):
    def forecast(self, cycles):
        return [np.eye(OUTCOMES)[[len(cycle.nights)] * len(cycle.nights)] for cycle in cycles]


class Unscaled(Calendar):
    def forecast(self, cycles):
        return [2 * rows for rows in super().forecast(cycles)]


@pytest.mark.parametrize(("model", "message"), [(Peeking(), "peeks"), (Unscaled(), "sum to 1")])
def test_the_check_names_what_is_wrong(model, message):
    with pytest.raises(ValueError, match=message):
        check_model(model)


def results_of(model):
    mucus = [Entry(on(day), EntryKind.MUCUS, "eggwhite") for day in (70, 71)]
    readings = warmed(ring((26, 31, 29), noise=0.2), 34, 38, 0.4)
    record = record_of(readings, entries=[*menstruation(1, 27, 58), *mucus])
    earlier = estimate_cycles(record)
    cycles = [cycle_views(record, each, earlier[:n])[0] for n, each in enumerate(record.cycles)]
    forecasts = np.nansum(np.concatenate(model.forecast(cycles))[:, 1:] * np.sqrt(DAYS))
    estimates = map(model.estimate, cycles) if isinstance(model, Estimator) else ()
    days = sum((each.day or 0) + (each.shift_celsius or 0) for each in estimates)
    return round(float(forecasts), 2), round(days, 2)


@pytest.mark.parametrize("name", OWN_NAMES)
def test_results_change_only_with_the_version(name):
    version, results = PINNED[name]
    found = results_of(MODELS[name])
    assert MODELS[name].version == version, f"Pin the new version, with {found}."
    assert found == pytest.approx(results, abs=0.02), "Its results changed: raise its version."


BROKEN = """
class Broken:
    name, label, version = "broken", "Broken", "1"

    def forecast(self, cycles):
        cycles[0].nights.level[:] = 0
        raise RuntimeError

    def estimate(self, cycle):
        raise RuntimeError
"""


def install(folder, code, entry_points):
    """What pip leaves of a package: its module, and a folder of metadata."""
    metadata = folder / "my_models-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: my-models\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[cyclescope.models]\n{entry_points}")
    (folder / "my_models.py").write_text(code)


def test_the_manuals_model_gets_its_rows_and_a_broken_one_costs_only_its_own(tmp_path, monkeypatch):
    recipe = (ROOT / "docs" / "architecture.md").read_text().partition("## Add a model")[2]
    code, pyproject = map(textwrap.dedent, re.findall(r"```\w+\n(.*?) *```", recipe, re.DOTALL)[:2])
    entry_point = pyproject.splitlines()[1].replace('"', "")
    others = "broken = my_models:Broken\nmissing = no_such_module:Model\n"
    with Store(tmp_path / "store.duckdb") as store:
        add_user(store, "U", ring(), menstruation(1, 29, 57))

    def exported(table):
        text = cyclescope("export", table, "--store", tmp_path / "store.duckdb").stdout
        return list(csv.DictReader(io.StringIO(text)))

    before = exported("forecasts")
    install(tmp_path, code + BROKEN, f"{entry_point}\n{others}")
    for folder in tmp_path, ROOT / "dashboard" / "python":
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    after = exported("forecasts")

    assert [row for row in after if row["model"] in OWN_NAMES] == before
    assert {row["ovulation_date"] for row in after if row["model"] == "day-14"} == {
        str(on(start + 13)) for start in (1, 29, 57)
    }
    failed = [row for row in after if row["model"] in ("broken", "missing")]
    assert {(row["cannot_tell"], row["fertile_avoid"]) for row in failed} == {
        ("model failed", "true")
    }
    reasons = {row["model"]: row["reason"] for row in exported("estimates")}
    assert reasons["broken"] == "model failed"
    assert "day-14" not in reasons
