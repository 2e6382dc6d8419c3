"""Whose each row is, and when on her own clock."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from core.importers import cells, clock
from core.importers.cells import dates, sequences
from core.importers.cells.arrays import Errors, Parsed, distinct, read_column, rows_where
from core.importers.cells.stamps import AskOrder, Stamps, read_stamps
from core.importers.options import AnyField, Field, words_of
from core.importers.tables import NO_OFFSET, Chunk, FoundTable
from core.importers.unknown_words import WordCount
from core.importers.words import tidy
from core.signal.quality import DAY_SECONDS
from core.types import Source, User

NO_ID = f"the user's id is missing, or is not one line of at most {cells.MAX_ID_LENGTH} characters"

WordCounts = dict[AnyField, WordCount]
ZoneOf = Callable[[str, str | None], str | None]  # given her id, and the zone in the same table


@dataclass(frozen=True)
class Context:
    """What holds for a whole table, where its rows do not say."""

    table: FoundTable
    user: str | None
    source: Source | None
    zone_of: ZoneOf
    date_order: AskOrder

    def read(
        self, chunk: Chunk, field: AnyField, parse: Callable[[str], Any], blank: Any
    ) -> Parsed:
        """A column that the chunk may lack, read with the person's words for it."""
        if field not in chunk.cells:
            return Parsed.blank(blank, len(chunk.lines))
        return read_column(chunk.cells[field], parse, blank, words_of(self.table.words, field))


@dataclass(frozen=True)
class Places:
    """The user and the moment of each row of a chunk."""

    lines: np.ndarray
    user_ids: list[str]
    user: Parsed  # a position in `user_ids`
    at: Parsed  # seconds since 1970 on her wall clock
    offset: np.ndarray
    written_offset: np.ndarray
    time_errors: Errors

    def rows(self, dtype: np.dtype) -> np.ndarray:
        """A reading or an entry for every row, with only its place filled in."""
        rows = np.zeros(len(self.lines), dtype)
        rows["user"], rows["at"], rows["line"] = self.user.values, self.at.values, self.lines
        return rows

    def check(self, given: np.ndarray, errors: Errors) -> tuple[np.ndarray, Errors]:
        """Of the rows that hold something, which are good, and why the others are not."""
        errors = {row: cause for row, cause in (errors | self.at.errors).items() if given[row]}
        errors |= dict.fromkeys(rows_where(given & ~self.at.given), "the date is missing")
        errors |= dict.fromkeys(rows_where(given & ~self.user.given), NO_ID)
        good = given.copy()
        good[list(errors)] = False
        return good, errors


def users_of(chunk: Chunk, context: Context) -> tuple[list[str], Parsed]:
    """The ids, blank where one cannot be read, and each row's position among them."""
    size = len(chunk.lines)
    if Field.USER not in chunk.cells:
        return [context.user or ""], Parsed(np.zeros(size, np.int64), np.ones(size, bool), {})
    texts, codes = distinct(chunk.cells[Field.USER])
    ids = list(map(_id_or_blank, texts))
    return ids, Parsed(codes, np.array(list(map(bool, ids)))[codes], {})


def place_rows(
    chunk: Chunk, context: Context, user_ids: list[str], user: Parsed, zoned: Iterable[User]
) -> Places:
    """Dates the rows. `zoned` are the users whose time zones this chunk gives."""
    stamps = _written_stamps(chunk, context)
    at, written = stamps.at.values, stamps.offset
    headings = [context.table.columns.get(field, "") for field in (Field.TIMESTAMP, Field.TIME)]
    if "utc" in tidy(" ".join(headings)):
        written = np.where(written == NO_OFFSET, 0, written)
    offset = written
    if (written != NO_OFFSET).any():
        offset = np.where(user.given & stamps.at.given, written, NO_OFFSET)
        own = {each.user_id: each.timezone for each in zoned}
        zones = [context.zone_of(user_id, own.get(user_id)) for user_id in user_ids]
        at, offset = clock.wall_clock(at, offset, user.values, zones)
    beside = context.read(chunk, Field.UTC_OFFSET, dates.offset_minutes, NO_OFFSET)
    if Field.UTC_OFFSET in chunk.cells:  # it annotates a wall-clock time, which stays as it is
        offset = np.where(offset == NO_OFFSET, beside.values, offset)
    if context.table.retime:
        at = context.table.retime(at)
    errors = _wrong_years(stamps.at, user) | stamps.at.errors
    moments = Parsed(at, stamps.at.given, errors)
    time_errors = beside.errors | stamps.time_errors
    return Places(chunk.lines, user_ids, user, moments, offset, written, time_errors)


def _id_or_blank(text: str) -> str:
    try:
        return cells.user_id(text)
    except ValueError:
        return ""


def _written_stamps(chunk: Chunk, context: Context) -> Stamps:
    """From the column of dates or, where there is none, from a cycle's start and its day."""
    field = next(f for f in (Field.TIMESTAMP, Field.DATE, Field.CYCLE_START) if f in chunk.cells)
    stamps = read_stamps(chunk.cells[field], chunk.cells.get(Field.TIME), context.date_order)
    if field is not Field.CYCLE_START:
        return stamps
    day = context.read(chunk, Field.CYCLE_DAY, cells.cycle_day, 1)
    at = stamps.at.values + (day.values - 1) * DAY_SECONDS
    moments = Parsed(at, stamps.at.given & day.given, day.errors | stamps.at.errors)
    return Stamps(moments, stamps.offset, stamps.time_errors)


def _wrong_years(at: Parsed, user: Parsed) -> Errors:
    """The rows at either end of a user's diary whose year is mistyped."""
    is_one_user = user.values[1:] == user.values[:-1]
    is_jump = np.abs(np.diff(at.values)) > sequences.YEAR_DAYS / 2 * DAY_SECONDS
    if not (is_jump & is_one_user).any():
        return {}
    dated = np.setdiff1d(np.flatnonzero(at.given), list(at.errors)).astype(int)
    edges = [0, *(np.flatnonzero(np.diff(user.values[dated])) + 1), len(dated)]
    errors = {}
    for first, after in pairwise(edges):
        hers = dated[first:after]
        for row in hers[sequences.wrong_year_at_an_end(at.values[hers] // DAY_SECONDS)].tolist():
            date = np.datetime64(int(at.values[row]) // DAY_SECONDS, "D")
            errors[row] = f"{date} seems to have a mistyped year"
    return errors
