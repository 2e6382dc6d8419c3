"""How well estimates and forecasts agree with known ovulation days.

Each cycle becomes a tally of sums. Sums add up over cycles, users and resamples, so memory stays the same however
many are scored. Forecasts are scored over all days of the ovulatory cycles.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.models.forecast import FERTILE, Forecasts
from core.models.interface import Estimate
from core.settings import FERTILE_DAYS_BEFORE, MAX_USABLE_DAYS

SPECIFICITY = 0.92  # where sensitivity is read off, as in Yu 2022 (PMC9375297)
LEADS = np.arange(-10, 7)  # days from ovulation to the morning of the forecast
_WINDOW_OPENS = LEADS.tolist().index(-FERTILE_DAYS_BEFORE)
BINS, CALIBRATION_BINS = 100, 10
RESAMPLES = 200
MIN_USERS_FOR_INTERVAL = 5
EVERYONE = "all"
HISTORY_GROUPS = {
    "no-history": 0,
    "short-history": 1,
    "long-history": 3,
}  # each from this many earlier cycles up

Tally = dict[
    str, np.ndarray
]  # each [models] or [models, bins], behind an axis of resamples once summed
Measure = tuple[float, float, float]  # a value and its 95% interval; NaN where unknown


@dataclass(frozen=True)
class Case:
    ovulation_day: int  # 0: anovulatory
    earlier_cycles: int
    estimates: Mapping[str, Estimate]
    forecasts: Forecasts


@dataclass(frozen=True)
class GroupScores:
    users: int
    cycles: int
    anovulatory_cycles: int
    measures: dict[str, dict[str, Measure]]  # by model, then by name: see `measures`
    curves: dict[str, dict[str, list[float]]]  # by model, then by name: see `curves`


class Scorer:
    """Resamples users as they stream by: each counts a Poisson number of times in each resample."""

    def __init__(self, models: Sequence[str]) -> None:
        self.models = models
        self._rng = np.random.default_rng(0)
        self._sums: dict[str, Tally] = {}
        self._users: Counter[str] = Counter()

    def add(self, cases: Sequence[Case], regular: bool | None = None) -> list[Tally]:
        """Takes one user's cycles, and returns the tally of each."""
        times = np.r_[1, self._rng.poisson(1, RESAMPLES)].astype(float)
        groups: dict[str, list[Tally]] = defaultdict(list)
        tallies = [tally(case, self.models) for case in cases]
        for case, counted in zip(cases, tallies, strict=True):
            history = [
                name for name, fewest in HISTORY_GROUPS.items() if case.earlier_cycles >= fewest
            ][-1]
            for group in (
                EVERYONE,
                history,
                *([] if regular is None else ["regular" if regular else "irregular"]),
            ):
                groups[group].append(counted)
        for group, members in groups.items():
            self._users[group] += 1
            sums = self._sums.setdefault(group, {})
            for name, values in total(members).items():
                sums[name] = sums.get(name, 0) + np.multiply.outer(times, values)
        return tallies

    def result(self) -> dict[str, GroupScores]:
        return {
            group: self._summary(sums, self._users[group]) for group, sums in self._sums.items()
        }

    def _summary(self, sums: Tally, users: int) -> GroupScores:
        measured, drawn = measures(sums), curves({name: values[0] for name, values in sums.items()})
        return GroupScores(
            users,
            int(sums["ovulatory"][0, 0]),
            int(sums["anovulatory"][0, 0]),
            {
                model: {
                    name: _with_interval(values[:, number], users)
                    for name, values in measured.items()
                }
                for number, model in enumerate(self.models)
            },
            {
                model: {name: values[number].round(4).tolist() for name, values in drawn.items()}
                for number, model in enumerate(self.models)
            },
        )


def fertile_days(ovulation_day: int, days: int) -> np.ndarray:
    return FERTILE[:days, ovulation_day - 1]


def tally(case: Case, models: Sequence[str]) -> Tally:
    days = MAX_USABLE_DAYS if case.ovulation_day else 0
    mornings = case.forecasts.mornings[
        [case.forecasts.models.index(model) for model in models], :days
    ]
    estimated = np.array(
        [_estimate_tally(case.estimates.get(model), case.ovulation_day) for model in models], float
    )
    return {
        "ovulatory": np.full(len(models), case.ovulation_day > 0),
        "anovulatory": np.full(len(models), case.ovulation_day == 0),
        **dict(zip(_ESTIMATE_SUMS, estimated.T, strict=True)),
        **_forecast_tally(mornings, case.ovulation_day),
    }


def total(tallies: Sequence[Tally]) -> Tally:
    return {name: np.sum([each[name] for each in tallies], axis=0) for name in tallies[0]}


def measures(sums: Tally) -> dict[str, np.ndarray]:
    answered = (sums["fertile_by_chance"] + sums["other_by_chance"]).sum(axis=-1)
    return {
        "error_days": _share(sums["estimate_error"], sums["dated"]),
        "bias_days": _share(sums["estimate_lateness"], sums["dated"]),
        "dated": _share(sums["dated"], sums["to_date"]),
        "anovulation_found": _share(sums["anovulation_found"], sums["to_find"]),
        "false_anovulation": _share(sums["false_anovulation"], sums["to_date"]),
        "answered": _share(answered, sums["days"]),
        "error_ahead_days": _share(sums["error_by_lead"], sums["mornings_by_lead"])[
            ..., _WINDOW_OPENS
        ],
        "sensitivity": _sensitivity(sums["fertile_by_chance"], sums["other_by_chance"]),
        "brier": _share(sums["squared_error"], answered),
        "free": _share(sums["free"], sums["days"]),
        "wrongly_free": _share(sums["wrongly_free"], sums["free"]),
        "named_right": _share(sums["named_right"], sums["named"]),
        "cycles_hit": _share(sums["cycles_hit"], sums["ovulatory"]),
    }


def curves(sums: Tally) -> dict[str, np.ndarray]:
    fertile, other, said = (
        sums[name].reshape(len(sums[name]), CALIBRATION_BINS, -1).sum(axis=-1)
        for name in ("fertile_by_chance", "other_by_chance", "chance_by_decile")
    )
    return {
        "error_by_lead": _share(sums["error_by_lead"], sums["mornings_by_lead"]),
        "said": _share(said, fertile + other),
        "observed": _share(fertile, fertile + other),
        "days": fertile + other,
    }


_ESTIMATE_SUMS = (
    "to_date",
    "dated",
    "estimate_error",
    "estimate_lateness",
    "false_anovulation",
    "to_find",
    "anovulation_found",
)


def _estimate_tally(estimate: Estimate | None, ovulation_day: int) -> tuple[int, ...]:
    if estimate is None:
        return 0, 0, 0, 0, 0, 0, 0
    if not ovulation_day:
        return 0, 0, 0, 0, 0, 1, estimate.anovulatory
    late_days = (estimate.day or ovulation_day) - ovulation_day
    return 1, estimate.day is not None, abs(late_days), late_days, estimate.anovulatory, 0, 0


def _forecast_tally(mornings: np.ndarray, ovulation_day: int) -> Tally:
    models, days = mornings.shape
    fertile = fertile_days(ovulation_day, days)
    answered, chance = (
        np.isfinite(mornings["p_fertile"]),
        np.nan_to_num(mornings["p_fertile"].astype(float)),
    )
    bins = np.minimum(chance * BINS, BINS - 1).astype(int)
    free, named = ~mornings["fertile_avoid"], mornings["fertile_conceive"]
    at_lead = (np.arange(1, days + 1)[:, None] - ovulation_day == LEADS).astype(
        float
    )  # [days, leads]
    return {
        "days": np.full(models, days),
        "squared_error": (answered * (chance - fertile) ** 2).sum(axis=1),
        "fertile_by_chance": _histograms(bins, answered & fertile, BINS),
        "other_by_chance": _histograms(bins, answered & ~fertile, BINS),
        "chance_by_decile": _histograms(bins * CALIBRATION_BINS // BINS, chance, CALIBRATION_BINS),
        "free": free.sum(axis=1),
        "wrongly_free": (free & fertile).sum(axis=1),
        "named": named.sum(axis=1),
        "named_right": (named & fertile).sum(axis=1),
        "cycles_hit": (named & fertile).any(axis=1),
        "error_by_lead": (answered * np.abs(mornings["day"].astype(int) - ovulation_day)) @ at_lead,
        "mornings_by_lead": answered @ at_lead,
    }


def _histograms(bins: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """One for each row."""
    flat = bins + size * np.arange(len(bins))[:, None]
    return np.bincount(flat.ravel(), weights.ravel(), size * len(bins)).reshape(-1, size)


def _sensitivity(fertile: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Call days fertile from the likeliest bin down, until the false alarms that SPECIFICITY allows are spent."""
    fertile, other = fertile[..., ::-1], other[..., ::-1]
    left = (1 - SPECIFICITY) * other.sum(axis=-1, keepdims=True) - (
        np.cumsum(other, axis=-1) - other
    )
    called = np.clip(left / np.maximum(other, 1e-9), 0, 1)
    return _share((called * fertile).sum(axis=-1), fertile.sum(axis=-1))


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def _with_interval(values: np.ndarray, users: int) -> Measure:
    resampled = values[1:][np.isfinite(values[1:])]
    enough = users >= MIN_USERS_FOR_INTERVAL and len(resampled)
    low, high = np.percentile(resampled, [2.5, 97.5]) if enough else (np.nan, np.nan)
    return round(float(values[0]), 5), round(float(low), 5), round(float(high), 5)
