"""One whole simulated user."""

import datetime as dt
from collections.abc import Iterator, Sequence

import numpy as np

from core.simulate import sensors
from core.simulate.body import add_fever, body_celsius, draw_fevers
from core.simulate.diary import diary
from core.simulate.disturbances import LifeEvent, draw_events, effects_of
from core.simulate.settings import Settings
from core.simulate.timings import draw_timings
from core.simulate.truth import Episode, SimulatedUser, Timing, TrueCycle, Truth, starts_of
from core.types import DAY, Progress, User, no_progress

DEFAULTS = Settings()


def simulate_users(
    count: int, seed: int, settings: Settings = DEFAULTS, progress: Progress = no_progress
) -> Iterator[SimulatedUser]:
    """So many users, numbered from 1."""
    for number in range(1, count + 1):
        progress("Simulating users", number, count)
        yield simulate_user(number, seed, settings)


def simulate_user(
    number: int,
    seed: int,
    settings: Settings = DEFAULTS,
    timings: Sequence[Timing] | None = None,
    events: Sequence[LifeEvent] | None = None,
) -> SimulatedUser:
    """One user, the same for the same arguments.

    Of given `timings`, the last is the open cycle and may be cut short. Given `events` stand in
    for the disturbances that she would have drawn.
    """
    rng = np.random.default_rng([seed, number])
    # Disturbances draw from a stream of their own, so the same user can be had with and without.
    life = np.random.default_rng([seed, number, 1])
    age = float(np.clip(rng.normal(32, 5.5), 18, 48).round())
    may_delay = not timings
    timings = timings or draw_timings(rng, settings, age)
    if events is None:
        events, timings = draw_events(life, settings, timings, may_delay)
    last = timings[-1]
    worn_days = last.length_days if last.pregnant else int(rng.integers(last.length_days)) + 1
    days = starts_of(timings)[-1] + worn_days
    first = (
        settings.last_date - (days - 1 + int(rng.integers(settings.ended_within_days + 1))) * DAY
    )
    cycles = _true_cycles(timings, first, days)

    def episode(kind: str, day: int, count: int) -> Episode:
        return Episode(kind, first + day * DAY, first + (min(day + count, days) - 1) * DAY)

    events = [event for event in events if event.first_day < days]
    disturbances = [episode(event.cause, event.first_day, event.days) for event in events]
    effects = effects_of(life, settings, events, days)
    body = body_celsius(rng, settings, timings, effects)
    fevers, faults = [], []
    for day, count in draw_fevers(rng, settings, timings):
        if day < days:
            add_fever(rng, body, day, count)
            fevers.append(episode("fever", day, count))

    midnight = np.datetime64(first, "s")
    if rng.random() < settings.thermometer_share:
        readings = sensors.thermometer_readings(rng, settings, body, effects, midnight)
    else:
        celsius = sensors.ring_celsius(rng, settings, timings, body, effects)
        for kind, day, count in sensors.draw_faults(rng, settings, timings):
            if day < days:
                sensors.add_fault(rng, celsius, kind, day, count)
                faults.append(episode(kind, day, count))
        readings = sensors.ring_readings(rng, celsius, midnight)

    entries, errors = diary(rng, settings, cycles, fevers, disturbances)
    user = _person(rng, settings, f"S{seed}-{number:05d}", age)
    truth = Truth(cycles, tuple(fevers), tuple(faults), errors, tuple(disturbances))
    return SimulatedUser(user, readings, entries, truth)


def _true_cycles(timings: Sequence[Timing], first: dt.date, days: int) -> tuple[TrueCycle, ...]:
    return tuple(
        TrueCycle(
            start=first + start * DAY,
            last_day=first + (min(start + timing.length_days, days) - 1) * DAY,
            ovulation_date=first + (start + timing.ovulation_day - 1) * DAY
            if timing.ovulation_day
            else None,
            pregnant=timing.pregnant,
            open=start + timing.length_days >= days,
        )
        for start, timing in zip(starts_of(timings), timings, strict=True)
    )


def _person(rng: np.random.Generator, settings: Settings, user_id: str, age: float) -> User:
    if rng.random() < settings.no_demographics_share:
        return User(user_id)
    height_cm = round(rng.normal(167, 6.5))
    weight_kg = round(rng.lognormal(np.log(23.5), 0.16) * (height_cm / 100) ** 2)
    known = [float(value) if rng.random() < 0.95 else None for value in (age, height_cm, weight_kg)]
    return User(user_id, age=known[0], height_cm=known[1], weight_kg=known[2])
