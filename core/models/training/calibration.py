"""Setting the recommended forecaster's shares and every model's thresholds, on users held out from fitting."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.models.ensemble import MODELS, POOLED, Ensemble
from core.models.forecast import Thresholds, chance_for_avoid, chance_for_conceive
from core.models.networks.metadata import NETWORKS
from core.models.scoring import fertile_days
from core.models.training.examples import Example

# The aim is 0.5% on people and devices unlike those calibrated on, so this keeps a wide margin.
WRONGLY_FREE_SHARE = 0.002
NAMED_RIGHT_SHARE = 0.85
AVOID_CHOICES = np.arange(0, 51) / 1000
CONCEIVE_CHOICES = np.arange(50, 96) / 100
# Held-out users resemble the fitted ones, which favours the networks. On unfamiliar data the four fail alike, so
# together they count as much as the Bayesian model.
EVEN_SHARES = np.array([0.5 / len(NETWORKS) if name in NETWORKS else 0.5 for name in POOLED])


def labelled_mornings(
    ensemble: Ensemble, users: Iterable[Sequence[Example]]
) -> tuple[np.ndarray, np.ndarray]:
    """[MODELS, days] of MORNING over their ovulatory cycles, and which of those days were fertile."""
    mornings, fertile = [], []
    for examples in users:
        ovulatory = [each for each in examples if each.ovulation_day]
        for example, forecasts in zip(
            ovulatory, ensemble.forecast([each.views for each in ovulatory]), strict=True
        ):
            mornings.append(forecasts.mornings)
            fertile.append(fertile_days(example.ovulation_day, len(example.view.nights)))
    return np.concatenate(mornings, axis=1), np.concatenate(fertile)


def choose_shares(mornings: np.ndarray, fertile: np.ndarray) -> dict[str, float]:
    """Halfway between the least-squares mix and EVEN_SHARES."""
    from scipy.optimize import nnls

    chances = np.nan_to_num(
        mornings["p_fertile"][[MODELS.index(name) for name in POOLED]].astype(float)
    )
    best = nnls(chances.T, fertile)[0] + 1e-9
    return dict(zip(POOLED, ((best / best.sum() + EVEN_SHARES) / 2).round(3).tolist(), strict=True))


def choose_thresholds(mornings: np.ndarray, fertile: np.ndarray) -> Thresholds:
    """For one model: the boldest that meet the aims. One error is assumed unseen, so few days give cautious ones."""
    free = chance_for_avoid(mornings) < AVOID_CHOICES[:, None]
    safe = (free & fertile).sum(axis=1) + 1 <= WRONGLY_FREE_SHARE * free.sum(axis=1)
    named = chance_for_conceive(mornings) >= CONCEIVE_CHOICES[:, None]
    right = (named & fertile).sum(axis=1) / (named.sum(axis=1) + 1)
    good = right >= min(
        NAMED_RIGHT_SHARE, right.max()
    )  # a model that cannot meet the aim still names its best days
    return Thresholds(
        float(AVOID_CHOICES[safe].max(initial=0)), float(CONCEIVE_CHOICES[good].min())
    )
