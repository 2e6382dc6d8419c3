"""Which column of a table holds what, going by its heading, its first cells and the person."""

import re
from collections.abc import Callable

from core.entries import EntryKind
from core.importers import cells
from core.importers.cells import dates, meanings
from core.importers.grids.grid import Grid
from core.importers.options import AnyField, ColumnNames, Field, UnknownTable
from core.importers.plain.headings import (
    Sureness,
    candidates,
    day_in,
    heading_key,
    source_in,
    unit_in,
)
from core.importers.tables import DETAILS
from core.importers.words import tidy, word_key, words_for
from core.types import Source

Positions = dict[AnyField, int]

_IMPERIAL = re.compile(r"\b(lbs?|pounds|inch|inches|ft)\b|\(in\)")


def find_columns(grid: Grid, chosen: ColumnNames) -> Positions:
    """The position of each field. A field that the person chose a heading for is not looked for."""
    headings = [tidy(heading) for heading in grid.header]
    result = {field: headings.index(tidy(name)) for field, name in chosen.items() if name}
    found: dict[AnyField, list[tuple[Sureness, int]]] = {}
    for position, heading in enumerate(grid.header):
        if position in result.values() or day_in(heading) is not None:
            continue
        fitting = {
            field: fit
            for field, fit in candidates(heading).items()
            if _cells_fit(field, fit, heading, grid.first_values(position))
        }
        field = min(fitting, key=fitting.__getitem__, default=None)
        if field is not None and field not in chosen:
            found.setdefault(field, []).append((fitting[field], position))
    result |= {field: _only(field, columns, grid) for field, columns in found.items()}
    if Field.USER in result and Field.USER not in chosen and _numbers_rows(grid, result):
        del result[Field.USER]
    return result


def is_vague(field: AnyField, heading: str) -> bool:
    """Whether a heading could as well mean something other than this field."""
    return candidates(heading).get(field, Sureness.NAMED) >= Sureness.VAGUE


def holds_dates(values: list[str]) -> bool:
    """Whether the first cells of a column are dates."""
    serials_as_dates = map(dates.from_serial, values)
    return sum(map(dates.looks_like_a_date, serials_as_dates)) * 2 > len(values)


def has_any_dates(grid: Grid) -> bool:
    """Whether any column holds dates, whatever its heading."""
    return any(holds_dates(grid.first_values(at)) for at in range(len(grid.header)))


def holds_times(values: list[str]) -> bool:
    """Whether the first cells of a column hold times of day."""
    return sum(bool(re.search(r"\d[:h]\d\d", value)) for value in values) * 2 > len(values)


def can_read(parse: Callable[[str], object], text: str) -> bool:
    """Whether a parser of cells accepts this one."""
    try:
        parse(text)
    except ValueError:
        return False
    return True


def _cells_fit(field: AnyField, fit: Sureness, heading: str, values: list[str]) -> bool:
    """Whether a column's first cells bear its heading out, rather than show a false friend."""
    values = [value for value in values if not cells.is_blank(value)]
    is_sure = fit < Sureness.VAGUE
    if field in (Field.HEIGHT, Field.WEIGHT):
        return not _IMPERIAL.search(tidy(heading))
    if not values:
        return is_sure or field not in (Field.DATE, Field.CYCLE_START, Field.CYCLE_DAY)
    match field:
        case Field.DATE:
            return is_sure or holds_dates(values)
        case Field.CYCLE_START | Field.END_DATE:
            return holds_dates(values)
        case Field.CYCLE_DAY:
            return any(can_read(cells.cycle_day, value) for value in values)
        case Field.TIME:
            return is_sure or holds_times(values)
        case Field.TEMPERATURE:
            return is_sure or not holds_times(values)
        case Field.SOURCE:
            return any(can_read(meanings.source_of, value) for value in values)
        case Field.KIND:
            return is_sure or any(map(_names_a_field, values))
        case EntryKind():
            return not holds_dates(values) and (is_sure or _words_fit(field, heading, values))
    return True


def _names_a_field(text: str) -> bool:
    fields = candidates(text)
    is_content = any(isinstance(each, EntryKind) or each is Field.TEMPERATURE for each in fields)
    return is_content or can_read(meanings.kind_of, text)


def _words_fit(kind: EntryKind, heading: str, values: list[str]) -> bool:
    """Whether the cells under a vague heading are entries of this kind."""
    keys = set(map(word_key, values))
    known = keys & meanings.values_of(kind).keys()
    if kind is EntryKind.INTERCOURSE:
        return not keys & words_for("words", "female")
    if kind is EntryKind.MENSTRUATION:
        # Unknown words are asked about later, unless they show that the column is of mucus.
        is_mucus = (keys - known) & meanings.values_of(EntryKind.MUCUS).keys()
        numbers_cycles = heading_key(heading) == "ciclo" and all(map(str.isdecimal, keys))
        return not is_mucus and not numbers_cycles
    # Numbers under "LH" are concentrations.
    return bool(known) and all(key in known for key in keys if key[:1].isdigit())


def _numbers_rows(grid: Grid, found: Positions) -> bool:
    """Whether the column "ID" of a dated table has another value in every row."""
    position = found[Field.USER]
    ids = grid.first_values(position)
    is_dated = bool(found.keys() & {Field.TIMESTAMP, Field.DATE, Field.TIME, Field.CYCLE_DAY})
    is_dated |= has_any_dates(grid) and not found.keys() & DETAILS
    has_rows_of_one_user = len(set(ids)) < len(ids)
    return is_dated and is_vague(Field.USER, grid.header[position]) and not has_rows_of_one_user


def _only(field: AnyField, columns: list[tuple[Sureness, int]], grid: Grid) -> int:
    """The position of the column that fits a field best. Between equals, the person chooses."""
    ranks = {at: _rank(field, fit, grid.header[at]) for fit, at in columns}
    best = [position for position, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) > 1 and field not in (Field.VALUE, Field.END_DATE, Field.CYCLE_DAY):
        both = " and ".join(f"“{grid.header[position]}”" for position in best)
        message = f"{both} could each be the {field}. Choose one (--column {field}=HEADING)."
        raise UnknownTable(message, "columns")
    return best[0]


def _rank(field: AnyField, fit: Sureness, heading: str) -> tuple[int, ...]:
    """All body temperatures tie. Skin, deviations and Fahrenheit give way to them."""
    if field is EntryKind.MENSTRUATION:  # "Flow" may hold days that "Menstruation" lacks
        return (max(fit, Sureness.NAMED),)
    if field is not Field.TEMPERATURE:
        return (fit,)
    is_lesser = fit >= Sureness.VAGUE or source_in(heading) in (Source.SKIN, Source.DEVIATION)
    return is_lesser, unit_in(heading) in ("f", "fahrenheit")
