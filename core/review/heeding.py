"""Today's answer heeds what reviewers decided about the cycle, and the clinic's tests.

Past mornings do not.
"""

import datetime as dt
from dataclasses import replace

import numpy as np

from core.models.forecast import CONCEPTION_CHANCES, Forecasts
from core.models.reasons import Doubt, Sign
from core.review.analysis import ReviewedCycle
from core.review.references import doubt_of_a_rise, sign_on
from core.review.verdicts import Verdict
from core.settings import FERTILE_DAYS_AFTER, FERTILE_DAYS_BEFORE, MAX_USABLE_DAYS
from core.types import Action, Decision, Flag

# A rise is told by the nights from two before ovulation to four after it (three over six).
RISE_DAYS_BEFORE, RISE_DAYS_AFTER = 2, 4

DOUBT_FOR_FLAG = {
    Flag.PREGNANT: Doubt.FLAGGED_AS_PREGNANT,
    Flag.HARDWARE_FAULT: Doubt.FLAGGED_AS_A_HARDWARE_FAULT,
    Flag.EXCLUDED: Doubt.EXCLUDED_BY_A_REVIEWER,
    Flag.ANOVULATORY: Doubt.FLAGGED_AS_ANOVULATORY,
}


def heed_reviewers(forecasts: Forecasts, reviewed: ReviewedCycle, today: dt.date) -> Forecasts:
    """Lays reviewers' decisions over every model's mornings from today on.

    They can make a morning count as fertile, and never make one free.
    """
    first_day = max(reviewed.cycle.day_of(today), 1)
    last_day = forecasts.mornings.shape[1]
    if first_day > last_day:
        return forecasts
    mornings = forecasts.mornings.copy()
    ruling = ruling_on_ovulation(reviewed.verdict)
    for day in range(first_day, last_day + 1):
        answers = mornings[:, day - 1]  # one for each model
        if doubt := _doubt(reviewed, ruling):
            _cast_doubt(answers, slice(None), doubt)
        else:
            forecast_days = answers["day"].tolist()
            is_marked = np.array([_is_rise_marked(reviewed, each, day) for each in forecast_days])
            # The recommended model's rise is hers, so its doubt is every model's.
            _cast_doubt(answers, is_marked | is_marked[0], Doubt.RISE_MARKED_AS_FEVER_OR_DISTURBED)
        if reviewed.follows_a_positive_test:
            is_free = answers["fertile_avoid"] == 0
            _cast_doubt(answers, is_free, Doubt.BLEEDING_AFTER_A_POSITIVE_TEST)
        if reviewed.references:
            _heed_references(answers, reviewed, day)
        if ruling and ruling.action is Action.SET_OVULATION and ruling.new_date:
            _hold_to_day(answers, reviewed.cycle.day_of(ruling.new_date), day)
    return replace(forecasts, mornings=mornings)


def ruling_on_ovulation(verdict: Verdict) -> Decision | None:
    """The decision that last set the ovulation day, cleared it, or flagged that there is none.

    An open cycle's verdicts lapse with each night's readings. One more night does not prove the
    reviewer wrong, so a lapsed ruling holds here until the cycle is approved without it.
    """
    if verdict.ovulation:
        return verdict.ovulation
    ruling = dating = None
    for decision in verdict.lapsed:
        if decision.action in (Action.SET_OVULATION, Action.CLEAR_OVULATION):
            ruling = dating = decision
        elif decision.action is Action.FLAG:
            ruling = decision
        elif decision.action is Action.UNFLAG:
            ruling = dating
        elif ruling and decision.basis != ruling.basis:
            ruling = dating = None
    return ruling


def _doubt(reviewed: ReviewedCycle, ruling: Decision | None) -> Doubt:
    for flag, doubt in DOUBT_FOR_FLAG.items():
        if flag in reviewed.verdict.flags:
            return doubt
    if ruling and ruling.action is Action.FLAG:
        return Doubt.FLAGGED_AS_ANOVULATORY
    if ruling and ruling.action is Action.CLEAR_OVULATION:
        return Doubt.OVULATION_DAY_CLEARED_BY_A_REVIEWER
    return Doubt.NONE


def _is_rise_marked(reviewed: ReviewedCycle, forecast_day: int, day: int) -> bool:
    """Forecasts see no marks, so the rise that a model goes by may be a marked one."""
    marks = [*reviewed.fevers, *((each.first, each.last) for each in reviewed.disturbances)]
    if not marks or not 0 < forecast_day <= day:
        return False
    rise_first = reviewed.cycle.date_of(forecast_day - RISE_DAYS_BEFORE)
    rise_last = reviewed.cycle.date_of(forecast_day + RISE_DAYS_AFTER)
    if any(first <= rise_last and rise_first <= last for first, last in marks):
        return True
    # The estimate is made without the marked days. The rise must still be there.
    estimated_day = reviewed.results.estimates.recommended.day
    return estimated_day is None or day <= estimated_day + FERTILE_DAYS_AFTER


def _cast_doubt(answers: np.ndarray, models: np.ndarray | slice, doubt: Doubt) -> None:
    answers["doubt"][models] = doubt
    answers["fertile_avoid"][models] = True
    for name in ("day", "low", "high"):
        answers[name][models] = 0
    if doubt is Doubt.FLAGGED_AS_PREGNANT:
        answers["fertile_conceive"][models] = False


def _heed_references(answers: np.ndarray, reviewed: ReviewedCycle, day: int) -> None:
    """No model reads scans or progesterone, so a false rise can free a day that they rule out."""
    cycle, references = reviewed.cycle, reviewed.references
    for forecast_day in set(answers["day"].tolist()) - {0}:
        if doubt := doubt_of_a_rise(cycle.date_of(forecast_day), references):
            _cast_doubt(answers, answers["day"] == forecast_day, doubt)
    if sign := sign_on(cycle.date_of(day), references):
        is_free = answers["fertile_avoid"] == 0
        answers["sign"][is_free] = sign
        answers["fertile_avoid"][is_free] = True


def _hold_to_day(answers: np.ndarray, ovulation_day: int, day: int) -> None:
    """Until its fertile window has passed, the reviewer's day replaces the models' own."""
    days_until = ovulation_day - day
    if days_until < -FERTILE_DAYS_AFTER:
        return
    answers["sign"] = Sign.REVIEWERS_DAY
    answers["fertile_avoid"] = True
    answers["p_fertile"] = days_until <= FERTILE_DAYS_BEFORE
    answers["p_over"] = days_until < 0
    answers["p_conception"] = CONCEPTION_CHANCES.get(days_until, 0)
    answers["fertile_conceive"] = days_until in CONCEPTION_CHANCES and days_until >= 0
    if ovulation_day <= MAX_USABLE_DAYS:  # a morning holds no later day
        answers["day"] = answers["low"] = answers["high"] = ovulation_day
