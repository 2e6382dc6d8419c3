"""Every model's forecasts for cycles, always current: from the cache, or else made now."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from zoneinfo import ZoneInfo

from core.models.ensemble import Ensemble
from core.models.estimates import cycle_views
from core.models.forecast import Forecasts
from core.models.interface import CycleView
from core.models.treatment import warmed_dates
from core.review.analysis import Analysis, ReviewedCycle
from core.review.heeding import heed_reviewers
from core.services.analysis.failures import AnalysisFailed, Failed, Stage, attempt
from core.services.analysis.users import readings_of
from core.services.models.versions import active_ensemble
from core.signal.days import five_minute_grid
from core.store.caches import stored_forecasts
from core.store.database import Store
from core.types import Readings, User


@dataclass(frozen=True)
class Wanted:
    """Some cycles of one user, with readings that cover them if any are at hand."""

    analysis: Analysis
    indices: Sequence[int]
    readings: Sequence[Readings] | None = None

    @property
    def keys(self) -> dict[int, str]:
        """The key of each cycle's forecasts, by its index."""
        cycles = self.analysis.cycles
        return {index: cycles[index].results.estimates.forecast_key for index in self.indices}


def today_of(user: User, now: dt.datetime) -> dt.date:
    """The date at this moment in her time zone, or in the server's if hers is unknown."""
    zone = ZoneInfo(user.timezone) if user.timezone else None
    return now.astimezone(zone).date()


def views_for_forecast(
    analysis: Analysis, index: int, readings: Sequence[Readings]
) -> list[CycleView]:
    """One cycle through each of her sources. `readings` must cover it."""
    cycle = analysis.cycles[index].cycle
    earlier = [results.estimates for results in analysis.results[:index]]
    grids = {each.source: five_minute_grid(each, cycle.start, cycle.days) for each in readings}
    return [
        replace(view, grid=grids.get(view.nights.source))
        for view in cycle_views(analysis.record, cycle, earlier)
    ]


def forecasts_of(
    store: Store,
    analysis: Analysis,
    indices: Sequence[int] | None = None,
    ensemble: Ensemble | None = None,
    readings: Sequence[Readings] | None = None,
) -> list[Forecasts]:
    """The forecasts to show or export, for the cycles at these indices or for all of hers.

    Today's morning heeds what reviewers decided, and none names a day under a warming drug. Give
    `readings` that cover the cycles if they are at hand.
    """
    chosen = range(len(analysis.cycles)) if indices is None else indices
    made = forecasts_as_made(store, analysis, chosen, ensemble or active_ensemble(store), readings)
    today = today_of(analysis.record.user, store.now())
    cycles = [analysis.cycles[index] for index in chosen]
    return [
        heed_reviewers(_undated_under_drugs(forecasts, reviewed), reviewed, today)
        for reviewed, forecasts in zip(cycles, made, strict=True)
    ]


def forecasts_as_made(
    store: Store,
    analysis: Analysis,
    indices: Sequence[int],
    ensemble: Ensemble,
    readings: Sequence[Readings] | None = None,
) -> list[Forecasts]:
    """The models' own forecasts, for scoring. Raises AnalysisFailed if they cannot be made."""
    [made] = forecasts_of_each(store, [Wanted(analysis, indices, readings)], ensemble)
    if isinstance(made, Failed):
        raise AnalysisFailed(Stage.FORECAST, made.cause)
    return made


def forecasts_of_each(
    store: Store, wanted: Sequence[Wanted], ensemble: Ensemble
) -> Sequence[list[Forecasts] | Failed]:
    """The models' own forecasts for several users, which is far quicker than one at a time."""
    made = attempt(Stage.FORECAST, partial(_fetch_or_make, store, wanted, ensemble))
    if not isinstance(made, Failed):
        return made
    if len(wanted) == 1:
        return [made]
    return [forecasts_of_each(store, [hers], ensemble)[0] for hers in wanted]


def _undated_under_drugs(forecasts: Forecasts, reviewed: ReviewedCycle) -> Forecasts:
    """With her nights left out, a model names a day from her history alone, which dates nothing."""
    if not reviewed.is_warmed:
        return forecasts
    cycle, mornings = reviewed.cycle, forecasts.mornings.copy()
    for first, last in warmed_dates(reviewed.clinical, cycle):
        since = mornings[:, max(cycle.day_of(first), 1) - 1 :]
        is_warmed = (since["day"] >= cycle.day_of(first)) & (since["day"] <= cycle.day_of(last))
        for name in ("day", "low", "high"):
            since[name][is_warmed] = 0
    return replace(forecasts, mornings=mornings)


def _fetch_or_make(
    store: Store, wanted: Sequence[Wanted], ensemble: Ensemble
) -> list[list[Forecasts]]:
    user_keys = [hers.analysis.record.user.key for hers in wanted]
    stored = stored_forecasts(store, user_keys, ensemble.version)
    views: dict[str, list[CycleView]] = {}
    for hers in wanted:
        missing = {index: key for index, key in hers.keys.items() if key not in stored}
        views |= zip(missing.values(), _views(store, hers, list(missing)), strict=True)
    made = dict(zip(views, ensemble.forecast(list(views.values())), strict=True))
    return [
        [made.get(key) or Forecasts.from_bytes(stored[key]) for key in hers.keys.values()]
        for hers in wanted
    ]


def _views(store: Store, hers: Wanted, indices: Sequence[int]) -> list[list[CycleView]]:
    if not indices:
        return []
    analysis, readings = hers.analysis, hers.readings
    if readings is None:
        first, last = analysis.cycles[min(indices)].cycle, analysis.cycles[max(indices)].cycle
        readings = readings_of(store, analysis.record.user, (first.start, last.last_day))
    return [views_for_forecast(analysis, index, readings) for index in indices]
