"""Every table out of a store, always current, whole or for the cycles that a filter chooses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from core.services.analysis.failures import AnalysisFailed, Failure, Stage, failures
from core.services.analysis.refresh import refresh, refresh_forecasts, refresh_synced
from core.services.analysis.users import batches
from core.services.exports import analysed
from core.services.exports.writing import as_csv, as_parquet
from core.services.frozen import as_frozen
from core.services.today import today_table
from core.store import exports as sql
from core.store import records
from core.store.access import Event, log_access
from core.store.database import Store
from core.store.queue import CycleFilter
from core.types import Progress, Refusal, User, no_progress

__all__ = ["TABLES", "CycleFilter", "Export", "ExportFile", "export", "named_user"]

# What each table holds.
TABLES = {
    "cycles": "Each cycle with its length, status, flags and ovulation day",
    "training": "Each cycle day with its phase, whether it was fertile, and who or what says so",
    "today": "Each patient who needs attention today, and why",
    "readings": "Every temperature, as imported",
    "entries": "Menstruation, spotting, tests and the like, as logged",
    "users": "Age, height, weight, time zone, goal and tags",
    "versions": "Each value that a later import replaced, and what replaced it",
    "estimates": "Each model's ovulation day, judged with the whole cycle in view",
    "labels": "Each scorer's ovulation day: models, reviewers, tests and imported sets",
    "forecasts": "What each model would have said on each morning",
    "suggestions": "The corrections that reviewers are shown",
    "audit": "Every decision: who, when, what and why",
    "access": "Sign-ins, users opened, imports and exports",
}


@dataclass(frozen=True)
class Export:
    """A request for one table."""

    table: str
    chosen: CycleFilter = field(default_factory=CycleFilter)
    corrected: bool = False  # entries that give the cycles as reviewers corrected them
    parquet: bool = False
    frozen: str | None = None  # the name of the frozen set to read

    def __post_init__(self) -> None:
        if self.table not in TABLES:
            raise Refusal(f"There is no table “{self.table}”. Choose from {', '.join(TABLES)}.")
        if self.corrected and self.table != "entries":
            raise Refusal(
                "Only entries are exported as corrected. "
                "The other tables follow the corrections already."
            )
        if self.table == "access" and self.chosen != CycleFilter():
            raise Refusal("The access log is not about cycles, so it is exported whole.")
        if self.frozen and self.table in ("access", "today"):
            raise Refusal(f"The table {self.table} is about the present, and is in no frozen set.")

    @property
    def file_name(self) -> str:
        """The name that a download of it gets."""
        stem = f"{self.table}-corrected" if self.corrected else self.table
        return f"{stem}.parquet" if self.parquet else f"{stem}.csv"

    @property
    def media_type(self) -> str:
        """The Content-Type of a download of it."""
        return "application/vnd.apache.parquet" if self.parquet else "text/csv"

    @property
    def is_analysed(self) -> bool:
        """Whether its rows are made from users' analyses, and not by a query."""
        return self.corrected or self.table in analysed.TABLES

    @property
    def chooses_cycles(self) -> bool:
        """Whether it is of some cycles, and not of whole users."""
        return not sql.is_of_whole_users(self.chosen)


@dataclass(frozen=True)
class ExportFile:
    """An exported table. Iterating over it gives its bytes, a piece at a time, and only once."""

    pieces: Iterator[bytes]
    left_out: Sequence[Failure]  # the users whom it would hold, had their analysis not failed

    def __iter__(self) -> Iterator[bytes]:
        return self.pieces


def named_user(store: Store, typed: str) -> User:
    """The one user whose id this is, give or take case and stray spaces."""
    found = records.users(store, sql.keys_named(store.read(), typed))
    if not found:
        raise Refusal("This store has no user with that id.")
    if len(found) > 1:
        raise Refusal("Several ids differ from that only in case. Type hers exactly.")
    return found[0]


def export(
    store: Store, wanted: Export, account: str, progress: Progress = no_progress, to: str = ""
) -> ExportFile:
    """Starts an export, and logs whose data it holds. Any refusal comes before the first piece.

    `to` is where the file goes, if that is known, for the log.
    """
    store = as_frozen(store, wanted.frozen)
    user_id = wanted.chosen.of_user
    people = [named_user(store, user_id)] if user_id else records.users(store)
    if wanted.table == "audit" and not user_id:
        people += sql.former_users(store.read())
    left_out = _bring_up_to_date(store, wanted, people, progress)
    if user_id and left_out:
        raise AnalysisFailed(left_out[0].stage, left_out[0].cause)
    failed_ids = {failure.user_id for failure in left_out}
    people = [user for user in people if user.user_id not in failed_ids]
    starts = None
    if wanted.chooses_cycles:
        starts = sql.chosen_starts(store.read(), wanted.chosen)
        people = [user for user in people if user.key in starts]
    if wanted.table == "today":
        people, rows = _on_todays_list(store, people, progress)
    else:
        rows = _batches(store, wanted, people, starts, progress)
    detail = f"{wanted.file_name}, users: {len(people)}"
    if store.frozen:
        detail += f", from {store.frozen.citation}"
    if left_out:
        detail += f", left out after a failure: {len(left_out)}"
    if to:
        detail += f", written to {to}"
    log_access(store, account, Event.EXPORT, detail, user_ids=[user.user_id for user in people])
    write = as_parquet if wanted.parquet else as_csv
    return ExportFile(write(rows), left_out)


def _bring_up_to_date(
    store: Store, wanted: Export, people: Sequence[User], progress: Progress
) -> list[Failure]:
    """Computes what the table needs, and returns the failures that keep users out of it."""
    if not (wanted.chooses_cycles or wanted.is_analysed or wanted.table in ("cycles", "today")):
        return []
    if wanted.table in ("forecasts", "today") and not wanted.chooses_cycles:
        refresh_synced(store, progress)
    refresh(store, progress, forecasts=False)
    stages = [Stage.ANALYSIS]
    if wanted.table == "forecasts":
        stages.append(Stage.FORECAST)
        starts = sql.chosen_starts(store.read(), wanted.chosen)
        refresh_forecasts(store, [user for user in people if user.key in starts], progress)
    user_ids = {user.user_id for user in people}
    return [each for each in failures(store) if each.stage in stages and each.user_id in user_ids]


def _on_todays_list(
    store: Store, people: Sequence[User], progress: Progress
) -> tuple[list[User], Iterator[pa.RecordBatch]]:
    """Those of these users who need attention today, and their rows."""
    table = today_table(store, progress)
    by_id = {user.user_id: user for user in people}
    rows = [row for row in table.to_pylist() if row["user_id"] in by_id]
    listed = [by_id[row["user_id"]] for row in rows]
    return listed, iter([pa.RecordBatch.from_pylist(rows, table.schema)])


def _batches(
    store: Store, wanted: Export, people: list[User], starts: analysed.Starts, progress: Progress
) -> Iterator[pa.RecordBatch]:
    # Only the long tables go a few users at a time, which keeps their sorting within memory.
    is_long = wanted.is_analysed or wanted.table in ("readings", "versions")
    groups = batches(people) if is_long and people else [people]
    with records.snapshot(store) as cursor:
        for done, group in enumerate(groups):
            progress("Exporting", done, len(groups))
            keys = [user.key for user in group]
            if wanted.is_analysed:
                yield analysed.rows(store, wanted.table, group, starts)
            elif wanted.table == "access":
                yield from sql.access(cursor)
            elif wanted.table == "users":
                yield from sql.users(cursor, keys)
            else:
                yield from sql.rows(cursor, wanted.table, keys, wanted.chosen)
