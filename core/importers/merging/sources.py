"""The source of readings whose file names none, and readings that return under another."""

from collections.abc import Callable

import numpy as np

from core.importers.merging.matching import NEW
from core.importers.tables import NO_SOURCE, SOURCES
from core.signal.cadence import MACHINE_SECONDS, mostly_busy
from core.signal.quality import DAY_SECONDS
from core.types import Source

CORE, BASAL, SKIN = (SOURCES.index(each) for each in (Source.CORE, Source.BASAL, Source.SKIN))
NIGHTLY_FILE_SECONDS = 2 * DAY_SECONDS
ON_BODY_CENTI = (3000, 4200)
SKIN_BELOW_CENTI = 3520  # near hypothermia, which no one's core is in for most of a recording
MEDIAN_OF_READINGS = 1000  # spread over the recording; more would not move the median
# No two sensors agree on this share of at least this many values.
MIN_SAME_VALUES, SAME_SHARE = 5, 0.95


def fill_sources(
    rows: np.ndarray, stored: np.ndarray, her_sources: Callable[[], set[Source]]
) -> None:
    """Gives a source to the rows that have none. Each file is judged alone: one may be a diary."""
    unnamed = rows["source"] == NO_SOURCE
    if not unnamed.any():
        return

    def has_only_core() -> bool:
        sources = her_sources()
        has_core = Source.CORE in sources or _is_from_logger(rows["at"])
        return has_core and Source.BASAL not in sources

    files = rows["file"]
    for file in files[:1] if (files == files[0]).all() else np.unique(files[unnamed]):
        which = unnamed & (files == file)
        own = rows if which.all() else rows[which]
        rows["source"][which] = _sources(own, stored, has_only_core)


def _sources(
    rows: np.ndarray, stored: np.ndarray, has_only_core: Callable[[], bool]
) -> np.ndarray | int:
    at = rows["at"]
    repeated = _repeated(rows, stored) if len(stored) else {}
    if _is_from_logger(at):
        usual = SKIN if _is_of_skin(rows["centi"]) else CORE
    elif repeated:
        usual = max(repeated, key=lambda source: repeated[source].sum())
    elif len(rows) >= MIN_SAME_VALUES and _is_of_skin(rows["centi"]):
        usual = SKIN
    else:
        is_short = at[-1] - at[0] < NIGHTLY_FILE_SECONDS
        usual = CORE if is_short and has_only_core() else BASAL
    return np.select(list(repeated.values()), list(repeated), usual) if repeated else usual


def _is_from_logger(at: np.ndarray) -> bool:
    """Rows of one time count once, so that a file which is given twice is no logger's."""
    steps = at[1:] - at[:-1]
    if np.count_nonzero(steps) > 1 and steps.max() <= MACHINE_SECONDS:
        return True
    days = at[np.append(True, steps > 0)] // DAY_SECONDS
    return mostly_busy(np.bincount(days - days[0]))


def _is_of_skin(centi: np.ndarray) -> bool:
    """Whether the median of the readings on the body is too low for its core."""
    centi = centi[:: 1 + len(centi) // MEDIAN_OF_READINGS]
    on_body = centi[(centi >= ON_BODY_CENTI[0]) & (centi <= ON_BODY_CENTI[1])]
    return bool(np.count_nonzero(on_body < SKIN_BELOW_CENTI) > len(on_body) / 2)


def _lookup(
    rows: np.ndarray, stored: np.ndarray, source: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row: a stored one of that source, whether it has its time, and its value too."""
    held = np.flatnonzero(stored["source"] == source)
    place = held[np.searchsorted(stored["at"][held], rows["at"]).clip(max=len(held) - 1)]
    same_time = stored["at"][place] == rows["at"]
    return place, same_time, same_time & (stored["centi"][place] == rows["centi"])


def _repeated(rows: np.ndarray, stored: np.ndarray) -> dict[int, np.ndarray]:
    """For each stored source that these rows repeat, and not by chance, the rows that do."""
    result = {}
    for source in np.unique(stored["source"]).tolist():
        _, same_time, same_value = _lookup(rows, stored, source)
        if same_value.sum() > same_time.sum() / 2:
            result[source] = same_value
    return result


def stored_as_another_source(rows: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """For each row, the position of the same reading among the stored of other sources, or NEW."""
    result = np.full(len(rows), NEW)
    for source in np.unique(stored["source"]).tolist():
        others = np.flatnonzero(rows["source"] != source)
        place, same_time, same_value = _lookup(rows.take(others), stored, source)
        if same_value.sum() >= max(MIN_SAME_VALUES, SAME_SHARE * same_time.sum()):
            result[others[same_value]] = place[same_value]
    return result
