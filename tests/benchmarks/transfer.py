"""How the shipped weights do on cycles unlike those that they were trained on. Prints the tables in docs/models.md.

    python -m tests.benchmarks.transfer MARQUETTE_CSV QUIDEL_FOLDER

The first has the columns user_id, length_days and ovulation_day. The second holds readings.csv, entries.csv and
truth.csv.
"""

import argparse
import csv
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from core.models.ensemble import MODELS, Ensemble
from core.models.estimates import ESTIMATORS
from core.models.scoring import EVERYONE, Case, Scorer
from core.models.training.examples import simulated_examples
from core.services.imports.importing import import_files
from core.services.models.references import Reference, read_truth
from core.services.models.scoring import evaluate
from core.simulate import Settings, Timing, simulate_user
from core.store.database import Store
from dashboard.components.scores import ESTIMATE_COLUMNS, FORECAST_COLUMNS, estimators, extent

SEEDS = (1, 2, 3)
RING = Settings(
    thermometer_share=0,
    error_rate=0,
    fault_rate=0,
    partly_worn_rate=0,
    lh_testing_share=0,
    no_demographics_share=1,
    noise_celsius=(0.2, 0.2),
    noise_memory=(0.95, 0.95),
)
# In Quick and Slow, every range that is given lies outside the one used in training.
SCENARIOS = {
    "Ring": RING,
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
    """Each woman's cycles, closed by a short open one. A cycle with no day of ovulation is taken as anovulatory."""
    with path.open() as file:
        for _, rows in groupby(csv.DictReader(file), key=lambda row: row["user_id"]):
            cycles = [
                Timing(int(row["length_days"]), int(row["ovulation_day"] or 0) or None)
                for row in rows
            ]
            yield [*cycles, Timing(5, None)]


def score_simulated(women, settings, ensemble):
    scorer = Scorer(MODELS)
    for number, timings in enumerate(women):
        # One woman's repeats are resampled together.
        users = (simulate_user(number, seed, settings, timings) for seed in SEEDS)
        examples = [example for user in users for example in simulated_examples(user)]
        said = zip(
            examples, ensemble.forecast([example.views for example in examples]), strict=True
        )
        scorer.add(
            [
                Case(each.ovulation_day, len(each.view.history), estimates(each), made)
                for each, made in said
            ]
        )
    return scorer.result()[EVERYONE]


def estimates(example):
    return {estimator.name: estimator.estimate(example.view) for estimator in ESTIMATORS}


def score_recordings(folder):
    with TemporaryDirectory() as scratch, Store(Path(scratch) / "store.duckdb") as store:
        import_files(store, [folder / "readings.csv", folder / "entries.csv"])
        return (
            evaluate(store, read_truth(folder / "truth.csv"))
            .results[Reference.TRUTH]
            .groups[EVERYONE]
        )


def print_table(headers, rows):
    for row in headers, ["---"] * len(headers), *rows:
        print(f"| {' | '.join(row)} |")
    print()


def cells(measures, columns):
    return [column.write(measures[column.measure][0]) for column in columns]


def print_tables(groups):
    columns = FORECAST_COLUMNS[:-1]
    print_table(
        ["Data", *(column.title for column in columns)],
        [
            [
                name,
                *(
                    column.with_interval(group.measures[Ensemble.recommended][column.measure])
                    for column in columns
                ),
            ]
            for name, group in groups.items()
        ],
    )
    print_table(
        ["Model", *groups],
        [
            [
                f"`{model}`",
                *(
                    " / ".join(cells(group.measures[model], columns[:2]))
                    for group in groups.values()
                ),
            ]
            for model in MODELS
            if model != Ensemble.recommended
        ],
    )
    print_table(
        ["Data", "Model", *(column.title for column in ESTIMATE_COLUMNS)],
        [
            [name, f"`{model}`", *cells(group.measures[model], ESTIMATE_COLUMNS)]
            for name, group in groups.items()
            for model in estimators(group)
            if model != "last-cycle"
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("marquette", type=Path)
    parser.add_argument("quidel", type=Path)
    paths = parser.parse_args()
    women, ensemble = list(real_timings(paths.marquette)), Ensemble.load()
    groups = {
        name: score_simulated(women, settings, ensemble) for name, settings in SCENARIOS.items()
    }
    groups["QUIDEL"] = score_recordings(paths.quidel)
    for name, group in groups.items():
        print(f"{name}: {extent(group)}\n")
    print_tables(groups)


if __name__ == "__main__":
    main()
