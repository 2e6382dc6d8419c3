"""The demo's patients who need attention today: one or two for each reason."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.entries import EntryKind as Kind
from core.goals import Goal
from core.simulate import Settings, SimulatedUser, Timing, simulate_user
from core.types import DAY

EARLIER = (Timing(28, 15), Timing(29, 16), Timing(27, 14), Timing(28, 15))
# Nothing that was not asked for comes between a patient and her reason.
PLAIN = Settings(
    ended_within_days=0,
    thermometer_share=0,
    lh_testing_share=0,
    monitor_share=0,
    mucus_share=0,
    error_rate=0,
    fever_rate=0,
    fault_rate=0,
    partly_worn_rate=0,
    missed_share=(0, 0.01),
    shift_celsius=(0.33, 0.42),
)


@dataclass(frozen=True)
class Logged:
    """An entry in a patient's present cycle, by cycle days."""

    day: int
    kind: Kind
    value: str = ""
    last_day: int | None = None


@dataclass(frozen=True)
class Patient:
    """A patient's present cycle, and the day of it that is today."""

    timing: Timing
    day: int
    goal: Goal
    tags: str = ""
    logged: Sequence[Logged] = ()
    silent_days: int = 0
    settings: Settings = PLAIN


USUAL, CONCEIVED = Timing(28, 15), Timing(150, 15, pregnant=True)
LH_TESTS = (*(Logged(day, Kind.LH_NEGATIVE) for day in (11, 12, 13)), Logged(14, Kind.LH_POSITIVE))
LETROZOLE = Logged(3, Kind.MEDICATION, "letrozole", 7)
TRIGGERED = (LETROZOLE, Logged(13, Kind.FOLLICLE, "19"), Logged(13, Kind.MEDICATION, "hcg_trigger"))
SUPPORTED = (*TRIGGERED, Logged(19, Kind.MEDICATION, "progestogen", 45))
POSITIVE = Logged(31, Kind.PREGNANCY_POSITIVE)
PILL = Logged(1, Kind.MEDICATION, "hormonal_contraception", 21)

# By user number.
PATIENTS = {
    49: Patient(CONCEIVED, 32, Goal.CONCEIVE, "ovulation induction", (*SUPPORTED, POSITIVE)),
    50: Patient(USUAL, 15, Goal.CONCEIVE, "first visit", LH_TESTS),
    51: Patient(CONCEIVED, 36, Goal.CONCEIVE),
    52: Patient(USUAL, 22, Goal.CONCEIVE, "PCOS;ovulation induction", (LETROZOLE, *LH_TESTS)),
    53: Patient(USUAL, 14, Goal.CONCEIVE, "ovulation induction", TRIGGERED),
    54: Patient(USUAL, 13, Goal.AVOID, settings=replace(PLAIN, mucus_share=1)),
    55: Patient(USUAL, 14, Goal.CONCEIVE, settings=replace(PLAIN, monitor_share=1)),
    56: Patient(Timing(120, 106), 96, Goal.OBSERVE, "PCOS"),
    57: Patient(USUAL, 9, Goal.CONCEIVE, "first visit", silent_days=5),
    58: Patient(Timing(75, 61), 66, Goal.CONCEIVE, "after the pill", (PILL,)),
    59: Patient(USUAL, 25, Goal.CONCEIVE, "", (Logged(22, Kind.PROGESTERONE, "14.2 ng/mL"),)),
}


def simulate_patient(number: int, seed: int, today: dt.date) -> SimulatedUser:
    """One of PATIENTS, with her record cut off today. Her `logged` entries are not in it."""
    patient = PATIENTS[number]
    timings = (*EARLIER, patient.timing, USUAL)
    start = today - (patient.day - 1) * DAY
    # How long a record runs is drawn, so a first run tells how far to move its end.
    trial = simulate_user(number, seed, patient.settings, timings, events=())
    last_date = patient.settings.last_date + (start - trial.truth.cycles[len(EARLIER)].start)
    settings = replace(patient.settings, last_date=last_date)
    whole = simulate_user(number, seed, settings, timings, events=())

    last = today - patient.silent_days * DAY
    present = replace(whole.truth.cycles[len(EARLIER)], last_day=last, open=True)
    entries = [each for each in whole.entries if each.kind is not Kind.PREGNANCY_POSITIVE]
    return SimulatedUser(
        whole.user,
        whole.readings.select(whole.readings.times < np.datetime64(last + DAY)),
        tuple(each for each in entries if each.date <= last),
        replace(whole.truth, cycles=(*whole.truth.cycles[: len(EARLIER)], present)),
    )


def entry_rows(patient: Patient, her: SimulatedUser) -> list[tuple]:
    """Her `logged` entries as rows of user_id, date, kind, value and end_date."""
    before_start = her.truth.cycles[-1].start - DAY
    return [
        (
            her.user.user_id,
            before_start + each.day * DAY,
            each.kind,
            each.value,
            before_start + each.last_day * DAY if each.last_day else None,
        )
        for each in patient.logged
    ]
