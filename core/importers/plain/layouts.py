"""Which layout a plain table has. `reshaping` turns each into a row for each date."""

import datetime as dt
import re
from collections.abc import Callable, Iterator
from functools import partial

from core.importers.cells import dates
from core.importers.cells.sequences import readable
from core.importers.grids.grid import OVERLONG, Grid
from core.importers.options import DateOrder, Field, Options, UnknownTable, words_of
from core.importers.plain import reshaping
from core.importers.plain.columns import Positions, is_vague
from core.importers.plain.headings import day_in, heading_key
from core.importers.tables import Chunk, quoted
from core.importers.words import pattern_for, tidy

USUAL_PERIOD_DAYS = 14  # at most; cycles are longer
DATES = {Field.DATE, Field.TIMESTAMP}

Chunks = Callable[[], Iterator[Chunk]]


def day_columns(grid: Grid) -> dict[int, int]:
    """The position of each cycle day's column, in a table that has a row for each cycle."""
    days = {day: at for at, heading in enumerate(grid.header) if (day := day_in(heading))}
    values = [value for at in days.values() for value in grid.first_values(at)]
    has_temperatures = any(re.match(r"\d\d[.,]\d", value) for value in values)
    return dict(sorted(days.items())) if len(days) > 1 and has_temperatures else {}


def choose_layout(
    grid: Grid, positions: Positions, days: dict[int, int], options: Options
) -> tuple[str, Chunks]:
    """The name of the table's layout, and its chunks with a row for each date."""
    chunks = partial(_chunks, grid, positions, days)
    if days and Field.DATE in positions:
        positions[Field.CYCLE_START] = positions.pop(Field.DATE)
    if not positions.keys() & DATES and (days or Field.CYCLE_DAY in positions):
        day_one = None if Field.CYCLE_START in positions else _day_one(options)
        name = "a row for each cycle" if days else "cycle days"
        if day_one:
            name += f" from {day_one}, each cycle following the last day of the one before"
        return name, lambda: reshaping.with_cycle_starts(chunks(), day_one)
    if not positions.keys() & DATES and Field.CYCLE_START in positions:
        if Field.CYCLE_START not in options.columns:
            _ask_whether_periods(grid, positions)
        if Field.END_DATE in positions:
            _ask_whether_cycles(grid, positions)
        return "a row for each period", lambda: map(reshaping.from_periods, chunks())
    if _is_log(grid, positions):
        words = words_of(options.words, Field.KIND)
        return "types and values", lambda: (reshaping.from_log(each, words) for each in chunks())
    return "", chunks


def _chunks(grid: Grid, positions: Positions, days: dict[int, int]) -> Iterator[Chunk]:
    for block in grid.blocks(sorted({*positions.values(), *days.values()})):
        columns = {field: block.columns[at] for field, at in positions.items()}
        broken = dict.fromkeys(block.overlong, OVERLONG)
        chunk = Chunk(block.lines, columns, broken, block.share_read)
        if days:
            by_day = {day: block.columns[at] for day, at in days.items()}
            chunk = reshaping.from_day_columns(chunk, by_day)
        yield chunk


def _day_one(options: Options) -> dt.date:
    if options.day_one is None:
        message = "It has cycle days but no dates. Give the date of day 1 (--day-one YYYY-MM-DD)."
        raise UnknownTable(message, "day_one")
    return options.day_one


def _is_log(grid: Grid, positions: Positions) -> bool:
    """A table of entries has a known kind in each row. A log has types of all sorts."""
    if not positions.keys() >= {Field.KIND, Field.VALUE} or Field.TEMPERATURE in positions:
        return False
    types = map(reshaping.field_of_type, grid.first_values(positions[Field.KIND]))
    return tidy(grid.header[positions[Field.KIND]]) != Field.KIND or Field.TEMPERATURE in types


def _ask_whether_periods(grid: Grid, positions: Positions) -> None:
    """A start and an end could be those of anything, and labels have a cycle's start too."""
    others = [each for at, each in enumerate(grid.header) if each and at not in positions.values()]
    start = grid.header[positions[Field.CYCLE_START]]
    advice = f"If its rows are periods, say so (--column 'cycle_start={start}')."
    if "ovulation_date" in map(tidy, others):
        message = f"It seems to hold labels, which are imported for a scorer (--labels). {advice}"
        raise UnknownTable(message, "columns")
    usual = pattern_for("words", "beside_periods")
    foreign = [each for each in others if not re.search(usual, heading_key(each))]
    if foreign and is_vague(Field.CYCLE_START, start):
        raise UnknownTable(f"It has {quoted(foreign)} beside “{start}”. {advice}", "columns")


def _ask_whether_cycles(grid: Grid, positions: Positions) -> None:
    """The first and last days of whole cycles would make every day one of bleeding."""
    start, end = positions[Field.CYCLE_START], positions[Field.END_DATE]
    rows = [row for row in grid.sample if len(row) > max(start, end)]
    pairs = [[dates.from_serial(row[at]) for at in (start, end)] for row in rows]
    verdicts = []
    for order in DateOrder:
        days = readable((text for pair in pairs for text in pair), order)
        lengths = [
            days[last] - days[first] for first, last in pairs if {first, last} <= days.keys()
        ]
        too_long = [length for length in lengths if length >= USUAL_PERIOD_DAYS]
        verdicts.append((len(lengths), len(too_long) * 2 <= len(lengths)))
    _, are_periods = max(verdicts)  # by the order that reads more rows, or else the kinder one
    if not are_periods:
        raise UnknownTable(
            "Most of its rows last too long to be periods. If they are cycles, read only their "
            f"starts (--column 'cycle_start={grid.header[start]}' --column end_date=).",
            "columns",
        )
