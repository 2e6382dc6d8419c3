"""Columns of dates and times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.importers.cells import dates, sequences
from core.importers.cells.arrays import Errors, Parsed, as_texts, read_column, rows_where
from core.importers.options import DateOrder
from core.importers.tables import NO_OFFSET
from core.signal.quality import DAY_SECONDS

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_FIRST = np.datetime64(str(dates.YEARS.start), "s").astype(np.int64)
_LAST = np.datetime64(str(dates.YEARS.stop), "s").astype(np.int64)

AskOrder = Callable[[], DateOrder]  # called only if a date needs it, since it reads the whole file


@dataclass(frozen=True)
class Stamps:
    """The moments in a column, as they are written."""

    at: Parsed  # seconds since 1970; its errors are those of the dates
    offset: np.ndarray  # minutes east of UTC, or NO_OFFSET
    time_errors: Errors  # these cost a row its reading, but not its entries


def read_stamps(column: pa.Array, time: pa.Array | None, order: AskOrder) -> Stamps:
    """Reads a column of dates or of dates with times, and perhaps a second one of times."""
    if time is None and (stamps := _iso_stamps(column)):
        return stamps
    date, own_time, offset = split_stamps(column)
    if time is not None:
        own_time, offset = _times_beside(time, own_time, offset)
    day = _read_dates(date, order)
    second = read_column(own_time, dates.seconds, dates.MORNING_SECONDS)
    minutes = read_column(offset, dates.offset_minutes, NO_OFFSET)
    slips = {
        row: f"“{date[row]}” seems to have day and month swapped"
        for row in sequences.swapped(day.values).tolist()
    }
    at = Parsed(day.values * DAY_SECONDS + second.values, day.given, slips | day.errors)
    return Stamps(at, minutes.values, minutes.errors | second.errors)


def read_days(column: pa.Array, order: AskOrder) -> Parsed:
    """The written dates of a column, as days since 1970, whatever times go with them."""
    return _read_dates(split_stamps(column)[0], order)


def split_stamps(column: pa.Array) -> list[pa.Array]:
    """Date, time and offset. A cell with no clear time in it is all date."""
    texts = as_texts(column)
    if pc.any(pc.match_substring_regex(texts, f"^{dates.SERIAL}$")).as_py():
        texts = pa.array(map(dates.from_serial, texts.to_pylist()), pa.string())
    return pc.extract_regex(texts, dates.STAMP).flatten()


def _read_dates(texts: pa.Array, order: AskOrder) -> Parsed:
    def days(text: str) -> int:
        return dates.days(text, order() if dates.needs_order(text) else DateOrder.DAY_FIRST)

    return read_column(texts, days, 0)


def _times_beside(column: pa.Array, time: pa.Array, offset: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The times and offsets in a column of their own, and where that is blank the given ones."""
    after_a_space = pc.binary_join_element_wise("", as_texts(column), " ")
    rest, clear_time, its_offset = pc.extract_regex(after_a_space, dates.STAMP).flatten()
    its_time = pc.if_else(pc.equal(clear_time, ""), rest, clear_time)
    is_given = pc.not_equal(its_time, "")
    return pc.if_else(is_given, its_time, time), pc.if_else(is_given, its_offset, offset)


def _iso_stamps(column: pa.Array) -> Stamps | None:
    """The fast way, for a column that is typed, or all ISO times with no offset."""
    typed = column if pa.types.is_timestamp(column.type) else _as_timestamps(as_texts(column))
    if typed is None:
        return None
    ticks = TICKS_PER_SECOND[typed.type.unit]
    given = typed.is_valid().to_numpy(zero_copy_only=False)
    at = typed.cast(pa.int64()).fill_null(_FIRST * ticks).to_numpy() // ticks
    offset = np.full(len(at), NO_OFFSET, np.int16)
    if typed.type.tz:
        instants = pa.array(at, pa.timestamp("s", typed.type.tz))
        local = pc.local_timestamp(instants).cast(pa.int64()).to_numpy()
        at, offset = local, ((local - at) // 60).astype(np.int16)
    mistyped = rows_where((at < _FIRST - DAY_SECONDS) | (at >= _LAST))
    errors = {row: f"“{np.datetime64(int(at[row]), 's')}” has a mistyped year" for row in mistyped}
    return Stamps(Parsed(at, given, errors), offset, {})


def _as_timestamps(texts: pa.Array) -> pa.Array | None:
    lengths = pc.binary_length(texts)
    lacks_time = pc.and_(pc.greater(lengths, 0), pc.less(lengths, len("2024-01-08 06:30")))
    if pc.any(lacks_time).as_py():
        return None
    if not pc.min(lengths).as_py():
        texts = pc.if_else(pc.equal(lengths, 0), None, texts)
    try:
        return texts.cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
