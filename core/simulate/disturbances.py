"""Everyday life that moves the temperature without ovulation: what happens, when, and its effect.

Sizes and lengths have wide ranges, since little has been published on them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.settings import READINGS_PER_DAY
from core.simulate.settings import Cause, Settings
from core.simulate.truth import Timing, starts_of

# The fewest and the most days that each lasts. A new sensor and a drift leave their change behind.
DAYS = {
    Cause.WARM_SPELL: (2, 10),
    Cause.NEW_SENSOR: (1, 1),
    Cause.DRIFT: (5, 20),
    Cause.LOOSE_SENSOR: (3, 12),
    Cause.ALCOHOL: (1, 4),
    Cause.NIGHT_SHIFTS: (2, 7),
    Cause.JET_LAG: (4, 9),
    Cause.WARM_BED: (4, 8),
}
CAN_DELAY_OVULATION = (Cause.WARM_SPELL, Cause.NIGHT_SHIFTS, Cause.JET_LAG)
DELAY_DAYS = (2, 10)
MISLEADING_SHARE = 0.5  # of them are put where they mislead most: just before her ovulation
MISLEADING_LEAD_DAYS = (2, 10)
MAX_SENSOR_ERROR_CELSIUS = 0.7  # steps and drifts turn back before they add up to more


@dataclass(frozen=True)
class LifeEvent:
    """One disturbance. Days count from 0, the first day of her record."""

    cause: Cause
    first_day: int
    days: int


@dataclass(frozen=True)
class EventEffects:
    """What the events do. The body's series are hourly, and the sensor's are for each reading."""

    body_celsius: np.ndarray
    clock_delay_hours: np.ndarray
    rhythm_share: np.ndarray  # of her usual amplitude
    sensor_celsius: np.ndarray
    sensor_gap: np.ndarray  # true while a ring is being changed or put right


def draw_event(rng: np.random.Generator, cause: Cause, rise_day: int) -> LifeEvent:
    """An event that starts to look like a rise on the given day: a loose sensor ends there."""
    fewest, most = DAYS[cause]
    days = int(rng.integers(fewest, most + 1))
    first_day = rise_day - days if cause is Cause.LOOSE_SENSOR else rise_day
    return LifeEvent(cause, max(first_day, 0), days + min(first_day, 0))


def draw_events(
    rng: np.random.Generator, settings: Settings, timings: Sequence[Timing], may_delay: bool
) -> tuple[list[LifeEvent], list[Timing]]:
    """Her events, and her cycles with the ovulations that an illness or a journey held up."""
    events, delayed = [], list(timings)
    weights = np.array(list(settings.causes.values()))
    for number, timing in enumerate(timings):
        if rng.random() >= settings.disturbance_rate:
            continue
        cause = list(settings.causes)[rng.choice(len(weights), p=weights / weights.sum())]
        day = int(rng.integers(timing.length_days))
        ovulation = timing.ovulation_day
        if ovulation and rng.random() < MISLEADING_SHARE:
            day = max(ovulation - int(rng.integers(*MISLEADING_LEAD_DAYS)), 1)
        events.append(draw_event(rng, cause, starts_of(delayed)[number] + day))
        holds_up = may_delay and cause in CAN_DELAY_OVULATION and rng.random() < settings.delay_rate
        if holds_up and ovulation and day < ovulation:
            wait = int(rng.integers(*DELAY_DAYS))
            length = timing.length_days + wait
            delayed[number] = replace(timing, length_days=length, ovulation_day=ovulation + wait)
    return events, delayed


def effects_of(
    rng: np.random.Generator, settings: Settings, events: Sequence[LifeEvent], days: int
) -> EventEffects:
    """The events' effects over a record of so many days."""
    hours, readings = days * 24 + 1, days * READINGS_PER_DAY
    effects = EventEffects(
        body_celsius=np.zeros(hours),
        clock_delay_hours=np.zeros(hours),
        rhythm_share=np.ones(hours),
        sensor_celsius=np.zeros(readings, np.float32),
        sensor_gap=np.zeros(readings, bool),
    )
    for event in events:
        since = np.arange(hours) / 24 - event.first_day
        match event.cause:
            case Cause.WARM_SPELL:
                _warm_spell(rng, settings, effects, since - rng.random(), event.days)
            case Cause.ALCOHOL | Cause.WARM_BED:
                _warm_nights(rng, settings, effects, since, event)
            case Cause.NIGHT_SHIFTS | Cause.JET_LAG:
                _shifted_clock(rng, effects, since, event)
            case Cause.NEW_SENSOR | Cause.DRIFT:
                _changed_sensor(rng, settings, effects, event)
            case Cause.LOOSE_SENSOR:
                _loose_sensor(rng, settings, effects, event)
    return effects


def _plateau(since: np.ndarray, days: float, up_days: float, down_days: float) -> np.ndarray:
    return np.clip(np.minimum(since / up_days, (days - since) / down_days), 0, 1)


def _warm_spell(
    rng: np.random.Generator,
    settings: Settings,
    effects: EventEffects,
    since: np.ndarray,
    days: int,
) -> None:
    """A slight cold or a warm holiday. It may come on as slowly as the luteal rise does."""
    up_days, down_days = np.minimum(rng.uniform(0.1, 2, 2), days / 2)
    share = _plateau(since, days, up_days, down_days)
    effects.body_celsius[:] += rng.uniform(*settings.warm_spell_celsius) * share
    effects.rhythm_share[:] *= 1 - max(rng.uniform(-0.5, 0.3), 0) * share


def _warm_nights(
    rng: np.random.Generator,
    settings: Settings,
    effects: EventEffects,
    since: np.ndarray,
    event: LifeEvent,
) -> None:
    """Alcohol warms the night and cools the day (Danel 2001). A warm bed leaves the day alone."""
    hours_from_night = np.abs((since * 24 - rng.uniform(1, 4.5) + 12) % 24 - 12)
    night = np.clip((rng.uniform(4, 7) - hours_from_night) / 2, 0, 1)
    cooling = max(rng.uniform(-0.1, 0.25), 0) if event.cause is Cause.ALCOHOL else 0
    change = rng.uniform(*settings.warm_night_celsius) * night - cooling * (1 - night)
    effects.body_celsius[:] += change * _plateau(since - 0.7, event.days, 0.1, 0.1)


def _shifted_clock(
    rng: np.random.Generator, effects: EventEffects, since: np.ndarray, event: LifeEvent
) -> None:
    if event.cause is Cause.JET_LAG:
        share = _plateau(since, event.days, 0.3, event.days)
        hours = rng.choice([-1, 1]) * rng.uniform(5, 10)
    else:
        share = _plateau(since - 0.5, event.days, *rng.uniform(0.05, 1, 2))
        hours = rng.uniform(5, 12)
    effects.clock_delay_hours[:] += hours * share
    effects.rhythm_share[:] *= 1 - rng.uniform(0, 0.4) * share
    effects.body_celsius[:] += max(rng.uniform(-0.1, 0.15), 0) * share


def _changed_sensor(
    rng: np.random.Generator, settings: Settings, effects: EventEffects, event: LifeEvent
) -> None:
    celsius = rng.uniform(*settings.step_celsius)
    rises = rng.random() < settings.upward_step_share
    if effects.sensor_celsius[-1] + celsius > MAX_SENSOR_ERROR_CELSIUS:
        rises = False
    elif effects.sensor_celsius[-1] - celsius < -MAX_SENSOR_ERROR_CELSIUS:
        rises = True
    since = np.arange(len(effects.sensor_celsius)) - _handled_at(rng, effects, event.first_day)
    readings = event.days * READINGS_PER_DAY if event.cause is Cause.DRIFT else 1
    effects.sensor_celsius[:] += (celsius if rises else -celsius) * np.clip(since / readings, 0, 1)


def _loose_sensor(
    rng: np.random.Generator, settings: Settings, effects: EventEffects, event: LifeEvent
) -> None:
    slipped = int((event.first_day + rng.random()) * READINGS_PER_DAY)
    put_right = _handled_at(rng, effects, event.first_day + event.days)
    low = effects.sensor_celsius[slipped:put_right]
    low -= rng.uniform(*settings.low_spell_celsius)
    low += rng.normal(0, max(rng.uniform(-0.1, 0.1), 0), len(low))


def _handled_at(rng: np.random.Generator, effects: EventEffects, day: int) -> int:
    """The reading at which she handles the sensor on that day. Often it is out for a while."""
    reading = int((day + rng.random()) * READINGS_PER_DAY)
    if rng.random() < 0.4:
        effects.sensor_gap[reading : reading + rng.integers(3, READINGS_PER_DAY // 4)] = True
    return reading
