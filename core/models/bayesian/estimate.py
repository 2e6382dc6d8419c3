"""From the fit of a whole cycle to an estimate: the day and any second rise, or why not."""

from dataclasses import dataclass, replace

import numpy as np

from core.models import priors
from core.models.bayesian.fit import Evidence, Fit
from core.models.bayesian.rivals import seen_disturbance
from core.models.bayesian.signs import sign_odds
from core.models.interface import INTERVAL_SHARES, CycleView, Estimate, SeenDisturbance
from core.models.priors import DAYS, LUTEAL_LASTS, LUTEAL_LENGTH, by_luteal_days
from core.settings import ANOVULATORY_CHANCE
from core.signal.series import blurred
from core.types import DisturbanceKind

# Tuned on the simulator.
MIN_NIGHTS, MIN_NIGHTS_EACH_SIDE = 6, 2
LATE_DAYS, MIN_LATE_NIGHTS = 10, 4  # a cycle's last days, and the nights there that show no rise
CLEAR_SHIFT = 0.6  # an open cycle is dated once the rise is this likely to have come...
RISE_SHOWS_DAYS = 2  # ...after an ovulation at least this long ago
MIN_SHIFT_CELSIUS = 0.08
SAME_RISE_DAYS = 3  # days of ovulation this close to one another explain the same rise
RIVAL_CHANCE = 0.12  # a second rise is shown from this chance up
SEEN_CHANCE = 0.5  # and so is a disturbance
LISTED_CHANCE = 0.01
UNCLEAR_DAYS = 3  # from the first day of the interval to its last
TROUGH_SHARE = 0.8  # of a second rise's peak: the chances between the two must fall below this
TOO_FEW = "too few nights"


@dataclass(frozen=True)
class FittedLevel:
    """The model's account of her nightly level. The rows are those of `Evidence.level`."""

    sizes: Estimate  # its baseline, shift, noise and disturbances
    celsius: np.ndarray  # the baseline, the rise and any disturbance together


def estimate(cycle: CycleView, calendar: np.ndarray | None = None) -> Estimate:
    """The estimate from this cycle alone, so that a mistake in another cannot move it.

    Only where that leaves the day unclear do her earlier cycles weigh in. With a `calendar`, the
    prior over DAYS of a stretch that began with no period, they never do.
    """
    evidence = Evidence(cycle, hindsight=True)
    if np.count_nonzero(evidence.weight) < MIN_NIGHTS:
        return _too_few(evidence) if cycle.nights.count >= MIN_NIGHTS else Estimate(reason=TOO_FEW)
    fit = evidence.fit(np.array([len(cycle.nights)]), np.arange(len(evidence.rivals.odds)))
    if calendar is not None:
        return _conclude(cycle, evidence, fit, hindsight_prior(cycle, calendar))
    alone = _conclude(cycle, evidence, fit, hindsight_prior(cycle))
    if not (alone.day and _is_unclear(alone) and cycle.history):
        return alone
    hers = _conclude(cycle, evidence, fit, her_prior(cycle))
    if not hers.day:
        return alone
    is_another_rise = abs(hers.day - alone.day) >= SAME_RISE_DAYS
    return replace(
        hers, rival_day=alone.day if is_another_rise else hers.rival_day, by_history=True
    )


def _is_unclear(alone: Estimate) -> bool:
    low, high = alone.interval or (0, 0)
    return high - low >= UNCLEAR_DAYS or bool(alone.disturbances)


def _too_few(evidence: Evidence) -> Estimate:
    return Estimate(reason="fever" if evidence.fever.any() else TOO_FEW)


def _conclude(cycle: CycleView, evidence: Evidence, fit: Fit, prior: np.ndarray) -> Estimate:
    days, measured = len(cycle.nights), np.flatnonzero(evidence.weight) + 1
    [outcomes] = evidence.outcomes(fit, prior[None], priors.ANOVULATORY_SHARE)
    if not cycle.closed and outcomes[1 : max(days - RISE_SHOWS_DAYS, 1)].sum() < CLEAR_SHIFT:
        return Estimate(reason="no clear shift yet")

    chances = outcomes[1:] / outcomes[1:].sum()
    day, rival_day = _rises(chances)
    is_anovulatory = outcomes[0] >= ANOVULATORY_CHANCE
    sizes = fitted_level(evidence, fit, prior, None if is_anovulatory else day).sizes
    sizes = replace(sizes, p_anovulatory=round(float(outcomes[0]), 3))
    if is_anovulatory:
        late = np.count_nonzero(measured > days - LATE_DAYS)
        if min(late, len(measured) - late) < MIN_LATE_NIGHTS:
            return _too_few(evidence)
        if any(_may_hide_a_rise(each) for each in sizes.disturbances):
            return replace(sizes, reason="the only rise may be a sensor step", p_anovulatory=None)
        return replace(sizes, reason="no sustained rise")
    before = np.count_nonzero(measured <= day + 1)
    if min(before, len(measured) - before) < MIN_NIGHTS_EACH_SIDE:
        return _too_few(evidence)
    if (sizes.shift_celsius or 0) < MIN_SHIFT_CELSIUS:  # the day would come from the calendar
        return Estimate(reason="no clear shift")
    low, _, high = priors.days_at(chances, INTERVAL_SHARES)
    listed = DAYS[chances >= LISTED_CHANCE].tolist()
    return replace(
        sizes,
        day=day,
        rival_day=rival_day,
        interval=(min(low, day), max(high, day)),
        chances=tuple((each, round(float(chances[each - 1]), 3)) for each in listed),
    )


def hindsight_prior(
    cycle: CycleView, calendar: np.ndarray = priors.ANY_WOMAN, luteal: np.ndarray = LUTEAL_LENGTH
) -> np.ndarray:
    """The odds of each day before any temperature, from her signs and the cycle's length."""
    days, prior = len(cycle.nights), calendar * sign_odds(cycle)[-1]
    if cycle.closed:
        return prior * by_luteal_days(luteal, days) * (days > DAYS)
    return prior * by_luteal_days(LUTEAL_LASTS, days)


def her_prior(cycle: CycleView) -> np.ndarray:
    """The hindsight prior with her own usual day and luteal length in place of any woman's."""
    history = cycle.history
    return hindsight_prior(cycle, priors.her_day(history), priors.her_luteal_length(history))


def _may_hide_a_rise(seen: SeenDisturbance) -> bool:
    return seen.kind is DisturbanceKind.SENSOR_STEP and seen.celsius >= MIN_SHIFT_CELSIUS


def _rises(chances: np.ndarray) -> tuple[int, int | None]:
    """The median day of the likeliest rise, and the day of a second one, if a trough parts them."""
    window = np.ones(2 * SAME_RISE_DAYS + 1)
    centre = np.argmax(blurred(chances, window) + chances) + 1
    near = np.abs(DAYS - centre) <= SAME_RISE_DAYS
    [day] = priors.days_at(chances * near, [0.5])
    others = chances * (np.abs(DAYS - day) >= SAME_RISE_DAYS)
    rival = int(np.argmax(others)) + 1
    trough = chances[min(day, rival) : max(day, rival) - 1].min(initial=1)
    is_plausible = blurred(others, window)[rival - 1] >= RIVAL_CHANCE
    return day, rival if is_plausible and trough < TROUGH_SHARE * others.max() else None


def fitted_level(evidence: Evidence, fit: Fit, prior: np.ndarray, day: int | None) -> FittedLevel:
    """The baseline, shift, noise and disturbance that go with that rise, or with none."""
    _, days, shapes, rivals = fit.likelihood.shape
    by_day = np.append(prior[: days - 1], prior[days - 1 :].sum())
    by_shape = np.append(np.zeros(shapes - 1), 1)
    if day:
        by_day = by_day * (np.abs(DAYS[:days] - min(day, days)) < SAME_RISE_DAYS)
        by_shape = np.append(evidence.rise.shape_share, 0)
    by_rise = np.outer(by_day, by_shape).ravel()
    rises = np.flatnonzero(by_rise)
    share = fit.likelihood.reshape(-1, rivals)[rises] * by_rise[rises, None]
    share /= share.sum()

    # Each is the size of a candidate times its chance.
    rise_sizes = (share * fit.level.rise_size[0, rises]).sum(axis=1)
    rival_sizes = (share * fit.level.rival_size[0, rises]).sum(axis=0)
    fitted = evidence.level_rises.heights[:, rises] @ rise_sizes
    fitted += evidence.rivals.level.heights @ rival_sizes.astype(np.float32)
    baseline = float(np.average(evidence.level.values - fitted, weights=evidence.level.weight))
    seen = _disturbances(share.sum(axis=0), rival_sizes / (share.sum(axis=0) + 1e-30))
    steps = [each for each in seen if each.kind is DisturbanceKind.SENSOR_STEP]
    flattening = -share.sum(axis=1) @ fit.amplitude.rise_size_alone[0, rises, 0]
    sizes = Estimate(
        baseline_celsius=round(baseline + sum(each.celsius * each.chance for each in steps), 3),
        shift_celsius=round(float(rise_sizes.sum()), 3),
        noise_celsius=round(float(evidence.level.noise[-1]), 3),
        flattening_celsius=round(float(flattening), 3) if evidence.amplitude.weight.any() else None,
        disturbances=seen,
    )
    return FittedLevel(sizes, baseline + fitted)


def _disturbances(chances: np.ndarray, celsius: np.ndarray) -> tuple[SeenDisturbance, ...]:
    if chances[1:].sum() < SEEN_CHANCE:
        return ()
    seen = seen_disturbance(chances, celsius)
    return (seen,) if seen.chance >= SEEN_CHANCE else ()
