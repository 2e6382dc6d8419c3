"""What a model read, and as much of what it did with that as can be known of its kind."""

from dataclasses import dataclass, field, replace

import numpy as np

from core.cycles import Cycle
from core.models.bayesian.estimate import fitted_level, her_prior, hindsight_prior
from core.models.bayesian.evidence import CARRY_OVER_CELSIUS, night_factors
from core.models.bayesian.fit import Evidence
from core.models.bayesian.model import Bayesian, morning_priors
from core.models.explanation.questions import EstimateQuestion, ModelAnswer, ModelQuestion
from core.models.fever import feverish
from core.models.interface import CycleView, Estimate
from core.models.networks.inputs import without
from core.models.networks.model import NetworkModel
from core.models.rules import (
    Calendar,
    LastCycle,
    Shift,
    Symptothermal,
    ThreeOverSix,
    bracketed,
    shift_in,
)
from core.models.treatment import warmed_dates
from core.settings import MAX_USABLE_DAYS
from core.types import DAY

NOTABLE_FACTOR = 0.85  # a reason that leaves more of a night's weight than this goes unnamed
SPIKE = "it stands out from both its neighbours"


@dataclass(frozen=True)
class Workings:
    """A model's nights, with a row for each cycle day. What its kind lacks is None."""

    celsius: np.ndarray | None = None  # the values that it was given; NaN where there is none
    weights: np.ndarray | None = None  # from 0 to 1
    reasons: dict[str, np.ndarray] = field(default_factory=dict)  # where each one holds
    fitted: np.ndarray | None = None  # in °C
    sizes: Estimate | None = None  # of that fit
    shift: Shift | None = None  # where a rule is met


def workings_of(question: ModelQuestion, answer: ModelAnswer) -> Workings:
    """The workings behind an answer. Of a pool or an outside model, only its input is known."""
    own = _own_workings(question, answer)
    if own.celsius is None:
        return own
    is_given = np.isfinite(own.celsius)
    reasons = {reason: holds & is_given for reason, holds in own.reasons.items()}
    is_missing = ~is_given
    for reason, holds in _kept_back(question).items():
        reasons[reason] = is_missing & holds
        is_missing = is_missing & ~holds
    return replace(own, reasons=reasons | {"too few trusted readings": is_missing})


def _kept_back(question: ModelQuestion) -> dict[str, np.ndarray]:
    """The days whose nights no model is given, by reason."""
    view = question.view
    days = np.arange(len(view.nights))
    so_far = Cycle(view.nights.first, view.nights.first + int(days[-1]) * DAY)
    warmed = np.zeros(len(days), bool)
    for first, last in warmed_dates(view.entries, so_far):
        warmed |= (days >= (first - so_far.start).days) & (days <= (last - so_far.start).days)
    reasons = {"a drug may have warmed it": warmed}
    if isinstance(question, EstimateQuestion):
        had_value = np.isfinite(question.unmarked.nights.level)
        reasons["marked by a reviewer, or a sensor fault"] = had_value & np.isnan(view.nights.level)
    return reasons


def _own_workings(question: ModelQuestion, answer: ModelAnswer) -> Workings:
    view = question.view
    match question.model:
        case Bayesian() if view.nights.count and len(view.nights) <= MAX_USABLE_DAYS:
            return _bayesian(view, answer, hindsight=isinstance(question, EstimateQuestion))
        case ThreeOverSix() | Symptothermal():
            skipped = bracketed(view)
            reasons = {"bracketed for illness, alcohol or poor sleep": skipped}
            return Workings(view.nights.night, 1.0 - skipped, reasons, shift=shift_in(view))
        case Calendar() | LastCycle():
            return Workings()
        case NetworkModel(config=config):
            fever = feverish(without(view, config.left_out))
            return Workings(view.nights.level, reasons={"given to it as fever": fever})
    return Workings(view.nights.level)


def _bayesian(view: CycleView, answer: ModelAnswer, hindsight: bool) -> Workings:
    evidence = Evidence(view, hindsight)
    factors = night_factors(view, evidence.fever, hindsight)
    factors[SPIKE] = evidence.level.spike_weight[1:]
    weights = evidence.weight * factors[SPIKE]
    # Of a night that is left out, only what leaves it out is named.
    notable = np.where(weights > 0, NOTABLE_FACTOR, 0)
    reasons = {reason: factor <= notable for reason, factor in factors.items()}
    if not weights.any() or not (answer.day or answer.anovulatory):
        return Workings(view.nights.level, weights, reasons)

    days = len(view.nights)
    if hindsight:
        prior = her_prior(view) if answer.by_history else hindsight_prior(view)
    else:
        prior = morning_priors(view)[-1]
    fit = evidence.fit(np.array([days]), np.arange(len(evidence.rivals.odds)))
    has_risen = has_ovulated(answer) and not answer.anovulatory
    level = fitted_level(evidence, fit, prior, answer.day if has_risen else None)
    fitted = level.celsius[1:].astype(float)
    fitted[: len(CARRY_OVER_CELSIUS)] += CARRY_OVER_CELSIUS[:days]
    return Workings(view.nights.level, weights, reasons, fitted, level.sizes)


def has_ovulated(answer: ModelAnswer) -> bool:
    """Whether the answer puts ovulation before its morning, as every estimate does."""
    return answer.morning is None or bool(answer.morning["p_over"] >= 0.5)
