"""What a heading says: its field, and perhaps a unit, a source or a format of dates."""

import re
from enum import IntEnum
from functools import cache, lru_cache

from core.entries import EntryKind
from core.importers.options import FIELDS, AnyField, DateOrder, Field
from core.importers.words import pattern_for, unaccented, word_key, words_for
from core.types import Source

MAX_HEADING_CHARACTERS = 100
MAX_QUALIFIERS = 4  # on each side of the word that names the field

_UNIT = re.compile(
    r"(?!of[ _-]+[a-z])"  # "Day of cycle" holds a word, while "Temp oF" ends in a unit
    r"(?:\b(?:in|en) )?(?:°|(?<![a-z])|(?<=temp))(?:deg(?:rees)?|grad|o)?[ _]?"
    r"(c|f|celsius|fahrenheit)(?![a-z])"
)
_DAY, _YEAR, _MARK = "(?:dd?|tt|jj|gg)", "(?:y{2,4}|j{2,4}|a{2,4})", r"[\W_]?"
_ORDERS = {
    DateOrder.DAY_FIRST: _MARK.join([_DAY, "mm?", _YEAR]),
    DateOrder.MONTH_FIRST: _MARK.join(["mm?", _DAY, _YEAR]),
}
_FORMAT = re.compile(
    "|".join([_MARK.join([_YEAR, "mm", _DAY]), *_ORDERS.values(), r"hh?:mm(?::ss)?|\b24 ?h\b"])
)


class Sureness(IntEnum):
    """How surely a heading names a field. Of two columns, the lower one is read."""

    OWN_NAME = 0
    NAMED = 1
    QUALIFIED = 2
    VAGUE = 3
    VAGUE_QUALIFIED = 4


@lru_cache(maxsize=4096)
def candidates(heading: str) -> dict[AnyField, Sureness]:
    """The fields that a heading could name."""
    letters = heading_key(heading)
    if not re.search("[a-z]", letters):
        return {}
    found = {field: _sureness(field, letters) for field in FIELDS.values()}
    result = {field: sureness for field, sureness in found.items() if sureness is not None}
    says_temp = "temp" in letters and not re.search(pattern_for("words", "not_hers"), letters)
    is_t_in_degrees = letters == "t" and ("°" in heading or unit_in(heading))
    if says_temp or is_t_in_degrees:
        result.setdefault(Field.TEMPERATURE, Sureness.VAGUE)
    return result


def heading_key(heading: str) -> str:
    """A heading's letters and digits, without its unit, its format and what is in brackets."""
    whole = unaccented(heading[:MAX_HEADING_CHARACTERS])
    bare = _UNIT.sub("", _FORMAT.sub("", re.sub(r"[(\[].*[)\]]", "", whole)))
    letters = re.sub(r"[\W_]|utc$", "", bare) or re.sub(r"[\W_]", "", whole)
    return word_key(letters)


def day_in(heading: str) -> int | None:
    """The cycle day that a heading such as "Day 12" or "12" stands for."""
    match = re.fullmatch(rf"(?:{pattern_for('words', 'day')})?(\d{{1,3}})", heading_key(heading))
    return int(match[1]) if match else None


def unit_in(heading: str) -> str | None:
    """The unit of temperature that a heading states."""
    match = _UNIT.search(unaccented(heading))
    return match[1] if match else None


def date_order_in(heading: str) -> DateOrder | None:
    """The order that a heading such as "Date (DD/MM/YYYY)" states."""
    text = unaccented(heading)
    return next((order for order, pattern in _ORDERS.items() if re.search(pattern, text)), None)


def source_in(heading: str) -> Source | None:
    """Where a heading says that the temperature was taken. "Skin deviation" is a deviation."""
    key = word_key(heading)
    named = (each for each in reversed(Source) if re.search(pattern_for("sources", each), key))
    return next(named, None)


def _sureness(field: AnyField, letters: str) -> Sureness | None:
    own_names = _own_names(field)
    names = own_names | words_for("headings", field)
    vague = words_for("vague_headings", field)
    if letters in own_names:
        return Sureness.OWN_NAME
    if letters in names:
        return Sureness.NAMED
    if _is_qualified(field, names, letters):
        return Sureness.QUALIFIED
    if letters in vague:
        return Sureness.VAGUE
    return Sureness.VAGUE_QUALIFIED if _is_qualified(field, vague, letters) else None


@cache
def _own_names(field: AnyField) -> frozenset[str]:
    names = [field, field.traits.label] if isinstance(field, EntryKind) else [field]
    return frozenset(map(word_key, names))


def _is_qualified(field: AnyField, names: frozenset[str], letters: str) -> bool:
    """Whether a heading is one of the names, amid the field's qualifiers."""
    held = sorted(re.escape(name) for name in names if name in letters)
    if not held:  # compiling a pattern for every field would slow every import
        return False
    qualifier = f"{pattern_for('qualifiers', field)}|{pattern_for('qualifiers', 'any')}"
    around = f"(?:{qualifier}){{0,{MAX_QUALIFIERS}}}"
    return bool(re.fullmatch(f"{around}(?:{'|'.join(held)}){around}", letters))
