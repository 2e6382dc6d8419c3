"""The entries in a chunk: from a column of kinds with their values, or a column for each kind."""

import datetime as dt
import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.entries import EntryKind
from core.importers import cells
from core.importers.cells import dates, meanings
from core.importers.cells.arrays import Errors, Parsed, as_texts, read_column, rows_where
from core.importers.cells.stamps import read_days
from core.importers.converting.period_ends import pair_ends
from core.importers.converting.places import Context, Places, WordCounts
from core.importers.converting.starts import marked_starts
from core.importers.options import AnyField, Field, words_of
from core.importers.tables import ENTRY, KINDS, Chunk
from core.importers.unknown_words import WordCount
from core.importers.words import tidy
from core.settings import MIN_START_SPACING_DAYS
from core.signal.quality import DAY_SECONDS, NOON_SECONDS

NO_KIND = -1
NO_ENTRY = (NO_KIND, 0, math.nan)  # a kind's code, the number of its word, and its amount
MAX_PERIOD_DAYS = 31
MAX_SPELL_DAYS = 366  # of a kind that is stored for each day, such as an illness
MAX_LASTING_DAYS = 50 * 366
PERIOD, SPOTTING, LOSS = (
    kind.traits.code
    for kind in (EntryKind.MENSTRUATION, EntryKind.SPOTTING, EntryKind.PREGNANCY_LOSS)
)
_LASTS: np.ndarray = np.array([kind.traits.lasts for kind in KINDS])


class Entries(NamedTuple):
    """The entries of a chunk, and why some rows give none."""

    rows: np.ndarray
    errors: Errors  # of bleeding, or of the column of kinds
    lesser_errors: Errors  # of other columns, and predictions: no sign of a misread table


def entries_in(chunk: Chunk, places: Places, context: Context, counts: WordCounts) -> Entries:
    """The good entries, and why others are not."""
    columns: dict[AnyField, Parsed] = {
        kind: _diary_column(kind, chunk, places, context, counts)
        for kind in KINDS
        if kind in chunk.cells
    }
    if Field.KIND in chunk.cells:
        columns[Field.KIND] = _kind_column(chunk, places, context, counts)
    main_fields = columns.keys() & {EntryKind.MENSTRUATION, Field.KIND} or columns.keys()
    parts = [np.zeros(0, ENTRY)]
    main_errors: Errors = {}
    lesser_errors: Errors = {}
    for field, column in columns.items():
        rows, errors = _rows(field, column, chunk, places, context)
        parts.append(rows)
        (main_errors if field in main_fields else lesser_errors).update(errors)
    entries = np.concatenate(parts)
    entries = np.concatenate([entries, marked_starts(chunk, places, context, entries)])
    is_future = _future(entries, places, context)
    lesser_errors |= _predictions(entries[is_future], places)
    return Entries(entries[~is_future], main_errors, lesser_errors)


def _diary_column(
    kind: EntryKind, chunk: Chunk, places: Places, context: Context, counts: WordCounts
) -> Parsed:
    unit = _unit_in(context.table.columns.get(kind, ""), kind)
    column = context.read(chunk, kind, partial(_entry, kind, unit), NO_ENTRY)
    counts[kind] = WordCount.of(kind, column)
    if kind is EntryKind.MENSTRUATION:
        is_zero = pc.match_substring_regex(as_texts(chunk.cells[kind]), r"^\s*0([.,]0)?\s*$")
        counts[kind].zeros = pc.sum(is_zero).as_py() or 0
        counts[kind].blank = int(np.count_nonzero(places.at.given & ~column.given))
        _one_loss_for_each_bleed(column, places)
    return column


def _kind_column(chunk: Chunk, places: Places, context: Context, counts: WordCounts) -> Parsed:
    """Each row's value is read as it would be in a column of the row's kind."""
    kinds = context.read(
        chunk, Field.KIND, lambda text: meanings.kind_of(text).traits.code, NO_KIND
    )
    counts[Field.KIND], counts[Field.VALUE] = WordCount.of(Field.KIND, kinds), WordCount()
    values = np.tile(NO_ENTRY, (len(chunk.lines), 1))
    errors = dict(kinds.errors)
    for code in set(np.unique(kinds.values).tolist()) - {NO_KIND}:
        rows = np.flatnonzero(kinds.values == code)
        column = _values(KINDS[code], chunk, rows, context)
        counts[Field.VALUE].add(WordCount.of(Field.VALUE, column))
        values[rows] = column.values
        errors |= {int(rows[row]): cause for row, cause in column.errors.items()}
    if Field.TEMPERATURE not in chunk.cells and not chunk.cells.keys() & set(KINDS):
        errors |= dict.fromkeys(rows_where(places.at.given & ~kinds.given), "the kind is missing")
    return Parsed(values, kinds.given, errors)


def _values(kind: EntryKind, chunk: Chunk, rows: np.ndarray, context: Context) -> Parsed:
    """The entries of one kind, from the columns of values and units."""
    blank = pa.repeat("", len(chunk.lines))
    texts = as_texts(chunk.cells.get(Field.VALUE, blank)).take(rows)
    if kind.traits.quantity:
        units = as_texts(chunk.cells.get(Field.UNIT, blank)).take(rows)
        is_bare_number = pc.match_substring_regex(texts, r"\d\s*$")
        with_units = pc.utf8_rtrim_whitespace(pc.binary_join_element_wise(texts, units, " "))
        texts = pc.if_else(is_bare_number, with_units, texts)
    unit = _unit_in(context.table.columns.get(Field.VALUE, ""), kind)
    words = words_of(context.table.words, Field.VALUE)
    column = read_column(texts, partial(_entry, kind, unit), NO_ENTRY, words)
    if kind.traits.words or kind.traits.quantity:
        missing = dict.fromkeys(rows_where(~column.given), f"the value of {kind} is missing")
        return replace(column, errors=column.errors | missing)
    says_none = np.asarray(pc.equal(pc.utf8_lower(texts), "none"))
    column.values[~column.given & ~says_none] = kind.traits.code, 0, math.nan
    return column


def _entry(kind: EntryKind, unit: str, text: str) -> tuple[int, int, float]:
    meaning = meanings.entry_of(text, kind, unit)
    if meaning is None:
        return NO_ENTRY
    traits = meaning.kind.traits
    word = traits.words.index(meaning.word) + 1 if meaning.word else 0
    return traits.code, word, meaning.amount


def _unit_in(heading: str, kind: EntryKind) -> str:
    quantity = kind.traits.quantity
    units = [quantity.unit, *quantity.other_units] if quantity else []
    return next((unit for unit in units if tidy(unit) in tidy(heading)), "")


def _one_loss_for_each_bleed(column: Parsed, places: Places) -> None:
    """The bleeding of a miscarriage is the loss on its first day, and spotting from then on."""
    rows = rows_where(column.values[:, 0] == LOSS)
    days = {row: (places.user.values[row], places.at.values[row] // DAY_SECONDS) for row in rows}
    bleeding = set(days.values())
    for row, (user, day) in days.items():
        if any((user, day - before) in bleeding for before in range(1, MIN_START_SPACING_DAYS)):
            column.values[row, 0] = SPOTTING


def _rows(
    field: AnyField, column: Parsed, chunk: Chunk, places: Places, context: Context
) -> tuple[np.ndarray, Errors]:
    """A column's entries. One with an end date that cannot keep it is repeated for each day."""
    kind = column.values[:, 0].astype(int)
    given = kind != NO_KIND
    given[list(column.errors)] = True
    days = _days(chunk, places, context, kind)
    good, errors = places.check(given, days.errors | column.errors)
    errors |= pair_ends(field, chunk, places, good & (kind == PERIOD), days.values)
    good[list(errors)] = False
    rows = places.rows(ENTRY)[good]
    rows["at"] += NOON_SECONDS - rows["at"] % DAY_SECONDS
    rows["kind"], rows["word"], rows["amount"] = column.values[good].T
    lasts = _LASTS[rows["kind"]]
    rows["days"] = np.where(lasts, days.values[good], 0)
    copies = np.where(lasts, 1, np.maximum(days.values[good], 1))
    rows = np.repeat(rows, copies)
    days_later = np.arange(len(rows)) - np.repeat(np.cumsum(copies) - copies, copies)
    rows["at"] += (days_later * DAY_SECONDS).astype(np.uint32)
    return rows, errors


def _days(chunk: Chunk, places: Places, context: Context, kind: np.ndarray) -> Parsed:
    """How many days each row covers, or 0 where it has neither an end date nor a length."""
    end = Parsed.blank(0, len(kind))
    if Field.END_DATE in chunk.cells:
        end = read_days(chunk.cells[Field.END_DATE], context.date_order)
    length = context.read(chunk, Field.PERIOD_LENGTH, cells.day_count, 0)
    days = np.where(end.given, end.values - places.at.values // DAY_SECONDS + 1, length.values)
    most = np.select(
        [_LASTS[kind], kind == PERIOD], [MAX_LASTING_DAYS, MAX_PERIOD_DAYS], MAX_SPELL_DAYS
    )
    too_long = {
        row: f"it would last {days[row]} days, and {KINDS[kind[row]]} lasts at most {most[row]}"
        for row in rows_where(days > most)
    }
    backwards = dict.fromkeys(rows_where(end.given & (days < 1)), "it ends before it begins")
    return Parsed(days, end.given, length.errors | too_long | backwards | end.errors)


def _future(entries: np.ndarray, places: Places, context: Context) -> np.ndarray:
    """Which entries are dated after today, on her own calendar if her zone is known."""
    days = entries["at"] // DAY_SECONDS
    result = days >= (dt.date.today() - dates.EPOCH).days
    for position in rows_where(result):
        zone = context.zone_of(places.user_ids[entries["user"][position]], None)
        today = dt.datetime.now(ZoneInfo(zone) if zone else None).date()
        result[position] = days[position] > (today - dates.EPOCH).days
    return result


def _predictions(future: np.ndarray, places: Places) -> Errors:
    errors: Errors = {}
    if not len(future):
        return errors
    row_of = {line: row for row, line in enumerate(places.lines.tolist())}
    for entry in future:
        date = np.datetime64(int(entry["at"]) // DAY_SECONDS, "D")
        cause = f"{date} is after today, so it can only be a prediction"
        errors.setdefault(row_of[entry["line"]], cause)
    return errors
