"""The Bayesian model: the luteal rise, weighed against its rivals, her signs and the calendar."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.models import priors
from core.models.bayesian.estimate import estimate
from core.models.bayesian.fit import Evidence
from core.models.bayesian.signs import sign_odds
from core.models.interface import CycleView, Estimate
from core.models.priors import DAYS, LUTEAL_LASTS, by_luteal_days
from core.settings import MAX_USABLE_DAYS
from core.types import DAY

BLOCK_DAYS = 5  # it divides MAX_USABLE_DAYS
UNJUDGED_DAYS = 1  # a rival that began this recently has too few nights to be dropped
KEPT_RIVALS = 48
LAST_STRETCH_DAYS = 60  # of a cycle that is too long to be fitted whole
ANY_DAY = np.full(len(DAYS), 1 / len(DAYS))


class Bayesian:
    """The recommended estimator, and half of the recommended forecaster."""

    name = "bayesian"
    label = "Bayesian"
    version = "2"

    def estimate(self, cycle: CycleView) -> Estimate:
        """Where ovulation was, with the whole cycle in view."""
        return estimate(cycle) if len(cycle.nights) <= MAX_USABLE_DAYS else _overlong(cycle)

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        """The same fit on each morning's nights so far, with her history as the prior."""
        return [_forecast(cycle) for cycle in cycles]


def morning_priors(cycle: CycleView) -> np.ndarray:
    """The odds of each day before any temperature, as [morning, DAYS], from history and signs."""
    today = DAYS[: len(cycle.nights), None]
    return priors.her_day(cycle.history) * by_luteal_days(LUTEAL_LASTS, today) * sign_odds(cycle)


def _forecast(cycle: CycleView) -> np.ndarray:
    """Mornings are fitted a block at a time. A cycle is filled up to whole blocks with blank days,
    so that not even the last digit of a morning's answer depends on how many days follow."""
    days = len(cycle.nights)
    today = DAYS[: math.ceil(days / BLOCK_DAYS) * BLOCK_DAYS]
    filled = _stretch(cycle, 1, len(today))
    evidence = Evidence(filled, hindsight=False)
    prior, p_none = morning_priors(filled), priors.her_anovulatory_share(cycle.history)
    first_day, kept, rows = evidence.rivals.first_day, np.array([0]), []
    for mornings in today.reshape(-1, BLOCK_DAYS):
        recent = (first_day >= mornings[0] - UNJUDGED_DAYS) & (first_day <= mornings[-1])
        places = np.union1d(kept, np.flatnonzero(recent))
        fit = evidence.fit(mornings, places)
        rows.append(evidence.outcomes(fit, prior[mornings - 1], p_none))
        # Of the older rivals, only those that fit best with any rise go on to the next block.
        support = fit.likelihood[-1].max(axis=(0, 1))
        older = np.flatnonzero(first_day[places] <= mornings[-1] - UNJUDGED_DAYS)
        best = older[np.argsort(support[older], kind="stable")[-KEPT_RIVALS:]]
        kept = np.append(0, places[best])
    return np.concatenate(rows)[:days]


def _stretch(cycle: CycleView, first_day: int, last_day: int) -> CycleView:
    first, last = (cycle.nights.first + (day - 1) * DAY for day in (first_day, last_day))
    return replace(cycle, nights=cycle.nights.between(first, last))


def _overlong(cycle: CycleView) -> Estimate:
    """A rise in its last days, as after a long wait, or else in its first, as in a pregnancy."""
    skipped = len(cycle.nights) - LAST_STRETCH_DAYS
    late = estimate(_stretch(cycle, skipped + 1, len(cycle.nights)), ANY_DAY)
    if late.day:
        return late.later_by(skipped)
    early = estimate(replace(_stretch(cycle, 1, LAST_STRETCH_DAYS), closed=False))
    if early.day:
        return early
    return Estimate(reason=f"no clear rise in its first or last {LAST_STRETCH_DAYS} days")
