"""How the shipped weights do on cycles unlike those that they were trained on.

    python -m tests.benchmarks.transfer MARQUETTE_CSV QUIDEL_FOLDER

It prints tables for docs/accuracy.md. The CSV has the columns user_id, length_days and
ovulation_day. The folder holds readings.csv, entries.csv and truth.csv.
"""

import argparse
import csv
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from core.models.ensemble import Ensemble
from core.models.registry import estimators as all_estimators
from core.models.scoring import EVERYONE, Case, Evaluation
from core.models.training.examples import simulated_examples
from core.services.imports.importing import import_files
from core.services.models.scoring import evaluate
from core.simulate import Settings, Timing, simulate_user
from core.store.database import Store
from dashboard.components.scores import (
    ESTIMATE_COLUMNS,
    FORECAST_COLUMNS,
    estimators,
    extent,
    forecasters,
)

SEEDS = (1, 2)
RING = Settings(
    thermometer_share=0,
    error_rate=0,
    fault_rate=0,
    partly_worn_rate=0,
    disturbance_rate=0,
    lh_testing_share=0,
    monitor_share=0,
    mucus_share=0,
    no_demographics_share=1,
    noise_celsius=(0.2, 0.2),
    noise_memory=(0.95, 0.95),
)
# In Quick and Slow, every range that is given lies outside the one used in training.
SCENARIOS = {
    "Ring": RING,
    "Monitor": replace(RING, monitor_share=1),
    "Mucus": replace(RING, mucus_share=1),
    "Quick": replace(
        RING,
        half_risen_days=(0.8, 1.1),
        rise_days=(0.8, 1.2),
        noise_celsius=(0.27, 0.32),
        dip_rate=0,
    ),
    "Slow": replace(
        RING,
        half_risen_days=(2.6, 3.0),
        rise_days=(3.5, 4.5),
        wander_celsius=(0.1, 0.13),
        ring_out_in_menses_share=1,
        fever_rate=0.15,
    ),
    "Thermometer": replace(RING, thermometer_share=1),
}


def real_timings(path):
    """Each woman's cycles. One with no day of ovulation is taken as anovulatory."""
    with path.open() as file:
        for _, rows in groupby(csv.DictReader(file), key=lambda row: row["user_id"]):
            yield [
                Timing(int(row["length_days"]), int(row["ovulation_day"] or 0) or None)
                for row in rows
            ]


def closed(timings):
    return [*timings, Timing(5, None)]


def cases(examples, ensemble):
    forecasts = ensemble.forecast([example.views for example in examples])
    for example, made in zip(examples, forecasts, strict=True):
        estimates = {each.name: each.estimate(example.view) for each in all_estimators()}
        yield Case(example.ovulation_day, len(example.view.history), estimates, made)


def score_simulated(women, settings, ensemble):
    evaluation = Evaluation(ensemble.models)
    for number, timings in enumerate(women):
        # One woman's repeats are resampled together.
        users = (simulate_user(number, seed, settings, closed(timings)) for seed in SEEDS)
        examples = [example for user in users for example in simulated_examples(user)]
        evaluation.add(list(cases(examples, ensemble)))
    return evaluation.result()[EVERYONE]


def score_recordings(folder):
    with TemporaryDirectory() as scratch, Store(Path(scratch) / "store.duckdb") as store:
        import_files(store, [folder / "readings.csv", folder / "entries.csv"])
        return evaluate(store, folder / "truth.csv").preferred.everyone


def print_table(headers, rows):
    for row in headers, ["---"] * len(headers), *rows:
        print(f"| {' | '.join(row)} |")
    print()


def cells(measures, columns):
    return [column.write(measures[column.measure].value) for column in columns]


def print_recommended(groups):
    columns, rows = FORECAST_COLUMNS[:-1], []
    for name, group in groups.items():
        measures = group.measures[Ensemble.recommended]
        rows.append([name, *(each.with_interval(measures[each.measure]) for each in columns)])
    print_table(["Data", *(column.title for column in columns)], rows)


def print_forecasters(groups, models):
    def cell(group, model):
        scores = cells(group.measures[model], FORECAST_COLUMNS[:2])
        return " / ".join(scores) if model in forecasters(group) else "–"

    rows = [[f"`{model}`", *(cell(group, model) for group in groups.values())] for model in models]
    print_table(["Model", *groups], rows)


def print_estimators(groups):
    rows = [
        [name, f"`{model}`", *cells(group.measures[model], ESTIMATE_COLUMNS)]
        for name, group in groups.items()
        for model in estimators(group)
        if model != "last-cycle"
    ]
    print_table(["Data", "Model", *(column.title for column in ESTIMATE_COLUMNS)], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("marquette", type=Path)
    parser.add_argument("quidel", type=Path)
    paths = parser.parse_args()
    women, ensemble = list(real_timings(paths.marquette)), Ensemble.load()
    groups = {name: score_simulated(women, each, ensemble) for name, each in SCENARIOS.items()}
    groups["QUIDEL"] = score_recordings(paths.quidel)
    for name, group in groups.items():
        print(f"{name}: {extent(group)}\n")
    print_recommended(groups)
    print_forecasters(groups, ensemble.models[1:])
    print_estimators(groups)


if __name__ == "__main__":
    main()
