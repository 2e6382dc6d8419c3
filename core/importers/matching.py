"""Which of one user's readings are new. Her rows are in order of time, and so are the stored ones at those times.

Two readings are the same when source and wall-clock time agree and, in the repeated autumn hour, so do their
offsets or else their places among the readings of that time in their files.
"""

from collections.abc import Callable
from itertools import groupby

import numpy as np

from core.importers.clock import lived_twice
from core.importers.tables import NO_OFFSET, NO_SOURCE, SOURCES
from core.signal.cadence import MAX_SPOT_READINGS
from core.signal.quality import DAY_SECONDS
from core.types import Source

NEW = -1
CORE, BASAL = SOURCES.index(Source.CORE), SOURCES.index(Source.BASAL)
NIGHTLY_FILE_SECONDS = 2 * DAY_SECONDS
LOGGER_STEP_SECONDS = 15 * 60
MIN_TWINS, TWIN_SHARE = 5, 0.95


def fill_sources(
    rows: np.ndarray, stored: np.ndarray, her_sources: Callable[[], set[Source]]
) -> None:
    """Gives a source to the rows whose file names none. Each file is judged alone: one may be a diary."""
    unnamed = rows["source"] == NO_SOURCE
    if not unnamed.any():
        return
    files = rows["file"]
    for file in files[:1] if (files == files[0]).all() else np.unique(files[unnamed]):
        which = unnamed & (files == file)
        hers = rows if which.all() else rows[which]
        rows["source"][which] = _sources(hers, stored, lambda: her_sources() | _loggers(rows))


def _loggers(rows: np.ndarray) -> set[Source]:
    return {Source.CORE} if _is_from_logger(rows["at"]) else set()


def _sources(
    rows: np.ndarray, stored: np.ndarray, her_sources: Callable[[], set[Source]]
) -> np.ndarray | int:
    at = rows["at"]
    repeated = _repeated(rows, stored)
    if _is_from_logger(at):
        usual = CORE
    elif repeated:
        usual = max(repeated, key=lambda source: repeated[source].sum())
    else:
        is_scrap = at[-1] - at[0] < NIGHTLY_FILE_SECONDS and her_sources() & {
            Source.CORE,
            Source.BASAL,
        } == {Source.CORE}
        usual = CORE if is_scrap else BASAL
    return np.select(list(repeated.values()), list(repeated), usual) if repeated else usual


def _is_from_logger(at: np.ndarray) -> bool:
    steps = np.diff(at)
    steps = steps[steps > 0]
    days = 1 + int(np.count_nonzero(np.diff(at // DAY_SECONDS)))
    return len(steps) >= MAX_SPOT_READINGS * days or (
        len(steps) > 1 and steps.max() <= LOGGER_STEP_SECONDS
    )


def _lookup(
    rows: np.ndarray, stored: np.ndarray, source: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row: a position in `stored` of that source, whether it has the row's time, and whether its value too."""
    held = np.flatnonzero(stored["source"] == source)
    place = held[np.searchsorted(stored["at"][held], rows["at"]).clip(max=len(held) - 1)]
    met = stored["at"][place] == rows["at"]
    return place, met, met & (stored["centi"][place] == rows["centi"])


def _repeated(rows: np.ndarray, stored: np.ndarray) -> dict[int, np.ndarray]:
    """For each stored source that these rows repeat, rather than meet by chance, the rows that do."""
    result = {}
    for source in np.unique(stored["source"]).tolist():
        _, met, same = _lookup(rows, stored, source)
        if same.sum() * 2 > met.sum():
            result[source] = same
    return result


def stored_as_another_source(rows: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """For each row, the position of its stored twin, or NEW. No two sensors agree on nearly every value."""
    result = np.full(len(rows), NEW)
    for source in np.unique(stored["source"]).tolist():
        others = np.flatnonzero(rows["source"] != source)
        twins, met, same = _lookup(rows.take(others), stored, source)
        if same.sum() >= max(MIN_TWINS, TWIN_SHARE * met.sum()):
            result[others[same]] = twins[same]
    return result


def match(both: np.ndarray, stored: int, zone: str | None) -> np.ndarray:
    """For the rows after the first `stored`: NEW, or the position in `both` of the reading that each one repeats."""
    at = both["at"]
    if (
        not stored
        and (at[1:] > at[:-1]).all()
        and (both["offset"][0] == NO_OFFSET or both["file"].min() == both["file"].max())
    ):
        return np.full(len(both), NEW)
    key = _clock_times(both) * len(SOURCES) + both["source"]
    order = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(np.diff(key[order], prepend=-1))
    counts = np.diff(firsts, append=len(both))
    result = np.empty(len(both), np.int64)
    result[order] = np.repeat(order[firsts], counts)
    result[order[firsts]] = NEW
    for group in np.flatnonzero(_may_be_two(both.take(order), firsts, counts, zone)):
        positions = order[firsts[group] : firsts[group] + counts[group]]
        _match_repeated_hour(both, positions.tolist(), stored, result)
    return result[stored:]


def _clock_times(both: np.ndarray) -> np.ndarray:
    """One instant written with two offsets, as by a phone in summer and in winter, takes the first one's clock."""
    at = both["at"].astype(np.int64)
    stated = np.flatnonzero(both["offset"] != NO_OFFSET)
    instants = (at[stated] - both["offset"][stated].astype(np.int64) * 60) * len(SOURCES) + both[
        "source"
    ][stated]
    _, first, position = np.unique(instants, return_index=True, return_inverse=True)
    at[stated] = at[stated[first[position]]]
    both["offset"][stated], both["at"] = both["offset"][stated[first[position]]], at
    return at


def _may_be_two(
    ordered: np.ndarray, firsts: np.ndarray, counts: np.ndarray, zone: str | None
) -> np.ndarray:
    offset = ordered["offset"]
    highest = np.maximum.reduceat(offset, firsts)
    lowest = np.minimum.reduceat(np.where(offset == NO_OFFSET, -(NO_OFFSET + 1), offset), firsts)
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
        # Rows that agree with a held reading choose first, and a value that the file has twice comes last.
        turn = {
            row: (centi[row] in centi[rows[:n]], centi[row] not in centi[held])
            for n, row in enumerate(rows)
        }
        for row in sorted(rows, key=turn.__getitem__):
            twins = [other for other in held if offset[other] == offset[row] != NO_OFFSET]
            open_to = [other for other in held if NO_OFFSET in (offset[other], offset[row])]
            choice = (
                twins
                or [other for other in open_to if other in free]
                or (open_to if len(held) > 1 else [])
            )
            result[row] = min(choice, key=lambda other: centi[other] != centi[row], default=NEW)
            free = [other for other in free if other != result[row]]
            held += [] if choice else [row]
