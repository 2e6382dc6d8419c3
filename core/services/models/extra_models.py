"""Models that are not installed, run beside the store's own for one scoring. Nothing is cached."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.models.conformance import check_model
from core.models.ensemble import Ensemble
from core.models.estimates import heeding_drugs, with_marks
from core.models.forecast import Forecasts
from core.models.interface import CycleView, Estimator, Model
from core.models.outside import Outside
from core.models.scoring import Case
from core.review.analysis import Analysis
from core.services.analysis.forecasts import views_for_forecast
from core.services.analysis.users import readings_of
from core.services.models.scorers import Scorers
from core.services.models.versions import shipped_ensemble
from core.store.database import Store
from core.types import Refusal


def checked_models(scorers: Scorers, models: Sequence[Model]) -> tuple[Model, ...]:
    """Wraps models as installed ones are. One that fails `check_model` is never scored."""
    checked: dict[str, Model] = {}
    for model in models:
        check_model(model)
        if scorers.get(model.name) or model.name in checked:
            raise Refusal(f"There is already a scorer named {model.name}. Rename the model.")
        checked[model.name] = Outside.around(model)
    return tuple(checked.values())


def with_extra_models(
    store: Store, analysis: Analysis, cases: Mapping[int, Case], models: Sequence[Model]
) -> dict[int, Case]:
    """One user's cases, by cycle index, with these models' forecasts and estimates added."""
    if not models:
        return dict(cases)
    readings = readings_of(store, analysis.record.user)
    views = [views_for_forecast(analysis, index, readings) for index in cases]
    shipped = shipped_ensemble()
    ensemble = _ExtraEnsemble(shipped.path, shipped.metadata, extra=tuple(models))
    result = {}
    forecast = ensemble.forecast(views)
    for (index, case), sources, made in zip(cases.items(), views, forecast, strict=True):
        mornings = np.vstack([case.forecasts.mornings, made.mornings])
        forecasts = Forecasts((*case.forecasts.models, *ensemble.models), mornings)
        cycle = analysis.cycles[index].cycle
        view = replace(max(sources, key=lambda each: each.nights.count), grid=None)
        marked = with_marks(analysis.record, cycle, view)
        estimates = {
            model.name: heeding_drugs(model.estimate(marked), view, cycle)
            for model in models
            if isinstance(model, Estimator)
        }
        result[index] = replace(
            case, estimates={**case.estimates, **estimates}, forecasts=forecasts
        )
    return result


@dataclass(frozen=True)
class _ExtraEnsemble(Ensemble):
    """Turns only the extra models' chances into mornings, by the rules that hold for all."""

    extra: tuple[Model, ...] = ()

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(model.name for model in self.extra)

    def outcomes(self, cycles: Sequence[CycleView]) -> list[np.ndarray]:
        made = [model.forecast(cycles) for model in self.extra]
        return [np.stack(rows) for rows in zip(*made, strict=True)]
