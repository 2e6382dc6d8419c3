"""What the models say of one user: today's forecast, and how each has done for her."""

import datetime as dt
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import numpy as np

from core.models.ensemble import COMBINED
from core.models.forecast import NOT_A_CONTRACEPTIVE
from core.models.networks.metadata import NETWORKS
from core.models.reasons import Doubt
from core.models.scoring import Case, measures, tally, total
from core.review.analysis import Analysis
from core.review.summary import in_question
from core.services.analysis.forecasts import forecasts_of
from core.services.models.references import Reference, labels
from core.services.models.scoring import cases_of
from core.services.models.versions import active_ensemble
from core.store.database import Store
from core.types import Flag


@dataclass(frozen=True)
class TodaysForecast:
    """The recommended forecast for one date. Its defaults are the answer when nothing is known of that date."""

    as_of: dt.date
    cycle_start: dt.date
    cycle_day: int
    model: str
    version: str
    training_note: str
    last_data: (
        dt.date | None
    )  # the last morning with a temperature, and the date of `ovulation_date`'s forecast
    warning: str = NOT_A_CONTRACEPTIVE
    cannot_tell: str = Doubt.NO_DATA_TODAY.reason
    fertile_avoid: bool = True
    fertile_conceive: bool = False
    p_fertile: float | None = None
    p_over: float | None = None
    p_conception: float | None = None
    ovulation_date: dt.date | None = None
    interval: tuple[dt.date, dt.date] | None = None


@dataclass(frozen=True)
class ModelRecord:
    model: str
    cycles: int = 0
    against: str = ""
    error_days: float | None = None  # of the day forecast on the first fertile morning
    brier: float | None = None
    free_share: float | None = None
    wrongly_free_days: int | None = None
    note: str = ""  # why it has no score


def current_forecast(
    store: Store, analysis: Analysis, today: dt.date | None = None
) -> TodaysForecast | None:
    """None if no cycle of hers has begun."""
    zone = analysis.record.user.timezone
    today = today or dt.datetime.now(ZoneInfo(zone) if zone else None).date()
    if not analysis.cycles or today < analysis.cycles[0].cycle.start:
        return None
    ensemble, index = active_ensemble(store), analysis.index(today)
    cycle = analysis.cycles[index].cycle
    mornings = forecasts_of(store, analysis, [index], ensemble)[0].recommended[
        : cycle.day_of(today)
    ]
    measured = [
        np.isfinite(nights.between(cycle.start, today).level)
        for nights in analysis.record.nights.values()
    ]
    last_day = min(int(np.flatnonzero(np.any(measured, axis=0)).max(initial=-1)) + 1, len(mornings))
    last_data = cycle.date_of(last_day) if last_day else None
    forecast = TodaysForecast(
        today,
        cycle.start,
        cycle.day_of(today),
        ensemble.recommended,
        ensemble.version,
        ensemble.training_note(),
        last_data,
    )
    if Flag.PREGNANT in analysis.cycles[index].verdict.flags:
        return replace(forecast, cannot_tell="this cycle is flagged as a pregnancy")
    last = mornings[last_day - 1]
    if last_day and last["day"] and last["p_none"] < 0.5:
        day, low, high = (cycle.date_of(int(last[name])) for name in ("day", "low", "high"))
        forecast = replace(forecast, ovulation_date=day, interval=(low, high))
    return _with_answer(forecast, last) if last_data == today else forecast


def model_records(store: Store, analysis: Analysis) -> list[ModelRecord]:
    """Over her ovulatory cycles whose starts are not in question: against a reviewer's day, else the algorithm's."""
    ensemble = active_ensemble(store)
    cases = {}
    for reference in Reference.REVIEWERS, Reference.ALGORITHM:
        known = {index: day for index, day in labels(analysis, reference, {}).items() if day}
        known = {
            index: day for index, day in known.items() if not in_question(analysis.cycles[index])
        }
        cases[reference] = (
            list(cases_of(store, analysis, known, ensemble).values()) if known else []
        )
    if not any(cases.values()):
        return []
    trained_on_her = (
        (COMBINED, *NETWORKS) if ensemble.metadata.saw(analysis.record.user.user_id) else ()
    )
    return [
        ModelRecord(model, note="not scored, since she was among those trained on")
        if model in trained_on_her
        else _record(
            model, {name: each for name, each in cases.items() if each and model in name.models}
        )
        for model in ensemble.models
    ]


def _with_answer(forecast: TodaysForecast, morning: np.ndarray) -> TodaysForecast:
    return replace(
        forecast,
        cannot_tell=Doubt(int(morning["doubt"])).reason,
        fertile_avoid=bool(morning["fertile_avoid"]),
        fertile_conceive=bool(morning["fertile_conceive"]),
        p_fertile=_known(morning["p_fertile"]),
        p_over=_known(morning["p_over"]),
        p_conception=_known(morning["p_conception"]),
    )


def _record(model: str, cases: dict[Reference, list[Case]]) -> ModelRecord:
    if not cases:
        return ModelRecord(model, note="scored only against days that a reviewer set")
    sums = total([tally(case, [model]) for each in cases.values() for case in each])
    measured = {name: _known(values[0]) for name, values in measures(sums).items()}
    return ModelRecord(
        model,
        int(sums["ovulatory"][0]),
        " and ".join(cases),
        measured["error_ahead_days"],
        measured["brier"],
        measured["free"],
        int(sums["wrongly_free"][0]),
    )


def _known(value: np.ndarray) -> float | None:
    return round(float(value), 3) if np.isfinite(value) else None
