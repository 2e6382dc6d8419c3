"""Weighing every day of ovulation against every rival, on the nights up to one morning."""

from dataclasses import dataclass

import numpy as np

from core.models.bayesian.evidence import Series, amplitude_series, level_series, night_weights
from core.models.bayesian.regression import Regression, regress
from core.models.bayesian.rise import LOGGER, THERMOMETER, Rise
from core.models.bayesian.rivals import NO_CHANGE, rivals_in
from core.models.fever import feverish
from core.models.interface import CycleView
from core.models.priors import DAYS

LEAST_LOG = -70  # any lower, and a likelihood would leave single precision's normal range


@dataclass(frozen=True)
class Fit:
    """What the nights say on some mornings. The last ovulation day stands for all later ones."""

    level: Regression
    amplitude: Regression
    likelihood: np.ndarray  # [morning, ovulation day, shape, rival], with the rival's odds in it


class Evidence:
    """One cycle, ready to be fitted as of any morning."""

    def __init__(self, cycle: CycleView, hindsight: bool) -> None:
        """With `hindsight` it reads this cycle alone; without, it leans on her history."""
        self.fever = feverish(cycle)
        self.weight = night_weights(cycle, self.fever, hindsight)
        by_logger = cycle.nights.coverage[np.argmax(self.weight > 0)] > 0
        self.rise: Rise = LOGGER if by_logger else THERMOMETER
        baseline = None
        if not hindsight:
            self.rise, baseline = self.rise.hers(cycle), _last_baseline(cycle)
        self.level: Series = level_series(cycle, self.weight, self.rise.noise_celsius, baseline)
        self.amplitude: Series = amplitude_series(cycle, self.weight)
        self.level_rises, self.amplitude_rises = self.rise.patterns(len(cycle.nights))
        self.rivals = rivals_in(cycle, hindsight)

    def fit(self, mornings: np.ndarray, places: np.ndarray) -> Fit:
        """The fit as of each of these mornings, against the rivals at these places, from 0."""
        day = int(mornings[-1])
        rises = slice(day * self.rise.shapes)
        level = regress(
            self.level.as_of(mornings),
            self.level_rises.only(day, rises),
            self.rivals.level.only(day, places),
        )
        # Most rivals leave the amplitude alone, and share the fit of "no disturbance" there.
        flattens = self.rivals.amplitude.mean[places] != NO_CHANGE[0]
        amplitude = regress(
            self.amplitude.as_of(mornings),
            self.amplitude_rises.only(day, rises),
            self.rivals.amplitude.only(day, np.append(0, places[flattens])),
        )
        begun = self.rivals.first_day[places] <= mornings[:, None, None]
        log_odds = np.where(begun, np.log(self.rivals.odds[places]), -np.inf).astype(np.float32)
        log = level.log_evidence + log_odds
        log += amplitude.log_evidence.take(np.cumsum(flattens) * flattens, axis=2)
        log -= log.max(axis=(1, 2), keepdims=True)
        likelihood = np.exp(np.maximum(log, LEAST_LOG))
        return Fit(level, amplitude, likelihood.reshape(len(mornings), day, -1, len(places)))

    def outcomes(self, fit: Fit, prior: np.ndarray, p_none: float) -> np.ndarray:
        """The chances as [morning, OUTCOMES], from priors as [morning, DAYS] and that of none."""
        by_day = fit.likelihood.sum(axis=3).astype(float)
        by_day = by_day[:, np.minimum(DAYS, by_day.shape[1]) - 1] * prior[..., None]
        none = p_none * by_day[..., -1].sum(axis=1)
        ovulates = (1 - p_none) * by_day[..., :-1] @ self.rise.shape_share
        chances = np.column_stack([none, ovulates])
        return chances / chances.sum(axis=1, keepdims=True)


def _last_baseline(cycle: CycleView) -> float | None:
    if cycle.history and cycle.history[-1].source is cycle.nights.source:
        return cycle.history[-1].baseline_celsius
    return None
