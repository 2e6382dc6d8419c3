"""Layouts other than a row for each date. Each is one step that reshapes chunks into that one."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.entries import EntryKind
from core.importers import cells
from core.importers.cells import meanings
from core.importers.cells.arrays import as_texts, distinct
from core.importers.options import AnyField, Field
from core.importers.plain.columns import can_read
from core.importers.plain.headings import Sureness, candidates, source_in
from core.importers.tables import Chunk
from core.importers.words import word_key
from core.types import DAY

# Programs write a plain date so. In her zone it could be the evening before.
MIDNIGHT_IN_UTC = r"[T ]00:00(:00(\.0+)?)? ?(Z|UTC|\+00:?00)\s*$"


def from_periods(chunk: Chunk) -> Chunk:
    """A row for each period, with its first and perhaps its last day."""
    columns = dict(chunk.cells)
    start = as_texts(columns.pop(Field.CYCLE_START))
    is_period = pc.if_else(_is_blank(start), "", "yes")
    flow = as_texts(columns.get(EntryKind.MENSTRUATION, is_period))
    columns[Field.DATE] = pc.replace_substring_regex(start, MIDNIGHT_IN_UTC, "")
    columns[EntryKind.MENSTRUATION] = pc.if_else(_is_blank(flow), is_period, flow)
    return replace(chunk, cells=columns)


def from_day_columns(chunk: Chunk, days: Mapping[int, pa.Array]) -> Chunk:
    """A row for each cycle, with the temperature of each of its days in a column."""
    size = len(chunk.lines)
    row, column = np.divmod(np.arange(size * len(days)), len(days))
    stacked = pa.concat_arrays([as_texts(values) for values in days.values()])
    temperatures = stacked.take(column * size + row)
    day = np.array(list(days))[column]
    # Day 1 stays even without a temperature, since it is the start.
    kept = ~np.asarray(_is_blank(temperatures))
    if Field.CYCLE_START in chunk.cells:
        kept |= (column == 0) & ~np.asarray(_is_blank(chunk.cells[Field.CYCLE_START]))[row]
    columns = {field: values.take(row[kept]) for field, values in chunk.cells.items()}
    columns[Field.CYCLE_DAY] = pa.array(day[kept])
    columns[Field.TEMPERATURE] = temperatures.filter(kept)
    return replace(chunk, lines=chunk.lines[row[kept]], cells=columns)


def with_cycle_starts(chunks: Iterable[Chunk], day_one: dt.date | None) -> Iterator[Chunk]:
    """Cycle days with no dates. Each row gets the start of its cycle.

    A start that the table gives holds for the rows below it, until the days begin again. Without
    any, each user's first cycle starts on `day_one`, and the next one after its last day.
    """
    latest: dict[str, tuple[str, int]] = {}  # each user's start and day in her last row
    for chunk in chunks:
        blank = pa.repeat("", len(chunk.lines))
        fields = (Field.USER, Field.CYCLE_START, Field.CYCLE_DAY)
        columns = [as_texts(chunk.cells.get(field, blank)).to_pylist() for field in fields]
        starts = []
        for user, given, text in zip(*columns, strict=True):
            start, last_day = latest.get(user, (str(day_one or ""), 0))
            day = cells.cycle_day(text) if can_read(cells.cycle_day, text) else last_day
            if day < last_day - 1:
                start = str(dt.date.fromisoformat(start) + last_day * DAY) if day_one else ""
            latest[user] = given.strip() or start, day
            starts.append(latest[user][0])
        yield replace(chunk, cells=chunk.cells | {Field.CYCLE_START: pa.array(starts, pa.string())})


def from_log(chunk: Chunk, words: Mapping[str, str]) -> Chunk:
    """A type and a value in each row. A type is read as a heading would be."""
    types, codes = distinct(chunk.cells[Field.KIND])
    meant = [words.get(word_key(text), text) for text in types]
    fields = list(map(field_of_type, meant))
    kinds = [str(field) if isinstance(field, EntryKind) else "" for field in fields]
    kinds = [
        text if kind and meanings.ends_a_period(text) else kind
        for text, kind in zip(meant, kinds, strict=True)
    ]
    is_temperature = np.array([field is Field.TEMPERATURE for field in fields])[codes]
    is_read = np.array([field is not None for field in fields])[codes]
    sources = [str(source_in(text) or "") for text in types]
    columns = dict(chunk.cells)
    columns[Field.KIND] = pa.array(kinds).take(codes)
    columns[Field.TEMPERATURE] = pc.if_else(is_temperature, as_texts(columns[Field.VALUE]), "")
    # "Pregnancy test" with no result is no positive one, as a blank in its column would not be.
    is_test = np.array(list(map(_names_a_test, meant, fields)))[codes]
    lacks_result = is_test & np.asarray(_is_blank(columns[Field.VALUE]))
    columns[Field.VALUE] = pc.if_else(lacks_result, "no", as_texts(columns[Field.VALUE]))
    columns.setdefault(Field.SOURCE, pa.array(sources).take(codes))
    unread = {text for text, field in zip(types, fields, strict=True) if text and field is None}
    columns = {field: column.filter(is_read) for field, column in columns.items()}
    return replace(chunk, lines=chunk.lines[is_read], cells=columns, unread_types=unread)


def from_tags(chunk: Chunk, words: Mapping[str, str]) -> Chunk:
    """A tag in each row. Those that name no kind of entry are passed over, and reported."""
    tags, codes = distinct(chunk.cells.get(Field.KIND, pa.array([], pa.string())))
    is_known = [can_read(meanings.kind_of, words.get(word_key(tag), tag)) for tag in tags]
    is_read = np.array(is_known, bool)[codes]
    unread = {tag for tag, known in zip(tags, is_known, strict=True) if tag and not known}
    columns = {field: column.filter(is_read) for field, column in chunk.cells.items()}
    return replace(chunk, lines=chunk.lines[is_read], cells=columns, unread_types=unread)


def field_of_type(text: str) -> AnyField | None:
    """What the rows of one type in a log hold: temperatures, a kind of entry, or nothing known."""
    if can_read(meanings.kind_of, text):
        return meanings.kind_of(text)
    fits = {
        field: fit
        for field, fit in candidates(text).items()
        if isinstance(field, EntryKind) or (field is Field.TEMPERATURE and fit < Sureness.VAGUE)
    }
    return min(fits, key=fits.__getitem__, default=None)


def _names_a_test(text: str, field: AnyField | None) -> bool:
    """Whether a type is a test's name, such as "LH test", rather than its result."""
    is_result = field in (EntryKind.LH_POSITIVE, EntryKind.PREGNANCY_POSITIVE)
    return is_result and not can_read(meanings.kind_of, text)


def _is_blank(column: pa.Array) -> pa.Array:
    texts, codes = distinct(column)
    return pa.array(map(cells.is_blank, texts), pa.bool_()).take(codes)
