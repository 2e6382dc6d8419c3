"""What a worker makes of a batch of users: their results, forecasts and states, in one go."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from core.models.ensemble import Ensemble
from core.review.analysis import Analysis
from core.review.loading import StoredUser, analysis_from
from core.services.analysis.failures import Failed, Stage, attempt
from core.services.analysis.forecasts import views_for_forecast
from core.services.analysis.states import state_of
from core.store import caches
from core.store.caches import ForecastRow, Refreshed
from core.store.today import StateRows
from core.types import Readings


@dataclass(frozen=True)
class Forecasting:
    """Which forecasts are wanted of a batch, and what they are made from."""

    ensemble: Ensemble
    since: Mapping[int, dt.date]  # by user key, the start of the first cycle that is wanted
    readings: Mapping[int, Sequence[Readings]]  # from then on
    cached: Mapping[str, bytes]  # by forecast key
    states_at: dt.datetime | None  # None if no states are wanted


@dataclass(frozen=True)
class Batch:
    """Some users as the store held them at one moment, by key."""

    loaded: Mapping[int, StoredUser | Failed]
    forecasting: Forecasting | None = None


@dataclass
class Made:
    """The rows for the caches, and the failures by user key."""

    results: list[Refreshed] = field(default_factory=list)
    forecasts: list[ForecastRow] = field(default_factory=list)
    states: list[StateRows] = field(default_factory=list)
    failed_analyses: dict[int, Failed] = field(default_factory=dict)
    failed_forecasts: dict[int, Failed] = field(default_factory=dict)


def make(batch: Batch) -> Made:
    """Makes the results of the users who are pending, and whatever else the batch asks for."""
    made, analyses = Made(), []
    for key, stored in batch.loaded.items():
        analysis = attempt(Stage.ANALYSIS, partial(_analyse, stored, made))
        if isinstance(analysis, Failed):
            made.failed_analyses[key] = analysis
        else:
            analyses.append(analysis)
    if wanted := batch.forecasting:
        _add_forecasts(wanted, analyses, made)
        if wanted.states_at:
            payloads = {**wanted.cached} | {row.forecast_key: row.payload for row in made.forecasts}
            made.states = [state_of(each, payloads, wanted.states_at) for each in analyses]
    return made


def _analyse(stored: StoredUser | Failed, made: Made) -> Analysis | Failed:
    if isinstance(stored, Failed):
        return stored
    analysis = analysis_from(stored)
    if stored.change:
        made.results.append(caches.refreshed(analysis, stored.change))
    return analysis


def _add_forecasts(wanted: Forecasting, analyses: Sequence[Analysis], made: Made) -> None:
    """The networks are quickest on many users at once, so a group is split only if it fails."""
    rows = attempt(Stage.FORECAST, partial(_forecast, wanted, analyses))
    if not isinstance(rows, Failed):
        made.forecasts += rows
    elif len(analyses) == 1:
        made.failed_forecasts[analyses[0].record.user.key] = rows
    else:
        for analysis in analyses:
            _add_forecasts(wanted, [analysis], made)


def _forecast(wanted: Forecasting, analyses: Sequence[Analysis]) -> list[ForecastRow]:
    names, views = [], []
    for analysis in analyses:
        key = analysis.record.user.key
        for index, reviewed in enumerate(analysis.cycles):
            start, forecast_key = reviewed.cycle.start, reviewed.results.estimates.forecast_key
            if start >= wanted.since.get(key, dt.date.max) and forecast_key not in wanted.cached:
                names.append((key, start, forecast_key))
                views.append(views_for_forecast(analysis, index, wanted.readings[key]))
    return [
        ForecastRow(*name, wanted.ensemble.version, forecasts.to_bytes())
        for name, forecasts in zip(names, wanted.ensemble.forecast(views), strict=True)
    ]
