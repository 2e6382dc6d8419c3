"""From cells to the three tables. Every format ends here, so all read dates, units and words alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from core.entries import EntryKind
from core.importers import cells, clock
from core.importers.cells import dates
from core.importers.cells.arrays import (
    Parsed,
    Stamps,
    distinct,
    read_column,
    read_stamps,
    read_temperatures,
    rows_where,
)
from core.importers.options import DateOrder, Field
from core.importers.tables import (
    DETAILS,
    ENTRY,
    KINDS,
    NO_OFFSET,
    NO_SOURCE,
    READING,
    SOURCES,
    Chunk,
    Tables,
)
from core.signal.quality import DAY_SECONDS, NOON_SECONDS
from core.types import Source, User

READABLE_CELSIUS = (-40, 60)  # wide, as a sensor off the body reads its surroundings
NO_ID = f"the user's id is missing, or is not one line of at most {cells.MAX_ID_LENGTH} characters"
FAHRENHEIT_ABOVE = 50
FAHRENHEIT_RUN = (
    5  # so many such values of one user are another thermometer, and no slip of the finger
)


def _marks(meanings: Mapping[str, bool], kind: EntryKind) -> dict[str, EntryKind | None]:
    return {word: kind if yes else None for word, yes in meanings.items()}


ENTRY_WORDS: dict[Field, tuple[Mapping[str, EntryKind | None], str]] = {
    Field.KIND: (cells.KIND, f"one of {', '.join(EntryKind)}"),
    Field.MENSTRUATION: (cells.FLOW, "a known word for bleeding"),
    Field.SPOTTING: (
        {word: kind and EntryKind.SPOTTING for word, kind in cells.FLOW.items()},
        "yes or no (spotting)",
    ),
    Field.INTERCOURSE: (
        _marks(cells.INTERCOURSE, EntryKind.INTERCOURSE),
        "yes or no (intercourse)",
    ),
    Field.LH_TEST: (_marks(cells.LH_TEST, EntryKind.LH_POSITIVE), "the result of an LH test"),
    Field.PREGNANCY_TEST: (
        _marks(cells.YES_OR_NO, EntryKind.PREGNANCY_POSITIVE),
        "the result of a pregnancy test",
    ),
    Field.ILLNESS: (_marks(cells.YES_OR_NO, EntryKind.ILLNESS), "yes or no (illness)"),
}
DETAIL_READERS: dict[Field, Callable[[str], Any]] = {
    Field.AGE: partial(cells.measure, unit="years", low=5, high=110),
    Field.HEIGHT: partial(cells.measure, unit="cm", low=80, high=250),
    Field.WEIGHT: partial(cells.measure, unit="kg", low=20, high=400),
    Field.TIMEZONE: cells.timezone,
}


@dataclass(frozen=True)
class Context:
    """What holds for a whole file, where its rows do not say."""

    user: str | None
    zone_of: Callable[[str, str | None], str | None]  # given her id, and the zone in the same table
    date_order: Callable[[], DateOrder]
    source: Source | None = None
    unit: str | None = None
    in_utc: bool = False


def convert(chunk: Chunk, context: Context) -> Tables:
    user_ids, user = _users(chunk, context)
    if not chunk.cells.keys() & {Field.DATE, Field.TIMESTAMP}:
        users, errors = _details(chunk, user_ids, user)
        unreadable = {"users": _by_line(chunk, errors) | chunk.broken}
        return Tables(user_ids, np.zeros(0, READING), np.zeros(0, ENTRY), users, unreadable)
    users = _zones(chunk, user_ids, user)
    stamps = _stamps(chunk, user_ids, user, users, context)
    readings, bad_readings, blank = _readings(chunk, user, stamps, context)
    entries, bad_entries = _entries(chunk, user, stamps)
    unreadable = {
        "readings": _by_line(chunk, bad_readings),
        "entries": _by_line(chunk, bad_entries),
    }
    unreadable["readings" if Field.TEMPERATURE in chunk.cells else "entries"] |= chunk.broken
    return Tables(user_ids, readings, entries, users, unreadable, blank)


def _by_line(chunk: Chunk, errors: dict[int, str]) -> dict[int, str]:
    return {int(chunk.lines[row]): cause for row, cause in errors.items()}


def _users(chunk: Chunk, context: Context) -> tuple[list[str], Parsed]:
    """The ids, blank where one cannot be read, and each row's position among them."""
    if Field.USER not in chunk.cells:
        return [context.user or ""], Parsed(
            np.zeros(len(chunk.lines), np.int64), np.ones(len(chunk.lines), bool), {}
        )
    texts, codes = distinct(chunk.cells[Field.USER])
    ids = []
    for text in texts:
        try:
            ids.append(cells.user_id(text))
        except ValueError:
            ids.append("")
    return ids, Parsed(codes, np.array([bool(user_id) for user_id in ids])[codes], {})


def _stamps(
    chunk: Chunk, user_ids: list[str], user: Parsed, users: dict[int, User], context: Context
) -> Stamps:
    """On each user's wall clock."""
    column = chunk.cells[Field.TIMESTAMP if Field.TIMESTAMP in chunk.cells else Field.DATE]
    stamps = read_stamps(column, chunk.cells.get(Field.TIME), context.date_order)
    at, offset, errors = stamps.at.values, stamps.offset, stamps.at.errors
    beside = _optional(chunk, Field.UTC_OFFSET, dates.offset_minutes, NO_OFFSET)
    if context.in_utc:
        offset = np.where(offset == NO_OFFSET, 0, offset)
    written = offset
    if (offset != NO_OFFSET).any():
        offset = np.where(user.given & stamps.at.given, offset, NO_OFFSET)
        own = {each.user_id: each.timezone for each in users.values()}
        zones = [context.zone_of(user_id, own.get(user_id)) for user_id in user_ids]
        at, offset = clock.wall_clock(at, offset, user.values, zones)
    if Field.UTC_OFFSET in chunk.cells:  # it annotates a wall-clock time, which stays as it is
        offset = np.where(offset == NO_OFFSET, beside.values, offset)
    return Stamps(Parsed(at, stamps.at.given, beside.errors | errors), offset, written)


def _optional(chunk: Chunk, field: Field, parse: Callable[[str], Any], blank: Any) -> Parsed:
    if field in chunk.cells:
        return read_column(chunk.cells[field], parse, blank)
    return Parsed(
        np.broadcast_to(blank, len(chunk.lines)), np.broadcast_to(False, len(chunk.lines)), {}
    )


def _placed(
    chunk: Chunk,
    user: Parsed,
    at: Parsed,
    given: np.ndarray,
    errors: dict[int, str],
    dtype: np.dtype,
) -> tuple[np.ndarray, np.ndarray, dict[int, str]]:
    """Who and when for every row, which of the rows are good, and why the others that hold something are not."""
    errors = {row: cause for row, cause in (errors | at.errors).items() if given[row]}
    errors |= dict.fromkeys(rows_where(given & ~at.given), "the date is missing")
    errors |= dict.fromkeys(rows_where(given & ~user.given), NO_ID)
    good = given.copy()
    good[list(errors)] = False
    rows = np.zeros(len(good), dtype)
    rows["user"], rows["at"], rows["line"] = user.values, at.values, chunk.lines
    return rows, good, errors


def _readings(
    chunk: Chunk, user: Parsed, stamps: Stamps, context: Context
) -> tuple[np.ndarray, dict[int, str], int]:
    """The good rows, why others are not, and how many have a date but no temperature."""
    if Field.TEMPERATURE not in chunk.cells:
        return np.zeros(0, READING), {}, 0
    usual = SOURCES.index(context.source) if context.source else NO_SOURCE
    source = _optional(chunk, Field.SOURCE, _source, usual)
    disturbed = _optional(chunk, Field.DISTURBED, cells.is_disturbed, False)
    centi = _centi(chunk, user, source.values == SOURCES.index(Source.DEVIATION), context)
    errors = source.errors | centi.errors
    rows, good, errors = _placed(chunk, user, stamps.at, centi.given, errors, READING)
    rows["centi"], rows["offset"] = centi.values, stamps.offset
    rows["written_offset"], rows["can_mark"] = stamps.written_offset, Field.DISTURBED in chunk.cells
    rows["source"], rows["disturbed"] = source.values, disturbed.values
    blank = stamps.at.given & ~centi.given & ~_optional(chunk, Field.KIND, str, "").given
    return rows if good.all() else rows.compress(good), errors, int(np.count_nonzero(blank))


def _source(text: str) -> int:
    return SOURCES.index(cells.word(text, cells.SOURCE, f"one of {', '.join(Source)}"))


def _centi(chunk: Chunk, user: Parsed, is_deviation: np.ndarray, context: Context) -> Parsed:
    """A unit in the cell counts before one in a column, that before one in the heading, and that before a guess."""
    number, in_cell = read_temperatures(chunk.cells[Field.TEMPERATURE])
    unit = _optional(chunk, Field.UNIT, cells.is_fahrenheit, False)
    fahrenheit = (
        cells.is_fahrenheit(context.unit)
        if context.unit
        else _seems_fahrenheit(number, user.values)
    )
    fahrenheit = np.where(
        np.isnan(in_cell), np.where(unit.given, unit.values, fahrenheit), in_cell == 1
    )
    celsius = number.values
    if fahrenheit.any():
        celsius = np.where(fahrenheit, (celsius - np.where(is_deviation, 0, 32)) / 1.8, celsius)
    readable = (celsius >= READABLE_CELSIUS[0]) & (celsius <= READABLE_CELSIUS[1])
    wild = {
        row: f"{number.values[row]:g} is no temperature in °{'F' if fahrenheit[row] else 'C'} that a sensor would read"
        for row in rows_where(number.given & ~readable)
    }
    # The nudge rounds a half away from zero, even one that a 32-bit float holds as slightly less.
    centi = np.rint(np.where(readable, celsius, 0) * 100.00001).astype(np.int16)
    return Parsed(centi, number.given, wild | unit.errors | number.errors)


def _seems_fahrenheit(number: Parsed, user: np.ndarray) -> np.ndarray:
    high = (number.values > FAHRENHEIT_ABOVE) & (number.values < 115)
    if not high.any():
        return high
    bodily = np.bincount(user, high & (number.values > 90))
    mostly = np.bincount(user, high) * 2 > np.bincount(user, number.given)
    return high & (mostly | (bodily >= FAHRENHEIT_RUN))[user]


def _entries(chunk: Chunk, user: Parsed, stamps: Stamps) -> tuple[np.ndarray, dict[int, str]]:
    tables = [np.zeros(0, ENTRY)]
    all_errors: dict[int, str] = {}
    for field in sorted(chunk.cells.keys() & ENTRY_WORDS.keys()):
        kind = read_column(chunk.cells[field], partial(_kind, field), -1)
        given = kind.values >= 0
        given[list(kind.errors)] = True
        errors = kind.errors
        if field == Field.KIND and Field.TEMPERATURE not in chunk.cells:
            errors = errors | dict.fromkeys(
                rows_where(stamps.at.given & ~kind.given), "the kind is missing"
            )
            given |= stamps.at.given
        rows, good, errors = _placed(chunk, user, stamps.at, given, errors, ENTRY)
        rows["at"] += NOON_SECONDS - rows["at"] % DAY_SECONDS
        rows["kind"], rows["amount"] = kind.values, np.nan
        tables.append(rows[good])
        all_errors |= errors
    return np.concatenate(tables), all_errors


def _kind(field: Field, text: str) -> int:
    kind = cells.word(text, *ENTRY_WORDS[field])
    return KINDS.index(kind) if kind else -1


def _details(
    chunk: Chunk, user_ids: list[str], user: Parsed
) -> tuple[dict[int, User], dict[int, str]]:
    """A detail that cannot be read is reported, and her other details are kept."""
    columns = {field: _optional(chunk, field, DETAIL_READERS[field], None) for field in DETAILS}
    errors = {row: cause for column in columns.values() for row, cause in column.errors.items()}
    given = np.any([column.given for column in columns.values()], axis=0)
    errors |= dict.fromkeys(rows_where(given & ~user.given), NO_ID)
    values = list(zip(*(column.values.tolist() for column in columns.values()), strict=True))
    rows = rows_where(user.given)
    return {
        int(chunk.lines[row]): User(user_ids[user.values[row]], *values[row]) for row in rows
    }, errors


def _zones(chunk: Chunk, user_ids: list[str], user: Parsed) -> dict[int, User]:
    """The first zone that a dated table gives each user."""
    zone = _optional(chunk, Field.TIMEZONE, cells.timezone, None)
    rows = np.flatnonzero(zone.given & user.given)
    first = rows[np.unique(user.values[rows], return_index=True)[1]]
    return {
        int(chunk.lines[row]): User(user_ids[user.values[row]], timezone=zone.values[row])
        for row in first
    }
