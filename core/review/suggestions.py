"""What the software proposes to a reviewer."""

from collections.abc import Sequence

from core.models.estimates import CycleEstimates
from core.record import Record
from core.types import Suggestion, SuggestionKind


def suggest(record: Record, estimates: Sequence[CycleEstimates]) -> list[Suggestion]:
    """`estimates` has one for each of the record's cycles."""
    reason = "The temperature shows no sustained rise in this cycle."
    return [
        Suggestion(SuggestionKind.ANOVULATORY, cycle.start, each.recommended.p_anovulatory or 0, reason)
        for cycle, each in zip(record.cycles, estimates, strict=True)
        if each.recommended.anovulatory
    ]
