"""Which of one user's readings are the same reading.

They are when source and wall-clock time agree and, in the repeated autumn hour, so do their offsets
or else their places among the readings of that time in their files. Two that differ are twins.
"""

from itertools import groupby

import numpy as np

from core.importers.clock import lived_twice
from core.importers.tables import NO_OFFSET, SOURCES

NEW = -1
_ABOVE_ALL_OFFSETS = np.iinfo(np.int16).max


def match(both: np.ndarray, stored: int, zone: str | None) -> np.ndarray:
    """For the rows after the first `stored`: NEW, or the position of the reading it repeats.

    The stored rows are in order of time, and so are the others.
    """
    if not stored and _are_all_distinct(both):
        return np.full(len(both), NEW)
    if len(both) == 2 * stored and _come_again(both[:stored], both[stored:]):
        return np.arange(stored)
    key = _align_clocks(both) * len(SOURCES) + both["source"]
    order = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(np.diff(key[order], prepend=-1))
    counts = np.diff(firsts, append=len(both))
    result = np.empty(len(both), np.int64)
    result[order] = np.repeat(order[firsts], counts)
    result[order[firsts]] = NEW
    for group in np.flatnonzero(_may_be_twins(both.take(order), firsts, counts, zone)):
        positions = order[firsts[group] : firsts[group] + counts[group]]
        _match_repeated_hour(both, positions.tolist(), stored, result)
    return result[stored:]


def _are_all_distinct(rows: np.ndarray) -> bool:
    """A quick test that most files pass: the clock times rise, and so do the instants."""
    at, offset = rows["at"], rows["offset"]
    if (at[1:] <= at[:-1]).any():
        return False
    if (offset == offset[0]).all():
        return True
    stated = offset != NO_OFFSET
    instants = at[stated].astype(np.int64) - offset[stated].astype(np.int64) * 60
    return bool((instants[1:] > instants[:-1]).all())


def _come_again(stored: np.ndarray, rows: np.ndarray) -> bool:
    """A quick test that a file passes when it is sent a second time."""
    is_same = all((stored[name] == rows[name]).all() for name in ("at", "source", "offset"))
    return is_same and _are_all_distinct(rows)


def _align_clocks(both: np.ndarray) -> np.ndarray:
    """Gives an instant that is written with two offsets the first one's clock. Returns the times.

    A phone writes the same reading so in summer and in winter.
    """
    at = both["at"].astype(np.int64)
    stated = np.flatnonzero(both["offset"] != NO_OFFSET)
    instants = at[stated] - both["offset"][stated].astype(np.int64) * 60
    keys = instants * len(SOURCES) + both["source"][stated]
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    first = stated[firsts[which]]
    at[stated] = at[first]
    both["offset"][stated] = both["offset"][first]
    both["at"] = at
    return at


def _may_be_twins(
    ordered: np.ndarray, firsts: np.ndarray, counts: np.ndarray, zone: str | None
) -> np.ndarray:
    """For each group of rows with one time and source, whether it may be two readings."""
    offset = ordered["offset"]
    highest = np.maximum.reduceat(offset, firsts)
    lowest = np.minimum.reduceat(np.where(offset == NO_OFFSET, _ABOVE_ALL_OFFSETS, offset), firsts)
    result = highest > lowest
    result[counts > 1] |= lived_twice(ordered["at"][firsts[counts > 1]], zone)
    return result


def _match_repeated_hour(
    both: np.ndarray, positions: list[int], stored: int, result: np.ndarray
) -> None:
    centi, offset, file = both["centi"], both["offset"], both["file"]
    held = [position for position in positions if position < stored]
    for _, group in groupby(positions[len(held) :], key=file.__getitem__):
        rows, free = list(group), held.copy()
        # Rows that agree with a held reading choose first, and a value's second row comes last.
        turn = {
            row: (centi[row] in centi[rows[:n]], centi[row] not in centi[held])
            for n, row in enumerate(rows)
        }
        for row in sorted(rows, key=turn.__getitem__):
            same_offset = [other for other in held if offset[other] == offset[row] != NO_OFFSET]
            possible = [other for other in held if NO_OFFSET in (offset[other], offset[row])]
            unclaimed = [other for other in possible if other in free]
            choice = same_offset or unclaimed or (possible if len(held) > 1 else [])
            result[row] = min(choice, key=lambda other: centi[other] != centi[row], default=NEW)
            free = [other for other in free if other != result[row]]
            if not choice:
                held.append(row)
