"""A patient's state today: her pregnancy, her latest ovulation, and why she needs attention."""

import datetime as dt
from dataclasses import dataclass, replace

from core.goals import Goal
from core.models.forecast import Forecasts
from core.review.analysis import Analysis
from core.review.today.alerts import Alert, Reason, due
from core.review.today.ovulation import Ovulation
from core.review.today.pregnancy import Pregnancy, PregnancyState
from core.review.today.rules import alerts_of
from core.review.today.situation import Situation
from core.review.today.spells import Spell

__all__ = [
    "Alert",
    "PatientState",
    "Pregnancy",
    "PregnancyState",
    "Reason",
    "Spell",
    "patient_state",
]

RULES_VERSION = "4"  # raise it with any change to an alert, as stores cache them


@dataclass(frozen=True)
class PatientState:
    """Where one patient stands on one date."""

    as_of: dt.date
    cycle_start: dt.date | None  # None before her first start
    pregnancy: Pregnancy | None  # her latest, until a whole cycle has followed it
    spell: Spell | None  # None in an ordinary cycle, and in a pregnancy
    ovulation: Ovulation | None  # in this cycle or spell
    test_after_trigger: dt.date | None  # a positive one in this cycle that a trigger explains
    alerts: tuple[Alert, ...]  # those due today for her goal, most urgent first
    schedule: tuple[Alert, ...]  # for any goal, and for later days too if nothing new is recorded

    @property
    def cycle_day(self) -> int | None:
        """The day of her cycle, of which the start is the first."""
        return (self.as_of - self.cycle_start).days + 1 if self.cycle_start else None


def patient_state(
    analysis: Analysis, forecasts: Forecasts | None, today: dt.date, goal: Goal | None = None
) -> PatientState:
    """Her state on `today`. `forecasts` are those of the cycle that holds it, as they were made."""
    # What is planned for a later day, such as a trigger, has not happened yet.
    entries = tuple(entry for entry in analysis.record.entries if entry.date <= today)
    begun = tuple(each for each in analysis.cycles if each.cycle.start <= today)
    her = Situation(Analysis(replace(analysis.record, entries=entries), begun), forecasts, today)
    schedule = tuple(alerts_of(her))
    spell = her.spell
    if spell and her.rise:
        spell = replace(spell, first_rise=her.rise.date)
    return PatientState(
        as_of=today,
        cycle_start=begun[-1].cycle.start if begun else None,
        pregnancy=her.pregnancy,
        spell=spell,
        ovulation=her.pregnancy.ovulation if her.pregnancy and her.is_pregnant else her.ovulation,
        test_after_trigger=her.test_after_trigger,
        alerts=tuple(due(schedule, today, goal)),
        schedule=schedule,
    )
