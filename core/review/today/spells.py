"""Time outside ordinary cycles, in which a first rise is found without a start."""

import datetime as dt
from dataclasses import dataclass
from enum import StrEnum

from core.cycles import Cycle
from core.entries import EntryKind
from core.models.bayesian.estimate import estimate
from core.models.bayesian.model import ANY_DAY, LAST_STRETCH_DAYS
from core.models.estimates import DRUG_MARGIN_DAYS, REFERENCES
from core.models.interface import CycleView
from core.models.treatment import CONTRACEPTION, bears_on, no_period_days, warmed_dates
from core.record import Record
from core.review.analysis import Analysis
from core.review.suggestions.wording import on
from core.review.today.ovulation import Ovulation, OvulationBasis
from core.types import DAY

LONG_WAIT_DAYS = LAST_STRETCH_DAYS  # from this cycle day on, her last start says little
SETTLING_DAYS = 3  # the first days of a spell are still warm


class SpellCause(StrEnum):
    """Why she is in no ordinary cycle. The API gives the values."""

    BIRTH = "birth"
    LOSS = "loss"
    CONTRACEPTION = "contraception"
    LONG_WAIT = "long_wait"
    NO_START = "no_start"


CAUSE_OF = {EntryKind.BIRTH: SpellCause.BIRTH, EntryKind.PREGNANCY_LOSS: SpellCause.LOSS}
SINCE_WORDS = {
    SpellCause.BIRTH: "since the birth on {}",
    SpellCause.LOSS: "since the loss on {}",
    SpellCause.CONTRACEPTION: "since hormonal contraception ended on {}",
    SpellCause.LONG_WAIT: "since {}",
    SpellCause.NO_START: "since her record began on {}",
}


@dataclass(frozen=True)
class Spell:
    """A time with no period to count from."""

    cause: SpellCause
    since: dt.date
    first_rise: dt.date | None = None  # the day of ovulation before it

    @property
    def no_period(self) -> str:
        """How long she has had no period, as a clause."""
        date = f"{on(self.since)} {self.since.year}"
        return f"no period {SINCE_WORDS[self.cause].format(date)}"

    def describe(self) -> str:
        """The spell in two sentences."""
        rise = "No rise is confirmed so far."
        if self.first_rise:
            rise = f"A first rise follows ovulation on about {on(self.first_rise)}."
        return f"She has had {self.no_period}. {rise}"


def spell_on(analysis: Analysis, today: dt.date) -> Spell | None:
    """The spell that she is in, with no rise looked for yet; None in an ordinary cycle."""
    record = analysis.record
    start = analysis.cycles[-1].cycle.start if analysis.cycles else None
    for entry in reversed(record.entries):
        cause, since = CAUSE_OF.get(entry.kind), entry.date
        if entry.word == CONTRACEPTION and entry.end_date and entry.end_date < today:
            cause, since = SpellCause.CONTRACEPTION, entry.end_date
        if cause and (start is None or (start - since).days <= no_period_days(entry)):
            return Spell(cause, since)
    if start:
        is_long = (min(today, analysis.cycles[-1].cycle.last_day) - start).days >= LONG_WAIT_DAYS
        return Spell(SpellCause.LONG_WAIT, start) if is_long else None
    has_begun = record.span and record.span[0] <= today
    return Spell(SpellCause.NO_START, record.span[0]) if record.span and has_begun else None


def stretch(record: Record, first: dt.date, last: dt.date) -> CycleView:
    """These days as a model sees them, without the nights that are marked or that a drug warmed."""
    days = Cycle(first, last, open=True)
    entries = [each for each in record.entries if bears_on(each, days)]
    entries = [each for each in entries if each.kind not in REFERENCES]
    warmed = warmed_since_last_start(record, last)
    by_source = [
        record.corrected_nights(source, since=first).between(first, last).without(warmed)
        for source in record.nights
    ]
    nights = max(by_source, key=lambda each: each.count)
    return CycleView(record.user, nights, closed=False, history=(), entries=tuple(entries))


def warmed_since_last_start(record: Record, last: dt.date) -> list[tuple[dt.date, dt.date]]:
    """The dates on which a drug may have raised her temperature, in the cycle that holds `last`."""
    starts = [cycle.start for cycle in record.cycles if cycle.start <= last]
    return warmed_dates(record.entries, Cycle(max(starts, default=dt.date.min), last, open=True))


def first_rise(record: Record, since: dt.date, today: dt.date) -> Ovulation | None:
    """The ovulation before a rise in her last weeks of data, with any day as likely as another."""
    if not record.span:
        return None
    last = min(today, record.span[1])
    first = max(since + SETTLING_DAYS * DAY, last - (LAST_STRETCH_DAYS - 1) * DAY)
    if first > last:
        return None
    found = estimate(stretch(record, first, last), ANY_DAY)
    if not found.day or found.rival_day:
        return None
    date = first + (found.day - 1) * DAY
    warmed = warmed_since_last_start(record, last)
    if any(begun - DRUG_MARGIN_DAYS * DAY <= date <= ended for begun, ended in warmed):
        return None
    return Ovulation(date, OvulationBasis.RISE)
