"""The inclusion funnel: its steps, and the limits that a study can set."""

from dataclasses import dataclass
from enum import StrEnum

from core.settings import MAX_USABLE_DAYS, MIN_START_SPACING_DAYS, MIN_USABLE_DAYS
from core.types import Refusal, SuggestionKind

START_FIXES = (SuggestionKind.MOVE_START, SuggestionKind.ADD_START, SuggestionKind.REMOVE_START)
# While one of these is open, a cycle's boundaries or readings cannot be relied on.
CASTING_DOUBT = (*START_FIXES, SuggestionKind.HARDWARE_FAULT)


class Unusable(StrEnum):
    """The steps of the inclusion funnel, in order. The values are stored and exported."""

    INCOMPLETE = "incomplete"
    HARDWARE_FAULT = "hardware_fault"
    PREGNANT = "pregnant"
    LENGTH = "length"
    EXCLUDED = "excluded"
    IN_DOUBT = "in_doubt"


FUNNEL_LABELS: dict[str, str] = {
    Unusable.INCOMPLETE: "Incomplete",
    Unusable.HARDWARE_FAULT: "Hardware fault",
    Unusable.PREGNANT: "Pregnant",
    Unusable.LENGTH: "Too short or too long",
    Unusable.EXCLUDED: "Excluded by a reviewer",
    Unusable.IN_DOUBT: "Start or sensor in doubt",
}


@dataclass(frozen=True)
class FunnelLimits:
    """How fully recorded, and how long, a usable cycle must be. The bounds are inclusive."""

    min_density: float = 0.3
    min_days: int = MIN_USABLE_DAYS
    max_days: int = MAX_USABLE_DAYS

    def __post_init__(self) -> None:
        if not 0 <= self.min_density <= 1:
            raise Refusal("The least density lies from 0% to 100%.")
        # No cycle can be shorter, and the models name no later day.
        if not MIN_START_SPACING_DAYS <= self.min_days <= self.max_days <= MAX_USABLE_DAYS:
            raise Refusal(
                f"The lengths lie from {MIN_START_SPACING_DAYS} to {MAX_USABLE_DAYS} days, "
                "and the shortest cannot exceed the longest."
            )

    @property
    def criteria(self) -> dict[Unusable, str]:
        """What leaves a cycle out at each step, in words."""
        return {
            Unusable.INCOMPLETE: f"Open, or under {100 * self.min_density:g}% of readings",
            Unusable.HARDWARE_FAULT: "Flagged as a hardware fault",
            Unusable.PREGNANT: "Pregnant",
            Unusable.LENGTH: f"Under {self.min_days} or over {self.max_days} days",
            Unusable.EXCLUDED: "Excluded by a reviewer",
            Unusable.IN_DOUBT: "Start or sensor in doubt",
        }


DEFAULT_LIMITS = FunnelLimits()
