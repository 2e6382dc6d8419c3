"""The other signs of ovulation as a user logs them: LH tests, a hormone monitor and mucus.

Against ultrasound the LH peak comes 0.7 days before ovulation, the mucus peak 0.6 days, and the
first mucus 6.2 ± 2.6 days (PMID 6378714). A monitor misses its peak in 8% of cycles (Fehring 2004).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.entries import MUCUS_WORDS, Entry, EntryKind
from core.simulate.settings import Settings
from core.simulate.truth import TrueCycle
from core.types import DAY

FIRST_TEST_DAY = 6
SURGE_LEAD_DAYS, SURGE_LEAD_SHARES = [-1, 0, 1, 2, 3], [0.04, 0.22, 0.52, 0.18, 0.04]
FALSE_WAVE_PER_DAY = 0.012  # a follicle grows and fails: the signs come, and no ovulation
FALSE_PEAK_SHARE = 0.3  # of those
WAVES_APART_DAYS = 6


@dataclass(frozen=True)
class Surge:
    """One rise of estrogen, in cycle days: from the first sign to the peak, if that is seen."""

    first_day: int
    peak_day: int
    peak_seen: bool


def signs(
    rng: np.random.Generator, settings: Settings, cycles: Sequence[TrueCycle]
) -> Iterator[Entry]:
    """Her entries of the signs that she watches, with days skipped and peaks missed."""
    observers = {
        EntryKind.LH_NEGATIVE: (settings.lh_testing_share, _lh_tests),
        EntryKind.MONITOR: (settings.monitor_share, _monitor),
        EntryKind.MUCUS: (settings.mucus_share, _mucus),
    }
    for kind, (share, observe) in observers.items():
        if rng.random() >= share:
            continue
        habit = rng.integers(2**32)  # seeds what stays the same in all her cycles
        skipped_share, missed_share = rng.uniform(*settings.skipped_sign_share), rng.uniform(0, 0.2)
        usual_lead = rng.lognormal(np.log(4.5 if kind is EntryKind.MUCUS else 3), 0.35)
        for cycle in cycles:
            waves = _waves(rng, cycle, usual_lead, missed_share)
            words = observe(rng, np.random.default_rng(habit), waves, cycle.days)
            for day in np.flatnonzero((words != "") & (rng.random(cycle.days) >= skipped_share)):
                yield _entry(cycle, int(day), kind, str(words[day]))


def _entry(cycle: TrueCycle, offset: int, kind: EntryKind, word: str) -> Entry:
    date = cycle.start + offset * DAY
    return Entry(date, kind, word) if kind.traits.words else Entry(date, EntryKind(word))


def _waves(
    rng: np.random.Generator, cycle: TrueCycle, usual_lead: float, missed_share: float
) -> list[Surge]:
    peaks, last_false_day = [], cycle.days
    if cycle.ovulation_date:
        ovulation = (cycle.ovulation_date - cycle.start).days + 1
        surge = ovulation - int(rng.choice(SURGE_LEAD_DAYS, p=SURGE_LEAD_SHARES))
        peaks, last_false_day = [(surge, rng.random() >= missed_share)], surge - WAVES_APART_DAYS
    rate = FALSE_WAVE_PER_DAY * (1 if cycle.ovulation_date else 3)
    false = [day for day in range(9, last_false_day) if rng.random() < rate]
    peaks = [(day, rng.random() < FALSE_PEAK_SHARE) for day in false] + peaks
    leads = (usual_lead * rng.lognormal(0, 0.55, len(peaks)) - 0.7).round().clip(0, 15).astype(int)
    return [Surge(day - lead, day, seen) for (day, seen), lead in zip(peaks, leads, strict=True)]


def _lh_tests(
    rng: np.random.Generator, habit: np.random.Generator, waves: Sequence[Surge], days: int
) -> np.ndarray:
    """Many users log only the positive test, and all stop soon after it."""
    day, words = np.arange(1, days + 1), np.full(days, "", object)
    logs_negatives, first_test = habit.random() < 0.5, habit.integers(FIRST_TEST_DAY, 12)
    last_peak = waves[-1].peak_day if waves else first_test + 10
    if logs_negatives:
        words[(day >= first_test) & (day <= last_peak + rng.integers(0, 6))] = EntryKind.LH_NEGATIVE
    for wave in waves:
        if wave.peak_seen:
            last_positive = wave.peak_day + (rng.random() < 0.3)
            words[(day >= wave.peak_day) & (day <= last_positive)] = EntryKind.LH_POSITIVE
    return words


def _monitor(
    rng: np.random.Generator, habit: np.random.Generator, waves: Sequence[Surge], days: int
) -> np.ndarray:
    """Highs, then peaks, then perhaps one high. With the peak missed, the highs may run on."""
    day, words = np.arange(1, days + 1), np.full(days, "low", object)
    peak_days, high_after = habit.choice([1, 2], p=[0.3, 0.7]), habit.random() < 0.6
    first_test, stops = habit.choice([1, FIRST_TEST_DAY]), habit.random() < 0.4
    for wave in waves:
        last_high = wave.peak_day + peak_days - 1 + high_after
        if not wave.peak_seen and rng.random() < 0.4:
            last_high += rng.integers(1, 8)
        words[(day >= wave.first_day) & (day <= last_high)] = "high"
        if wave.peak_seen:
            words[(day >= wave.peak_day) & (day < wave.peak_day + peak_days)] = "peak"
    wrong = rng.random(days) < max(habit.uniform(-0.03, 0.05), 0)
    words[wrong] = rng.choice(["low", "high"], wrong.sum())
    words[day < first_test] = ""
    if stops and waves:
        words[day > waves[-1].peak_day + rng.integers(3, 8)] = ""
    return words


def _mucus(
    rng: np.random.Generator, habit: np.random.Generator, waves: Sequence[Surge], days: int
) -> np.ndarray:
    """It builds from her background to her best, and dries up after the peak. Grades are 0 to 4."""
    day = np.arange(1, days + 1)
    before, after = habit.choice(3, 2, p=[0.6, 0.33, 0.07])
    building, best = habit.integers(before + 1, 4), habit.choice([3, 4], p=[0.15, 0.85])
    grades = np.full(days, before)
    for wave in waves:
        peak = wave.peak_day + int(rng.choice([-1, 0, 1, 2], p=[0.12, 0.38, 0.4, 0.1]))
        best_from = max(peak - int(rng.integers(0, 4)), wave.first_day)
        grades[day > peak] = after
        grades[(day >= wave.first_day) & (day <= peak)] = building
        grades[
            (day >= best_from - rng.integers(0, 3)) & (day >= wave.first_day) & (day <= peak)
        ] = 3
        if wave.peak_seen:
            grades[(day >= best_from) & (day <= peak)] = best
        grades[(day > peak) & (day <= peak + rng.integers(0, 3))] = rng.integers(1, 3)
    misread = rng.random(days) < habit.uniform(0, 0.2)
    grades = np.clip(grades + misread * rng.choice([-1, 1, 2], days, p=[0.4, 0.5, 0.1]), 0, 4)
    words = np.array(MUCUS_WORDS, object)[grades]
    words[day < habit.choice([1, FIRST_TEST_DAY])] = ""
    return words
