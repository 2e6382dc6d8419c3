"""Any table, by its headings or by the person's own mapping."""

from collections.abc import Iterator
from functools import partial

from core.importers import cells
from core.importers.columns import find_columns, source_in, unit_in
from core.importers.convert import ENTRY_WORDS
from core.importers.grids.grid import OVERLONG, Grid, holds_a_date
from core.importers.options import Field, NotATable, Options, UnknownColumns
from core.importers.tables import DETAILS, Chunk, Understood

FORMAT = "Table"
CONTENT = {Field.TEMPERATURE, *ENTRY_WORDS}


def understand(sheet: Grid, options: Options) -> Understood:
    if holds_a_date(sheet.header):
        raise NotATable(
            "It has no header. Add a first row that names the columns, such as date and temperature."
        )
    positions = _usable(sheet, find_columns(sheet.header, sheet.sample, options))
    columns = {field: sheet.header[position] for field, position in positions.items()}
    temperature = columns.get(Field.TEMPERATURE, "")
    return Understood(
        sheet.name,
        FORMAT,
        list(positions),
        partial(_chunks, sheet, positions),
        sheet.header,
        columns,
        source_in(temperature),
        unit_in(temperature),
        in_utc=any(
            "utc" in cells.tidy(columns.get(field, "")) for field in (Field.TIMESTAMP, Field.TIME)
        ),
    )


def _usable(sheet: Grid, found: dict[Field, int]) -> dict[Field, int]:
    """A table is of dated readings and entries, or of users. It keeps the columns that belong to its kind."""
    if (
        Field.TIME in found
        and not found.keys() & {Field.DATE, Field.TIMESTAMP}
        and _has_dates(sheet, found[Field.TIME])
    ):
        found[Field.TIMESTAMP] = found.pop(Field.TIME)
    if Field.TIMESTAMP in found:
        found.pop(Field.DATE, None)
        found.pop(Field.TIME, None)
    is_dated = bool(found.keys() & {Field.DATE, Field.TIMESTAMP})
    if is_dated and found.keys() & CONTENT:
        return {
            field: position
            for field, position in found.items()
            if field not in DETAILS or field == Field.TIMEZONE
        }
    is_of_users = found.keys() & DETAILS or len(sheet.header) == 1
    if Field.USER in found and is_of_users and Field.TEMPERATURE not in found:
        return {
            field: position for field, position in found.items() if field in (Field.USER, *DETAILS)
        }
    missing, example = (
        ("temperatures or entries", Field.TEMPERATURE) if is_dated else ("dates", Field.DATE)
    )
    shown = ", ".join(f"“{heading[:30]}”" for heading in sheet.header[:12])
    message = f"No column of {missing} was recognised among {shown}. Map the columns (--column {example}=HEADING)."
    raise UnknownColumns(message, "columns", sheet.header)


def _has_dates(sheet: Grid, position: int) -> bool:
    """A column called time may hold the date too."""
    return any(
        len(cell) > len("12:30:00 PM") or holds_a_date([cell])
        for row in sheet.sample
        for cell in row[position:][:1]
    )


def _chunks(sheet: Grid, positions: dict[Field, int]) -> Iterator[Chunk]:
    for block in sheet.blocks(sorted(set(positions.values()))):
        columns = {field: block.columns[position] for field, position in positions.items()}
        yield Chunk(block.lines, columns, dict.fromkeys(block.overlong, OVERLONG), block.share_read)
