"""What one cell holds. A ValueError says why it cannot be read, in words that follow the cell."""

import math
import re
import zoneinfo
from functools import cache

from core.entries import Quantity
from core.importers.words import tidy

MAX_ID_LENGTH = 100
MAX_CYCLE_DAY = 999
# A spreadsheet runs text that starts like this. Exports put an apostrophe in front of it.
FORMULA = r"'*[=+\-@\t\r]"
BLANK = frozenset(
    ["", *r"- -- – — . / ? \n na n/a #n/a #nv #n/d k.a. nan nat null none".split()]  # noqa: SIM905
)
IS_FAHRENHEIT = {"c": False, "celsius": False, "f": True, "fahrenheit": True}

_NUMBER = r"([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)"
_DEGREES = r"(?:°|o|deg(?:rees?)?|grad)?\s*"


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or says that it has no value."""
    return tidy(text) in BLANK


def user_id(text: str) -> str:
    """A user's id as it was typed, so that 007 is not 7, less an export's apostrophe."""
    typed = text.strip()
    if not typed or len(typed) > MAX_ID_LENGTH or not typed.isprintable():
        raise ValueError(f"is not an id of 1 to {MAX_ID_LENGTH} printable characters")
    return typed[1:] if re.match(f"'{FORMULA}", typed) else typed


def temperature(text: str) -> tuple[float, float]:
    """The number, and 1 or 0 if the cell itself says Fahrenheit or Celsius, else NaN."""
    written = re.sub(r"(?<=\d)°(?=\d)", ".", tidy(text))  # 36°5, as in French
    match = re.fullmatch(rf"{_NUMBER}\s*{_DEGREES}(c|f|celsius|fahrenheit)?", written)
    if not match:
        raise ValueError("is not a temperature")
    return float(match[1].replace(",", ".")), IS_FAHRENHEIT.get(match[2], math.nan)


def is_fahrenheit(text: str) -> bool:
    """Whether a unit of temperature is Fahrenheit rather than Celsius."""
    unit = re.sub(f"^{_DEGREES}", "", tidy(text)).rstrip(".")
    if unit not in IS_FAHRENHEIT:
        raise ValueError("is not °C or °F")
    return IS_FAHRENHEIT[unit]


def amount(text: str, quantity: Quantity, usual_unit: str = "") -> float:
    """A number in the quantity's own unit. One with several units has to name which it is in."""
    factors = {quantity.unit: 1.0, **quantity.other_units}
    units = " or ".join(factors)
    match = re.fullmatch(rf"{_NUMBER}\s*(.*)", tidy(text))
    if not match:
        raise ValueError(f"is not a number in {units}")
    unit = match[2] or usual_unit or ("" if quantity.other_units else quantity.unit)
    factor = {tidy(name): each for name, each in factors.items()}.get(tidy(unit).replace(" ", ""))
    if factor is None and unit:
        raise ValueError(f"is not in {units}")
    if factor is None:
        raise ValueError(f"needs its unit, which is {units}")
    value = round(float(match[1].replace(",", ".")) * factor, 6)
    if not quantity.low <= value <= quantity.high:
        raise ValueError(f"is not between {quantity.low} and {quantity.high} {quantity.unit}")
    return value


def day_count(text: str) -> int:
    """A number of days, from "5" or "5 days"."""
    unit = "d|days?|tage?|j|jours?|días?|giorn[oi]"
    match = re.fullmatch(rf"(\d{{1,3}})(?:[.,]0)? ?(?:{unit})?", tidy(text))
    if not match:
        raise ValueError("is not a number of days")
    return int(match[1])


def cycle_day(text: str) -> int:
    """The day of the cycle, from "12", "12." or "CD 12"."""
    match = re.fullmatch(r"[^\W\d]*\s*(\d{1,3})(?:[.,]0?)?", tidy(text))
    if not match or not int(match[1]):
        raise ValueError(f"is not a cycle day from 1 to {MAX_CYCLE_DAY}")
    return int(match[1])


def timezone(text: str) -> str:
    """The name of a time zone as the tz database spells it."""
    if tidy(text) not in zones():
        raise ValueError("is not a time zone such as Europe/Berlin")
    return zones()[tidy(text)]


@cache
def zones() -> dict[str, str]:
    """All time zones, by their names in lower case."""
    return {name.lower(): name for name in zoneinfo.available_timezones() - {"localtime"}}
