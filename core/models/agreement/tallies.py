"""One cycle's estimates and forecasts as sums, which add up over cycles, users and resamples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.models.forecast import FERTILE, MORNING, Forecasts, chance_for_avoid
from core.models.interface import Estimate
from core.settings import MAX_USABLE_DAYS

LEADS = np.arange(-10, 7)  # days from ovulation to the morning of the forecast
CHANCE_BINS = 100
CALIBRATION_BINS = 10
# Along the trade between free and wrongly free days, a day is free under each of these chances.
TRADE_THRESHOLDS = np.array([0.001, 0.002, 0.003, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2])

# Each sum is [models] or [models, bins], behind an axis of resamples once users are added up.
Tally = dict[str, np.ndarray]


@dataclass(frozen=True)
class Case:
    """One cycle whose ovulation is known, with what the models said of it."""

    ovulation_day: int  # 0: anovulatory
    earlier_cycles: int
    estimates: Mapping[str, Estimate]
    forecasts: Forecasts


def fertile_days(ovulation_day: int, days: int) -> np.ndarray:
    """Which of a cycle's first days are fertile."""
    return FERTILE[:days, ovulation_day - 1]


def unanswered(days: int) -> np.ndarray:
    """Mornings on which nothing was said, and which therefore count as fertile."""
    mornings = np.zeros(days, MORNING)
    mornings["p_fertile"] = mornings["p_conception"] = np.nan
    mornings["fertile_avoid"] = True
    return mornings


def tally(case: Case, models: Sequence[str]) -> Tally:
    """The sums of one cycle. Forecasts are scored over all days of the ovulatory cycles."""
    forecasts = case.forecasts
    silence = unanswered(forecasts.mornings.shape[1])
    rows = [forecasts[model] if model in forecasts.models else silence for model in models]
    scored_days = MAX_USABLE_DAYS if case.ovulation_day else 0
    mornings = np.stack(rows)[:, :scored_days]
    by_model = [_estimate_sums(case.estimates.get(model), case.ovulation_day) for model in models]
    return {
        "ovulatory": np.full(len(models), case.ovulation_day > 0),
        "anovulatory": np.full(len(models), case.ovulation_day == 0),
        **{name: np.array([sums[name] for sums in by_model], float) for name in by_model[0]},
        **_chance_sums(mornings, case.ovulation_day),
        **_answer_sums(mornings, case.ovulation_day),
        **_lead_sums(mornings, case.ovulation_day),
    }


def total(tallies: Sequence[Tally]) -> Tally:
    """The sums of several cycles."""
    return {name: np.sum([each[name] for each in tallies], axis=0) for name in tallies[0]}


def _estimate_sums(estimate: Estimate | None, ovulation_day: int) -> dict[str, int]:
    to_date = estimate is not None and ovulation_day > 0
    to_find = estimate is not None and ovulation_day == 0
    day = estimate.day if estimate and to_date else None
    late_days = day - ovulation_day if day else 0
    said_anovulatory = estimate is not None and estimate.anovulatory
    return {
        "to_date": to_date,
        "dated": day is not None,
        "estimate_error": abs(late_days),
        "estimate_lateness": late_days,
        "false_anovulation": to_date and said_anovulatory,
        "to_find": to_find,
        "anovulation_found": to_find and said_anovulatory,
    }


def _chance_sums(mornings: np.ndarray, ovulation_day: int) -> Tally:
    models, days = mornings.shape
    fertile = fertile_days(ovulation_day, days)
    answered = np.isfinite(mornings["p_fertile"])
    chance = np.nan_to_num(mornings["p_fertile"].astype(float))
    bins = np.minimum(chance * CHANCE_BINS, CHANCE_BINS - 1).astype(int)
    deciles = bins * CALIBRATION_BINS // CHANCE_BINS
    return {
        "days": np.full(models, days),
        "squared_error": (answered * (chance - fertile) ** 2).sum(axis=1),
        "fertile_by_chance": _histograms(bins, answered & fertile, CHANCE_BINS),
        "other_by_chance": _histograms(bins, answered & ~fertile, CHANCE_BINS),
        "chance_by_decile": _histograms(deciles, chance, CALIBRATION_BINS),
    }


def _answer_sums(mornings: np.ndarray, ovulation_day: int) -> Tally:
    fertile = fertile_days(ovulation_day, mornings.shape[1])
    free = ~mornings["fertile_avoid"]
    named = mornings["fertile_conceive"]
    free_under = chance_for_avoid(mornings)[..., None] < TRADE_THRESHOLDS  # [models, days, bins]
    return {
        "free": free.sum(axis=1),
        "wrongly_free": (free & fertile).sum(axis=1),
        "named": named.sum(axis=1),
        "named_right": (named & fertile).sum(axis=1),
        "cycles_hit": (named & fertile).any(axis=1),
        "free_by_threshold": free_under.sum(axis=1),
        "wrongly_free_by_threshold": free_under[:, fertile].sum(axis=1),
    }


def _lead_sums(mornings: np.ndarray, ovulation_day: int) -> Tally:
    leads = np.arange(1, mornings.shape[1] + 1) - ovulation_day
    at_lead = (leads[:, None] == LEADS).astype(float)  # [days, leads]
    dated = mornings["day"] > 0
    error_days = np.abs(mornings["day"].astype(int) - ovulation_day)
    conception = mornings["p_conception"].astype(float)
    return {
        "error_by_lead": (dated * error_days) @ at_lead,
        "mornings_by_lead": dated @ at_lead,
        "conception_by_lead": np.nan_to_num(conception) @ at_lead,
        "conception_mornings_by_lead": np.isfinite(conception) @ at_lead,
    }


def _histograms(bins: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """One histogram for each row."""
    flat = bins + size * np.arange(len(bins))[:, None]
    return np.bincount(flat.ravel(), weights.ravel(), size * len(bins)).reshape(-1, size)
