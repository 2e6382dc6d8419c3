"""Her entries as reviewers amended them, by typing some in and striking others out.

A day holds one entry of each kind, and one for each drug. An amendment holds that place whatever
is imported into it later, so no import brings a struck entry back or doubles a typed one.
"""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.cycles import in_force
from core.entries import Entry, EntryKind
from core.types import DAY, Action, Decision

AMENDING = (Action.ADD_ENTRY, Action.STRIKE_ENTRY)

Slot = tuple[dt.date, EntryKind, str]


@dataclass(frozen=True)
class Amendment:
    """An entry, and the decision that typed it in or struck it out."""

    entry: Entry
    decision: Decision


@dataclass(frozen=True)
class Amended:
    """The entries that count, by date, and what reviewers did to arrive at them."""

    entries: tuple[Entry, ...] = ()
    typed: tuple[Amendment, ...] = ()  # those among `entries` that a reviewer typed in
    struck: tuple[Amendment, ...] = ()  # struck out, or replaced by a typed one


def slot_of(entry: Entry) -> Slot:
    """What two entries share if only one of them can count."""
    drug = entry.word if entry.kind is EntryKind.MEDICATION else ""
    return entry.date, entry.kind, drug


def amending(action: Action, entry: Entry, reason: str = "") -> Decision:
    """The draft that types an entry in, or strikes it out."""
    return Decision(
        action,
        entry.date,
        end_date=entry.end_date,
        subject=entry.kind.value,
        reason=reason,
        word=entry.word,
        amount=entry.amount,
    )


def entry_named(decision: Decision) -> Entry:
    """The entry that an amendment names, as its author gave it."""
    kind = EntryKind(decision.subject)
    return Entry(decision.date, kind, decision.word, decision.amount, decision.end_date)


def entries_named(decision: Decision) -> list[Entry]:
    """What an amendment is about. A spell, such as an illness, is an entry on each of its days."""
    if decision.action not in AMENDING:
        return []
    entry = entry_named(decision)
    if entry.kind.traits.lasts:
        return [entry]
    dates = (entry.date + later * DAY for later in range((entry.last_date - entry.date).days + 1))
    return [Entry(date, entry.kind, entry.word, entry.amount) for date in dates]


def share_a_slot(one: Decision, other: Decision) -> bool:
    """Whether two decisions amend the same entry."""
    slots = set(map(slot_of, entries_named(one)))
    return any(slot_of(entry) in slots for entry in entries_named(other))


def amend(imported: Iterable[Entry], decisions: Sequence[Decision]) -> Amended:
    """Applies the amendments in force to her imported entries, which are in order."""
    amendments = [each for each in in_force(decisions) if each.action in AMENDING]
    if not amendments:
        return Amended(tuple(imported))
    counting = {slot_of(entry): entry for entry in imported}
    typed: dict[Slot, Amendment] = {}
    struck = []
    for decision in amendments:
        for entry in entries_named(decision):
            slot = slot_of(entry)
            former = counting.pop(slot, None)
            typed.pop(slot, None)
            if decision.action is Action.ADD_ENTRY:
                counting[slot], typed[slot] = entry, Amendment(entry, decision)
            if former and former != counting.get(slot):
                struck.append(Amendment(former, decision))
    return Amended(tuple(sorted(counting.values())), tuple(typed.values()), tuple(struck))
