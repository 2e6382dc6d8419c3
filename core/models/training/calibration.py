"""Setting the combination's shares and every model's thresholds, on users held out from fitting."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.models.ensemble import POOLED, Ensemble
from core.models.forecast import Thresholds, chance_for_avoid, chance_for_conceive
from core.models.registry import NETWORKS
from core.models.scoring import fertile_days
from core.models.training.examples import Example

WRONGLY_FREE_SHARE = 0.0032  # of free days, disturbed cycles included
NAMED_RIGHT_SHARE = 0.85
AVOID_CHOICES = np.arange(0, 51) / 1000
CONCEIVE_CHOICES = np.arange(50, 96) / 100
# Held-out users resemble the fitted ones, which favours the networks. On unfamiliar data they all
# fail alike, so together they count as much as the Bayesian model.
EVEN_SHARE = 0.5


def labelled_mornings(
    ensemble: Ensemble, users: Iterable[Sequence[Example]]
) -> tuple[np.ndarray, np.ndarray]:
    """The mornings of their ovulatory cycles as [models, days], and which days were fertile."""
    mornings, fertile = [], []
    for examples in users:
        ovulatory = [each for each in examples if each.ovulation_day]
        mornings += [each.mornings for each in ensemble.forecast([e.views for e in ovulatory])]
        fertile += [fertile_days(each.ovulation_day, len(each.view.nights)) for each in ovulatory]
    return np.concatenate(mornings, axis=1), np.concatenate(fertile)


def choose_shares(
    mornings: np.ndarray, fertile: np.ndarray, models: Sequence[str]
) -> dict[str, float]:
    """Each member's share: halfway between the least-squares mix and the even one."""
    from scipy.optimize import nnls

    pooled = [name for name in POOLED if name in models]
    is_network = np.isin(pooled, NETWORKS)
    even = np.where(is_network, EVEN_SHARE / is_network.sum(), 1 - EVEN_SHARE)
    members = [models.index(name) for name in pooled]
    chances = np.nan_to_num(mornings["p_fertile"][members].astype(float))
    best = nnls(chances.T, fertile)[0] + 1e-9
    shares = (best / best.sum() + even) / 2
    return dict(zip(pooled, shares.round(3).tolist(), strict=True))


def choose_thresholds(mornings: np.ndarray, fertile: np.ndarray) -> Thresholds:
    """One model's boldest thresholds that meet the aims, with one error more than was seen."""
    watched = mornings["watched"]
    return Thresholds(
        avoid=_avoid_threshold(mornings[~watched], fertile[~watched]),
        conceive=_conceive_threshold(mornings, fertile),
        avoid_watched=_avoid_threshold(mornings[watched], fertile[watched]),
    )


def _avoid_threshold(mornings: np.ndarray, fertile: np.ndarray) -> float:
    free = chance_for_avoid(mornings) < AVOID_CHOICES[:, None]
    safe = (free & fertile).sum(axis=1) + 1 <= WRONGLY_FREE_SHARE * free.sum(axis=1)
    return float(AVOID_CHOICES[safe].max(initial=0))


def _conceive_threshold(mornings: np.ndarray, fertile: np.ndarray) -> float:
    named = chance_for_conceive(mornings) >= CONCEIVE_CHOICES[:, None]
    right = (named & fertile).sum(axis=1) / (named.sum(axis=1) + 1)
    # A model that cannot meet the aim still names its best days.
    return float(CONCEIVE_CHOICES[right >= min(NAMED_RIGHT_SHARE, right.max())].min())
