"""What one unlogged disturbance does to the shipped models.

    python -m tests.benchmarks.disturbances MARQUETTE_CSV [--cycles N]

It prints tables for docs/accuracy.md. Each simulated cycle follows two to six undisturbed ones of
one woman. The disturbance begins to look like a rise 3–8 days before the day on which she would
have ovulated; "late" then puts her ovulation a week later.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.models.ensemble import Ensemble
from core.models.forecast import chance_for_avoid
from core.models.registry import NETWORKS
from core.models.scoring import fertile_days
from core.models.training.examples import simulated_examples
from core.simulate import Cause, Settings, Timing, simulate_user
from core.simulate.disturbances import draw_event
from core.simulate.truth import starts_of
from tests.benchmarks.transfer import RING, cases, closed, print_table, real_timings

UNLOGGED = replace(RING, logged_share=0, upward_step_share=1, fever_rate=0)
THERMOMETER = replace(UNLOGGED, thermometer_share=1)
COLUMNS = {
    "Ring": (UNLOGGED, 0),
    "Ring, late": (UNLOGGED, 7),
    "Thermometer": (THERMOMETER, 0),
    "Thermometer, late": (THERMOMETER, 7),
    "Ring and monitor": (replace(UNLOGGED, monitor_share=1), 0),
    "Ring and mucus": (replace(UNLOGGED, mucus_share=1), 0),
}
TAIL_EDGES = (0, 0.0005, 0.0025, 0.01, 0.05)
TAIL_USERS = 500


def disturbed_example(rng, women, settings, cause, late_days):
    timings = [Timing(0, None)]
    while (timings[-1].ovulation_day or 0) < 11 or len(timings) < 3:
        timings = women[rng.integers(len(women))][: rng.integers(3, 8)]
    last = timings[-1]
    rise_day = starts_of(timings)[-1] + max(last.ovulation_day - int(rng.integers(4, 10)), 4)
    events = [draw_event(rng, cause, rise_day)] if cause else []
    timings[-1] = Timing(last.length_days + late_days, last.ovulation_day + late_days)
    user = simulate_user(int(rng.integers(2**31)), 1, settings, closed(timings), events)
    return simulated_examples(user)[-1]


def frees_a_peak_day(case, model):
    peak = case.forecasts[model][case.ovulation_day - 3 : case.ovulation_day]
    return not peak["fertile_avoid"].all()


def summary(some):
    """The share of cycles with a peak day free, the mean error, and the share dated."""
    unsafe = np.mean([frees_a_peak_day(case, Ensemble.recommended) for case in some])
    dated = [(case.estimates["bayesian"].day, case.ovulation_day) for case in some]
    errors = [abs(day - true) for day, true in dated if day]
    return f"{unsafe:.1%} / {np.mean(errors):.1f} / {len(errors) / len(some):.0%}"


def brier(some, model):
    errors = []
    for case in some:
        chances = case.forecasts[model]["p_fertile"].astype(float)
        errors += [*(chances - fertile_days(case.ovulation_day, len(chances))) ** 2]
    return f"{np.mean(errors):.4f}"


def print_disturbances(women, cycles, ensemble):
    rng, found = np.random.default_rng(0), {}
    for cause in None, *Cause:
        for column, (settings, late) in COLUMNS.items():
            examples = [disturbed_example(rng, women, settings, cause, late) for _ in range(cycles)]
            found[cause, column] = list(cases(examples, ensemble))
    rows = [
        [cause or "none", *(summary(found[cause, c]) for c in COLUMNS)] for cause in (None, *Cause)
    ]
    trained = Settings().causes
    pooled = {
        column: [case for each in trained for case in found[each, column]] for column in COLUMNS
    }
    print_table(
        ["Disturbance", *COLUMNS], [*rows, ["all but the last", *map(summary, pooled.values())]]
    )

    steps = found[Cause.NEW_SENSOR, "Ring"] + found[Cause.NEW_SENSOR, "Ring, late"]
    rings = pooled["Ring"] + pooled["Ring, late"]
    rows = [
        [f"`{name}`", brier(rings, name), brier(steps, name)] for name in ("bayesian", *NETWORKS)
    ]
    print_table(["Brier score", "All disturbed ring cycles", "New sensor"], rows)


def print_tail(ensemble):
    """Over the simulator's own cohort, with its everyday rate of disturbances."""
    chances, fertile = [], []
    for number in range(TAIL_USERS):
        examples = simulated_examples(simulate_user(number, 3, Settings(error_rate=0)))
        for case in cases([each for each in examples if each.ovulation_day], ensemble):
            chances += [*chance_for_avoid(case.forecasts.recommended)]
            fertile += [*fertile_days(case.ovulation_day, len(case.forecasts.recommended))]
    chances, fertile = np.array(chances), np.array(fertile)
    bands = np.digitize(chances, TAIL_EDGES)
    rows = [
        [f"{chances[some].mean():.2%}", f"{fertile[some].mean():.2%}", f"{some.sum():,}"]
        for some in (bands == band for band in range(1, len(TAIL_EDGES)))
    ]
    print_table(["Mean chance given", "Were fertile", "Days"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("marquette", type=Path)
    parser.add_argument("--cycles", type=int, default=150)
    options = parser.parse_args()
    print_disturbances(list(real_timings(options.marquette)), options.cycles, Ensemble.load())
    print_tail(Ensemble.load())
