"""How well any two scorers agree, over the cycles that both label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.labels import Label
from core.models.agreement.resampling import Measure, Resampler, ratio, with_interval

RESAMPLES = 1000
LIMIT_SDS = 1.96  # the limits of agreement hold 95% of differences that are spread normally


@dataclass(frozen=True)
class Agreement:
    """Two scorers compared. Differences are the first one's day minus the second one's."""

    users: int
    cycles: int  # that both label, as ovulatory or not
    cycles_dated: int  # to which both give a day
    measures: dict[str, Measure]
    day_pairs: Counter[tuple[int, int]]  # how many cycles have each pair of ovulation days


class Pairing:
    """Adds up two scorers' labels, one user at a time."""

    def __init__(self) -> None:
        self._resampler = Resampler(RESAMPLES)
        self._sums = {name: np.zeros(1 + RESAMPLES) for name in _tally([])}
        self._users = self._users_dated = 0
        self._day_pairs: Counter[tuple[int, int]] = Counter()

    def add(self, pairs: Sequence[tuple[Label, Label]]) -> None:
        """Takes the labels of one user's cycles, the first scorer's first."""
        if not pairs:
            return
        weights = self._resampler.next_weights()
        for name, value in _tally(pairs).items():
            self._sums[name] += weights * value
        days = _day_pairs(pairs)
        self._day_pairs.update(days)
        self._users += 1
        self._users_dated += bool(days)

    def result(self) -> Agreement:
        """The agreement over all users so far."""
        measures = {
            name: with_interval(values, self._users_dated)
            for name, values in _day_measures(self._sums).items()
        }
        measures["kappa_anovulatory"] = with_interval(_kappa(self._sums), self._users)
        cycles, dated = int(self._sums["cycles"][0]), int(self._sums["dated"][0])
        return Agreement(self._users, cycles, dated, measures, self._day_pairs)


def _day_pairs(pairs: Sequence[tuple[Label, Label]]) -> list[tuple[int, int]]:
    return [(first.day, second.day) for first, second in pairs if first.day and second.day]


def _tally(pairs: Sequence[tuple[Label, Label]]) -> dict[str, int]:
    differences = [first - second for first, second in _day_pairs(pairs)]
    return {
        "cycles": len(pairs),
        "first_ovulated": sum(first.ovulated for first, _ in pairs),
        "second_ovulated": sum(second.ovulated for _, second in pairs),
        "same_verdict": sum(first.ovulated == second.ovulated for first, second in pairs),
        "dated": len(differences),
        "difference": sum(differences),
        "distance": sum(abs(days) for days in differences),
        "square": sum(days**2 for days in differences),
        "same_day": differences.count(0),
        "within_1": sum(abs(days) <= 1 for days in differences),
        "within_2": sum(abs(days) <= 2 for days in differences),
    }


def _day_measures(sums: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    dated = sums["dated"]
    bias = ratio(sums["difference"], dated)
    variance = ratio(sums["square"] - dated * bias**2, dated - 1)
    spread = LIMIT_SDS * np.sqrt(np.maximum(variance, 0))
    return {
        "mae_days": ratio(sums["distance"], dated),
        "same_day": ratio(sums["same_day"], dated),
        "within_1": ratio(sums["within_1"], dated),
        "within_2": ratio(sums["within_2"], dated),
        "bias_days": bias,
        "lower_limit_days": bias - spread,
        "upper_limit_days": bias + spread,
    }


def _kappa(sums: dict[str, np.ndarray]) -> np.ndarray:
    """Cohen's kappa for "did she ovulate". It is unknown if both always give one answer."""
    observed = ratio(sums["same_verdict"], sums["cycles"])
    first = ratio(sums["first_ovulated"], sums["cycles"])
    second = ratio(sums["second_ovulated"], sums["cycles"])
    by_chance = first * second + (1 - first) * (1 - second)
    return ratio(observed - by_chance, 1 - by_chance)
