"""What one cell means, in English or German. A ValueError says why it cannot be read."""

import math
import re
import unicodedata
import zoneinfo
from collections.abc import Mapping
from functools import cache
from typing import TypeVar

from core.entries import EntryKind
from core.types import Source

T = TypeVar("T")

MAX_ID_LENGTH = 100
# A spreadsheet runs text that starts like this. Exports put an apostrophe in front, and imports take it off.
FORMULA = r"'*[=+\-@\t\r]"


def _each(words: str, meaning: T) -> dict[str, T]:
    return dict.fromkeys(words.split(), meaning)


BLANK = {
    "",
    "-",
    "--",
    "–",
    "—",
    ".",
    "/",
    "?",
    "na",
    "n/a",
    "#n/a",
    "#nv",
    "nan",
    "nat",
    "null",
    "none",
    "\\n",
    "k.a.",
}
YES_OR_NO = {
    **_each("1 true t yes y x ja j wahr ✓ ✔ + positive pos positiv", True),
    **_each("0 false f no n nein falsch kein keine negative neg negativ", False),
}
FLOW = {
    **{word: EntryKind.MENSTRUATION if yes else None for word, yes in YES_OR_NO.items()},
    **_each(
        "2 3 4 5 6 7 8 9 xx xxx ++ +++ light medium moderate normal heavy verylight veryheavy",
        EntryKind.MENSTRUATION,
    ),
    **_each(
        "leicht schwach wenig mittel stark sehrleicht sehrschwach sehrstark start",
        EntryKind.MENSTRUATION,
    ),
    **_each("menstruation menses period bleeding periode blutung regel", EntryKind.MENSTRUATION),
    **{
        f"{day}{number}": EntryKind.MENSTRUATION
        for day in ("day", "tag")
        for number in range(1, 10)
    },
    **_each(
        "spotting spot spots schmierblutung schmierblutungen zwischenblutung sb", EntryKind.SPOTTING
    ),
}
KIND = {
    **{kind.replace("_", ""): kind for kind in EntryKind},
    **_each("period menses bleeding periode blutung regel", EntryKind.MENSTRUATION),
    **_each("schmierblutung zwischenblutung", EntryKind.SPOTTING),
    **_each("sex gv geschlechtsverkehr", EntryKind.INTERCOURSE),
    **_each("ill sick krank krankheit", EntryKind.ILLNESS),
}
INTERCOURSE = {**YES_OR_NO, **_each("protected unprotected geschützt ungeschützt", True)}
LH_TEST = {
    **YES_OR_NO,
    "peak": True,
    "low": False,
    "high": False,
}  # a monitor's "high" is oestrogen, not LH
SOURCE = {
    **{str(source): source for source in Source},
    **_each("bbt oral", Source.BASAL),
    **_each("wrist haut", Source.SKIN),
    "kern": Source.CORE,
    "abweichung": Source.DEVIATION,
}
IS_FAHRENHEIT = {**_each("c celsius", False), **_each("f fahrenheit", True)}

_NUMBER = r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)"
_DEGREES = r"(?:°|o|deg(?:rees?)?|grad)?\s*"


def tidy(text: str) -> str:
    """Lower case, with typographic signs and spaces made plain."""
    plain = unicodedata.normalize("NFKC", text.replace("˚", "°")).replace("−", "-")
    return " ".join(plain.lower().split()).removeprefix("'")


def word(text: str, meanings: Mapping[str, T], what: str) -> T:
    if not is_word(text, meanings):
        raise ValueError(f"is not {what}")
    return meanings[_key(text)]


def is_word(text: str, meanings: Mapping[str, object]) -> bool:
    return _key(text) in meanings


def _key(text: str) -> str:
    return re.sub(r"[ _]|(?<=[a-z])-|[.,]0$|\.$", "", tidy(text))


def is_disturbed(text: str) -> bool:
    """Diaries give the reason in place of a yes."""
    return YES_OR_NO.get(_key(text), True)


def user_id(text: str) -> str:
    """As typed, so that 007 is not 7."""
    typed = text.strip()
    if not typed or len(typed) > MAX_ID_LENGTH or not typed.isprintable():
        raise ValueError(f"is not an id of 1 to {MAX_ID_LENGTH} printable characters")
    return typed[1:] if re.match(f"'{FORMULA}", typed) else typed


def temperature(text: str) -> tuple[float, float]:
    """The number, and 1 or 0 if the cell itself says Fahrenheit or Celsius, else NaN."""
    match = re.fullmatch(rf"{_NUMBER}\s*{_DEGREES}(c|f|celsius|fahrenheit)?", tidy(text))
    if not match:
        raise ValueError("is not a temperature")
    return float(match[1].replace(",", ".")), IS_FAHRENHEIT.get(match[2], math.nan)


def is_fahrenheit(text: str) -> bool:
    return word(re.sub(f"^{_DEGREES}", "", tidy(text)), IS_FAHRENHEIT, "°C or °F")


def measure(text: str, unit: str, low: float, high: float) -> float:
    match = re.fullmatch(rf"{_NUMBER}\s*(?:{unit})?", tidy(text))
    if not match or not low <= (value := float(match[1].replace(",", "."))) <= high:
        raise ValueError(f"is not between {low} and {high} {unit}")
    return value


def timezone(text: str) -> str:
    if tidy(text) not in zones():
        raise ValueError("is not a time zone such as Europe/Berlin")
    return zones()[tidy(text)]


@cache
def zones() -> dict[str, str]:
    """By their names in lower case."""
    return {name.lower(): name for name in zoneinfo.available_timezones() - {"localtime"}}
