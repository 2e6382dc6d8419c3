"""How well suggestions find simulated errors.

    python -m tests.benchmarks.suggestions [--users N] [--timings CSV]

The CSV has `user_id, length_days, ovulation_day` of real cycles, over which curves are simulated.
"""

import argparse
import csv
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.entries import Entry, EntryKind
from core.models.estimates import estimate_cycles
from core.record import build_record
from core.review.analysis import DISTURBANCES, analyse
from core.review.batches import BatchRule, accept_all
from core.review.funnel import START_FIXES as FIXES
from core.review.priority import priority
from core.review.results import find
from core.review.suggestions import examine
from core.review.suggestions.faults import OFF_BODY
from core.signal.days import summarise
from core.simulate import LoggingError, Settings, Timing, simulate_user
from core.types import DAY
from core.types import SuggestionKind as Kind

BULK = BatchRule(FIXES, 0.9)
BANDS = (0.3, 0.6, 0.9)  # of confidence
RING = Settings(thermometer_share=0, error_rate=0, disturbance_rate=0)
# Each with the days that a period is logged for. None keeps the simulator's own diary, whose slips
# are of 2–5 days.
SCENARIOS = {
    "ring": (RING, (3, 6)),
    "ring, first day logged, never out": (replace(RING, ring_out_in_menses_share=0), (1, 1)),
    "ring, noisy": (replace(RING, wander_celsius=(0.08, 0.13), shift_celsius=(0.2, 0.4)), (3, 6)),
    "ring, disturbed": (replace(RING, disturbance_rate=0.3), (3, 6)),
    "thermometer": (replace(RING, thermometer_share=1), (3, 6)),
    "demo": (Settings(), None),
}


def mislog(one, rng, period_days):
    """A new diary, with one start in eight moved by 4–8 days, missing or after a spurious one."""
    entries = [entry for entry in one.entries if entry.kind is not EntryKind.MENSTRUATION]
    errors, before = [], None
    for cycle in one.truth.cycles:
        logged = {cycle.start: rng.integers(period_days[0], period_days[1] + 1)}
        if before and (cycle.last_day - cycle.start).days > 12 and rng.random() < 1 / 8:
            kind = str(rng.choice(["late", "early", "missing", "spurious"]))
            if kind == "missing":
                errors.append(LoggingError(kind, Kind.ADD_START, cycle.start))
                logged = {}
            elif kind == "spurious":
                date = (
                    before.start
                    + round((cycle.start - before.start).days * rng.uniform(0.4, 0.65)) * DAY
                )
                errors.append(LoggingError(kind, Kind.REMOVE_START, date))
                logged[date] = rng.integers(1, min(period_days[1], 3) + 1)
            else:
                date = cycle.start + int(rng.integers(4, 9)) * (DAY if kind == "late" else -DAY)
                errors.append(LoggingError(kind, Kind.MOVE_START, date, cycle.start))
                logged = {date: logged[cycle.start]}
        entries += [
            Entry(date + n * DAY, EntryKind.MENSTRUATION)
            for date, days in logged.items()
            for n in range(days)
        ]
        before = cycle
    entries = [entry for entry in entries if entry.date <= before.last_day]
    return replace(
        one, entries=tuple(sorted(entries)), truth=replace(one.truth, errors=tuple(errors))
    )


def real_timings(path, rng):
    by_user = defaultdict(list)
    for row in csv.DictReader(path.read_text().splitlines()):
        if row["ovulation_day"]:
            day = None if rng.random() < 0.07 else int(row["ovulation_day"])
            by_user[row["user_id"]].append(Timing(int(row["length_days"]), day))
    return list(by_user.values())


def cohort(settings, period_days, users, seed, timings=None):
    rng = np.random.default_rng(seed)
    for number in range(users):
        one = simulate_user(
            number, seed, settings, timings[number % len(timings)] if timings else None
        )
        one = mislog(one, rng, period_days) if period_days else one
        yield (
            one,
            build_record(one.user, one.entries, (), {one.readings.source: summarise(one.readings)}),
        )


def fixes(suggestion, error):
    apart = (suggestion.new_date or suggestion.date) - (error.new_date or error.date)
    return suggestion.kind is error.fix and abs(apart.days) <= 2


def overlaps(suggestion, episode, leeway_days=0):
    leeway = leeway_days * DAY
    return (
        suggestion.date <= episode.last + leeway and episode.first - leeway <= suggestion.end_date
    )


def is_right(suggestion, truth, record):
    if suggestion.kind in FIXES:
        return any(fixes(suggestion, error) for error in truth.errors)
    if suggestion.kind is Kind.FEVER:
        return any(overlaps(suggestion, fever) for fever in truth.fevers)
    if suggestion.kind in DISTURBANCES:
        episodes = (*truth.disturbances, *truth.fevers, *truth.faults)
        return any(overlaps(suggestion, episode, leeway_days=2) for episode in episodes)
    cycle = next(cycle for cycle in record.cycles if cycle.start == suggestion.date)
    if suggestion.kind is Kind.HARDWARE_FAULT:
        return any(cycle.overlaps((fault.first, fault.last)) for fault in truth.faults)
    true = next(
        true for true in truth.cycles if true.last_day >= cycle.date_of(cycle.days // 2 + 1)
    )
    return true.pregnant if suggestion.kind is Kind.PREGNANT else true.ovulation_date is None


def outcomes(one, record, examination):
    """Pairs of a measure and whether one case met it."""
    of_kind = defaultdict(list)
    for suggestion in examination.suggestions:
        of_kind[suggestion.kind].append(suggestion)
        name = "starts" if suggestion.kind in FIXES else suggestion.kind
        name = "disturbance" if suggestion.kind in DISTURBANCES else name
        if OFF_BODY.words in suggestion.reason:  # true, but the simulator lists it as no fault
            continue
        right = is_right(suggestion, one.truth, record)
        yield f"{name} right", right
        if name in ("starts", Kind.FEVER):
            yield (
                f"{name} right at {max(low for low in BANDS if low <= suggestion.confidence)} up",
                right,
            )
    for error in one.truth.errors:
        found = any(fixes(suggestion, error) for suggestion in of_kind[error.fix])
        yield from (("starts found", found), (f"starts found, {error.kind}", found))
    for fever in one.truth.fevers:
        if any(
            nights.between(fever.first + DAY, fever.last).count for nights in record.nights.values()
        ):
            yield (
                "fever found",
                any(overlaps(suggestion, fever) for suggestion in of_kind[Kind.FEVER]),
            )
    marks = [each for kind in (*DISTURBANCES, Kind.FEVER) for each in of_kind[kind]]
    for episode in one.truth.disturbances:
        found = any(overlaps(suggestion, episode, leeway_days=2) for suggestion in marks)
        yield from (("disturbance found", found), (f"disturbance found, {episode.kind}", found))
    for fault in one.truth.faults:
        flagged = {suggestion.date for suggestion in of_kind[Kind.HARDWARE_FAULT]}
        yield (
            "hardware_fault found",
            any(
                c.start in flagged and c.overlaps((fault.first, fault.last)) for c in record.cycles
            ),
        )
    if one.truth.cycles[-1].pregnant:
        yield "pregnant found", bool(of_kind[Kind.PREGNANT])


def bad_starts(one, analysis):
    """Her starts that are over 2 days from any true one, plus true ones that far from hers."""
    true, held = ([cycle.start for cycle in each.cycles] for each in (one.truth, analysis.record))
    return sum(
        all(abs((start - other).days) > 2 for other in others)
        for starts, others in ((true, held), (held, true))
        for start in starts
    )


def queued(one, analysis):
    """For each cycle: its priority, whether it holds an error, and whether a boundary is wrong."""
    true = {(cycle.start, cycle.last_day) for cycle in one.truth.cycles}
    for reviewed in analysis.cycles:
        cycle = reviewed.cycle
        holds = any(error.date in cycle for error in one.truth.errors)
        yield priority(reviewed), holds, (cycle.start, cycle.last_day) not in true


def in_doubt(analysis):
    return sum(any(each.kind in FIXES for each in one.suggestions) for one in analysis.cycles)


def measure(users):
    met, cases, queue, seconds = Counter(), Counter(), [], 0.0
    for one, record in users:
        estimates = estimate_cycles(record)
        began = time.process_time()
        examination = examine(record, estimates)
        seconds += time.process_time() - began
        for name, success in outcomes(one, record, examination):
            met[name] += success
            cases[name] += 1
        analysis = analyse(record, find(record))
        queue += queued(one, analysis)
        _, cleaned = accept_all(analysis, BULK)
        before = bad_starts(one, analysis)
        met["bulk: bad starts removed, net"] += before - bad_starts(one, cleaned)
        cases["bulk: bad starts removed, net"] += before
        met["bulk: cycles still in doubt"] += in_doubt(cleaned)
        cases["bulk: cycles still in doubt"] += in_doubt(analysis)
    queue.sort(key=lambda row: -row[0])
    for column, name in enumerate(
        ("first quarter: cycles holding an error", "first quarter: with a wrong boundary"), 1
    ):
        met[name], cases[name] = (
            sum(row[column] for row in rows) for rows in (queue[: len(queue) // 4], queue)
        )
    print(f"  {len(queue)} cycles, {seconds / len(queue) * 1000:.2f} ms each")
    for name in sorted(cases):
        print(f"  {name:42} {met[name] / max(cases[name], 1):6.1%} of {cases[name]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timings", type=Path)
    options = parser.parse_args()
    given = options.timings and real_timings(options.timings, np.random.default_rng(options.seed))
    for title, (settings, period_days) in SCENARIOS.items():
        print(title)
        measure(cohort(settings, period_days, options.users, options.seed, given))
