"""The second half of an import: one user's staged rows, sifted against her stored ones for those that are new."""

import datetime as dt
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.importers.matching import NEW, fill_sources, match, stored_as_another_source
from core.importers.report import Outcome, Report
from core.importers.staging import joined
from core.importers.tables import READING, SOURCES, row_keys
from core.importers.years import mistyped_years
from core.signal.quality import PLAUSIBLE_CENTI
from core.types import Source

_LOWEST, _HIGHEST = np.array([PLAUSIBLE_CENTI[source] for source in SOURCES], np.int16).T


class Sifted(NamedTuple):
    new: np.ndarray
    repeated: np.ndarray  # the keys of the stored rows that came again


def sift_readings(
    rows: np.ndarray,
    stored: np.ndarray,
    zone: str | None,
    her_sources: Callable[[], set[Source]],
    report: Report,
) -> Sifted:
    """The new ones are in order of time. All the others are accounted for in the report."""
    rows = _well_dated(rows, "readings", report)
    repeated = row_keys(rows[:0])
    if not len(rows):
        return Sifted(rows, repeated)
    fill_sources(rows, stored, her_sources)
    both = joined([stored, rows], READING) if len(stored) else rows
    repeats = match(both, len(stored), zone)
    if len(stored):
        repeats[repeats == NEW] = stored_as_another_source(rows.compress(repeats == NEW), stored)
    is_new = repeats == NEW
    report.count("readings", Outcome.NEW, np.count_nonzero(is_new))
    if not is_new.all():
        held = repeats[~is_new]
        agrees = _account_for(rows.compress(~is_new), both.take(held), report)
        repeated = np.unique(row_keys(stored)[held[agrees & (held < len(stored))]])
        rows = rows.compress(is_new)
    centi, source = rows["centi"].copy(), rows["source"].astype(np.intp)
    report.implausible += int(
        np.count_nonzero((centi < _LOWEST[source]) | (centi > _HIGHEST[source]))
    )
    return Sifted(rows, repeated)


def sift_entries(rows: np.ndarray, stored: np.ndarray, report: Report) -> Sifted:
    rows = _well_dated(rows, "entries", report)
    keys, first = np.unique(row_keys(rows), return_index=True)
    is_stored = np.isin(keys, row_keys(stored))
    new = rows[first[~is_stored]]
    report.count("entries", Outcome.NEW, len(new))
    report.count("entries", Outcome.KNOWN, len(rows) - len(new))
    return Sifted(new, keys[is_stored])


def _well_dated(rows: np.ndarray, table: str, report: Report) -> np.ndarray:
    at = rows["at"]
    if (at[1:] < at[:-1]).any():
        rows = rows.take(np.argsort(at, kind="stable"))
    strays = mistyped_years(rows, dt.date.today())
    for row in rows[strays]:
        cause = (
            f"{np.datetime64(int(row['at']), 's').astype('M8[D]')} seems to have a mistyped year"
        )
        report.leave_out(table, Outcome.UNREADABLE, row["file"], row["line"], cause)
    return np.delete(rows, strays) if len(strays) else rows


def _account_for(rows: np.ndarray, held: np.ndarray, report: Report) -> np.ndarray:
    """Says which rows agree. A file that cannot mark a reading as disturbed does not contradict one that did."""
    differs = (rows["centi"] != held["centi"]) | (rows["disturbed"] & ~held["disturbed"])
    differs |= rows["source"] != held["source"]
    report.count("readings", Outcome.KNOWN, np.count_nonzero(~differs))
    for row, kept in zip(rows[differs], held[differs], strict=True):
        time = str(np.datetime64(int(row["at"]), "s")).replace("T", " ")
        cause = f"{_described(row)} at {time}, but {_described(kept)} came first and is kept"
        if row["source"] != kept["source"]:
            source = SOURCES[kept["source"]]
            cause = f"{_described(row)} at {time} is stored as {source}. To change that, take its import back first"
        report.leave_out("readings", Outcome.CONFLICTING, row["file"], row["line"], cause)
    return ~differs


def _described(reading: np.void) -> str:
    return f"{reading['centi'] / 100:.2f} °C{' (disturbed)' if reading['disturbed'] else ''}"
