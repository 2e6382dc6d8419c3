"""All that is known of one user, before any model has looked at it."""

import datetime as dt
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.cycles import Cycle, DateRange, derive_cycles, in_force
from core.entries import Entry, EntryKind
from core.settings import READINGS_PER_DAY
from core.signal.days import MAX_SPOT_READINGS, SUMMARY
from core.signal.lows import low_spells
from core.signal.nights import Nights, nights
from core.types import DAY, Action, Decision, Disturbance, DisturbanceKind, Source, User

NO_NIGHTS = nights(Source.CORE, np.zeros(0, SUMMARY))


@dataclass(frozen=True)
class Record:
    user: User
    entries: tuple[Entry, ...]  # by date
    summaries: Mapping[Source, np.ndarray]  # see core.signal.days
    nights: Mapping[Source, Nights]  # most trusted source first; never empty
    too_low: Mapping[Source, tuple[DateRange, ...]]  # see core.signal.lows
    span: DateRange | None  # her first and last reading or entry
    decisions: tuple[Decision, ...] = ()  # the whole log, oldest first
    cycles: tuple[Cycle, ...] = ()
    fevers: tuple[DateRange, ...] = ()  # as reviewers marked them
    disturbances: tuple[Disturbance, ...] = ()  # likewise

    def with_decisions(self, decisions: Iterable[Decision]) -> Self:
        log = tuple(decisions)
        cycles = derive_cycles(self.entries, log, self.span[1] if self.span else dt.date.min)
        fevers = tuple(
            (d.date, d.end_date or d.date) for d in in_force(log) if d.action is Action.FEVER
        )
        disturbances = tuple(
            Disturbance(DisturbanceKind(each.subject), each.date, each.end_date or each.date)
            for each in in_force(log)
            if each.action is Action.DISTURBANCE
        )
        return replace(self, decisions=log, cycles=cycles, fevers=fevers, disturbances=disturbances)

    @property
    def last_decision_id(self) -> int:
        return self.decisions[-1].id if self.decisions else 0

    def faulty(self, source: Source) -> tuple[DateRange, ...]:
        """Her low spells, with the days on which the sensor slipped and recovered."""
        return tuple((first - DAY, last + DAY) for first, last in self.too_low[source])

    def dates_of(self, kind: EntryKind) -> list[dt.date]:
        return [entry.date for entry in self.entries if entry.kind is kind]

    def tally(self, cycle: Cycle) -> tuple[float, int]:
        """The cycle's density, and a number that changes when its readings do."""
        density, checksum = 0.0, 0
        for summaries in self.summaries.values():
            bounds = np.array([cycle.start, cycle.last_day + 2 * DAY], "M8[D]")
            rows = summaries[slice(*np.searchsorted(summaries["day"], bounds))]
            offset = (rows["day"] - bounds[0]).astype(int)[:, None] + [-1, 0]
            inside = (offset >= 0) & (offset < cycle.days)
            per_date = np.bincount(offset[inside], rows["count"][inside], cycle.days)
            # A logger owes 288 readings a day, a thermometer one.
            owed = READINGS_PER_DAY if per_date.max() > MAX_SPOT_READINGS else 1
            density = max(density, float(np.minimum(per_date, owed).mean() / owed))
            checksum += int(rows["checksum"][inside].sum())
        return density, checksum


def build_record(
    user: User,
    entries: Iterable[Entry],
    decisions: Iterable[Decision],
    summaries: Mapping[Source, np.ndarray],
) -> Record:
    logged = tuple(sorted(entries))
    present = {source: summaries[source] for source in Source if len(summaries.get(source, ()))}
    dates = [entry.date for entry in logged]
    for rows in present.values():
        dates.append(rows["day"][0].item() - DAY * bool(rows["count"][0, 0]))
        dates.append(rows["day"][-1].item() - DAY * (not rows["count"][-1, 1]))
    by_source = {source: nights(source, rows) for source, rows in present.items()} or {
        Source.CORE: NO_NIGHTS
    }
    span = (min(dates), max(dates)) if dates else None
    too_low = {source: low_spells(each) for source, each in by_source.items()}
    return Record(user, logged, present, by_source, too_low, span).with_decisions(decisions)
