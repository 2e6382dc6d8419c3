"""Running the estimators over a user's record, cycle by cycle."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from core.cycles import Cycle
from core.entries import Entry, EntryKind
from core.models.interface import CycleView, Estimate, PastCycle, SeenDisturbance
from core.models.registry import BAYESIAN, estimators, versions_of
from core.models.treatment import WARMTH_LINGERS_DAYS, bears_on, warmed_dates
from core.record import Record
from core.signal.nights import Nights
from core.types import DAY, DisturbanceKind, Source

RECOMMENDED = BAYESIAN.name
RECOMMENDED_VERSION = f"{BAYESIAN.name} {BAYESIAN.version}"
# Raise it with any change to the signal or to a suggestion. Models have versions of their own.
SIGNAL_VERSION = "4"

# Models are scored against these, so no model reads them.
REFERENCES = (EntryKind.PROGESTERONE, EntryKind.FOLLICLE, EntryKind.OVULATION_SEEN)
# A drug explains a rise that begins under it, or this soon before it was logged.
DRUG_MARGIN_DAYS = 1
UNDER_PROGESTOGEN = "under progestogen"


@dataclass(frozen=True)
class CycleEstimates:
    """What every estimator says of one cycle."""

    key: str  # a hash of all that they depend on
    forecast_key: str  # the same for its forecasts, which know nothing of marks or sensor faults
    source: Source  # the one with the most nights, which they were made from
    by_model: Mapping[str, Estimate]
    as_history: PastCycle

    @property
    def recommended(self) -> Estimate:
        """The estimate that stands until a reviewer sets a day."""
        return self.by_model[RECOMMENDED]


def digest(*parts: object) -> str:
    """A short hash of arrays and of anything with a faithful `repr`."""
    data = b"|".join(
        part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode() for part in parts
    )
    return hashlib.blake2b(data, digest_size=8).hexdigest()


@cache
def analysis_version() -> str:
    """The version of all that a store caches but forecasts. When it changes, they are made anew."""
    return digest(SIGNAL_VERSION, versions_of(estimators()))


def cycle_views(record: Record, cycle: Cycle, earlier: Sequence[CycleEstimates]) -> list[CycleView]:
    """The cycle through each of her sources, most trusted first, with no reviewer's mark in it.

    Nights that a drug may have warmed are left out.
    """
    entries = tuple(
        entry for entry in record.entries if bears_on(entry, cycle) and entry.kind not in REFERENCES
    )
    history = tuple(estimates.as_history for estimates in earlier)
    return [
        CycleView(record.user, _in_cycle(nights, entries, cycle), not cycle.open, history, entries)
        for nights in record.nights.values()
    ]


def estimate_cycles(record: Record, known: Sequence[CycleEstimates] = ()) -> list[CycleEstimates]:
    """The estimates of each of her cycles. Those in `known` whose inputs still hold are reused."""
    by_key = {estimates.key: estimates for estimates in known}
    result: list[CycleEstimates] = []
    for cycle in record.cycles:
        views = cycle_views(record, cycle, result)
        view = max(views, key=lambda view: view.nights.count)
        source = view.nights.source
        past = result[-1].forecast_key if result else _person(record)
        forecast_key = digest(analysis_version(), past, cycle, view.entries, *_temperatures(views))
        left_out = [days for days in record.left_out(source) if cycle.overlaps(days)]
        steps = [step for step in record.sensor_steps(source) if step[0] in cycle]
        key = digest(forecast_key, left_out, steps)
        if key not in by_key:
            marked = with_marks(record, cycle, view) if left_out or steps else view
            by_model = {estimator.name: estimator.estimate(marked) for estimator in estimators()}
            unmarked = by_model[RECOMMENDED] if marked is view else BAYESIAN.estimate(view)
            by_model[RECOMMENDED] = _with_marked_steps(by_model[RECOMMENDED], cycle, steps)
            by_model = {name: heeding_drugs(each, view, cycle) for name, each in by_model.items()}
            as_history = _as_history(view, heeding_drugs(unmarked, view, cycle))
            by_key[key] = CycleEstimates(key, forecast_key, source, by_model, as_history)
        result.append(by_key[key])
    return result


def with_marks(record: Record, cycle: Cycle, view: CycleView) -> CycleView:
    """The view as estimators read it: marked days and faults left out, marked steps taken off."""
    corrected = record.corrected_nights(view.nights.source, since=cycle.start)
    return replace(view, nights=_in_cycle(corrected, view.entries, cycle))


def _in_cycle(nights: Nights, entries: Sequence[Entry], cycle: Cycle) -> Nights:
    return nights.between(cycle.start, cycle.last_day).without(warmed_dates(entries, cycle))


def _person(record: Record) -> tuple:
    user = record.user
    return user.key, user.user_id, user.age, user.height_cm, user.weight_kg


def _temperatures(views: Sequence[CycleView]) -> list[object]:
    measured = [view.nights for view in views if view.nights.count]
    return [part for each in measured for part in (each.source, each.level, each.hourly, each.jump)]


def _with_marked_steps(estimate: Estimate, cycle: Cycle, steps: Sequence[tuple]) -> Estimate:
    sizes = [(cycle.day_of(date), celsius) for date, celsius in steps]
    marked = [
        SeenDisturbance(DisturbanceKind.SENSOR_STEP, day, day, celsius, chance=1, marked=True)
        for day, celsius in sizes
    ]
    return replace(estimate, disturbances=(*marked, *estimate.disturbances))


def heeding_drugs(estimate: Estimate, view: CycleView, cycle: Cycle) -> Estimate:
    """Under a warming drug, a rise proves nothing, and neither does the lack of one."""
    warmed = warmed_dates(view.entries, cycle)
    # The last days of a course from the cycle before say nothing against this one.
    given = [
        (first, last) for first, last in warmed if last > cycle.start + WARMTH_LINGERS_DAYS * DAY
    ]
    if not given:
        return estimate
    if estimate.day:
        date = cycle.date_of(estimate.day)
        if not any(first - DRUG_MARGIN_DAYS * DAY <= date <= last for first, last in given):
            return estimate
    return Estimate(reason=UNDER_PROGESTOGEN)


def _as_history(view: CycleView, estimate: Estimate) -> PastCycle:
    return PastCycle(
        len(view.nights),
        estimate.day,
        estimate.p_anovulatory,
        view.nights.source,
        estimate.baseline_celsius,
        estimate.shift_celsius,
        estimate.noise_celsius,
        estimate.flattening_celsius,
    )
