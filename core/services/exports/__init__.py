"""Every table out of a store, always current, whole or for the cycles that a filter chooses."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from core.services.analysis.refresh import refresh
from core.services.analysis.users import batches
from core.services.exports import analysed
from core.services.exports.writing import as_csv, as_parquet
from core.store import exports as sql
from core.store import records
from core.store.access import Event, log_access
from core.store.database import Store
from core.store.queue import CycleFilter
from core.types import Progress, Refusal, User, no_progress

# What each holds.
TABLES = {
    "cycles": "Each cycle with its length, status, flags and ovulation day",
    "training": "Each cycle day with its phase, whether it was fertile, and who or what says so",
    "readings": "Every temperature, as imported",
    "entries": "Menstruation, spotting, tests and the like, as logged",
    "users": "Age, height, weight and time zone",
    "estimates": "Each model's ovulation day, judged with the whole cycle in view",
    "forecasts": "What each model would have said on each morning",
    "suggestions": "The corrections that reviewers are shown",
    "audit": "Every decision: who, when, what and why",
    "access": "Sign-ins, users opened, imports and exports",
}


@dataclass(frozen=True)
class Export:
    table: str
    chosen: CycleFilter = field(default_factory=CycleFilter)
    corrected: bool = False  # entries that give the cycles as reviewers corrected them
    parquet: bool = False

    def __post_init__(self) -> None:
        if self.table not in TABLES:
            raise Refusal(f"There is no table “{self.table}”. Choose from {', '.join(TABLES)}.")
        if self.corrected and self.table != "entries":
            raise Refusal(
                "Only entries are exported as corrected. The other tables follow the corrections already."
            )
        if self.table == "access" and self.chosen != CycleFilter():
            raise Refusal("The access log is not about cycles, so it is exported whole.")

    @property
    def file_name(self) -> str:
        return f"{self.table}{'-corrected' * self.corrected}.{'parquet' if self.parquet else 'csv'}"


def export(
    store: Store, wanted: Export, account: str, progress: Progress = no_progress
) -> Iterator[bytes]:
    """The file, a piece at a time. Whatever can be refused is refused before the first."""
    is_filtered = not sql.is_of_whole_users(wanted.chosen)
    people = [records.find_user(store, wanted.chosen.of_user)] if wanted.chosen.of_user else None
    if is_filtered or wanted.table == "cycles" or wanted.table in analysed.TABLES:
        refresh(
            store,
            progress,
            forecasts=wanted.table == "forecasts" and wanted.chosen == CycleFilter(),
        )
    starts = sql.chosen_starts(store.read(), wanted.chosen) if is_filtered else None
    people = (
        (people or records.users(store)) if starts is None else records.users(store, list(starts))
    )
    log_access(store, account, Event.EXPORT, f"{wanted.file_name}, users: {len(people)}")
    return (as_parquet if wanted.parquet else as_csv)(
        _batches(store, wanted, people, starts, progress)
    )


def _batches(
    store: Store, wanted: Export, people: list[User], starts: analysed.Starts, progress: Progress
) -> Iterator[pa.RecordBatch]:
    # Only the long tables go a few users at a time, which keeps their sorting within memory.
    is_analysed = wanted.corrected or wanted.table in analysed.TABLES
    groups = batches(people) if is_analysed or wanted.table == "readings" else [people]
    with records.snapshot(store) as cursor:
        for done, group in enumerate(groups or [[]]):
            progress("Exporting", done, len(groups))
            keys = [user.key for user in group]
            if is_analysed:
                yield analysed.rows(store, wanted.table, group, starts)
            elif wanted.table == "access":
                yield from sql.access(cursor)
            elif wanted.table == "users":
                yield from sql.users(cursor, keys)
            else:
                yield from sql.rows(cursor, wanted.table, keys, wanted.chosen)
