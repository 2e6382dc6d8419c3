"""What a clinic's scans and blood tests say against a free day. No model reads them."""

import datetime as dt
from collections.abc import Sequence

from core.entries import Entry, EntryKind
from core.models.agreement.clinical import LUTEAL_NG_PER_ML
from core.models.reasons import Doubt, Sign
from core.settings import FERTILE_DAYS_AFTER

# Set by rule, and wide, since they only ever take a free day away.
RIPE_FOLLICLE_MM = 14
FOLLICLE_HOLDS_DAYS = 5  # to grow and rupture, and the day after
# Days after a rise's ovulation. The first allows for its error; after the last, progesterone falls.
REFUTING_DAYS = range(4, 11)


def sign_on(today: dt.date, entries: Sequence[Entry]) -> Sign:
    """What ultrasound has shown that makes this day fertile. `entries` are of her cycle."""
    seen = [entry.date for entry in entries if entry.kind is EntryKind.OVULATION_SEEN]
    if seen and (today - seen[-1]).days <= FERTILE_DAYS_AFTER:
        return Sign.ULTRASOUND
    ripe = [entry.date for entry in entries if _is_ripe_follicle(entry)]
    is_unruptured = ripe and not (seen and seen[-1] >= ripe[-1])
    if is_unruptured and (today - ripe[-1]).days <= FOLLICLE_HOLDS_DAYS:
        return Sign.FOLLICLE
    return Sign.NONE


def doubt_of_a_rise(ovulation: dt.date, entries: Sequence[Entry]) -> Doubt:
    """What shows that she had not ovulated on this date, unless a later test shows that she has."""
    doubt = Doubt.NONE
    for entry in entries:
        is_refuting = (entry.date - ovulation).days in REFUTING_DAYS
        is_progesterone = entry.kind is EntryKind.PROGESTERONE
        is_luteal = is_progesterone and (entry.amount or 0) >= LUTEAL_NG_PER_ML
        if is_luteal or entry.kind is EntryKind.OVULATION_SEEN:
            doubt = Doubt.NONE
        elif is_refuting and is_progesterone:
            doubt = Doubt.LOW_PROGESTERONE_AFTER_THE_RISE
        elif is_refuting and _is_ripe_follicle(entry):
            doubt = Doubt.A_RIPE_FOLLICLE_AFTER_THE_RISE
    return doubt


def _is_ripe_follicle(entry: Entry) -> bool:
    return entry.kind is EntryKind.FOLLICLE and (entry.amount or 0) >= RIPE_FOLLICLE_MM
