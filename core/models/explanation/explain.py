"""A model's answer, with all that goes to explain it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from core.models.ensemble import Combined
from core.models.explanation.questions import (
    EstimateQuestion,
    ForecastQuestion,
    ModelAnswer,
    ModelQuestion,
    if_she_ovulates,
)
from core.models.explanation.withholding import as_of, each_withheld, history_alone, without_nights
from core.models.explanation.workings import Workings, workings_of
from core.models.forecast import Thresholds
from core.models.networks.model import NetworkModel
from core.settings import MAX_USABLE_DAYS


@dataclass(frozen=True)
class Member:
    """One model of a pool, with its part in it."""

    name: str
    share: float  # the members' shares sum to 1
    answer: ModelAnswer


@dataclass(frozen=True)
class Explanation:
    """Why a model gave its answer. It holds nothing that the question's view does not."""

    question: ModelQuestion
    answer: ModelAnswer
    expected: ModelAnswer  # the model's forecast from her history alone
    beliefs: np.ndarray  # [mornings, DAYS]: its forecast on each morning, if she ovulates
    without: dict[str, ModelAnswer]  # by what was withheld
    workings: Workings
    attention: np.ndarray | None = None  # for each morning, of a Transformer
    members: tuple[Member, ...] = ()  # of a pool


def explain(question: ModelQuestion) -> Explanation:
    """The explanation of the model's answer to this question."""
    withheld = each_withheld(question.view)
    if isinstance(question, EstimateQuestion):
        answer, *changed = question.ask([question.view, *withheld.values()])
        expected, beliefs = _forecasts_before(question)
        without = dict(zip(withheld, changed, strict=True))
        workings = workings_of(question, answer)
        return Explanation(question, answer, expected, beliefs, without, workings)

    views = [question.view, history_alone(question.view), *withheld.values()]
    model = question.model
    members: tuple[Member, ...] = ()
    if isinstance(model, Combined):
        by_member = {member.name: member.forecast(views) for member in model.members}
        made, members = model.pool(by_member), _members(question, model, by_member)
    else:
        made = model.forecast(views)
    answer, expected, *changed = map(question.read, views, made)
    return Explanation(
        question,
        answer,
        expected,
        if_she_ovulates(made[0]),
        dict(zip(withheld, changed, strict=True)),
        workings_of(question, answer),
        _attention(question),
        members,
    )


def answer_without(question: ModelQuestion, nights: Collection[int]) -> ModelAnswer:
    """The model's answer if the nights up to these cycle days had not been recorded."""
    [answer] = question.ask([without_nights(question.view, nights)])
    return answer


def _forecasts_before(question: EstimateQuestion) -> tuple[ModelAnswer, np.ndarray]:
    """What the estimator forecast from her history alone, and then on each morning."""
    mornings = as_of(question.unmarked, min(len(question.view.nights), MAX_USABLE_DAYS))
    forecasting = ForecastQuestion(question.model, history_alone(mornings), Thresholds())
    first, each = question.model.forecast([forecasting.view, mornings])
    return forecasting.read(forecasting.view, first), if_she_ovulates(each)


def _members(
    question: ForecastQuestion, pool: Combined, made: dict[str, list[np.ndarray]]
) -> tuple[Member, ...]:
    shares = {name: pool.shares.get(name, 1) for name in made}
    total = sum(shares.values())
    # Each has thresholds of its own, so the pool's say nothing of whether it calls the day free.
    return tuple(
        Member(
            name, share / total, replace(question.read(question.view, made[name][0]), morning=None)
        )
        for name, share in shares.items()
    )


def _attention(question: ForecastQuestion) -> np.ndarray | None:
    if not isinstance(question.model, NetworkModel):
        return None
    from core.models.explanation.attention import attention

    return attention(question.model, question.view)
