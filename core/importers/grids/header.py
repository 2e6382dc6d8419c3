"""Which of a file's first rows is its header."""

import re
from collections import Counter
from typing import NamedTuple

from core.importers.cells import is_blank
from core.importers.cells.dates import looks_like_a_date
from core.importers.files import check_limit
from core.importers.grids.grid import MAX_COLUMNS, Rows
from core.importers.options import Field, UnknownTable
from core.importers.plain.headings import candidates

DATE_FIELDS = {Field.TIMESTAMP, Field.DATE, Field.TIME, Field.CYCLE_DAY, Field.CYCLE_START}


class Likeness(NamedTuple):
    """How much a row looks like a header. An earlier mark outweighs all later ones."""

    names_dates: bool = False  # and something else that is known
    is_above_dates: bool = False
    known_fields: int = 0
    rows_as_wide: int = 0
    filled_cells: int = 0


def find_header(rows: Rows, chosen_row: int | None) -> tuple[int, Likeness]:
    """The position of the row that the person chose, or else of the likeliest."""
    check_limit(max(map(len, rows)), MAX_COLUMNS, "columns in a table")
    likenesses = _likenesses(rows)
    if chosen_row is None:
        best = max(likenesses)
        return likenesses.index(best), best
    if not 1 <= chosen_row <= len(rows):
        message = f"It has no row {chosen_row} to take the header from (--header-row)."
        raise UnknownTable(message, "header_row")
    return chosen_row - 1, likenesses[chosen_row - 1]


def holds_a_date(row: list[str]) -> bool:
    """Whether a row is one of data rather than a header."""
    return any(map(looks_like_a_date, row))


def _is_blank_or_unit(cell: str) -> bool:
    """A row of units under the header is no header itself."""
    return is_blank(cell) or bool(re.fullmatch(r"\s*([(\[].{0,12}[)\]]|°\s?[CF]|%)\s*", cell))


def _likenesses(rows: Rows) -> list[Likeness]:
    widths = Counter(map(len, rows))
    result = []
    is_above_dates = False
    for row in reversed(rows):
        filled = [cell for cell in row if not _is_blank_or_unit(cell)]
        is_data = holds_a_date(filled)
        fields = set() if is_data else {field for cell in filled for field in candidates(cell)}
        if len(filled) > 1 and not is_data:
            names_dates = len(fields) > 1 and bool(fields & DATE_FIELDS)
            marks = names_dates, is_above_dates, len(fields), widths[len(row)], len(filled)
            result.append(Likeness(*marks))
        else:
            result.append(Likeness(known_fields=len(fields)))
        if filled:
            is_above_dates = is_data
    return result[::-1]
