"""How well estimates and forecasts agree with known ovulation days.

Each cycle becomes a tally of sums, so memory stays the same however many are scored.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.models.agreement.resampling import (
    MaybeNumber,
    Measure,
    ResampledSums,
    Resampler,
    ratio,
    with_interval,
)
from core.models.agreement.tallies import (
    CALIBRATION_BINS,
    LEADS,
    Case,
    Tally,
    fertile_days,
    tally,
    total,
)
from core.settings import FERTILE_DAYS_BEFORE

__all__ = ["LEADS", "Case", "Evaluation", "GroupScores", "Measure", "Ranking", "fertile_days"]

SPECIFICITY = 0.92  # where sensitivity is read off, as in Yu 2022 (PMC9375297)
RESAMPLES = 200
EVERYONE = "all"
# Each group of cycles, by the fewest earlier cycles that one of them has.
HISTORY_GROUPS = {"no-history": 0, "short-history": 1, "long-history": 3}
# For each measure that models are ranked by: the share of the work that a model must have done
# to be ranked, since one that skips the hard cases would win by doing so.
RANKED_BY = {"brier": ("answered", 0.95), "error_days": ("dated", 0.7)}

_WINDOW_OPENS = LEADS.tolist().index(-FERTILE_DAYS_BEFORE)
_CURVE_DECIMALS = 5


@dataclass(frozen=True)
class Ranking:
    """The best model by one measure, and how far each of the others is behind it."""

    best: str
    behind: dict[str, Measure]  # paired differences on the same resamples, nearest first


@dataclass(frozen=True)
class GroupScores:
    """Every model's scores over one group of cycles."""

    users: int
    cycles: int  # the ovulatory ones
    anovulatory_cycles: int
    measures: dict[str, dict[str, Measure]]  # by model, then by name: see `measures`
    curves: dict[str, dict[str, list[MaybeNumber]]]  # by model, then by name: see `_curves`
    rankings: dict[str, Ranking]  # by the measures of RANKED_BY


class Evaluation:
    """Adds up models' scores, one user at a time, overall and in groups of cycles."""

    def __init__(self, models: Sequence[str], unranked: Sequence[str] = ()) -> None:
        self.models = models
        self._unranked = unranked
        self._resampler = Resampler(RESAMPLES)
        self._sums: dict[str, ResampledSums] = defaultdict(ResampledSums)

    def add(self, cases: Sequence[Case], regular: bool | None = None) -> list[Tally]:
        """Takes one user's cycles, and returns the tally of each."""
        weights = self._resampler.next_weights()
        tallies = [tally(case, self.models) for case in cases]
        groups: dict[str, list[Tally]] = defaultdict(list)
        for case, counted in zip(cases, tallies, strict=True):
            for group in _groups_of(case, regular):
                groups[group].append(counted)
        for group, members in groups.items():
            self._sums[group].add(weights, total(members))
        return tallies

    def result(self) -> dict[str, GroupScores]:
        """The scores of each group that has any cycles."""
        return {group: self._scores(each.sums(), each.users) for group, each in self._sums.items()}

    def changes_from(self, other: "Evaluation") -> dict[str, dict[str, Measure]]:
        """By model and measure, this one minus another of the same models, users and order."""
        mine, theirs = (measures(each._sums[EVERYONE].sums()) for each in (self, other))
        differences = {name: mine[name] - theirs[name] for name in mine}
        return self._by_model(differences, self._sums[EVERYONE].users)

    def _scores(self, sums: Tally, users: int) -> GroupScores:
        measured = measures(sums)
        drawn = _curves({name: values[0] for name, values in sums.items()})
        curves = {
            model: {name: each[row].round(_CURVE_DECIMALS).tolist() for name, each in drawn.items()}
            for row, model in enumerate(self.models)
        }
        rankings = {name: self._ranking(measured, name, users) for name in RANKED_BY}
        return GroupScores(
            users=users,
            cycles=int(sums["ovulatory"][0, 0]),
            anovulatory_cycles=int(sums["anovulatory"][0, 0]),
            measures=self._by_model(measured, users),
            curves=curves,
            rankings={name: ranking for name, ranking in rankings.items() if ranking},
        )

    def _by_model(self, measured: Tally, users: int) -> dict[str, dict[str, Measure]]:
        return {
            model: {name: with_interval(values[:, row], users) for name, values in measured.items()}
            for row, model in enumerate(self.models)
        }

    def _ranking(self, measured: Tally, name: str, users: int) -> Ranking | None:
        coverage, least = RANKED_BY[name]
        errors = measured[name]  # [resamples, models]
        ranked = [
            row
            for row in np.argsort(errors[0])
            if measured[coverage][0, row] >= least and self.models[row] not in self._unranked
        ]
        if not ranked:
            return None
        best, *others = ranked
        behind = {
            self.models[row]: with_interval(errors[:, row] - errors[:, best], users)
            for row in others
        }
        return Ranking(self.models[best], behind)


def measures(sums: Tally) -> dict[str, np.ndarray]:
    """Every measure that the sums give, with NaN where there was nothing to measure."""
    answered = (sums["fertile_by_chance"] + sums["other_by_chance"]).sum(axis=-1)
    error_by_lead = ratio(sums["error_by_lead"], sums["mornings_by_lead"])
    return {
        "error_days": ratio(sums["estimate_error"], sums["dated"]),
        "bias_days": ratio(sums["estimate_lateness"], sums["dated"]),
        "dated": ratio(sums["dated"], sums["to_date"]),
        "anovulation_found": ratio(sums["anovulation_found"], sums["to_find"]),
        "false_anovulation": ratio(sums["false_anovulation"], sums["to_date"]),
        "answered": ratio(answered, sums["days"]),
        "error_ahead_days": error_by_lead[..., _WINDOW_OPENS],
        "sensitivity": _sensitivity(sums["fertile_by_chance"], sums["other_by_chance"]),
        "brier": ratio(sums["squared_error"], answered),
        "free": ratio(sums["free"], sums["days"]),
        "wrongly_free": ratio(sums["wrongly_free"], sums["free"]),
        "named_right": ratio(sums["named_right"], sums["named"]),
        "cycles_hit": ratio(sums["cycles_hit"], sums["ovulatory"]),
    }


def _groups_of(case: Case, regular: bool | None) -> list[str]:
    reached = [name for name, fewest in HISTORY_GROUPS.items() if case.earlier_cycles >= fewest]
    groups = [EVERYONE, reached[-1]]
    if regular is not None:
        groups.append("regular" if regular else "irregular")
    return groups


def _curves(sums: Tally) -> dict[str, np.ndarray]:
    def by_decile(name: str) -> np.ndarray:
        return sums[name].reshape(len(sums[name]), CALIBRATION_BINS, -1).sum(axis=-1)

    fertile = by_decile("fertile_by_chance")
    days = fertile + by_decile("other_by_chance")
    free = sums["free_by_threshold"]
    return {
        "error_by_lead": ratio(sums["error_by_lead"], sums["mornings_by_lead"]),
        "conception_by_lead": ratio(
            sums["conception_by_lead"], sums["conception_mornings_by_lead"]
        ),
        "said": ratio(sums["chance_by_decile"], days),
        "observed": ratio(fertile, days),
        "days": days,
        "free": ratio(free, sums["days"][:, None]),
        "wrongly_free": ratio(sums["wrongly_free_by_threshold"], free),
    }


def _sensitivity(fertile: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Calls days fertile from the likeliest bin down, until SPECIFICITY allows no more alarms."""
    fertile, other = fertile[..., ::-1], other[..., ::-1]
    allowed = (1 - SPECIFICITY) * other.sum(axis=-1, keepdims=True)
    spent_before = np.cumsum(other, axis=-1) - other
    called = np.clip((allowed - spent_before) / np.maximum(other, np.finfo(float).eps), 0, 1)
    return ratio((called * fertile).sum(axis=-1), fertile.sum(axis=-1))
