"""Dates and times as people write them. A ValueError says why one cannot be read."""

import datetime as dt
import re
from functools import cache

from core.importers.options import DateOrder
from core.importers.words import pattern_for, tidy, unaccented, word_key, words_for
from core.signal.quality import DAY_SECONDS

EPOCH = dt.date(1970, 1, 1)
SPREADSHEET_EPOCH = dt.datetime(1899, 12, 30)
YEARS = range(1971, 2100)
MORNING_SECONDS = 6 * 3600  # where a date with no time lands
MAX_OFFSET_MINUTES = 14 * 60
OFFSET_STEP_MINUTES = 15
MAX_CHARACTERS = 80  # of a date with its weekday, time and offset

# Splits a cell into its date, its time of day and its offset, the last two of which may be empty.
STAMP = (
    r"(?is)^\s*(?P<date>.*?)"
    r"(?:(?:[\s,_]+(?:at |um |à |a las |alle |ore |- )?|T)"
    r"(?P<time>\d{1,2}(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?|\d{5})"
    r"(?:[\s\pZ]*(?:[ap]\.?[\s\pZ]?m\.?|uhr|h))?)"
    r"\s*(?P<offset>Z|(?:UTC|GMT)?(?:[+-]\d\d?(?::?\d\d)?)?))?\s*$"
)
# A spreadsheet shows its count of days once a cell loses its format. These are 1982 to 2064.
SERIAL = r"\s*[3-5]\d{4}(?:[.,]\d+)?\s*"

_EITHER_ORDER = re.compile(r"(\d\d?)[./ -]+(\d\d?)[./ -]+(\d+)\.?")
_YEAR_FIRST = re.compile(
    r"(\d{3,5})[./ 年년-]+(\d\d?)[./ 月월-]+(\d\d?)[.日일]?|(\d{4})(\d\d)(\d\d)"
)
_TIME = re.compile(
    r"(\d\d?)(?: ?[:.h]? ?(\d\d)(?::?(\d\d)(?:[.,]\d+)?)?)? ?(?:([ap])\.? ?m?\.?|uhr|h)?"
)
_NOT_A_DATE = "is not a date with a day, a month and a year"


def days(text: str, order: DateOrder) -> int:
    """A date as the number of days since 1970."""
    year, month, day = _parts(text, order)
    full_year = int(year)
    if len(year) == 2:
        full_year += 1900 if 1900 + full_year in YEARS else 2000
    if full_year not in YEARS:
        raise ValueError("has a mistyped year")
    try:
        return (dt.date(full_year, int(month), int(day)) - EPOCH).days
    except (ValueError, OverflowError):
        raise ValueError("is not a date in the calendar") from None


def looks_like_a_date(text: str) -> bool:
    """Whether a cell holds a date, alone or with a time, be it mistyped or not."""
    if re.match(r"\s*\d+[./年년-] ?\d+[./月월-] ?\d+", text):
        return True
    without_time = re.sub(r"[\s,T]+\d\d?:\d\d.*", "", text[:MAX_CHARACTERS])
    try:
        _parts(without_time, DateOrder.DAY_FIRST)
    except ValueError:
        return False
    return True


def needs_order(text: str) -> bool:
    """Whether a date is written like 01/02/2024."""
    return bool(_EITHER_ORDER.fullmatch(_without_weekday(text)))


def from_serial(text: str) -> str:
    """A spreadsheet's count of days as an ISO date or time. Any other text stays as it is."""
    if not re.fullmatch(SERIAL, text):
        return text
    whole, _, fraction = text.strip().replace(",", ".").partition(".")
    since_midnight = round(float(f"0.{fraction}0") * DAY_SECONDS)
    moment = SPREADSHEET_EPOCH + dt.timedelta(int(whole), since_midnight)
    return str(moment if moment.time() != dt.time() else moment.date())


def seconds(text: str) -> int:
    """A time of day as the number of seconds since midnight."""
    bare = re.sub(rf"^(?:{pattern_for('dates', 'roughly')}|~)\.? ?", "", tidy(text))
    bare = re.sub(r"^(\d\d?)[.,]([0-5])$", r"\1:\g<2>0", bare)  # a spreadsheet has 6.3 for 6.30
    match = _TIME.fullmatch(bare)
    if not match:
        raise ValueError("is not a time of day")
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if match[4] and hour <= 12:
        hour = hour % 12 + (12 if match[4] == "p" else 0)
    if (hour, minute, second) > (24, 0, 0) or minute > 59 or second > 59:
        raise ValueError("is not a time of day")
    return hour * 3600 + minute * 60 + second


def offset_minutes(text: str) -> int:
    """Minutes east of UTC, from Z, +01:00, UTC-0330 or a number of hours, minutes or seconds."""
    bare = re.sub(r"^(utc|gmt)? ?z?", "", tidy(text)) or "0"
    with_colon = re.fullmatch(r"([+-]?)(\d\d?):(\d\d)(?::00)?", bare)
    possible: list[float] = []
    if match := with_colon or re.fullmatch(r"([+-])(\d\d)(\d\d)", bare):
        sign = -1 if match[1] == "-" else 1
        possible = [sign * (int(match[2]) * 60 + int(match[3]))]
    elif re.fullmatch(r"[+-]?\d+(\.\d+)?", bare):
        possible = [float(bare) * 60, float(bare), float(bare) / 60]
    for minutes in possible:
        if abs(minutes) <= MAX_OFFSET_MINUTES and minutes % OFFSET_STEP_MINUTES == 0:
            return int(minutes)
    raise ValueError("is not an offset such as +01:00")


def _without_weekday(text: str) -> str:
    bare = unaccented(text[:MAX_CHARACTERS])
    for match in re.finditer(r"^([a-z]+)\.?,? |,? \(?([a-z]+)\.?\)?$", bare):
        # "mar" is a Tuesday in three languages, and March in "Mar 5 2024".
        rest = bare[: match.start()] + bare[match.end() :]
        is_complete = len(re.findall(r"\d+|[a-z]{3,}", rest)) >= 3
        if is_complete and word_key(match[1] or match[2]) in words_for("dates", "weekday"):
            return rest
    return bare


def _parts(text: str, order: DateOrder) -> tuple[str, str | int, str]:
    """Year, month and day."""
    bare = _without_weekday(text)
    if match := _EITHER_ORDER.fullmatch(bare):
        first, second, year = match.groups()
        return (year, second, first) if order == DateOrder.DAY_FIRST else (year, first, second)
    if match := _YEAR_FIRST.fullmatch(bare):
        year, month, day = filter(None, match.groups())
        return year, month, day
    numbers = re.findall(r"\d+", bare)
    names = {word_key(word) for word in re.findall(r"[^\W\d]+", bare)}
    names -= {*words_for("dates", "filler"), "o"}  # the o of 1º
    if len(numbers) != 2 or len(names) != 1 or not names <= _months().keys():
        raise ValueError(_NOT_A_DATE)
    day, year = reversed(numbers) if len(numbers[0]) == len("2024") else numbers
    return year, _months()[names.pop()], day


@cache
def _months() -> dict[str, int]:
    return {name: month for month in range(1, 13) for name in words_for("months", str(month))}
