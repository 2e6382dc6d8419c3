"""Statuses, flags, models and decisions in a clinician's words."""

import datetime as dt

from core.amendments import AMENDING, entry_named
from core.entries import Entry
from core.review.analysis import Provenance
from core.review.verdicts import MARKS, Status
from core.types import Action, Decision, Flag, Suggestion, SuggestionKind
from dashboard.components.basics import Tone
from dashboard.components.wording import day, days

STATUS_NAMES: dict[str, str] = {
    Status.UNREVIEWED: "Not reviewed",
    Status.CHANGED: "Changed since review",
    Status.SECOND_LOOK: "Second look",
    Status.APPROVED: "Approved",
}
STATUS_TONES: dict[str, Tone] = {
    Status.UNREVIEWED: "plain",
    Status.CHANGED: "warn",
    Status.SECOND_LOOK: "info",
    Status.APPROVED: "good",
}
FLAG_NAMES: dict[str, str] = {
    Flag.ANOVULATORY: "Anovulatory",
    Flag.PREGNANT: "Pregnant",
    Flag.HARDWARE_FAULT: "Hardware fault",
    Flag.EXCLUDED: "Excluded",
    "fever": "Fever",
}
SUGGESTION_NAMES: dict[str, str] = {
    SuggestionKind.MOVE_START: "Misplaced start",
    SuggestionKind.ADD_START: "Missing start",
    SuggestionKind.REMOVE_START: "Spurious start",
    SuggestionKind.FEVER: "Fever",
    SuggestionKind.WARM_SPELL: "Warm spell",
    SuggestionKind.LOW_SPELL: "Low spell",
    SuggestionKind.FLAT_RHYTHM: "Flattened rhythm",
    SuggestionKind.SHIFTED_RHYTHM: "Shifted rhythm",
    SuggestionKind.SENSOR_STEP: "Sensor step",
    SuggestionKind.ANOVULATORY: "Anovulation",
    SuggestionKind.PREGNANT: "Pregnancy",
    SuggestionKind.HARDWARE_FAULT: "Sensor fault",
}
LABEL_NAMES: dict[str, str] = {
    Provenance.REVIEWER: "set by a reviewer",
    Provenance.CONFIRMED: "confirmed",
    Provenance.MODEL: "estimated",
    "automatic": "accepted in bulk",
}
# The values of entries whose stored word is not how a clinician writes it.
VALUE_NAMES = {
    "eggwhite": "egg white",
    "hcg_trigger": "hCG trigger",
    "hormonal_contraception": "hormonal contraception",
}


def entry_value(entry: Entry) -> str:
    """An entry's word, or its amount with the unit. It is empty for a kind that has neither."""
    quantity = entry.kind.traits.quantity
    if quantity and entry.amount is not None:
        return f"{entry.amount:.3g} {quantity.unit}"
    return VALUE_NAMES.get(entry.word, entry.word)


def entry_words(entry: Entry) -> str:
    """An entry without its dates, such as "Progesterone: 12.5 ng/mL"."""
    label, value = entry.kind.traits.label, entry_value(entry)
    return f"{label}: {value}" if value else label


def mark_words(kind: str, first: dt.date, last: dt.date | None) -> str:
    """A fever or disturbance with its days, such as "a warm spell, 3 Mar – 5 Mar 2026"."""
    return f"a {SUGGESTION_NAMES[kind].lower()}, {days(first, last or first)}"


def proposal(suggestion: Suggestion) -> str:
    """What a suggestion proposes, as an instruction."""
    date = day(suggestion.date, year=False)
    new_date = day(suggestion.new_date, year=False)
    proposals = {
        SuggestionKind.MOVE_START: f"Move the start from {date} to {new_date}",
        SuggestionKind.ADD_START: f"Add a start on {date}",
        SuggestionKind.REMOVE_START: f"Treat the start on {date} as spotting",
        SuggestionKind.ANOVULATORY: "Flag as anovulatory",
        SuggestionKind.PREGNANT: "Flag as pregnant",
        SuggestionKind.HARDWARE_FAULT: "Flag a hardware fault",
    }
    if suggestion.kind in proposals:
        return proposals[suggestion.kind]
    return f"Mark {mark_words(suggestion.kind, suggestion.date, suggestion.end_date)}"


def deed(decision: Decision) -> str:
    """What a decision did, in the past tense."""
    return _deed(decision) + (" (automatic)" if decision.automatic else "")


def _deed(decision: Decision) -> str:
    if decision.action in MARKS:
        kind = decision.subject if decision.action is Action.DISTURBANCE else SuggestionKind.FEVER
        return f"Marked {mark_words(kind, decision.date, decision.end_date)}"
    if decision.action in AMENDING:
        entry = entry_named(decision)
        verb = "Typed in" if decision.action is Action.ADD_ENTRY else "Struck out"
        return f"{verb} “{entry_words(entry)}”, {days(entry.date, entry.last_date)}"
    date = day(decision.date, year=False)
    new_date = day(decision.new_date, year=False)
    flag = FLAG_NAMES.get(decision.subject, "").lower()
    suggested = SUGGESTION_NAMES.get(decision.suggestion or "", "").lower()
    ovulation = f"ovulation on {new_date}" if decision.new_date else "no ovulation day"
    return {
        Action.MOVE_START: f"Moved the start from {date} to {new_date}",
        Action.ADD_START: f"Added a start on {date}",
        Action.REMOVE_START: f"Reclassified the start on {date} as spotting",
        Action.SET_OVULATION: f"Set ovulation to {new_date}",
        Action.CLEAR_OVULATION: "Cleared the ovulation day",
        Action.FLAG: f"Flagged: {flag}",
        Action.UNFLAG: f"Removed the flag: {flag}",
        Action.NOTE: "Added a note",
        Action.SECOND_LOOK: "Asked for a second look",
        Action.APPROVE: f"Approved, with {ovulation}",
        Action.DISMISS: f"Dismissed the suggestion: {suggested}",
        Action.ASSESS: "Wrote the assessment in her letter",
        Action.UNDO: "Undid a decision",
    }[decision.action]
