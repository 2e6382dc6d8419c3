"""Dates and times as people write them. A ValueError says why one cannot be read."""

import datetime as dt
import re
from collections.abc import Iterable

import numpy as np

from core.importers.cells import tidy
from core.importers.options import DateOrder, Question
from core.types import Refusal

EPOCH = dt.date(1970, 1, 1)
YEARS = range(1971, 2100)
SLIPS = 2  # so few dates may all be slips of the pen
NEAR_DAYS = 7
MORNING_SECONDS = 6 * 3600  # where a date with no time lands

# Splits a cell into its date, its time of day and its offset, the last two of which may be empty.
STAMP = (
    r"(?is)^\s*(?P<date>.*?)"
    r"(?:(?:[\s,_]+(?:at |um |- )?|T)(?P<time>\d{1,2}(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?|\d{5})"
    r"(?:[\s\pZ]*(?:[ap]\.?m\.?|uhr))?)"
    r"\s*(?P<offset>Z|(?:UTC|GMT)?(?:[+-]\d\d?(?::?\d\d)?)?))?\s*$"
)

SERIAL = r"\s*[3-5]\d{4}(?:[.,]\d+)?\s*"

_MONTH_NAMES = (
    "january januar jänner|february februar|march märz maerz mrz|april|may mai|june juni|july juli|august|"
    "september sept|october oktober|november|december dezember"
)
_MONTHS = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES.split("|"), start=1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_WEEKDAY = r"^(?:mo|tu|we|th|fr|sa|su|di|mi|do|so)[a-z]*\.?,? "
_ROUGHLY = r"^(?:ca\.?|about|approx\.?|gegen|~) ?"
_EITHER_ORDER = re.compile(r"(\d\d?)[./ -]+(\d\d?)[./ -]+(\d+)\.?")
_YEAR_FIRST = re.compile(r"(\d{3,5})[./ -]+(\d\d?)[./ -]+(\d\d?)\.?|(\d{4})(\d\d)(\d\d)")
_NAMED_MONTH = re.compile(
    r"(?:(\d+)(?:st|nd|rd|th)?[./ -]*)?([a-zä]+)[./, -]*(?:(\d\d?)(?:st|nd|rd|th)?[./, -]+)?(\d+)"
)
_TIME = re.compile(r"(\d\d?)(?:[:.h]?(\d\d)(?::?(\d\d)(?:[.,]\d+)?)?)? ?(?:([ap])\.?m?\.?|uhr|h)?")


def days(text: str, order: DateOrder) -> int:
    """Since 1970."""
    year, month, day = _parts(_bare(text), order)
    full_year = int(year) + (0 if len(year) != 2 else 1900 if int(year) > 70 else 2000)
    if full_year not in YEARS:
        raise ValueError("has a mistyped year")
    try:
        return (dt.date(full_year, int(month), int(day)) - EPOCH).days
    except (ValueError, OverflowError):
        raise ValueError("is not a date in the calendar") from None


def from_serial(text: str) -> str:
    """A spreadsheet counts days from the end of 1899, and shows that number once a cell loses its format."""
    if not re.fullmatch(SERIAL, text):
        return text
    whole, _, fraction = text.strip().replace(",", ".").partition(".")
    moment = dt.datetime(1899, 12, 30) + dt.timedelta(
        int(whole), round(float(f"0.{fraction}0") * 86_400)
    )
    return str(moment if moment.time() != dt.time() else moment.date())


def seconds(text: str) -> int:
    """Since midnight."""
    # A spreadsheet keeps 6.30 as the number 6.3.
    match = _TIME.fullmatch(
        re.sub(r"^(\d\d?)[.,]([0-5])$", r"\1:\g<2>0", re.sub(_ROUGHLY, "", tidy(text)))
    )
    if not match:
        raise ValueError("is not a time of day")
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if match[4] and hour <= 12:
        hour = hour % 12 + 12 * (match[4] == "p")
    if (hour, minute, second) > (24, 0, 0) or minute > 59 or second > 59:
        raise ValueError("is not a time of day")
    return hour * 3600 + minute * 60 + second


def offset_minutes(text: str) -> int:
    """From Z, +01:00, UTC-0330, or a plain number of hours, minutes or seconds."""
    bare = re.sub(r"^(z|utc|gmt) ?", "", tidy(text)) or "0"
    if match := re.fullmatch(r"([+-]?)(\d\d?):(\d\d)(?::00)?", bare) or re.fullmatch(
        r"([+-])(\d\d)(\d\d)", bare
    ):
        readings = [(int(match[2]) * 60.0 + int(match[3])) * (-1 if match[1] == "-" else 1)]
    elif re.fullmatch(r"[+-]?\d+(\.\d+)?", bare):
        readings = [float(bare) * 60, float(bare), float(bare) / 60]
    else:
        readings = []
    for minutes in readings:
        if abs(minutes) <= 14 * 60 and minutes % 15 == 0:
            return int(minutes)
    raise ValueError("is not an offset such as +01:00")


def needs_order(text: str) -> bool:
    return bool(_EITHER_ORDER.fullmatch(_bare(text)))


def settle_order(texts: Iterable[str]) -> DateOrder:
    """The one order in which all the dates of a file make sense, a few mistyped ones aside."""
    open_texts = sorted(filter(needs_order, texts))
    day_first, month_first = (readable(open_texts, order) for order in DateOrder)
    if day_first == month_first:
        return DateOrder.DAY_FIRST
    only_day, only_month = (
        day_first.keys() - month_first.keys(),
        month_first.keys() - day_first.keys(),
    )
    fewer, more = sorted((len(only_day), len(only_month)))
    if not more:
        example = next(text for text in day_first if day_first[text] != month_first[text])
        message = (
            f"“{example}” could have the day or the month first, and no other date settles it."
        )
        raise Question(f"{message} Give the date order (--date-order dmy or mdy).", "date_order")
    if fewer * 4 > more:
        message = (
            f"The dates mix day first (“{min(only_day)}”) and month first (“{min(only_month)}”)."
        )
        raise Refusal(f"{message} Write them all one way.")
    order = DateOrder.DAY_FIRST if len(only_day) == more else DateOrder.MONTH_FIRST
    read, other = (
        (day_first, month_first) if order == DateOrder.DAY_FIRST else (month_first, day_first)
    )
    if more <= SLIPS and _span(read, other) > 3 * _span(other, read):
        message = f"Only “{min(read.keys() - other.keys())}” settles day and month, and it may be mistyped."
        raise Question(f"{message} Give the date order (--date-order dmy or mdy).", "date_order")
    _refuse_year_first(read)
    return order


def _span(read: dict[str, int], other: dict[str, int]) -> int:
    """The days that the dates which can be read both ways cover, when read the first way."""
    both = [read[text] for text in read.keys() & other.keys()]
    return max(both, default=0) - min(both, default=0)


def swapped(days: np.ndarray) -> np.ndarray:
    """Rows of an ordered diary that are far from both neighbours, but between them with day and month swapped."""
    months = days.astype("M8[D]").astype("M8[M]")
    day, month = days - months.astype("M8[D]").astype(int), months.astype(int) % 12  # from 0
    mended = ((months + (day - month)).astype("M8[D]").astype(int) + month)[1:-1]
    low, high = np.minimum(days[:-2], days[2:]), np.maximum(days[:-2], days[2:])
    is_far = np.abs(np.diff(days)) > NEAR_DAYS
    fits = (day[1:-1] < 12) & (low <= mended) & (mended <= high) & (high - low <= NEAR_DAYS)
    rows = np.flatnonzero(fits & is_far[:-1] & is_far[1:]) + 1
    return rows if is_far.sum() - 2 * len(rows) <= len(days) / 10 else rows[:0]


def _refuse_year_first(read: dict[str, int]) -> None:
    """24-01-08, 24-01-09 and 24-01-10 are three days in a row rather than three years."""
    as_year_first = readable(
        [f"20{text}" for text in read if re.fullmatch(r"\d\d\D\d\d\D\d\d", text)],
        DateOrder.DAY_FIRST,
    )
    if len(as_year_first) == len(read):
        spans = [max(dates.values()) - min(dates.values()) for dates in (as_year_first, read)]
        if spans[0] < spans[1]:
            raise Refusal(
                f"“{min(read)}” seems to begin with its year. Write years with four digits."
            )


def readable(texts: list[str], order: DateOrder) -> dict[str, int]:
    result = {}
    for text in texts:
        try:
            result[text] = days(text, order)
        except ValueError:
            continue
    return result


def _bare(text: str) -> str:
    return re.sub(_WEEKDAY, "", tidy(text))


def _parts(text: str, order: DateOrder) -> tuple[str, str | int, str]:
    if match := _EITHER_ORDER.fullmatch(text):
        first, second, year = match.groups()
        return (year, second, first) if order == DateOrder.DAY_FIRST else (year, first, second)
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = filter(None, match.groups())
        return year, month, day
    if (
        (match := _NAMED_MONTH.fullmatch(text))
        and match[2] in _MONTHS
        and bool(match[1]) != bool(match[3])
    ):
        day, year = match[1] or match[3], match[4]
        return (day, _MONTHS[match[2]], year) if len(day) == 4 else (year, _MONTHS[match[2]], day)
    raise ValueError("is not a date with a day, a month and a year")
