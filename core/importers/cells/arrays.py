"""Whole columns read at once. Python sees each distinct cell once, and Arrow does the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.importers import cells
from core.importers.cells import dates
from core.importers.options import DateOrder
from core.importers.tables import NO_OFFSET
from core.signal.quality import DAY_SECONDS

SHOWN_CHARACTERS = 40
_FIRST, _LAST = (
    np.datetime64(str(year), "s").astype(np.int64) for year in (dates.YEARS.start, dates.YEARS.stop)
)


@dataclass(frozen=True)
class Parsed:
    values: np.ndarray
    given: np.ndarray  # False where the cell is blank
    errors: dict[int, str]  # by row


@dataclass(frozen=True)
class Stamps:
    at: Parsed  # seconds since 1970, as written
    offset: np.ndarray
    written_offset: np.ndarray | int = NO_OFFSET


def rows_where(which: np.ndarray) -> list[int]:
    return np.flatnonzero(which).tolist()


def read_column(
    column: pa.Array, parse: Callable[[str], Any], blank: Any, blanks: set[str] = cells.BLANK
) -> Parsed:
    texts, codes = distinct(column)
    values, causes = [blank] * len(texts), {}
    given = np.array([cells.tidy(text) not in blanks for text in texts])
    for code in np.flatnonzero(given):
        try:
            values[code] = parse(texts[code])
        except ValueError as error:
            causes[code] = f"“{texts[code][:SHOWN_CHARACTERS]}” {error}"
    rows = rows_where(np.isin(codes, list(causes))) if causes else []
    return Parsed(
        np.array(values).take(codes, axis=0),
        given[codes],
        {row: causes[codes[row]] for row in rows},
    )


def distinct(column: pa.Array) -> tuple[list[str], np.ndarray]:
    """The texts in a column, the last of them blank, and each row's position among them."""
    encoded = column.dictionary_encode()
    texts = [*encoded.dictionary.cast(pa.string()).to_pylist(), ""]
    return [text or "" for text in texts], encoded.indices.cast(pa.int64()).fill_null(
        len(texts) - 1
    ).to_numpy()


def read_temperatures(column: pa.Array) -> tuple[Parsed, np.ndarray | float]:
    """The numbers, and for each 1 or 0 if its cell says Fahrenheit or Celsius, else NaN."""
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        numbers = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return Parsed(numbers, ~np.isnan(numbers), {}), np.nan
    both = read_column(column, cells.temperature, (np.nan, np.nan))
    return Parsed(both.values[:, 0], both.given, both.errors), both.values[:, 1]


def read_stamps(column: pa.Array, time: pa.Array | None, order: Callable[[], DateOrder]) -> Stamps:
    """From a column of dates or of dates with times, and perhaps a second one of times."""
    if time is None and (stamps := _iso_stamps(column)):
        return stamps
    column = _texts(column)
    if pc.any(pc.match_substring_regex(column, f"^{dates.SERIAL}$")).as_py():
        column = pa.array(map(dates.from_serial, column.to_pylist()), pa.string())
    date, own_time, offset = split_stamps(column)
    if time is not None:
        _, apart, its_offset = split_stamps(
            pc.binary_join_element_wise("", _texts(time), " "), whole_is_time=True
        )
        is_apart = pc.not_equal(apart, "")
        own_time, offset = (
            pc.if_else(is_apart, apart, own_time),
            pc.if_else(is_apart, its_offset, offset),
        )
    day = read_column(
        date,
        lambda text: dates.days(text, order() if dates.needs_order(text) else DateOrder.DAY_FIRST),
        0,
    )
    second = read_column(own_time, dates.seconds, dates.MORNING_SECONDS)
    minutes = read_column(offset, dates.offset_minutes, NO_OFFSET)
    slips = {
        row: f"“{date[row]}” seems to have day and month swapped"
        for row in dates.swapped(day.values).tolist()
    }
    errors = minutes.errors | second.errors | slips | day.errors
    return Stamps(
        Parsed(day.values * DAY_SECONDS + second.values, day.given, errors), minutes.values
    )


def split_stamps(column: pa.Array, whole_is_time: bool = False) -> list[pa.Array]:
    """Date, time and offset. A cell with no clear time in it is all date, or all time."""
    date, time, offset = pc.extract_regex(_texts(column), dates.STAMP).flatten()
    return [date, pc.if_else(pc.equal(time, ""), date, time) if whole_is_time else time, offset]


def _texts(column: pa.Array) -> pa.Array:
    return column.cast(pa.string()).fill_null("")


def _iso_stamps(column: pa.Array) -> Stamps | None:
    """The fast way, for a column that is typed, or all ISO times with no offset."""
    if not pa.types.is_timestamp(column.type):
        column = _texts(column)
        lengths = pc.binary_length(column)
        if pc.any(
            pc.and_(pc.greater(lengths, 0), pc.less(lengths, len("2024-01-08 06:30")))
        ).as_py():
            return None
        try:
            column = (
                column
                if pc.min(lengths).as_py()
                else pc.if_else(pc.equal(lengths, 0), None, column)
            ).cast(pa.timestamp("us"))
        except pa.ArrowInvalid:
            return None
    per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[column.type.unit]
    given = column.is_valid().to_numpy(zero_copy_only=False)
    at = column.cast(pa.int64()).fill_null(_FIRST * per_second).to_numpy() // per_second
    offset = np.full(len(at), NO_OFFSET, np.int16)
    if column.type.tz:
        local = (
            pc.local_timestamp(pa.array(at, pa.timestamp("s", column.type.tz)))
            .cast(pa.int64())
            .to_numpy()
        )
        at, offset = local, ((local - at) // 60).astype(np.int16)
    mistyped = rows_where((at < _FIRST - DAY_SECONDS) | (at >= _LAST))
    errors = {row: f"“{np.datetime64(int(at[row]), 's')}” has a mistyped year" for row in mistyped}
    return Stamps(Parsed(at, given, errors), offset)
