"""Starts that a table marks by counting cycle days, or by giving each cycle's first date."""

from collections import Counter

import numpy as np

from core.entries import EntryKind
from core.importers import cells
from core.importers.cells.stamps import read_days
from core.importers.converting.places import Context, Places
from core.importers.options import Field
from core.importers.tables import ENTRY, Chunk
from core.settings import MIN_START_SPACING_DAYS
from core.signal.quality import DAY_SECONDS, NOON_SECONDS

# A diary that begins on one of these days, as after her period, dates its start well enough.
EARLY_CYCLE_DAYS = 7

Start = tuple[int, int]  # a user's position, and days since 1970


def marked_starts(chunk: Chunk, places: Places, context: Context, logged: np.ndarray) -> np.ndarray:
    """A day of menstruation at each such start, unless `logged` entries have a period near it."""
    if not chunk.cells.keys() & {Field.CYCLE_START, Field.CYCLE_DAY}:
        return logged[:0]
    day = places.at.values // DAY_SECONDS
    if Field.CYCLE_START in chunk.cells:
        stated = read_days(chunk.cells[Field.CYCLE_START], context.date_order)
        rows = np.flatnonzero(places.check(stated.given, stated.errors)[0])
        starts = _first_rows(places, rows, stated.values)
    else:
        number = context.read(chunk, Field.CYCLE_DAY, cells.cycle_day, 0)
        rows = np.flatnonzero(places.check(number.given, number.errors)[0])
        starts = _counted_starts(places, rows, day, day - number.values + 1)
    periods = logged[logged["kind"] == EntryKind.MENSTRUATION.traits.code]
    bleeding = set(
        zip(periods["user"].tolist(), (periods["at"] // DAY_SECONDS).tolist(), strict=True)
    )
    near = range(1 - MIN_START_SPACING_DAYS, MIN_START_SPACING_DAYS)
    starts = {
        (user, first): row
        for (user, first), row in starts.items()
        if not any((user, first + step) in bleeding for step in near)
    }
    entries = places.rows(ENTRY)[list(starts.values())]
    entries["at"] = [first * DAY_SECONDS + NOON_SECONDS for _, first in starts]
    entries["kind"], entries["amount"] = EntryKind.MENSTRUATION.traits.code, np.nan
    return entries


def _starts_of(places: Places, rows: np.ndarray, start: np.ndarray) -> list[Start]:
    return list(zip(places.user.values[rows].tolist(), start[rows].tolist(), strict=True))


def _first_rows(places: Places, rows: np.ndarray, start: np.ndarray) -> dict[Start, int]:
    """Each start, with the first row that speaks for it."""
    return dict(zip(_starts_of(places, rows[::-1], start), rows[::-1].tolist(), strict=True))


def _counted_starts(
    places: Places, rows: np.ndarray, day: np.ndarray, start: np.ndarray
) -> dict[Start, int]:
    """The starts at which the count begins again, even if day 1 has no row.

    A row whose neighbours agree with each other, and not with it, is a slip in the count.
    """
    rows = rows[np.lexsort((day[rows], places.user.values[rows]))]
    starts = _starts_of(places, rows, start)
    numbers = (day - start + 1)[rows].tolist()
    agreeing = Counter(starts)
    result: dict[Start, int] = {}
    for position, (each, number) in enumerate(zip(starts, numbers, strict=True)):
        before = starts[position - 1] if position else None
        after = starts[position + 1] if position + 1 < len(starts) else None
        if before is None or before[0] != each[0]:
            is_start = number <= EARLY_CYCLE_DAYS
        else:
            is_start = each[1] > day[rows[position - 1]]
        is_slip = before is not None and before == after != each
        if is_start and not is_slip and (number == 1 or agreeing[each] > 1):
            result.setdefault(each, int(rows[position]))
    return result
