"""From files to the three tables: which format each is in, and what holds for all its rows."""

import csv
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError

from core.importers.cells import dates, tidy
from core.importers.cells.arrays import split_stamps
from core.importers.columns import candidates
from core.importers.convert import Context, convert
from core.importers.files import File
from core.importers.formats import apple_health, drip, fitbit, ibutton, natural_cycles, oura, table
from core.importers.grids import open_grids
from core.importers.grids.grid import Grid
from core.importers.options import DateOrder, Field, NotATable, Options, Question
from core.importers.tables import Tables, Understood
from core.types import Refusal

T = TypeVar("T")

NAMED_FORMATS = (drip, natural_cycles, oura, fitbit, ibutton)
# These come among many other tables, which say "temperature" of other things.
WHOLE_EXPORTS = {"Apple Health", "Oura", "Fitbit"}


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Says which file a refusal is about, and makes one of what the libraries raise for a damaged file."""
    try:
        yield
    except Refusal as refusal:
        refusal.args = (f"{name}: {refusal}",)
        raise
    except (pa.ArrowException, CalamineError, zipfile.BadZipFile, csv.Error, UnicodeError) as error:
        raise Refusal(f"{name}: It is damaged, or is no table ({str(error)[:200]}).") from error


def understand(
    files: list[File], options: Options, zone: str | None
) -> tuple[list[Understood], list[str]]:
    """The tables to import, those of users first since they hold the zones, and why the rest were passed over."""
    found: list[tuple[File, Understood]] = []
    unknown: list[NotATable] = []
    for file in files:
        tables, failures = _tables(file, options, zone)
        if not tables and not file.inside:
            raise failures[0]
        found += [(file, each) for each in tables]
        unknown += failures
    if not found:
        raise next(
            (each for each in unknown if isinstance(each, Question)),
            Refusal("There is no table to import."),
        )
    headings = {tidy(heading) for _, each in found for heading in each.headings}
    if missing := [
        name for name in options.columns.values() if name and tidy(name) not in headings
    ]:
        raise Question(f"No table has a column “{missing[0]}”.", "columns", found[0][1].headings)
    exports = {file.inside for file, each in found if file.inside and each.format in WHOLE_EXPORTS}
    beside = [each for file, each in found if file.inside in exports and _is_foreign(each)]
    notes = [
        *map(str, unknown),
        *(f"{each.name}: It is another part of a device's export." for each in beside),
    ]
    kept = [each for file, each in found if not (file.inside in exports and _is_foreign(each))]
    return sorted(kept, key=lambda each: each.date_field is not None), notes


def _is_foreign(understood: Understood) -> bool:
    return understood.format == table.FORMAT and understood.columns.get(Field.USER) != Field.USER


def _tables(
    file: File, options: Options, zone: str | None
) -> tuple[list[Understood], list[NotATable]]:
    try:
        with naming(file.name):
            if export := apple_health.understand(file, zone):
                return [export], []
            sheets = open_grids(file)
    except NotATable as failure:
        return [], [failure]
    tables, failures = [], []
    for sheet in sheets:
        try:
            with naming(sheet.name):
                tables.append(_named_format(sheet, options) or table.understand(sheet, options))
        except NotATable as failure:
            failures.append(failure)
    return tables, failures


def _named_format(sheet: Grid, options: Options) -> Understood | None:
    """No app's export holds several users, so a table with ids is a study's, whatever its other headings."""
    has_ids = any(
        Field.USER in candidates(heading) for heading in sheet.header if heading.lower() != "id"
    )
    if has_ids or {tidy(heading) for heading in sheet.header if heading} & set(
        map(tidy, options.columns.values())
    ):
        return None
    return next(filter(None, (format.understand(sheet) for format in NAMED_FORMATS)), None)


def read(
    understood: Understood, options: Options, zone_of: Callable[[str, str | None], str | None]
) -> Iterator[tuple[Tables, float]]:
    """The three tables, a chunk at a time, each with the share of the file that has been read by then."""
    if Field.USER not in understood.fields and not options.user:
        message = (
            "It has no column of user ids. Give her id, which should not be her name (--user)."
        )
        raise Question(message, "user", understood.headings)
    order = cache(partial(_date_order, understood, options))
    source = options.source or understood.source
    context = Context(options.user, zone_of, order, source, understood.unit, understood.in_utc)
    return ahead(
        (convert(chunk, context), chunk.share_read) for chunk in ahead(understood.chunks())
    )


def _date_order(understood: Understood, options: Options) -> DateOrder:
    if stated := understood.date_order or options.date_order:
        return stated
    texts: set[str] = set()
    for chunk in understood.chunks():
        texts.update(
            pc.unique(split_stamps(chunk.cells[understood.date_field or Field.DATE])[0]).to_pylist()
        )
    return dates.settle_order(texts)


def ahead(items: Iterator[T]) -> Iterator[T]:
    """Prepares the next item on another core while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
