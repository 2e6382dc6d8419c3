"""What a word in a cell means: a yes, a kind of entry, its value, or a source."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple, TypeVar

from core.entries import EntryKind
from core.importers import cells
from core.importers.options import FIELDS, Field
from core.importers.words import word_key, words_for
from core.types import Source

T = TypeVar("T")

YES_OR_NO = ("yes", "no")
COUNTS = tuple("23456789")  # on a scale of bleeding, or how many times


class Meaning(NamedTuple):
    """The entry that a cell stands for."""

    kind: EntryKind
    word: str = ""
    amount: float = math.nan


class UnknownWordError(ValueError):
    """A cell that is none of the words that its column may hold."""

    def __init__(self, what: str, choices: Iterable[str]) -> None:
        super().__init__(f"is not {what}")
        self.choices = tuple(map(str, choices))


def is_yes(text: str) -> bool:
    """Whether a cell says yes. A blank one does not."""
    return not cells.is_blank(text) and _look_up(text, _yes_or_no(), "yes or no", YES_OR_NO)


def is_disturbed(text: str) -> bool:
    """Whether a cell marks a temperature as disturbed, with a yes or with known reasons."""
    if all(word_key(part) in _reasons() for part in re.split("[,;/&]", text)):
        return True
    return _look_up(text, _yes_or_no(), "yes, no or a known reason for a disturbance", YES_OR_NO)


def source_of(text: str) -> Source:
    """The source that a cell names."""
    sources = {word: source for source in Source for word in words_for("sources", source)}
    sources |= dict.fromkeys(_group("basal"), Source.BASAL)
    return _look_up(text, sources, f"one of {', '.join(Source)}", Source)


def kind_of(text: str) -> EntryKind:
    """The kind of entry that a cell names."""
    return _look_up(text, _kinds(), "a known kind of entry", EntryKind)


def ends_a_period(text: str) -> bool:
    """Whether a kind of entry, or a value of bleeding, marks the last day of a period."""
    return word_key(text) in _group("ended") | _group("period_ended")


def entry_of(text: str, kind: EntryKind, usual_unit: str = "") -> Meaning | None:
    """The entry that a value of this kind stands for, or None if it says no.

    It can be of another kind: a column of bleeding holds spotting too.
    """
    if kind.traits.quantity:
        return Meaning(kind, amount=cells.amount(text, kind.traits.quantity, usual_unit))
    subject = "bleeding" if kind is EntryKind.MENSTRUATION else kind
    return _look_up(text, values_of(kind), f"a known word for {subject}", choices_for(kind))


def choices_for(field: str) -> tuple[str, ...]:
    """What a person can say that a word in this field means."""
    if field in (EntryKind.LH_POSITIVE, EntryKind.PREGNANCY_POSITIVE):
        return "positive", "negative", "no"
    if field == EntryKind.MENSTRUATION:
        return "yes", "spotting", "no"
    if field == Field.KIND:
        return *map(str, EntryKind), str(Field.TEMPERATURE)
    kind = FIELDS.get(field)
    words = kind.traits.words if isinstance(kind, EntryKind) else ()
    return *(words or ["yes"]), "no"


@cache
def values_of(kind: EntryKind) -> dict[str, Meaning | None]:
    """The meaning of each word that a value of this kind can be, by its key."""
    values: dict[str, Meaning | None] = dict.fromkeys(_group("no") | _group("negative"))
    if not kind.traits.words:
        values |= dict.fromkeys(_group("yes") | _names(kind), Meaning(kind))
    for word in kind.traits.words:
        values |= dict.fromkeys({word_key(word), *words_for("values", word)}, Meaning(kind, word))
    for words, meaning in _other_values(kind):
        values |= dict.fromkeys(words, meaning)
    return values


def _other_values(kind: EntryKind) -> list[tuple[Iterable[str], Meaning]]:
    flow = {*_group("flow"), *COUNTS}
    match kind:
        case EntryKind.MENSTRUATION:
            numbered = [f"{day}{number}" for day in _group("day") for number in ("1", *COUNTS)]
            return [
                ([*flow, *numbered, *_group("ended"), *_group("period_ended")], Meaning(kind)),
                (_group("spotting"), Meaning(EntryKind.SPOTTING)),
                (_group("loss"), Meaning(EntryKind.PREGNANCY_LOSS)),
            ]
        case EntryKind.SPOTTING:
            return [(flow | _group("spotting") | _group("colour"), Meaning(kind))]
        case EntryKind.INTERCOURSE:
            return [([*_group("intercourse"), *COUNTS], Meaning(kind))]
        case EntryKind.ALCOHOL:
            return [(COUNTS, Meaning(kind))]
        case EntryKind.LH_POSITIVE:
            return [
                (["peak"], Meaning(kind)),
                ([*_group("negative"), "low"], Meaning(EntryKind.LH_NEGATIVE)),
                (["high"], Meaning(EntryKind.MONITOR, "high")),  # that is oestrogen, and not LH
            ]
        case EntryKind.PREGNANCY_POSITIVE:
            return [(_group("negative"), Meaning(EntryKind.PREGNANCY_NEGATIVE))]
        case EntryKind.LH_NEGATIVE | EntryKind.PREGNANCY_NEGATIVE:
            return [(_group("negative"), Meaning(kind))]
    return []


def _look_up(text: str, meanings: Mapping[str, T], what: str, choices: Iterable[str]) -> T:
    key = word_key(text)
    if key not in meanings:
        raise UnknownWordError(what, choices)
    return meanings[key]


def _group(name: str) -> frozenset[str]:
    return words_for("words", name)


def _names(kind: EntryKind) -> set[str]:
    """What the kind is called. A test's name says nothing of its result, so it is left out."""
    own = {word_key(kind), word_key(kind.traits.label)}
    if kind in (EntryKind.LH_POSITIVE, EntryKind.PREGNANCY_POSITIVE):
        return own
    return own | words_for("headings", kind)


@cache
def _kinds() -> dict[str, EntryKind]:
    vague = (EntryKind.MENSTRUATION, EntryKind.INTERCOURSE)
    kinds = {word: kind for kind in vague for word in words_for("vague_headings", kind)}
    kinds |= dict.fromkeys(words_for("headings", "cycle_start"), EntryKind.MENSTRUATION)
    kinds |= dict.fromkeys(_group("period_ended"), EntryKind.MENSTRUATION)
    return kinds | {word: kind for kind in EntryKind for word in _names(kind)}


@cache
def _yes_or_no() -> dict[str, bool]:
    noes = _group("no") | _group("negative")
    return dict.fromkeys(_group("yes"), True) | dict.fromkeys(noes, False)


@cache
def _reasons() -> frozenset[str]:
    return _group("reason").union(*(_names(kind) for kind in EntryKind if kind.traits.confounds))
