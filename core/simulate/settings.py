"""What can be varied. Each user draws her own value evenly from every range."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

Range = tuple[float, float]


class Cause(StrEnum):
    """What disturbs the temperature, short of a fever."""

    WARM_SPELL = "warm_spell"  # a slight cold, a warm holiday
    NEW_SENSOR = "new_sensor"
    DRIFT = "drift"
    LOOSE_SENSOR = "loose_sensor"
    ALCOHOL = "alcohol"
    NIGHT_SHIFTS = "night_shifts"
    JET_LAG = "jet_lag"
    WARM_BED = "warm_bed"  # held out: no model was trained or tuned on it


# How common each is, against the others.
CAUSES = {
    Cause.WARM_SPELL: 6,
    Cause.NEW_SENSOR: 4,
    Cause.DRIFT: 1,
    Cause.LOOSE_SENSOR: 3,
    Cause.ALCOHOL: 3,
    Cause.NIGHT_SHIFTS: 1.5,
    Cause.JET_LAG: 1.5,
}


@dataclass(frozen=True)
class Settings:
    """The ranges and rates from which simulated users are drawn."""

    last_date: dt.date = dt.date(2026, 6, 30)  # no record runs past it
    ended_within_days: int = 365  # how long before that a record may have stopped

    # Shares of users.
    thermometer_share: float = 0.1
    irregular_share: float = 0.15
    pregnant_share: float = 0.06
    lh_testing_share: float = 0.1
    monitor_share: float = 0.05
    mucus_share: float = 0.05
    ring_out_in_menses_share: float = 0.4
    no_demographics_share: float = 0.2

    # Chances for each cycle.
    error_rate: float = 0.12  # a late, early, missing or spurious menstruation entry
    anovulation_rate: float = 0.07  # three times this for irregular users
    short_luteal_rate: float = 0.04
    slow_rise_rate: float = 0.05
    dip_rate: float = 0.15  # 10 of 66 charts in Hilgers 1980
    fever_rate: float = 0.06
    fault_rate: float = 0.03
    partly_worn_rate: float = 0.05
    disturbance_rate: float = 0.15

    # Disturbances.
    causes: Mapping[Cause, float] = field(default_factory=CAUSES.copy)
    delay_rate: float = 0.3  # an illness or a journey before ovulation holds it up
    logged_share: float = 0.25
    warm_spell_celsius: Range = (0.15, 0.7)
    warm_night_celsius: Range = (0.2, 0.55)  # alcohol gave 0.36 in Danel 2001
    low_spell_celsius: Range = (0.15, 0.7)
    step_celsius: Range = (0.12, 0.55)
    upward_step_share: float = 0.65

    # The luteal shift. Days count from the midnight that begins the date of ovulation, or of
    # the next start.
    shift_celsius: Range = (0.18, 0.46)
    half_risen_days: Range = (1.3, 2.7)
    rise_days: Range = (1.5, 3.5)
    half_fallen_days: Range = (-2.0, 2.0)

    # Everything else in the curve.
    rhythm_celsius: Range = (0.28, 0.52)
    luteal_damping: Range = (
        0.1,
        0.45,
    )  # the share of the daily rhythm that the luteal phase takes away
    wander_celsius: Range = (0.02, 0.09)  # from night to night
    noise_celsius: Range = (0.12, 0.26)  # between 5-minute readings
    noise_memory: Range = (0.9, 0.97)  # their lag-1 autocorrelation
    thermometer_noise_celsius: Range = (0.04, 0.18)
    missed_share: Range = (0.0, 0.09)  # of the time, in gaps from an hour to some days
    skipped_sign_share: Range = (0.0, 0.3)  # of the days on which she would log a sign
