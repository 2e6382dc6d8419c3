"""The two questions that can be put to a model, through its interface alone, and its answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from core.cycles import Cycle
from core.models.estimates import heeding_drugs
from core.models.forecast import Thresholds, derive
from core.models.interface import CycleView, Estimate, Estimator, Model
from core.models.priors import DAYS
from core.models.reasons import Doubt, why_fertile
from core.settings import ANOVULATORY_CHANCE

NO_ANSWER = "no answer"  # the reason of a forecast that is all NaN


@dataclass(frozen=True)
class ModelAnswer:
    """What a model says of ovulation. With no `day`, `reason` says why."""

    day: int | None = None
    reason: str = ""
    interval: tuple[int, int] | None = None  # holds 80% of the chance
    rival_day: int | None = None
    p_anovulatory: float | None = None
    # Over DAYS, if she ovulates.
    chances: np.ndarray = field(default_factory=lambda: np.zeros(len(DAYS)))
    morning: np.ndarray | None = None  # a forecast's MORNING
    why_fertile: str = ""  # that morning; empty on a free day
    by_history: bool = False  # as in an Estimate

    @property
    def anovulatory(self) -> bool:
        """Whether the model takes the cycle to be anovulatory."""
        return (self.p_anovulatory or 0) >= ANOVULATORY_CHANCE


@dataclass(frozen=True)
class ForecastQuestion:
    """What did this model forecast on the last morning of `view`?"""

    model: Model
    view: CycleView
    thresholds: Thresholds

    def ask(self, views: Sequence[CycleView]) -> list[ModelAnswer]:
        """The answer for each of these versions of the cycle."""
        made = self.model.forecast(views)
        return [self.read(view, rows) for view, rows in zip(views, made, strict=True)]

    def read(self, view: CycleView, outcomes: np.ndarray) -> ModelAnswer:
        """The answer that the model's chances, as [mornings, OUTCOMES], give on the last one."""
        morning = derive(view, outcomes[None], [self.thresholds])[0, -1]
        why = why_fertile(morning, self.model.name)
        if not morning["day"]:
            has_failed = morning["doubt"] == Doubt.MODEL_FAILED
            reason = "model failed" if has_failed else NO_ANSWER
            return ModelAnswer(reason=reason, morning=morning, why_fertile=why)
        return ModelAnswer(
            int(morning["day"]),
            interval=(int(morning["low"]), int(morning["high"])),
            p_anovulatory=float(morning["p_none"]),
            chances=if_she_ovulates(outcomes)[-1],
            morning=morning,
            why_fertile=why,
        )


@dataclass(frozen=True)
class EstimateQuestion:
    """Where does this model put ovulation, with the whole of `view` before it?"""

    model: Estimator
    view: CycleView  # with reviewers' marks in it
    cycle: Cycle
    unmarked: CycleView  # as forecasts read it

    def ask(self, views: Sequence[CycleView]) -> list[ModelAnswer]:
        """The answer for each of these versions of the cycle."""
        estimates = (heeding_drugs(self.model.estimate(view), view, self.cycle) for view in views)
        return [_answer(estimate) for estimate in estimates]


ModelQuestion = ForecastQuestion | EstimateQuestion


def if_she_ovulates(outcomes: np.ndarray) -> np.ndarray:
    """A forecast as [mornings, DAYS], given that she ovulates. It is 0 where there is no answer."""
    chances = np.nan_to_num(outcomes[:, 1:]).clip(min=0)
    totals = chances.sum(axis=1, keepdims=True)
    return chances / np.where(totals > 0, totals, 1)


def _answer(estimate: Estimate) -> ModelAnswer:
    listed = dict(estimate.chances or [(estimate.day, 1.0)])
    return ModelAnswer(
        estimate.day,
        estimate.reason,
        estimate.interval,
        estimate.rival_day,
        estimate.p_anovulatory,
        np.array([listed.get(day, 0.0) for day in DAYS.tolist()]),
        by_history=estimate.by_history,
    )
