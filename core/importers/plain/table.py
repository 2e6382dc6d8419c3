"""Any table, read by its headings or by the person's own mapping."""

from core.entries import EntryKind
from core.importers import cells
from core.importers.grids.delimited import ASK_ENCODING
from core.importers.grids.grid import Grid
from core.importers.grids.header import holds_a_date
from core.importers.options import ColumnNames, Field, Options, Question, UnknownTable
from core.importers.plain.columns import (
    Positions,
    can_read,
    find_columns,
    has_any_dates,
    holds_dates,
    holds_times,
    is_vague,
)
from core.importers.plain.headings import source_in
from core.importers.plain.layouts import DATES, choose_layout, day_columns
from core.importers.tables import DETAILS, FoundTable, quoted
from core.signal.quality import PLAUSIBLE_CENTI
from core.types import Source

FORMAT = "Table"
CONTENT = {Field.TEMPERATURE, Field.KIND, Field.CYCLE_DAY, *EntryKind}


def understand(grid: Grid, options: Options) -> FoundTable:
    """How a table will be read. The options map only headings that it has."""
    chosen = options.columns
    found: Positions = {}
    try:
        if holds_a_date(grid.header):
            raise UnknownTable(
                "It has no header. Add a first row that names the columns, such as date and "
                "temperature, or say which row does (--header-row).",
                "header_row",
            )
        found = find_columns(grid, chosen)
        _settle_dates(grid, found, chosen)
        return _found_table(grid, found, chosen, options)
    except Question as question:
        question.top = grid.top({**chosen, **_headings(grid, found)})
        raise


def _found_table(grid: Grid, found: Positions, chosen: ColumnNames, options: Options) -> FoundTable:
    days = {} if Field.TEMPERATURE in found else day_columns(grid)
    positions = _belonging(grid, found, bool(days), chosen)
    layout, chunks = choose_layout(grid, positions, days, options)
    columns = _headings(grid, positions)
    read = {*positions.values(), *days.values()}
    unread = [heading for at, heading in enumerate(grid.header) if heading and at not in read]
    if Field.TEMPERATURE in positions and Field.TIME not in chosen:
        _ask_for_times(grid, positions)
    implied = [Field.TEMPERATURE] if days else []
    if days or (Field.CYCLE_DAY in positions and not positions.keys() & DATES):
        implied.append(Field.CYCLE_START)
    return FoundTable(
        grid.name,
        FORMAT,
        [*positions, *implied],
        chunks,
        grid.top(columns),
        layout,
        _source(grid, positions),
        unread_headings=unread,
    )


def _headings(grid: Grid, positions: Positions) -> ColumnNames:
    in_order = sorted(positions, key=positions.__getitem__)
    return {field: grid.header[positions[field]] for field in in_order}


def _settle_dates(grid: Grid, found: Positions, chosen: ColumnNames) -> None:
    """Leaves one column that dates the rows, and beside it at most one of times."""
    if not found.keys() & DATES:
        if Field.TIME in found and holds_dates(grid.first_values(found[Field.TIME])):
            found[Field.TIMESTAMP] = found.pop(Field.TIME)
        elif _is_guessed(grid, found, chosen, Field.CYCLE_START) and _starts_other_things(found):
            found[Field.DATE] = found.pop(Field.CYCLE_START)
    if found.keys() >= DATES:
        if chosen.get(Field.DATE) and chosen.get(Field.TIMESTAMP):
            message = "Map either the date or the date and time, and not both."
            raise Question(message, "columns")
        del found[Field.TIMESTAMP if Field.DATE in chosen else Field.DATE]
    if Field.TIMESTAMP in found and Field.TIME not in chosen:
        stamps = grid.first_values(found[Field.TIMESTAMP])
        if holds_times(stamps) or not holds_dates(stamps):
            found.pop(Field.TIME, None)
    if found.keys() & DATES:
        for field in (Field.CYCLE_START, Field.CYCLE_DAY):
            if _is_guessed(grid, found, chosen, field):  # "Day" is as often that of a study
                del found[field]


def _starts_other_things(found: Positions) -> bool:
    """Whether "Start" dates a row's readings or entries, rather than a period or a cycle."""
    return Field.CYCLE_DAY not in found and bool(found.keys() & CONTENT - {EntryKind.MENSTRUATION})


def _is_guessed(grid: Grid, found: Positions, chosen: ColumnNames, field: Field) -> bool:
    return field in found and field not in chosen and is_vague(field, grid.header[found[field]])


def _belonging(grid: Grid, found: Positions, has_days: bool, chosen: ColumnNames) -> Positions:
    """The columns that belong to the kind of table that it is: dated rows, or users."""
    has_dates = bool(found.keys() & DATES)
    has_cycles = has_days or bool(found.keys() & {Field.CYCLE_DAY, Field.CYCLE_START})
    has_readings = has_days or Field.TEMPERATURE in found
    has_content = has_days or bool(found.keys() & (CONTENT | {Field.CYCLE_START}))
    is_of_users = Field.USER in found and (found.keys() & DETAILS or len(grid.header) == 1)
    if is_of_users and not has_readings and not (has_dates and has_content):
        return {field: at for field, at in found.items() if field in (Field.USER, *DETAILS)}
    unused = set(DETAILS) - {Field.TIMEZONE}
    if Field.KIND not in found:
        unused.add(Field.VALUE)
    if has_readings and Field.KIND not in found and Field.END_DATE not in chosen:
        unused.add(Field.END_DATE)
    if has_dates or has_readings or Field.CYCLE_DAY in found:
        unused.add(Field.PERIOD_LENGTH)  # it holds for a start, and these rows are days
    # With cycle days alone, temperatures under a heading that is not known would be lost.
    is_only_days = found.keys() & CONTENT == {Field.CYCLE_DAY} and not has_dates
    if not found.keys() & {*DATES, Field.CYCLE_START} and has_any_dates(grid):
        raise _unrecognised(grid, "dates", Field.DATE)
    if (has_dates or has_cycles) and has_content and not is_only_days:
        return {field: at for field, at in found.items() if field not in unused}
    if has_dates or is_only_days:
        raise _unrecognised(grid, "temperatures or entries", Field.TEMPERATURE)
    raise _unrecognised(grid, "dates", Field.DATE)


def _unrecognised(grid: Grid, missing: str, example: Field) -> UnknownTable:
    message = (
        f"No column of {missing} was recognised among {quoted(grid.header)}. "
        f"Map the columns (--column {example}=HEADING). "
        "If these are not its headings, say which row has them (--header-row)."
    )
    return UnknownTable(with_encoding_advice(message, grid.header), "columns")


def with_encoding_advice(message: str, header: list[str]) -> str:
    """Adds what to do about garbled headings, where they could be."""
    if "".join(header).isascii():
        return message
    return f"{message} Are they garbled? {ASK_ENCODING}"


def _ask_for_times(grid: Grid, positions: Positions) -> None:
    """Readings of one date would all land at one time, while an unread column tells them apart."""
    if Field.DATE not in positions or Field.TIME in positions:
        return
    days = grid.first_values(positions[Field.DATE])
    users = grid.first_values(positions[Field.USER]) if Field.USER in positions else []
    if holds_times(days) or len(set(days)) * max(len(set(users)), 1) >= len(days):
        return
    for at, heading in enumerate(grid.header):
        if at not in positions.values() and holds_times(grid.first_values(at)):
            message = f"A date comes more than once. Is “{heading}” the time of day?"
            raise Question(f"{message} Say so (--column 'time={heading}').", "columns")


def _source(grid: Grid, positions: Positions) -> Source | None:
    """The heading's source, unless the values lie around zero: those can only be deviations."""
    if Field.TEMPERATURE not in positions:
        return None
    position = positions[Field.TEMPERATURE]
    texts = [text for text in grid.first_values(position) if can_read(cells.temperature, text)]
    centi = [100 * cells.temperature(text)[0] for text in texts]
    lowest, highest = PLAUSIBLE_CENTI[Source.DEVIATION]
    if any(centi) and all(lowest <= value <= highest for value in centi):
        return Source.DEVIATION
    return source_in(grid.header[position])
