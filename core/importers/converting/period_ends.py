"""Periods that a table logs as two events: one for the start, and one for the end."""

import numpy as np

from core.importers.cells import meanings
from core.importers.cells.arrays import Errors, distinct
from core.importers.converting.places import Places
from core.importers.options import AnyField, Field
from core.importers.tables import Chunk
from core.signal.quality import DAY_SECONDS

PAIR_DAYS = 14  # set by rule: an earlier start is as likely that of the period before
NO_START = f"it ends a period, but none starts in the {PAIR_DAYS} days up to it"


def pair_ends(
    field: AnyField, chunk: Chunk, places: Places, is_bleeding: np.ndarray, days: np.ndarray
) -> Errors:
    """Lengthens, in `days`, the last bleeding before each end so that it reaches that end.

    An end with none before it would start a false cycle, so it is returned as an error.
    """
    if not is_bleeding.any():
        return {}
    is_end = _says_ended(field, chunk) & is_bleeding
    if not is_end.any():
        return {}
    user, day = places.user.values, places.at.values // DAY_SECONDS
    rows = np.flatnonzero(is_bleeding)
    in_order = rows[np.lexsort((is_end[rows], day[rows], user[rows]))]
    errors: Errors = {}
    start = None
    for row in in_order.tolist():
        if not is_end[row]:
            start = row
        elif start is None or user[start] != user[row] or day[row] - day[start] >= PAIR_DAYS:
            errors[row] = NO_START
        else:
            # The end's own row gives the last day.
            days[start] = max(days[start], day[row] - day[start])
    return errors


def _says_ended(field: AnyField, chunk: Chunk) -> np.ndarray:
    result = np.zeros(len(chunk.lines), bool)
    fields = {Field.KIND, Field.VALUE} if field is Field.KIND else {field}
    for each in chunk.cells.keys() & fields:
        texts, codes = distinct(chunk.cells[each])
        result |= np.array(list(map(meanings.ends_a_period, texts)), bool)[codes]
    return result
