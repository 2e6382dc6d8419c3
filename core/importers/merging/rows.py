"""What merging readings and merging entries share: a row's key, the result, and two checks."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.entries import EntryKind
from core.importers.options import Question
from core.importers.report import MAX_PROBLEMS, ImportReport, RowOutcome
from core.importers.years import APART_DAYS, mistyped_years

# Keys are stored, so these never change. A day has room for 86,400 * 16 entries.
KEYS_PER_SECOND = 16
KEYS_PER_DRUG = 32  # above the highest code of a kind
# Fewer changed values than this are corrections, however few rows came with them.
MIN_CONTRADICTIONS = 5


@dataclass(frozen=True)
class Held:
    """What the store has of one user, near the rows that are being imported."""

    rows: np.ndarray  # READING or ENTRY, in order of time
    versioned_keys: np.ndarray  # of the rows whose versions are kept


@dataclass(frozen=True)
class Merged:
    """One user's imported rows, sorted by how they are to be stored."""

    new: np.ndarray  # in order of time
    repeated_keys: np.ndarray  # of stored rows that came again just as they are
    versions: np.ndarray  # all the others
    twins: np.ndarray  # for each version, which of the readings with its key it is, from 0


def reading_keys(rows: np.ndarray) -> np.ndarray:
    """A number for each of one user's readings, from its time and source."""
    return rows["at"].astype(np.int64) * KEYS_PER_SECOND + rows["source"]


def entry_keys(rows: np.ndarray) -> np.ndarray:
    """A number for each of one user's entries, from its date, its kind and, if any, its drug."""
    drug = rows["word"] * (rows["kind"] == EntryKind.MEDICATION.traits.code)
    variety = drug.astype(np.int64) * KEYS_PER_DRUG + rows["kind"]
    return rows["at"].astype(np.int64) * KEYS_PER_SECOND + variety


def well_dated(rows: np.ndarray, table: str, report: ImportReport) -> np.ndarray:
    """One user's rows in order of time, without those whose year is mistyped."""
    at = rows["at"]
    if (at[1:] < at[:-1]).any():
        rows = rows.take(np.argsort(at, kind="stable"))
    today, first, last = dt.date.today(), time_of(rows[0]), time_of(rows[-1])
    if last.date() <= today and (last - first).days < APART_DAYS:
        return rows  # as most are, in a night's sync
    strays = mistyped_years(rows, today)
    for row in rows[strays]:
        cause = f"{time_of(row).date()} seems to have a mistyped year"
        report.leave_out(table, RowOutcome.UNREADABLE, row["file"], row["line"], cause)
    return np.delete(rows, strays) if len(strays) else rows


def time_of(row: np.void) -> dt.datetime:
    """The time of a reading, or noon on the date of an entry."""
    return np.datetime64(int(row["at"]), "s").item()


def report_pairs(
    report: ImportReport,
    table: str,
    outcome: RowOutcome,
    pairs: tuple[np.ndarray, np.ndarray],
    cause: Callable[[np.void, np.void], str],
) -> None:
    """Counts imported rows that differ from others, and lists as many as there is room for."""
    rows, others = pairs
    listed = min(len(rows), max(MAX_PROBLEMS - len(report.problems), 0))
    for row, other in zip(rows[:listed], others[:listed], strict=True):
        report.leave_out(table, outcome, row["file"], row["line"], cause(row, other))
    report.count(table, outcome, len(rows) - listed)


def check_agreement(
    report: ImportReport, table: str, user_id: str, files: np.ndarray, differs: np.ndarray
) -> None:
    """Refuses a file that gives other values to most of the stored rows of hers that it holds."""
    for file in np.unique(files[differs]):
        overlapping = differs[files == file]
        count = np.count_nonzero(overlapping)
        if count >= MIN_CONTRADICTIONS and count > len(overlapping) / 2:
            raise Question(
                f"{report.files[file].name}: It gives other values to {count:,} of the "
                f"{len(overlapping):,} stored {table} of {user_id} that it overlaps, so it may be "
                "another woman's. If it is hers and right, let it replace them (--overrule).",
                "overrule",
            )
