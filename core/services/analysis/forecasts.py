"""Every model's forecasts for cycles, always current: from the cache where it has them, else made now."""

from collections.abc import Sequence
from dataclasses import replace

from core.models.ensemble import Ensemble
from core.models.estimates import cycle_views
from core.models.forecast import Forecasts
from core.models.interface import CycleView
from core.review.analysis import Analysis
from core.services.analysis.users import readings_of
from core.services.models.versions import active_ensemble
from core.signal.days import five_minute_grid
from core.store.caches import stored_forecasts
from core.store.database import Store
from core.types import Readings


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
) -> list[Forecasts]:
    """For the cycles at these indices, or for all of hers."""
    ensemble, user = ensemble or active_ensemble(store), analysis.record.user
    chosen = range(len(analysis.cycles)) if indices is None else indices
    keys = {index: analysis.cycles[index].results.estimates.forecast_key for index in chosen}
    stored = stored_forecasts(store, [user.key], ensemble.version)
    result = {
        index: Forecasts.from_bytes(stored[key]) for index, key in keys.items() if key in stored
    }
    if missing := sorted(keys.keys() - result.keys()):
        days = (
            analysis.cycles[missing[0]].cycle.start,
            analysis.cycles[missing[-1]].cycle.last_day,
        )
        readings = readings_of(store, user, days)
        result |= zip(
            missing,
            ensemble.forecast([views_for_forecast(analysis, i, readings) for i in missing]),
            strict=True,
        )
    return [result[index] for index in chosen]
