"""Making the cache of current patients' states, which the list for today reads."""

import datetime as dt
from collections.abc import Mapping, Sequence
from functools import partial

from core.models.estimates import analysis_version
from core.models.forecast import Forecasts
from core.record import Record
from core.review.analysis import Analysis
from core.review.today import RULES_VERSION, patient_state
from core.services.analysis.failures import Failed, Stage, attempt
from core.services.analysis.forecasts import today_of
from core.services.models.versions import active_ensemble
from core.store.database import Store
from core.store.today import CurrentPatient, Curve, StateRows, current_patients
from core.types import DAY, User

CURVE_DAYS = 42  # a cycle, and the end of the one before


def states_version(store: Store) -> str:
    """A text that changes with the rules and the models."""
    return f"{RULES_VERSION} {analysis_version()} {active_ensemble(store).version}"


def dates_by_zone(
    patients: Sequence[CurrentPatient], now: dt.datetime
) -> dict[str | None, dt.date]:
    """Today's date in each of these patients' time zones."""
    zones = {patient.timezone for patient in patients}
    return {zone: today_of(User("", timezone=zone), now) for zone in zones}


def is_outdated(patient: CurrentPatient, today: dt.date) -> bool:
    """Whether her state has to be made. After a failed analysis there is none to make."""
    return patient.valid_until < today if patient.valid_until else not patient.failed


def outdated_patients(store: Store) -> list[int]:
    """The keys of the current patients whose states have to be made, or tried again."""
    patients = current_patients(store.read(), states_version(store), store.today())
    dates = dates_by_zone(patients, store.now())
    return [each.key for each in patients if each.failed or is_outdated(each, dates[each.timezone])]


def state_of(analysis: Analysis, forecasts: Mapping[str, bytes], now: dt.datetime) -> StateRows:
    """Her state, given the packed forecasts by their keys. One that fails stops no other."""
    user = analysis.record.user
    state = attempt(Stage.ANALYSIS, partial(_state, analysis, forecasts, today_of(user, now)))
    return failed_state(user, now) if isinstance(state, Failed) else state


def failed_state(user: User, now: dt.datetime) -> StateRows:
    """What stands for a state that could not be made, until the next refresh tries again."""
    today = today_of(user, now)
    return StateRows(user.key, today, True, Curve(None, None, today, []), [])


def _state(analysis: Analysis, payloads: Mapping[str, bytes], today: dt.date) -> StateRows:
    record, forecasts, failed = analysis.record, None, False
    if analysis.cycles and analysis.cycles[0].cycle.start <= today:
        estimates = analysis.cycles[analysis.index(today)].results.estimates
        if payload := payloads.get(estimates.forecast_key):
            forecasts = Forecasts.from_bytes(payload)
        failed = forecasts is None
    state = patient_state(analysis, forecasts, today)
    first = today - (CURVE_DAYS - 1) * DAY
    by_source = [record.corrected_nights(source).between(first, today) for source in record.nights]
    nights = max(by_source, key=lambda each: each.count)
    ovulation_date = state.ovulation.date if state.ovulation else None
    curve = Curve(state.cycle_start, ovulation_date, first, nights.level.tolist())
    valid_until = today if failed else _valid_until(record, today)
    return StateRows(record.user.key, valid_until, failed, curve, state.schedule)


def _valid_until(record: Record, today: dt.date) -> dt.date:
    """The last day before anything that is dated ahead begins or ends."""
    if record.span and record.span[1] > today:
        return today
    ends = [entry.last_date for entry in record.entries if entry.end_date]
    return min((end for end in ends if end >= today), default=dt.date.max)
