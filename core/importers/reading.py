"""From files to converted rows: which tables they hold, and what holds for all rows of each."""

import csv
import zipfile
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

import pyarrow as pa
from python_calamine import CalamineError

from core.importers.cells import sequences
from core.importers.cells.stamps import split_stamps
from core.importers.converting import Converted, convert
from core.importers.converting.places import Context, ZoneOf
from core.importers.device_folders import why_left_aside
from core.importers.files import File
from core.importers.formats import FORMATS, apple_health
from core.importers.grids import open_grids
from core.importers.grids.grid import Grid
from core.importers.options import (
    ColumnNames,
    DateOrder,
    Field,
    NotATable,
    Options,
    Question,
    SavedMapping,
)
from core.importers.plain import table as plain
from core.importers.plain.headings import Sureness, candidates, date_order_in
from core.importers.tables import DATE_FIELDS, FoundTable, quoted
from core.importers.words import tidy
from core.types import Refusal

T = TypeVar("T")

DAMAGE = (pa.ArrowException, CalamineError, zipfile.BadZipFile, csv.Error, UnicodeError)
SHOWN_CHARACTERS = 200  # of a library's own message


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Says which file a refusal is about, and makes one of a library's error for a damaged file."""
    try:
        yield
    except Refusal as refusal:
        refusal.args = (f"{name}: {refusal}",)
        raise
    except DAMAGE as error:
        detail = str(error)[:SHOWN_CHARACTERS]
        raise Refusal(f"{name}: It is damaged, or is no table ({detail}).") from error


def find_tables(
    files: list[File], options: Options, zone: str | None
) -> tuple[list[FoundTable], list[NotATable]]:
    """The tables to import, in the order in which to read them, and why others are passed over."""
    found: list[tuple[File, FoundTable]] = []
    unknown: list[NotATable] = []
    for file in files:
        tables, failures = _tables_in(file, options, zone)
        if not tables and not file.inside:
            raise _most_telling(failures)
        found += [(file, table) for table in tables]
        unknown += failures
    if not found:
        raise _most_telling([NotATable("There is no table to import."), *unknown])
    _check_mapped_headings([table for _, table in found], options)
    kept = []
    for (_, table), reason in zip(found, why_left_aside(found), strict=True):
        if reason:
            unknown.append(NotATable(f"{table.name}: {reason}"))
        else:
            kept.append(table)
    # Tables of users come first, since they hold the time zones.
    return sorted(kept, key=lambda table: (table.is_dated, table.precedence)), unknown


def read(
    table: FoundTable, options: Options, zone_of: ZoneOf
) -> Generator[tuple[Converted, float], None, None]:
    """A table's rows a chunk at a time, each with the share of the file that is read by then."""
    if Field.USER not in table.fields and not options.user:
        raise _ask_whose(table)
    order = cache(partial(_date_order, table, options))
    context = Context(table, options.user, options.source or table.source, zone_of, order)
    with closing(ahead(table.chunks())) as chunks:
        yield from ahead((convert(chunk, context), chunk.share_read) for chunk in chunks)


def ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """Prepares the next item on another core while the caller works on this one.

    The caller must close it. Left to the garbage collector, it would join its thread from inside
    whatever code happens to be running, which can deadlock.
    """
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def _ask_whose(table: FoundTable) -> Question:
    """An "ID" that differs in every row may number the rows, or hold a user for each."""
    message = "It has no column of user ids. Give her id, which should not be her name (--user)."
    for heading in table.unread_headings:
        if Field.USER in candidates(heading):
            message += f" If each “{heading}” is a user, say so (--column 'user_id={heading}')."
    return Question(message, "user")


def _most_telling(failures: list[NotATable]) -> NotATable:
    """The first that the person can answer, or else the first."""
    questions = [each for each in failures if isinstance(each, Question)]
    return questions[0] if questions else failures[0]


def _check_mapped_headings(tables: list[FoundTable], options: Options) -> None:
    tops = [table.top for table in tables if table.top]
    headings = [heading for top in tops for heading in top.header]
    for name in options.columns.values():
        if name and tidy(name) not in map(tidy, headings):
            message = f"No table has a column “{name}”. The headings are {quoted(headings)}."
            question = Question(plain.with_encoding_advice(message, headings), "columns")
            question.top = tops[0] if tops else None
            raise question


def _tables_in(
    file: File, options: Options, zone: str | None
) -> tuple[list[FoundTable], list[NotATable]]:
    try:
        with naming(file.name):
            if export := apple_health.understand(file, zone):
                return [export], []
            grids = _grids_in(file, options)
    except NotATable as failure:
        return [], [failure]
    tables, failures = [], []
    for grid in grids:
        try:
            with naming(grid.name):
                tables.append(_understand(grid, options))
        except NotATable as failure:
            failures.append(failure)
    return tables, failures


def _grids_in(file: File, options: Options) -> list[Grid]:
    """Opens a file as a saved mapping says, if that shows its headings, or else as told now."""
    for saved in options.saved_mappings or ():
        if saved.encoding or saved.header_row:
            with suppress(NotATable):
                encoding = options.encoding or saved.encoding
                grids = open_grids(file, encoding, options.header_row or saved.header_row)
                if any(saved.fits(grid.header) for grid in grids):
                    return grids
    return open_grids(file, options.encoding, options.header_row)


def _understand(grid: Grid, options: Options) -> FoundTable:
    """Reads a grid as an app's export, or else as a plain table."""
    headings = {tidy(heading) for heading in grid.header} | {""}
    given = {field: name for field, name in options.columns.items() if tidy(name) in headings}
    mapping = _mapping(grid, given, options)
    format = next((each for each in FORMATS if each.matches(grid)), None)
    if format and not any(given.values()) and not _has_ids(grid):
        table = format.table(grid, mapping.words)
        mapping = replace(mapping, columns={}, headings=grid.header)
        return replace(table, mapping=mapping if mapping.words else None)
    table = plain.understand(grid, replace(options, columns=mapping.columns, words=mapping.words))
    # Words apply to the column that they were given for, be it mapped or recognised.
    needed = [heading for field, heading in table.columns.items() if field in mapping.words]
    if not any(mapping.columns.values()):
        needed = list(table.columns.values())
    return replace(table, mapping=replace(mapping, headings=needed))


def _mapping(grid: Grid, given: ColumnNames, options: Options) -> SavedMapping:
    """What the person says now, over the fullest saved mapping that fits."""
    fitting = [each for each in options.saved_mappings or () if each.fits(grid.header)]
    saved = max(reversed(fitting), key=lambda each: len(each.columns), default=SavedMapping(""))
    taken = set(map(tidy, given.values())) - {""}
    kept = {field: name for field, name in saved.columns.items() if tidy(name) not in taken}
    words = {
        field: {**saved.words.get(field, {}), **options.words.get(field, {})}
        for field in (*saved.words, *options.words)
    }
    encoding, row = options.encoding or saved.encoding, options.header_row or saved.header_row
    return SavedMapping(saved.name, {**kept, **given}, words, encoding, row)


def _has_ids(grid: Grid) -> bool:
    """No app's export holds several users, so a table with ids is a study's."""
    return any(
        candidates(each).get(Field.USER, Sureness.VAGUE) < Sureness.VAGUE for each in grid.header
    )


def _date_order(table: FoundTable, options: Options) -> DateOrder:
    """The format's, else the person's, else as the dates show, else as a heading says."""
    if stated := table.date_order or options.date_order:
        return stated
    texts: set[str] = set()
    for chunk in table.chunks():
        for field in chunk.cells.keys() & DATE_FIELDS:
            texts.update(split_stamps(chunk.cells[field])[0].unique().to_pylist())
    try:
        return sequences.settle_order(texts)
    except Question:
        if in_heading := date_order_in(" ".join(table.columns.values())):
            return in_heading
        raise
