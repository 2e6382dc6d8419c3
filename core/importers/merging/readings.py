"""One user's imported readings against her stored ones: new, repeated, or a newer version."""

import numpy as np

from core.importers.merging.matching import NEW, match
from core.importers.merging.rows import (
    Held,
    Merged,
    check_agreement,
    reading_keys,
    report_pairs,
    time_of,
)
from core.importers.merging.sources import stored_as_another_source
from core.importers.merging.staging import joined
from core.importers.report import ImportReport, RowOutcome
from core.importers.tables import NO_OFFSET, READING, SOURCES
from core.signal.quality import PLAUSIBLE_CENTI
from core.types import User

NO_VALUE = np.iinfo(np.int16).min  # a version which says that the reading is of another source
_LOWEST, _HIGHEST = np.array([PLAUSIBLE_CENTI[source] for source in SOURCES], np.int16).T
_NONE = np.zeros(0, np.int64)


def merge_readings(
    rows: np.ndarray, held: Held, user: User, overrule: bool, report: ImportReport
) -> Merged:
    """Sorts out rows that are in order of time and have sources, and accounts for each."""
    stored = held.rows
    both = joined([stored, rows], READING) if len(stored) else rows
    matches = match(both, len(stored), user.timezone)
    rows = both[len(stored) :]
    if (matches != NEW).any():
        rows, matches = _without_doubles(rows, matches, len(stored), report)
    is_new = matches == NEW
    displaced = stored[:0]
    if len(stored) and is_new.any():
        displaced = _report_other_sources(rows.compress(is_new), stored, report)
    report.count("readings", RowOutcome.NEW, np.count_nonzero(is_new) - len(displaced))
    report.implausible += _count_implausible(rows, is_new)

    # The offset that a time was written with is kept, should her zone be taken back.
    written = rows["written_offset"]
    is_version = (written != NO_OFFSET) & (written != 0) & (written != rows["offset"])
    if not (len(stored) or len(held.versioned_keys) or is_version.any()):
        return Merged(rows, _NONE, rows[:0], _NONE)
    if not is_new.all():
        again, before = rows.compress(~is_new), stored.take(matches[~is_new])
        if not overrule:
            differs = again["centi"] != before["centi"]
            check_agreement(report, "readings", user.user_id, again["file"], differs)
        _report_changes(again, before, report)
        is_version[~is_new] |= _says_more(again, before)
    return _merged(rows, matches, is_version, displaced, held)


def _without_doubles(
    rows: np.ndarray, matches: np.ndarray, stored: int, report: ImportReport
) -> tuple[np.ndarray, np.ndarray]:
    """Keeps the first of the rows that are one reading. The matches left are all stored ones."""
    reading = np.where(matches == NEW, stored + np.arange(len(rows)), matches)
    _, firsts, which = np.unique(reading, return_index=True, return_inverse=True)
    if len(firsts) == len(rows):
        return rows, matches
    first = np.where(matches >= stored, matches - stored, firsts[which])
    is_kept = (matches == NEW) | (first == np.arange(len(rows)))
    doubles, kept = rows.compress(~is_kept), rows.take(first[~is_kept])
    differs = (doubles["centi"] != kept["centi"]) | (doubles["disturbed"] & ~kept["disturbed"])
    report.count("readings", RowOutcome.KNOWN, np.count_nonzero(~differs))
    pairs = doubles[differs], kept[differs]
    report_pairs(report, "readings", RowOutcome.CONFLICTING, pairs, _conflict)
    return rows.compress(is_kept), matches[is_kept]


def _report_other_sources(new: np.ndarray, stored: np.ndarray, report: ImportReport) -> np.ndarray:
    """Returns the stored readings that these rows give another source."""
    places = stored_as_another_source(new, stored)
    pairs = new.compress(places != NEW), stored.take(places[places != NEW])
    report_pairs(report, "readings", RowOutcome.CHANGED, pairs, _other_source)
    return pairs[1]


def _count_implausible(rows: np.ndarray, is_new: np.ndarray) -> int:
    centi, source = rows["centi"].copy(), rows["source"].astype(np.intp)
    is_implausible = (centi < _LOWEST[source]) | (centi > _HIGHEST[source])
    return int(np.count_nonzero(is_implausible & is_new))


def _report_changes(again: np.ndarray, before: np.ndarray, report: ImportReport) -> None:
    """A file that cannot mark a reading as disturbed leaves its mark as it is."""
    disturbed = again["disturbed"] | (before["disturbed"] & ~again["can_mark"])
    is_changed = (again["centi"] != before["centi"]) | (disturbed != before["disturbed"])
    report.count("readings", RowOutcome.KNOWN, np.count_nonzero(~is_changed))
    after, replaced = again[is_changed], before[is_changed]
    after["disturbed"] = disturbed[is_changed]
    report_pairs(report, "readings", RowOutcome.CHANGED, (after, replaced), _change)


def _says_more(again: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Which rows could not be told from the stored ones, should those be taken back."""
    differs = again["centi"] != before["centi"]
    differs |= again["disturbed"] != before["disturbed"]
    return differs | (again["offset"] != before["offset"])


def _merged(
    rows: np.ndarray, matches: np.ndarray, is_version: np.ndarray, displaced: np.ndarray, held: Held
) -> Merged:
    """Once a key has versions, all that is said of it is a version. So it is for twins."""
    keys, stored_keys = reading_keys(rows), reading_keys(held.rows)
    is_new = matches == NEW
    twins = _twins(np.concatenate([stored_keys, keys[is_new]]))
    twin_keys = stored_keys[twins[: len(stored_keys)] > 0]
    versioned = np.concatenate([held.versioned_keys, keys[is_version], twin_keys])
    if not (len(versioned) or len(displaced)):
        return Merged(rows.compress(is_new), np.sort(keys[~is_new]), rows[:0], _NONE)
    is_version = np.isin(keys, versioned)
    place = np.where(is_new, len(stored_keys) + np.cumsum(is_new) - 1, matches)
    displaced["centi"] = NO_VALUE
    return Merged(
        rows.compress(is_new & ~is_version),
        np.sort(keys[~is_new & ~is_version]),
        joined([rows.compress(is_version), displaced], READING),
        np.concatenate([twins[place[is_version]], _twins(reading_keys(displaced))]),
    )


def _twins(keys: np.ndarray) -> np.ndarray:
    """For each key, how often it came before: 1 for the second pass of the autumn hour."""
    result = np.zeros(len(keys), np.int64)
    if (keys[1:] <= keys[:-1]).any():
        order = np.argsort(keys, kind="stable")
        result[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return result


def _conflict(row: np.void, kept: np.void) -> str:
    other = f"{_described(kept)} came first in this import and is kept"
    return f"{_described(row)} at {time_of(row)}, but {other}"


def _change(row: np.void, replaced: np.void) -> str:
    return f"{_described(row)} at {time_of(row)} replaces {_described(replaced)}"


def _other_source(row: np.void, replaced: np.void) -> str:
    sources = f"is now {SOURCES[row['source']]}, and was {SOURCES[replaced['source']]}"
    return f"{_described(row)} at {time_of(row)} {sources}"


def _described(reading: np.void) -> str:
    mark = " (disturbed)" if reading["disturbed"] else ""
    return f"{reading['centi'] / 100:.2f} °C{mark}"
