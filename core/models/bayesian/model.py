"""The luteal rise (core.models.bayesian.ramp) weighed against the calendar (core.models.priors)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.models import priors
from core.models.bayesian.ramp import LOGGER, NOISE_CELSIUS, THERMOMETER, Ramp
from core.models.interface import OUTCOMES, CycleView, Estimate
from core.models.priors import DAYS, LUTEAL_LASTS, LUTEAL_LENGTH, by_luteal_days
from core.settings import MAX_USABLE_DAYS
from core.signal.series import row_medians
from core.types import Source

# The last luteal phase fades over the first days, and this one may begin to fade over the last.
CARRY_OVER_CELSIUS = np.array([0.15, 0.10, 0.06, 0.04, 0.02])
FIRST_DAYS_WEIGHT = np.array([0.15, 0.25, 0.4, 0.6, 0.8])
LAST_DAYS_WEIGHT = np.array([0.8, 0.4, 0.15])

FEVER_CELSIUS = 37.9
FEVER_ABOVE_MEDIAN = {
    Source.CORE: 0.85,
    Source.BASAL: 0.85,
    Source.SKIN: 1.3,
    Source.DEVIATION: 1.1,
}
MIN_NIGHTS, MIN_NIGHTS_EACH_SIDE, MIN_LATE_NIGHTS = 6, 2, 4
CLEAR_SHIFT = 0.6  # an open cycle is dated once the rise is this likely to have come
MIN_SHIFT_CELSIUS = 0.08
SEEN_DAYS = MAX_USABLE_DAYS + 20


def feverish(cycle: CycleView) -> np.ndarray:
    """Mornings that are logged as ill or far above the days before them."""
    level = cycle.nights.level[:SEEN_DAYS]
    so_far = row_medians(np.where(np.tri(len(level), dtype=bool), level, np.nan))[:, 0]
    hot = (level > so_far + FEVER_ABOVE_MEDIAN[cycle.nights.source]) | (level > FEVER_CELSIUS)
    hot[[day - 1 for day in cycle.illness_days if day <= len(level)]] = True
    return hot


def _evidence(cycle: CycleView, fever: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each morning's level and its weight. Neither depends on a later morning."""
    level, coverage = cycle.nights.level[:SEEN_DAYS].copy(), cycle.nights.coverage[:SEEN_DAYS]
    weight = np.where(coverage > 0, coverage, 1) * (np.isfinite(level) & ~fever)
    weight[1:][fever[:-1]] *= 0.15  # still cooling down
    level[:5] -= CARRY_OVER_CELSIUS[: len(level)]
    weight[:5] *= FIRST_DAYS_WEIGHT[: len(level)]
    return np.where(weight > 0, level - level[np.argmax(weight > 0)], 0), weight


def _ramp(cycle: CycleView, weight: np.ndarray) -> Ramp:
    return LOGGER if cycle.nights.coverage[np.argmax(weight > 0)] else THERMOMETER


def _hers(ramp: Ramp, cycle: CycleView) -> Ramp:
    """Expect the shift and the noise of her earlier cycles."""
    alike = [past for past in priors.plausible(cycle.history) if past.source is cycle.nights.source]
    shifts = [past.shift_celsius for past in alike if past.ovulation_day and past.shift_celsius]
    noise_share = ramp.noise_share
    for noise in [past.noise_celsius for past in alike if past.noise_celsius][-3:]:
        noise_share = noise_share * priors.bell(np.log(NOISE_CELSIUS), np.log(noise), 0.6)
    usual, spread = ramp.shift_celsius
    return replace(
        ramp, noise_share=noise_share, shift_celsius=(float(np.mean([usual, *shifts])), spread)
    )


def _over_all_days(likelihood: np.ndarray) -> np.ndarray:
    """Sum out the shape, and repeat the last ovulation day for those after it: [morning, DAYS]."""
    return likelihood.sum(axis=-1)[:, np.minimum(DAYS, likelihood.shape[1]) - 1]


def _lh_evidence(cycle: CycleView, today: np.ndarray) -> np.ndarray:
    """Ovulation mostly follows a positive test within two days. A second positive day tells little more."""
    near = np.zeros((len(today), len(DAYS)))
    for day in cycle.lh_days:
        near = np.maximum(near, (today >= day) * np.exp(-0.5 * ((DAYS - day - 1) / 0.9) ** 2))
    return 1 + 20 * near


def _posterior(
    with_shift: np.ndarray, without: np.ndarray, prior: np.ndarray, p_none: float
) -> np.ndarray:
    """[morning, OUTCOMES]"""
    none = p_none * (_over_all_days(without) * prior).sum(axis=1, keepdims=True)
    rows = np.concatenate([none, (1 - p_none) * _over_all_days(with_shift) * prior], axis=1)
    return rows / rows.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class _Fit:
    outcomes: np.ndarray
    baseline: float
    shift: float
    residuals: np.ndarray


def _fit(level: np.ndarray, weight: np.ndarray, prior: np.ndarray, ramp: Ramp) -> _Fit:
    rises = ramp.rises(len(level))
    with_shift, without = ramp.likelihood(level, weight, slice(-1, None))
    outcomes = _posterior(with_shift, without, prior, priors.ANOVULATORY_SHARE)[0]
    share = with_shift[0] * prior[0, : rises.shape[1], None]
    rise = np.einsum("mds,ds->m", rises, share / share.sum())
    mean_rise, mean_level = weight @ rise / weight.sum(), weight @ level / weight.sum()
    shift = weight @ ((rise - mean_rise) * level) / (weight @ (rise - mean_rise) ** 2 + 0.05)
    baseline = mean_level - shift * mean_rise
    return _Fit(outcomes, float(baseline), float(shift), level - baseline - shift * rise)


class Bayesian:
    name = "bayesian"

    def estimate(self, cycle: CycleView) -> Estimate:
        """From this cycle alone, so that a mistake in another cannot move it."""
        fever = feverish(cycle)
        level, weight = _evidence(cycle, fever)
        if np.count_nonzero(weight) < MIN_NIGHTS:
            return Estimate(
                reason="fever" if cycle.nights.count >= MIN_NIGHTS else "too few nights"
            )
        days = len(cycle.nights)
        weight[:-1][fever[1:]] *= 0.15  # already warming up
        if cycle.closed:
            weight[-3:] *= LAST_DAYS_WEIGHT
        prior = priors.ANY_WOMAN * by_luteal_days(
            LUTEAL_LENGTH if cycle.closed else LUTEAL_LASTS, days
        )
        prior = (
            prior * _lh_evidence(cycle, np.array([[days]])) * ((days > DAYS) | (not cycle.closed))
        )
        ramp = _ramp(cycle, weight)

        # Fit twice: nights far from the first fit count for less in the second.
        residuals = _fit(level, weight, prior, ramp).residuals
        noise = max(1.48 * float(np.median(np.abs(residuals[weight > 0]))), NOISE_CELSIUS[0])
        fit = _fit(level, weight * np.minimum(1, 7 / (4 + (residuals / noise) ** 2)), prior, ramp)
        measured = np.flatnonzero(weight) + 1
        origin = cycle.nights.level[measured[-1] - 1] - level[measured[-1] - 1]
        return _conclude(fit, cycle, measured, float(origin), noise, bool(fever.any()))

    def forecast(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        return [self._forecast(cycle) for cycle in cycles]

    def _forecast(self, cycle: CycleView) -> np.ndarray:
        level, weight = (values[:MAX_USABLE_DAYS] for values in _evidence(cycle, feverish(cycle)))
        today = np.arange(1, len(level) + 1)[:, None]
        with_shift, without = _hers(_ramp(cycle, weight), cycle).likelihood(
            level, weight, slice(None)
        )
        prior = (
            priors.her_day(cycle.history)
            * by_luteal_days(LUTEAL_LASTS, today)
            * _lh_evidence(cycle, today)
        )
        rows = np.full((len(cycle.nights), OUTCOMES), np.nan)
        rows[: len(level)] = _posterior(
            with_shift, without, prior, priors.her_anovulatory_share(cycle.history)
        )
        return rows


def _conclude(
    fit: _Fit, cycle: CycleView, measured: np.ndarray, origin: float, noise: float, fever: bool
) -> Estimate:
    days, p_none = len(cycle.nights), float(fit.outcomes[0])
    chances = fit.outcomes[1:] / fit.outcomes[1:].sum()
    low, day, high = (np.searchsorted(np.cumsum(chances), [0.1, 0.5, 0.9]) + 1).tolist()
    too_few = Estimate(reason="fever" if fever else "too few nights")
    if not cycle.closed and fit.outcomes[1 : max(days - 2, 1)].sum() < CLEAR_SHIFT:
        return Estimate(reason="no clear shift yet")
    sizes = (round(origin + fit.baseline, 3), round(fit.shift, 3), round(noise, 3))
    if p_none >= 0.5:
        late = np.count_nonzero(measured > days - 10)
        if min(late, len(measured) - late) < MIN_LATE_NIGHTS:
            return too_few
        return Estimate(None, "no sustained rise", None, (), round(p_none, 3), None, *sizes)
    if (
        min(np.count_nonzero(measured <= day + 1), np.count_nonzero(measured > day + 1))
        < MIN_NIGHTS_EACH_SIDE
    ):
        return too_few
    if fit.shift < MIN_SHIFT_CELSIUS:  # the day would come from the calendar alone
        return Estimate(reason="no clear shift")
    likely = tuple((int(d), round(float(chances[d - 1]), 3)) for d in DAYS[chances >= 0.01])
    return Estimate(day, "", (low, high), likely, round(p_none, 3), None, *sizes)
