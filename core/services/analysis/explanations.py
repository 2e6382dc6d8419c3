"""Why a model said what one of a cycle's lanes shows."""

from dataclasses import replace

from core.models.estimates import with_marks
from core.models.explanation.explain import Explanation, explain
from core.models.explanation.questions import EstimateQuestion, ForecastQuestion
from core.models.explanation.withholding import as_of
from core.models.forecast import Thresholds
from core.models.interface import CycleView, Estimator
from core.models.reasons import why_fertile
from core.review.analysis import Analysis
from core.review.heeding import heed_reviewers
from core.services.analysis.cache import cached
from core.services.analysis.forecasts import (
    forecasts_as_made,
    today_of,
    views_for_forecast,
)
from core.services.analysis.users import readings_of
from core.services.models.versions import active_ensemble
from core.settings import MAX_USABLE_DAYS
from core.store.database import Store
from core.types import Refusal


class Unexplained(Refusal):
    """No model gave the answer that is asked about."""


def explain_forecast(
    store: Store, analysis: Analysis, index: int, name: str, morning: int
) -> Explanation:
    """Why a model forecast what it did on one morning of the cycle at this index."""
    ensemble, reviewed = active_ensemble(store), analysis.cycles[index]
    if name not in ensemble.models:
        raise Unexplained("There is no such model. Choose another.")
    if not 1 <= morning <= reviewed.cycle.days:
        raise Unexplained(f"This cycle has no day {morning}.")
    if morning > MAX_USABLE_DAYS:
        raise Unexplained(f"No model is asked after day {MAX_USABLE_DAYS}: days count as fertile.")

    def make() -> Explanation:
        views = _views(store, analysis, index)
        measured = [view for view in views if view.nights.count] or views
        so_far = [as_of(view, morning) for view in measured]
        fullest = max(so_far, key=lambda view: view.nights.count)
        thresholds = ensemble.metadata.thresholds.get(name, Thresholds())
        return explain(ForecastQuestion(ensemble.by_name()[name], fullest, thresholds))

    inputs = (reviewed.results.estimates.forecast_key, ensemble.version)
    return cached(store, ("explanation", inputs, name, morning), make)


def explain_estimate(store: Store, analysis: Analysis, index: int, name: str) -> Explanation:
    """Why a model put ovulation where it did in the cycle at this index."""
    model, record = active_ensemble(store).by_name().get(name), analysis.record
    if not isinstance(model, Estimator):
        raise Unexplained("There is no such estimate. Choose another.")
    cycle, estimates = analysis.cycles[index].cycle, analysis.results[index].estimates

    def make() -> Explanation:
        views = _views(store, analysis, index)
        [view] = [each for each in views if each.nights.source is estimates.source]
        marked = replace(with_marks(record, cycle, view), grid=None)
        return explain(EstimateQuestion(model, marked, cycle, view))

    return cached(store, ("explanation", estimates.key, name), make)


def overruling(store: Store, analysis: Analysis, index: int, name: str, morning: int) -> str:
    """Why a decision or a test changes this model's answer for today; empty if none does."""
    today = today_of(analysis.record.user, store.now())
    if analysis.cycles[index].cycle.date_of(morning) < today:
        return ""
    [made] = forecasts_as_made(store, analysis, [index], active_ensemble(store))
    heeded = heed_reviewers(made, analysis.cycles[index], today)
    own, shown = made[name][morning - 1], heeded[name][morning - 1]
    return "" if own.tobytes() == shown.tobytes() else why_fertile(shown)


def _views(store: Store, analysis: Analysis, index: int) -> list[CycleView]:
    cycle = analysis.cycles[index].cycle
    readings = readings_of(store, analysis.record.user, (cycle.start, cycle.last_day))
    return views_for_forecast(analysis, index, readings)
