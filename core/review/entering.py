"""Whether an entry may be typed in or struck out."""

import datetime as dt

from core.amendments import entries_named, entry_named
from core.entries import Entry, EntryKind
from core.importers.converting.entries import MAX_LASTING_DAYS
from core.record import Record
from core.types import DAY, Action, Decision, Refusal

# Kinds that can be typed in for several days at once.
SPELLS = (
    EntryKind.MENSTRUATION,
    EntryKind.SPOTTING,
    EntryKind.ILLNESS,
    EntryKind.ALCOHOL,
    EntryKind.TRAVEL,
    EntryKind.POOR_SLEEP,
)
MAX_TYPED_SPELL_DAYS = 31
# A birth may lie months before her first reading. Farther than this, the year is mistyped.
MAX_DAYS_FROM_RECORD = 366


def takes_end_date(kind: EntryKind) -> bool:
    """Whether an entry of this kind can be typed in with a last day."""
    return kind.traits.lasts or kind in SPELLS


def check_entry(entry: Entry) -> None:
    """Refuses an entry whose word, amount or end date does not fit its kind."""
    traits = entry.kind.traits
    if entry.word not in (traits.words or ("",)):
        raise Refusal(f"{traits.label} takes {' or '.join(traits.words) or 'no word'}.")
    if quantity := traits.quantity:
        if entry.amount is None or not quantity.low <= entry.amount <= quantity.high:
            limits = f"{quantity.low} to {quantity.high} {quantity.unit}"
            raise Refusal(f"{traits.label} takes an amount from {limits}.")
    elif entry.amount is not None:
        raise Refusal(f"{traits.label} takes no amount.")
    if entry.end_date and not takes_end_date(entry.kind):
        raise Refusal(f"{traits.label} takes no last day.")
    if entry.last_date < entry.date:
        raise Refusal("Its last day is before its first.")
    most_days = MAX_LASTING_DAYS if traits.lasts else MAX_TYPED_SPELL_DAYS
    if (entry.last_date - entry.date).days >= most_days:
        raise Refusal(f"{traits.label} can be typed in for at most {most_days:,} days at once.")


def check_amendment(record: Record, draft: Decision) -> None:
    """Refuses an amendment that makes no sense, or that would change nothing."""
    if draft.subject not in set(EntryKind):
        raise Refusal(f"The kinds of entry are: {', '.join(EntryKind)}.")
    entry = entry_named(draft)
    if draft.action is Action.STRIKE_ENTRY:
        if entry not in record.entries:
            raise Refusal("That entry is no longer on her record. Look at it again as it is now.")
        return
    check_entry(entry)
    first, last = record.span or (dt.date.today(), dt.date.today())
    margin = MAX_DAYS_FROM_RECORD * DAY
    if entry.last_date < first - margin or entry.date > last + margin:
        raise Refusal("That day is more than a year outside her record.")
    # A course of a drug may be planned ahead, but no day of a spell is known before it comes.
    latest = entry.date if entry.kind.traits.lasts else entry.last_date
    if record.is_future(latest):
        raise Refusal("That day is in the future.")
    if set(entries_named(draft)) <= set(record.entries):
        raise Refusal("That is already on her record.")
