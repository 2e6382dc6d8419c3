"""Starts whose bleeding a later file of the same layout no longer holds."""

from core.cycles import in_force, periods, start_placed
from core.entries import EntryKind
from core.record import Record
from core.review.suggestions.wording import on
from core.types import Suggestion, SuggestionKind

CONFIDENCE = 0.9  # set by rule: she deleted it herself, but a file may also be cut short


def withdrawn_starts(record: Record) -> list[Suggestion]:
    """For each such start: remove it, or move it to the first day of bleeding that is left."""
    withdrawn = set(record.withdrawn_bleeding)
    starts = {cycle.start for cycle in record.cycles}
    starts -= {start_placed(decision) for decision in in_force(record.decisions)}
    kept = [date for date in record.dates_of(EntryKind.MENSTRUATION) if date not in withdrawn]
    suggestions = []
    for first, last in periods(record.entries):
        if first not in withdrawn or first not in starts:
            continue
        if left := [date for date in kept if first <= date <= last]:
            reason = f"In a later file of the same layout, this period begins on {on(left[0])}."
            suggestion = Suggestion(SuggestionKind.MOVE_START, first, CONFIDENCE, reason, left[0])
        else:
            reason = f"A later file of the same layout no longer holds the period of {on(first)}."
            suggestion = Suggestion(SuggestionKind.REMOVE_START, first, CONFIDENCE, reason)
        suggestions.append(suggestion)
    return suggestions
