"""The reasons for which a patient needs attention, and the days on which each holds."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from core.goals import Goal

# A patient with no data for longer than this is no longer current. Set by rule: about a cycle.
CURRENT_DAYS = 30


class Reason(StrEnum):
    """Why a patient needs attention, most urgent first. The values are stored and exported."""

    BLEEDING_AFTER_TEST = "bleeding_after_test"
    PREGNANCY_POSITIVE = "pregnancy_positive"
    LH_POSITIVE = "lh_positive"
    TEST_DUE = "test_due"
    FERTILE_NOW = "fertile_now"
    PROGESTERONE_DUE = "progesterone_due"
    NO_PERIOD = "no_period"
    NO_DATA = "no_data"
    RISE_CONFIRMED = "rise_confirmed"

    @property
    def label(self) -> str:
        """The reason's name on a screen."""
        return LABELS[self]


LABELS = {
    Reason.BLEEDING_AFTER_TEST: "Bleeding after a positive test",
    Reason.PREGNANCY_POSITIVE: "Positive pregnancy test",
    Reason.LH_POSITIVE: "Positive LH test",
    Reason.TEST_DUE: "Pregnancy test due",
    Reason.PROGESTERONE_DUE: "Progesterone due",
    Reason.FERTILE_NOW: "Fertile now",
    Reason.NO_PERIOD: "No period",
    Reason.NO_DATA: "No data",
    Reason.RISE_CONFIRMED: "Rise confirmed",
}
URGENCY = {reason: rank for rank, reason in enumerate(Reason)}


@dataclass(frozen=True)
class Alert:
    """One reason, with the days on which it holds if nothing new is recorded."""

    reason: Reason
    occasion: dt.date  # tells it from a later alert of the same reason, and stays as data arrive
    first_day: dt.date
    last_day: dt.date
    text: str  # it names dates and never "yesterday", so it is true on each of those days
    if_avoiding: bool | None = None  # whether her goal must be to avoid, or must not; None: any

    @property
    def key(self) -> str:
        """What a mark of "seen" names. Stores hold it, so its form never changes."""
        return f"{self.reason} {self.occasion}"


def due(alerts: Iterable[Alert], today: dt.date, goal: Goal | None) -> list[Alert]:
    """The alerts that hold today for a patient with this goal, most urgent first."""
    holding = [
        alert
        for alert in alerts
        if alert.first_day <= today <= alert.last_day
        and alert.if_avoiding in (None, goal is Goal.AVOID)
    ]
    return sorted(holding, key=lambda alert: URGENCY[alert.reason])
