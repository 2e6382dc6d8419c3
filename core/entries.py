"""Entries: all that is recorded for a date besides temperature. A new kind is one row below."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self


class Topic(StrEnum):
    """The lane under a chart in which a kind of entry is drawn."""

    DIARY = "diary"
    SIGNS = "signs"
    TESTS = "tests"
    DRUGS = "drugs"
    CIRCUMSTANCES = "circumstances"


@dataclass(frozen=True)
class Quantity:
    """What an entry with a number measures. Amounts are stored in `unit`, from `low` to `high`."""

    unit: str
    low: float
    high: float
    other_units: Mapping[str, float] = field(default_factory=dict)  # how many `unit` each one is


@dataclass(frozen=True)
class Traits:
    """What one kind of entry holds, how it is drawn, and whether it disturbs the temperature."""

    code: int  # stored, so it never changes
    label: str
    symbol: str
    topic: Topic
    words: tuple[str, ...] = ()  # the values that it can have, in rising order where they have one
    quantity: Quantity | None = None
    lasts: bool = False  # it may run to an end date
    confounds: bool = False  # it can move the temperature without ovulation


MUCUS_WORDS = ("dry", "sticky", "creamy", "watery", "eggwhite")
MONITOR_WORDS = ("low", "high", "peak")
DRUG_WORDS = (
    "progestogen",
    "hcg_trigger",
    "letrozole",
    "clomiphene",
    "gonadotropin",
    "hormonal_contraception",
    "other",
)
# Progesterone weighs 314.5 g/mol. Late pregnancy reaches about 300 ng/mL.
SERUM_PROGESTERONE = Quantity("ng/mL", 0, 500, {"nmol/L": 0.3145})
FOLLICLE_DIAMETER = Quantity("mm", 1, 60)


class EntryKind(StrEnum):
    """The table of kinds. Each is its name in files and in the store, and has its `traits`."""

    traits: Traits

    def __new__(cls, name: str, traits: Traits | None = None) -> Self:
        """Makes a member from one row of the table."""
        kind = str.__new__(cls, name)
        kind._value_ = name
        if traits:
            kind.traits = traits
        return kind

    MENSTRUATION = "menstruation", Traits(0, "Menstruation", "●", Topic.DIARY)
    SPOTTING = "spotting", Traits(1, "Spotting", "•", Topic.DIARY)
    INTERCOURSE = "intercourse", Traits(2, "Intercourse", "♥", Topic.DIARY)
    LH_POSITIVE = "lh_positive", Traits(3, "Positive LH test", "LH+", Topic.TESTS)
    PREGNANCY_POSITIVE = (
        "pregnancy_positive",
        Traits(4, "Positive pregnancy test", "hCG+", Topic.TESTS),
    )
    ILLNESS = "illness", Traits(5, "Illness", "ill", Topic.CIRCUMSTANCES, confounds=True)
    MUCUS = "mucus", Traits(6, "Cervical mucus", "M", Topic.SIGNS, MUCUS_WORDS)
    MONITOR = "monitor", Traits(7, "Hormone monitor", "H", Topic.SIGNS, MONITOR_WORDS)
    LH_NEGATIVE = "lh_negative", Traits(8, "Negative LH test", "–", Topic.TESTS)
    PREGNANCY_NEGATIVE = (
        "pregnancy_negative",
        Traits(9, "Negative pregnancy test", "hCG−", Topic.TESTS),
    )
    PROGESTERONE = (
        "progesterone",
        Traits(10, "Progesterone", "P4", Topic.TESTS, quantity=SERUM_PROGESTERONE),
    )
    FOLLICLE = "follicle", Traits(11, "Follicle", "◯", Topic.TESTS, quantity=FOLLICLE_DIAMETER)
    OVULATION_SEEN = "ovulation_seen", Traits(12, "Ovulation seen on ultrasound", "US", Topic.TESTS)
    MEDICATION = (
        "medication",
        Traits(13, "Medication", "Rx", Topic.DRUGS, DRUG_WORDS, lasts=True),
    )
    ALCOHOL = "alcohol", Traits(14, "Alcohol", "alc", Topic.CIRCUMSTANCES, confounds=True)
    TRAVEL = "travel", Traits(15, "Travel", "trip", Topic.CIRCUMSTANCES, confounds=True)
    POOR_SLEEP = "poor_sleep", Traits(16, "Poor sleep", "zz", Topic.CIRCUMSTANCES, confounds=True)
    SENSOR_CHANGE = (
        "sensor_change",
        Traits(17, "Sensor changed", "new", Topic.CIRCUMSTANCES, confounds=True),
    )
    BIRTH = "birth", Traits(18, "Birth", "birth", Topic.DIARY)
    PREGNANCY_LOSS = "pregnancy_loss", Traits(19, "Pregnancy loss", "loss", Topic.DIARY)


@dataclass(frozen=True)
class Entry:
    """One thing that was recorded for a date. Entries sort by date and kind."""

    date: dt.date
    kind: EntryKind
    word: str = ""  # one of the kind's `words`
    amount: float | None = None  # in the unit of the kind's `quantity`
    end_date: dt.date | None = None

    @property
    def last_date(self) -> dt.date:
        """The last day that the entry covers."""
        return self.end_date or self.date

    def __lt__(self, other: Self) -> bool:
        return (self.date, self.kind, self.word) < (other.date, other.kind, other.word)

    def __str__(self) -> str:
        """The entry as a verdict's basis spells it, which must never change."""
        parts = (self.date, self.kind, self.word or None, self.amount, self.end_date)
        return " ".join(str(part) for part in parts if part is not None)
