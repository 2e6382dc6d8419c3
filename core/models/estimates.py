"""Run the estimators over a user's record, cycle by cycle."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.cycles import Cycle
from core.entries import EntryKind
from core.models.bayesian.model import Bayesian
from core.models.interface import CycleView, Estimate, Estimator, PastCycle
from core.models.rules import Calendar, LastCycle, ThreeOverSix
from core.record import Record
from core.types import Source

BAYESIAN = Bayesian()
ESTIMATORS: tuple[Estimator, ...] = (BAYESIAN, ThreeOverSix(), LastCycle(), Calendar())
RECOMMENDED = BAYESIAN.name
# Raise it with any change to the signal, an estimator or a suggestion: stores then compute their caches again.
VERSION = "2"


@dataclass(frozen=True)
class CycleEstimates:
    key: str  # a hash of all that they depend on
    forecast_key: str  # the same for its forecasts, which know nothing of fever marks or low spells
    source: Source  # the one with the most nights, which they were made from
    by_model: Mapping[str, Estimate]
    as_history: PastCycle

    @property
    def recommended(self) -> Estimate:
        return self.by_model[RECOMMENDED]


def digest(*parts: object) -> str:
    data = b"|".join(
        part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode() for part in parts
    )
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def cycle_views(record: Record, cycle: Cycle, earlier: Sequence[CycleEstimates]) -> list[CycleView]:
    """The cycle through each of her sources, most trusted first, with no reviewer's mark but its boundaries."""
    logged = [entry for entry in record.entries if entry.date in cycle]
    lh, illness, pregnancy = (
        tuple(cycle.day_of(entry.date) for entry in logged if entry.kind is kind)
        for kind in (EntryKind.LH_POSITIVE, EntryKind.ILLNESS, EntryKind.PREGNANCY_POSITIVE)
    )
    history = tuple(estimates.as_history for estimates in earlier)
    return [
        CycleView(
            record.user,
            nights.between(cycle.start, cycle.last_day),
            not cycle.open,
            history,
            lh,
            illness,
            pregnancy,
        )
        for nights in record.nights.values()
    ]


def estimate_cycles(record: Record, known: Sequence[CycleEstimates] = ()) -> list[CycleEstimates]:
    """One for each of the record's cycles. Those in `known` whose inputs have not changed are not made again."""
    by_key = {estimates.key: estimates for estimates in known}
    result: list[CycleEstimates] = []
    for cycle in record.cycles:
        views = cycle_views(record, cycle, result)
        view = max(views, key=lambda view: view.nights.count)
        seen = [
            part
            for each in views
            if each.nights.count
            for part in (each.nights.source, each.nights.level, each.nights.hourly)
        ]
        past = result[-1].forecast_key if result else record.user
        forecast_key = digest(
            VERSION, past, cycle, view.lh_days, view.illness_days, view.pregnancy_test_days, *seen
        )
        hidden = tuple(
            days
            for days in (*record.fevers, *record.faulty(view.nights.source))
            if cycle.overlaps(days)
        )
        key = digest(forecast_key, hidden)
        if key not in by_key:
            marked = replace(view, nights=view.nights.without(hidden))
            by_model = {estimator.name: estimator.estimate(marked) for estimator in ESTIMATORS}
            past_cycle = _as_history(
                view, BAYESIAN.estimate(view) if hidden else by_model[RECOMMENDED]
            )
            by_key[key] = CycleEstimates(
                key, forecast_key, view.nights.source, by_model, past_cycle
            )
        result.append(by_key[key])
    return result


def _as_history(view: CycleView, estimate: Estimate) -> PastCycle:
    sizes = (estimate.baseline_celsius, estimate.shift_celsius, estimate.noise_celsius)
    return PastCycle(
        len(view.nights), estimate.day, estimate.p_anovulatory, view.nights.source, *sizes
    )
