"""All that is known of one user, before any model has looked at it."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.amendments import Amendment, amend
from core.cycles import Cycle, DateRange, derive_cycles, in_force
from core.entries import Entry, EntryKind
from core.signal.cadence import density
from core.signal.days import SUMMARY
from core.signal.lows import low_spells
from core.signal.nights import Nights, nights
from core.signal.steps import step_celsius
from core.types import DAY, Action, Decision, Disturbance, DisturbanceKind, Source, User

NO_NIGHTS = nights(Source.CORE, np.zeros(0, SUMMARY))


@dataclass(frozen=True)
class Tally:
    """How fully a cycle is recorded, and two numbers that change when its readings do."""

    density: float
    checksum: int  # both as in core.signal.days.SUMMARY
    fingerprint: int


@dataclass(frozen=True)
class Record:
    """One user's data and decisions, with the cycles and nightly values that follow from them."""

    user: User
    imported_entries: tuple[Entry, ...]  # by date
    summaries: Mapping[Source, np.ndarray]  # see core.signal.days
    nights: Mapping[Source, Nights]  # most trusted source first; never empty
    too_low: Mapping[Source, tuple[DateRange, ...]]  # see core.signal.lows
    revised_dates: tuple[dt.date, ...] = ()  # on which a reading has had another value or mark
    withdrawn_bleeding: tuple[dt.date, ...] = ()  # that a later file of the same layout lacks
    decisions: tuple[Decision, ...] = ()  # the whole log, oldest first
    entries: tuple[Entry, ...] = ()  # those that count, by date; see core.amendments
    typed: tuple[Amendment, ...] = ()
    struck: tuple[Amendment, ...] = ()
    span: DateRange | None = None  # her first and last reading or entry
    cycles: tuple[Cycle, ...] = ()
    fevers: tuple[DateRange, ...] = ()  # as reviewers marked them
    disturbances: tuple[Disturbance, ...] = ()  # likewise

    def with_decisions(self, decisions: Iterable[Decision]) -> Self:
        """The record with this log in place of its own."""
        log = tuple(decisions)
        amended = amend(self.imported_entries, log)
        span = _span(amended.entries, self.summaries)
        cycles = derive_cycles(amended.entries, log, span[1] if span else dt.date.min)
        fevers, disturbances = [], []
        for decision in in_force(log):
            days = (decision.date, decision.end_date or decision.date)
            if decision.action is Action.FEVER:
                fevers.append(days)
            elif decision.action is Action.DISTURBANCE:
                disturbances.append(Disturbance(DisturbanceKind(decision.subject), *days))
        return replace(
            self,
            decisions=log,
            entries=amended.entries,
            typed=amended.typed,
            struck=amended.struck,
            span=span,
            cycles=cycles,
            fevers=tuple(fevers),
            disturbances=tuple(disturbances),
        )

    @property
    def last_decision_id(self) -> int:
        """The id of the newest decision on her, or 0."""
        return self.decisions[-1].id if self.decisions else 0

    def is_future(self, date: dt.date) -> bool:
        """Whether a date is still to come. Her calendar may be ahead of the clinic's."""
        return date > dt.date.today() and (not self.span or date > self.span[1])

    def faulty(self, source: Source) -> tuple[DateRange, ...]:
        """The spells in which a sensor read far too low, with the day before and the day after."""
        return tuple((first - DAY, last + DAY) for first, last in self.too_low[source])

    def left_out(self, source: Source) -> tuple[DateRange, ...]:
        """The days that estimates leave out: marked fevers and spells, and sensor faults."""
        spells = [
            (each.first, each.last)
            for each in self.disturbances
            if each.kind is not DisturbanceKind.SENSOR_STEP
        ]
        return (*self.fevers, *spells, *self.faulty(source))

    def sensor_steps(self, source: Source) -> list[tuple[dt.date, float]]:
        """The date of each step that a reviewer marked, and its size in °C in this source."""
        dates = [
            each.first for each in self.disturbances if each.kind is DisturbanceKind.SENSOR_STEP
        ]
        if not dates:
            return []
        kept = self.nights[source].without(self.left_out(source))
        return [(date, step_celsius(kept, date)) for date in sorted(set(dates))]

    def corrected_nights(self, source: Source, since: dt.date = dt.date.min) -> Nights:
        """Her nights without the days left out, and with the steps marked since then taken off."""
        corrected = self.nights[source].without(self.left_out(source))
        for date, celsius in self.sensor_steps(source):
            if date >= since:
                corrected = corrected.without([(date, date)]).lowered(date, celsius)
        return corrected

    def dates_of(self, kind: EntryKind) -> list[dt.date]:
        """The dates of her entries of one kind."""
        return [entry.date for entry in self.entries if entry.kind is kind]

    def tally(self, cycle: Cycle) -> Tally:
        """The cycle's readings counted. Its density is that of its fullest source."""
        best_density, checksum, fingerprint = 0.0, 0, 0
        bounds = np.array([cycle.start, cycle.last_day + 2 * DAY], "M8[D]")
        for summaries in self.summaries.values():
            rows = summaries[slice(*np.searchsorted(summaries["day"], bounds))]
            # A summary holds the second half of one date and the first half of the next.
            offset = (rows["day"] - bounds[0]).astype(int)[:, None] + [-1, 0]
            inside = (offset >= 0) & (offset < cycle.days)
            per_date = np.bincount(offset[inside], rows["count"][inside], cycle.days)
            best_density = max(best_density, density(per_date, rows["interval_seconds"]))
            checksum += int(rows["checksum"][inside].sum())
            fingerprint += int(rows["fingerprint"][inside].sum())
        return Tally(best_density, checksum, fingerprint)


def build_record(
    user: User,
    entries: Iterable[Entry],
    decisions: Iterable[Decision],
    summaries: Mapping[Source, np.ndarray],
    revised_dates: Iterable[dt.date] = (),
    withdrawn_bleeding: Iterable[dt.date] = (),
) -> Record:
    """A user's record, from her entries, her decisions and each source's daily summaries."""
    present = {source: summaries[source] for source in Source if len(summaries.get(source, ()))}
    by_source = {source: nights(source, rows) for source, rows in present.items()}
    by_source = by_source or {Source.CORE: NO_NIGHTS}
    record = Record(
        user,
        tuple(sorted(entries)),
        present,
        by_source,
        too_low={source: low_spells(each) for source, each in by_source.items()},
        revised_dates=tuple(sorted(revised_dates)),
        withdrawn_bleeding=tuple(sorted(withdrawn_bleeding)),
    )
    return record.with_decisions(decisions)


def _span(entries: Sequence[Entry], summaries: Mapping[Source, np.ndarray]) -> DateRange | None:
    dates = [entries[0].date, entries[-1].date] if entries else []
    for rows in summaries.values():
        dates += _first_and_last_date(rows)
    return (min(dates), max(dates)) if dates else None


def _first_and_last_date(summaries: np.ndarray) -> DateRange:
    first, last = summaries["day"][[0, -1]].tolist()
    begins_the_day_before = summaries["count"][0, 0] > 0
    reaches_the_morning = summaries["count"][-1, 1] > 0
    return (
        first - DAY if begins_the_day_before else first,
        last if reaches_the_morning else last - DAY,
    )
