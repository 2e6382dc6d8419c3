"""Why a morning counts as fertile. The codes are stored with forecasts, so none ever changes."""

from enum import IntEnum

import numpy as np

from core.models.rules import NO_MUCUS, Symptothermal

LIKELY_OVER = 0.5  # the chance from which ovulation is spoken of as past


class Doubt(IntEnum):
    """Why a morning's answer is "cannot tell". To avoid pregnancy, such a day counts as fertile."""

    NONE = 0
    NO_DATA_TODAY = 1
    FEVER = 2
    NO_HISTORY = 3
    CYCLE_RUNNING_LONG = 4
    TOO_FEW_NIGHTS = 5
    MAY_NOT_OVULATE = 6
    BLEEDING_CAME_EARLY = 7
    NO_RISE_BEFORE_THIS_BLEEDING = 8
    RISE_MAY_BE_A_DISTURBANCE = 9
    UNDER_TREATMENT = 10
    MODEL_FAILED = 11
    # What reviewers decided, which only today's answer heeds.
    FLAGGED_AS_PREGNANT = 12
    FLAGGED_AS_ANOVULATORY = 13
    FLAGGED_AS_A_HARDWARE_FAULT = 14
    EXCLUDED_BY_A_REVIEWER = 15
    RISE_MARKED_AS_FEVER_OR_DISTURBED = 16
    OVULATION_DAY_CLEARED_BY_A_REVIEWER = 17
    # Outside an ordinary cycle.
    NO_PERIOD_SINCE_A_PREGNANCY_OR_THE_PILL = 18
    A_POSITIVE_PREGNANCY_TEST = 19
    # What the clinic measured, which only today's answer heeds.
    LOW_PROGESTERONE_AFTER_THE_RISE = 20
    A_RIPE_FOLLICLE_AFTER_THE_RISE = 21
    BLEEDING_AFTER_A_POSITIVE_TEST = 22

    @property
    def reason(self) -> str:
        """The doubt in words, as screens and exports give it."""
        return self.name.lower().replace("_", " ") if self else ""


class Sign(IntEnum):
    """What is on record that makes a morning fertile, whatever the temperature says."""

    NONE = 0
    LH_POSITIVE = 1
    REVIEWERS_DAY = 2
    MONITOR = 3
    MUCUS = 4
    ULTRASOUND = 5
    FOLLICLE = 6

    @property
    def reason(self) -> str:
        """The sign in words, as screens and exports give it."""
        return {
            Sign.NONE: "",
            Sign.LH_POSITIVE: "a recent positive LH test",
            Sign.REVIEWERS_DAY: "the ovulation day that a reviewer set",
            Sign.MONITOR: "a recent high or peak on her monitor",
            Sign.MUCUS: "recent fertile mucus",
            Sign.ULTRASOUND: "an ovulation just seen on ultrasound",
            Sign.FOLLICLE: "a ripe follicle on ultrasound",
        }[self]


def cannot_tell(morning: np.ndarray, model: str = "") -> str:
    """A morning's doubt in words; empty if it has none.

    A model that names no day has the doubt NO_HISTORY, but the symptothermal rule lacks mucus.
    """
    doubt = Doubt(int(morning["doubt"]))
    if model == Symptothermal.name and doubt is Doubt.NO_HISTORY and not morning["day"]:
        return NO_MUCUS
    return doubt.reason


def why_fertile(morning: np.ndarray, model: str = "") -> str:
    """The reason why one model's morning counts as fertile for avoiding; empty on a free day."""
    if not morning["fertile_avoid"]:
        return ""
    if morning["sign"]:
        return Sign(int(morning["sign"])).reason
    if morning["doubt"]:
        return cannot_tell(morning, model)
    if morning["p_over"] < LIKELY_OVER:
        return "ovulation may be near"
    return "the rise is not yet certain"
