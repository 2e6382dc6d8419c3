"""The answer for today on one user, as her page, her report and the API give it."""

import datetime as dt
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from core.cycles import DateRange
from core.models.forecast import NOT_A_CONTRACEPTIVE, Forecasts
from core.models.priors import LUTEAL_DAYS
from core.models.reasons import Doubt, why_fertile
from core.models.treatment import CONTRACEPTION
from core.review.analysis import Analysis, ReviewedCycle
from core.review.heeding import heed_reviewers, ruling_on_ovulation
from core.review.summary import counted_lengths, is_pregnancy, usual_luteal_days
from core.review.today import PatientState, Reason, patient_state
from core.review.today.ovulation import Ovulation, OvulationBasis
from core.review.today.situation import LATE_SURGE_DAYS
from core.review.today.spells import SpellCause, warmed_since_last_start
from core.services.analysis.forecasts import forecasts_as_made, today_of
from core.services.models.versions import active_ensemble
from core.settings import ANOVULATORY_CHANCE
from core.store.database import Store
from core.store.goals import goals_of
from core.types import DAY

CHANCE_DECIMALS = 3


@dataclass(frozen=True)
class TodaysForecast:
    """The recommended forecast for one date. With a `cannot_tell`, the chances are None."""

    as_of: dt.date
    cycle_start: dt.date
    cycle_day: int
    model: str
    version: str
    training_note: str
    last_data: dt.date | None  # the last morning with a temperature
    warning: str
    cannot_tell: str
    fertile_avoid: bool
    why_fertile: str  # empty on a free day
    fertile_conceive: bool
    p_fertile: float | None
    p_over: float | None
    p_conception: float | None
    ovulation_date: (
        dt.date | None
    )  # as a reviewer or a test dates it, or as forecast on `last_data`
    interval: DateRange | None
    expected_period: dt.date | None  # it may lie in the past


def state_today(store: Store, analysis: Analysis, today: dt.date | None = None) -> PatientState:
    """Her pregnancy or spell, and why she needs attention. She needs no cycle for it."""
    user = analysis.record.user
    today = today or today_of(user, store.now())
    made = None
    if analysis.cycles and analysis.cycles[0].cycle.start <= today:
        [made] = forecasts_as_made(store, analysis, [analysis.index(today)], active_ensemble(store))
    goal = goals_of(store.read(), [user.key])[user.key].goal
    return patient_state(analysis, made, today, goal)


def current_forecast(
    store: Store, analysis: Analysis, today: dt.date | None = None
) -> TodaysForecast | None:
    """Today's answer, or None if no cycle of hers has begun."""
    today = today or today_of(analysis.record.user, store.now())
    if not analysis.cycles or today < analysis.cycles[0].cycle.start:
        return None
    ensemble, index = active_ensemble(store), analysis.index(today)
    reviewed = analysis.cycles[index]
    cycle = reviewed.cycle
    [made] = forecasts_as_made(store, analysis, [index], ensemble)
    last_data = _last_data(analysis, (cycle.start, min(today, cycle.last_day)))
    known = _up_to(made, cycle.day_of(today), cycle.day_of(last_data) if last_data else None)
    morning = heed_reviewers(known, reviewed, today).recommended[-1]
    doubt = Doubt(int(morning["doubt"]))
    state = patient_state(analysis, made, today)
    ovulation_date, interval = _ovulation(reviewed, morning)
    is_dated = state.ovulation or ruling_on_ovulation(reviewed.verdict)
    if ovulation_date and not is_dated and _is_hidden_by_a_drug(analysis, ovulation_date, today):
        ovulation_date, interval = None, None
    if state.ovulation and _outweighs(state.ovulation, ovulation_date):
        ovulation_date = state.ovulation.date
        interval = ovulation_date, ovulation_date
    forecast = TodaysForecast(
        as_of=today,
        cycle_start=cycle.start,
        cycle_day=cycle.day_of(today),
        model=ensemble.recommended,
        version=ensemble.version,
        training_note=ensemble.training_note(),
        last_data=last_data,
        warning=NOT_A_CONTRACEPTIVE,
        cannot_tell=doubt.reason,
        fertile_avoid=bool(morning["fertile_avoid"]),
        why_fertile=why_fertile(morning),
        fertile_conceive=bool(morning["fertile_conceive"]),
        p_fertile=None if doubt else _known(morning["p_fertile"]),
        p_over=None if doubt else _known(morning["p_over"]),
        p_conception=None if doubt else _known(morning["p_conception"]),
        ovulation_date=ovulation_date,
        interval=interval,
        expected_period=_expected_period(analysis, reviewed, ovulation_date),
    )
    return _beyond_the_cycle(forecast, analysis, state)


def _beyond_the_cycle(
    forecast: TodaysForecast, analysis: Analysis, state: PatientState
) -> TodaysForecast:
    """In or after a pregnancy, or after the pill, her last start is nothing to count from."""
    pregnancy, spell = state.pregnancy, state.spell
    # In a long wait, the forecast stands for as long as it has a day of its own.
    has_undated_rise = bool(spell and spell.first_rise and not forecast.ovulation_date)
    if pregnancy and pregnancy.ongoing:
        if forecast.cannot_tell == Doubt.FLAGGED_AS_PREGNANT.reason:
            return forecast
        why = Doubt.A_POSITIVE_PREGNANCY_TEST.reason
        ovulation_date, expected = forecast.ovulation_date, None
    elif spell and (spell.cause is not SpellCause.LONG_WAIT or has_undated_rise or pregnancy):
        why, ovulation_date = spell.no_period, spell.first_rise
        expected = _period_after(analysis, ovulation_date) if ovulation_date else None
    elif pregnancy and forecast.cannot_tell == Doubt.FLAGGED_AS_PREGNANT.reason:
        why, ovulation_date, expected = "her pregnancy has ended", None, None
    else:
        return forecast
    return replace(
        forecast,
        cannot_tell=why,
        fertile_avoid=True,
        why_fertile=why,
        fertile_conceive=any(alert.reason is Reason.FERTILE_NOW for alert in state.alerts),
        p_fertile=None,
        p_over=None,
        p_conception=None,
        ovulation_date=ovulation_date,
        interval=forecast.interval if ovulation_date == forecast.ovulation_date else None,
        expected_period=expected,
    )


def _last_data(analysis: Analysis, dates: DateRange) -> dt.date | None:
    levels = [nights.between(*dates).level for nights in analysis.record.nights.values()]
    measured = np.flatnonzero(np.isfinite(levels).any(axis=0))
    return dates[0] + int(measured[-1]) * DAY if len(measured) else None


def _up_to(made: Forecasts, day: int, last_measured_day: int | None) -> Forecasts:
    """The mornings up to this day of the cycle, even if her record ends sooner.

    A morning with no temperature is never free, and keeps the ovulation day of the last with one.
    """
    mornings = np.zeros((len(made.models), day), made.mornings.dtype)
    on_record = made.mornings[:, :day]
    mornings[:, : on_record.shape[1]] = on_record
    if last_measured_day != day:
        today = mornings[:, -1]
        today["doubt"], today["fertile_avoid"] = Doubt.NO_DATA_TODAY, True
        for name in ("day", "low", "high", "p_none"):
            today[name] = mornings[name][:, last_measured_day - 1] if last_measured_day else 0
    return Forecasts(made.models, mornings)


def _ovulation(
    reviewed: ReviewedCycle, morning: np.ndarray
) -> tuple[dt.date | None, DateRange | None]:
    ruling = ruling_on_ovulation(reviewed.verdict)
    if ruling and ruling.new_date:
        return ruling.new_date, (ruling.new_date, ruling.new_date)
    if not morning["day"] or morning["p_none"] >= ANOVULATORY_CHANCE:
        return None, None
    day, low, high = (reviewed.cycle.date_of(int(morning[name])) for name in ("day", "low", "high"))
    return day, (low, high)


def _outweighs(ovulation: Ovulation, forecast_date: dt.date | None) -> bool:
    """Whether a scan, a trigger, or an LH surge long after the forecast's day dates it better."""
    if ovulation.basis is OvulationBasis.LH_TEST:
        return forecast_date is not None and (ovulation.date - forecast_date).days > LATE_SURGE_DAYS
    return ovulation.basis in (OvulationBasis.ULTRASOUND, OvulationBasis.TRIGGER)


def _is_hidden_by_a_drug(analysis: Analysis, date: dt.date, today: dt.date) -> bool:
    """Whether a drug that she has begun warms the nights that would bear this ovulation out."""
    warmed = warmed_since_last_start(analysis.record, max(date, today))
    return any(first <= today and date <= last for first, last in warmed)


def _expected_period(
    analysis: Analysis, reviewed: ReviewedCycle, ovulation_date: dt.date | None
) -> dt.date | None:
    """The day after her usual luteal phase or, with no ovulation day, after her usual cycle."""
    if is_pregnancy(reviewed) or CONTRACEPTION in reviewed.hormonal_drugs:
        return None
    if ovulation_date:
        return _period_after(analysis, ovulation_date)
    lengths = counted_lengths(analysis)
    return reviewed.cycle.start + round(median(lengths)) * DAY if lengths else None


def _period_after(analysis: Analysis, ovulation_date: dt.date) -> dt.date:
    luteal_days = usual_luteal_days(analysis) or LUTEAL_DAYS
    return ovulation_date + (round(luteal_days) + 1) * DAY


def _known(chance: np.ndarray) -> float | None:
    return round(float(chance), CHANCE_DECIMALS) if np.isfinite(chance) else None
