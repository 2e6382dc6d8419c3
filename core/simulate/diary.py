"""What a user logs, mistakes included."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from core.entries import Entry, EntryKind
from core.simulate.settings import Cause, Settings
from core.simulate.signs import signs
from core.simulate.truth import Episode, LoggingError, TrueCycle
from core.types import DAY, SuggestionKind

MISTAKES = ("late", "early", "missing", "spurious")
ROOM_FOR_MISTAKES_DAYS = 21  # in a shorter cycle, one mistake could run into the next period
MAX_SLIP_DAYS = 5
LOGGED_AS: dict[str, EntryKind] = {
    Cause.WARM_SPELL: EntryKind.ILLNESS,
    Cause.NEW_SENSOR: EntryKind.SENSOR_CHANGE,
    Cause.ALCOHOL: EntryKind.ALCOHOL,
    Cause.NIGHT_SHIFTS: EntryKind.POOR_SLEEP,
    Cause.JET_LAG: EntryKind.TRAVEL,
}


def diary(
    rng: np.random.Generator,
    settings: Settings,
    cycles: Sequence[TrueCycle],
    fevers: Sequence[Episode],
    disturbances: Sequence[Episode],
) -> tuple[tuple[Entry, ...], tuple[LoggingError, ...]]:
    """Her entries, and the mistakes among them."""
    errors = _mistakes(rng, settings, cycles)
    entries = {
        *_periods(rng, cycles, errors),
        *_markers(rng, cycles),
        *signs(rng, settings, cycles),
    }
    for fever in fevers:
        if rng.random() < 0.4:
            entries.update(
                _run(fever.first, (fever.last - fever.first).days + 1, EntryKind.ILLNESS)
            )
    for episode in disturbances:
        kind = LOGGED_AS.get(episode.kind)
        if kind and rng.random() < settings.logged_share:
            # Some log only its first day.
            days = rng.choice([1, (episode.last - episode.first).days + 1])
            entries.update(_run(episode.first, days, kind))
    recorded = (entry for entry in entries if cycles[0].start <= entry.date <= cycles[-1].last_day)
    return tuple(sorted(recorded)), errors


def _mistakes(
    rng: np.random.Generator, settings: Settings, cycles: Sequence[TrueCycle]
) -> tuple[LoggingError, ...]:
    """At most one for a start and the cycle before it, so that each has one right fix."""
    errors: list[LoggingError] = []
    follows_mistake = False
    for before, cycle in pairwise(cycles):
        days = (cycle.start - before.start).days
        has_room = (
            days >= ROOM_FOR_MISTAKES_DAYS
            and (cycle.last_day - cycle.start).days >= 3 * MAX_SLIP_DAYS
        )
        follows_mistake = has_room and not follows_mistake and rng.random() < settings.error_rate
        if follows_mistake:
            errors.append(_mistake(rng, before, cycle.start))
    return tuple(errors)


def _mistake(rng: np.random.Generator, before: TrueCycle, start: dt.date) -> LoggingError:
    kind, slip = str(rng.choice(MISTAKES)), int(rng.integers(2, MAX_SLIP_DAYS + 1)) * DAY
    if kind == "missing":
        return LoggingError(kind, SuggestionKind.ADD_START, start)
    if kind == "spurious":
        day = int(rng.integers(10, (start - before.start).days - 6))
        return LoggingError(kind, SuggestionKind.REMOVE_START, before.start + day * DAY)
    return LoggingError(
        kind, SuggestionKind.MOVE_START, start + slip if kind == "late" else start - slip, start
    )


def _periods(
    rng: np.random.Generator, cycles: Sequence[TrueCycle], errors: Sequence[LoggingError]
) -> Iterator[Entry]:
    logs_every_day, usual_days = rng.random() < 0.75, int(rng.integers(4, 7))
    logged = {
        error.new_date: error.date for error in errors if error.fix is SuggestionKind.MOVE_START
    }
    missing = {error.date for error in errors if error.fix is SuggestionKind.ADD_START}
    for cycle in cycles:
        if cycle.start not in missing:
            first = logged.get(cycle.start, cycle.start)
            days = max(usual_days + int(rng.integers(-1, 2)) + (cycle.start - first).days, 1)
            yield from _run(first, days if logs_every_day else 1, EntryKind.MENSTRUATION)
    for error in errors:
        if error.fix is SuggestionKind.REMOVE_START:
            yield from _run(
                error.date, int(rng.integers(1, 3)) if logs_every_day else 1, EntryKind.MENSTRUATION
            )


def _markers(rng: np.random.Generator, cycles: Sequence[TrueCycle]) -> Iterator[Entry]:
    intercourse_rate = max(rng.uniform(-0.15, 0.2), 0)
    for cycle in cycles:
        days = cycle.days
        for day in np.flatnonzero(rng.random(days) < intercourse_rate):
            yield Entry(cycle.start + int(day) * DAY, EntryKind.INTERCOURSE)
        if rng.random() < 0.1:
            yield Entry(cycle.start + int(rng.integers(7, max(days, 8))) * DAY, EntryKind.SPOTTING)
        if cycle.ovulation_date and cycle.pregnant and rng.random() < 0.7:
            yield Entry(
                cycle.ovulation_date + int(rng.integers(12, 22)) * DAY, EntryKind.PREGNANCY_POSITIVE
            )


def _run(first: dt.date, days: int, kind: EntryKind) -> list[Entry]:
    return [Entry(first + day * DAY, kind) for day in range(days)]
