"""The best date for an ovulation, from a reviewer, a scan, the rise, a trigger or an LH test."""

import datetime as dt
from dataclasses import dataclass
from enum import IntEnum

from core.entries import EntryKind
from core.models.treatment import TRIGGER, follows_trigger
from core.record import Record
from core.review.analysis import ReviewedCycle
from core.review.heeding import ruling_on_ovulation
from core.types import DAY

DAYS_AFTER_TRIGGER = 2  # ovulation follows the injection by about 36 hours
DAYS_AFTER_LH = 1  # 0.7 days against ultrasound (PMID 6378714)
SAME_SURGE_DAYS = 2  # positive tests this close together show one surge


class OvulationBasis(IntEnum):
    """What dates an ovulation, most trusted first."""

    REVIEWER = 0
    ULTRASOUND = 1
    RISE = 2
    TRIGGER = 3
    LH_TEST = 4
    PERIOD = 5

    @property
    def words(self) -> str:
        """The basis as it follows "dated by"."""
        return {
            OvulationBasis.REVIEWER: "a reviewer",
            OvulationBasis.ULTRASOUND: "ultrasound",
            OvulationBasis.RISE: "the rise in temperature",
            OvulationBasis.TRIGGER: "the hCG trigger",
            OvulationBasis.LH_TEST: "her LH test",
            OvulationBasis.PERIOD: "her last period",
        }[self]


@dataclass(frozen=True)
class Ovulation:
    """The date of an ovulation, and what it rests on."""

    date: dt.date
    basis: OvulationBasis


def ordinary_ovulation(reviewed: ReviewedCycle) -> Ovulation | None:
    """A cycle's ovulation as a reviewer ruled, even before its last nights, or as estimated."""
    if ruling := ruling_on_ovulation(reviewed.verdict):
        return Ovulation(ruling.new_date, OvulationBasis.REVIEWER) if ruling.new_date else None
    date = reviewed.ovulation_date
    return Ovulation(date, OvulationBasis.RISE) if date and not reviewed.rival_date else None


def lh_surges(record: Record) -> list[dt.date]:
    """The dates of her positive LH tests that no hCG trigger explains."""
    dates = record.dates_of(EntryKind.LH_POSITIVE)
    return [date for date in dates if not follows_trigger(date - DAY, record.entries)]


def surge_began(surges: list[dt.date]) -> dt.date:
    """The first positive test of the last surge among these."""
    return next(date for date in surges if (surges[-1] - date).days <= SAME_SURGE_DAYS)


def by_signs(record: Record, first: dt.date, last: dt.date) -> Ovulation | None:
    """The ovulation that a scan, a trigger or an LH test between these dates points to."""
    entries = [entry for entry in record.entries if first <= entry.date <= last]
    if scans := [entry for entry in entries if entry.kind is EntryKind.OVULATION_SEEN]:
        return Ovulation(scans[-1].date, OvulationBasis.ULTRASOUND)
    if triggers := [entry for entry in entries if entry.word == TRIGGER]:
        return Ovulation(triggers[0].date + DAYS_AFTER_TRIGGER * DAY, OvulationBasis.TRIGGER)
    if surges := [date for date in lh_surges(record) if first <= date <= last]:
        return Ovulation(surge_began(surges) + DAYS_AFTER_LH * DAY, OvulationBasis.LH_TEST)
    return None
