"""The second half of an import: one user's staged rows, sifted against her stored ones for those that are new."""

import datetime as dt
from collections.abc import Callable

import numpy as np

from core.importers.matching import NEW, fill_sources, match
from core.importers.report import Outcome, Report
from core.importers.staging import joined
from core.importers.tables import KINDS, READING, SOURCES
from core.importers.years import mistyped_years
from core.signal.quality import PLAUSIBLE_CENTI
from core.types import Source

_LOWEST, _HIGHEST = np.array([PLAUSIBLE_CENTI[source] for source in SOURCES], np.int16).T


def new_readings(
    rows: np.ndarray, stored: np.ndarray, zone: str | None, her_sources: Callable[[], set[Source]], report: Report
) -> np.ndarray:
    """In order of time. All the others are accounted for in the report."""
    rows = _well_dated(rows, "readings", report)
    if not len(rows):
        return rows
    fill_sources(rows, stored, her_sources)
    both = joined([stored, rows], READING) if len(stored) else rows
    repeats = match(both, len(stored), zone)
    is_new = repeats == NEW
    report.count("readings", Outcome.NEW, np.count_nonzero(is_new))
    if not is_new.all():
        _account_for(rows.compress(~is_new), both.take(repeats[~is_new]), report)
        rows = rows.compress(is_new)
    centi, source = rows["centi"].copy(), rows["source"].astype(np.intp)
    report.implausible += int(np.count_nonzero((centi < _LOWEST[source]) | (centi > _HIGHEST[source])))
    return rows


def new_entries(rows: np.ndarray, stored: np.ndarray, report: Report) -> np.ndarray:
    rows = _well_dated(rows, "entries", report)
    keys, first = np.unique(_entry_keys(rows), return_index=True)
    new = rows[first[~np.isin(keys, _entry_keys(stored))]]
    report.count("entries", Outcome.NEW, len(new))
    report.count("entries", Outcome.KNOWN, len(rows) - len(new))
    return new


def _entry_keys(rows: np.ndarray) -> np.ndarray:
    return rows["at"].astype(np.int64) * len(KINDS) + rows["kind"]


def _well_dated(rows: np.ndarray, table: str, report: Report) -> np.ndarray:
    at = rows["at"]
    if (at[1:] < at[:-1]).any():
        rows = rows.take(np.argsort(at, kind="stable"))
    strays = mistyped_years(rows, dt.date.today())
    for row in rows[strays]:
        cause = f"{np.datetime64(int(row['at']), 's').astype('M8[D]')} seems to have a mistyped year"
        report.leave_out(table, Outcome.UNREADABLE, row["file"], row["line"], cause)
    return np.delete(rows, strays) if len(strays) else rows


def _account_for(rows: np.ndarray, held: np.ndarray, report: Report) -> None:
    """A file that cannot mark a reading as disturbed does not contradict one that did."""
    differs = (rows["centi"] != held["centi"]) | (rows["disturbed"] & ~held["disturbed"])
    report.count("readings", Outcome.KNOWN, np.count_nonzero(~differs))
    for row, kept in zip(rows[differs], held[differs], strict=True):
        time = str(np.datetime64(int(row["at"]), "s")).replace("T", " ")
        cause = f"{_described(row)} at {time}, but {_described(kept)} came first and is kept"
        report.leave_out("readings", Outcome.CONFLICTING, row["file"], row["line"], cause)


def _described(reading: np.void) -> str:
    return f"{reading['centi'] / 100:.2f} °C{' (disturbed)' if reading['disturbed'] else ''}"
