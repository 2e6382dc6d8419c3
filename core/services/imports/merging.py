"""Merging an import's staged rows into the store, a group of users at a time."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial

import numpy as np

from core.cycles import effective_starts
from core.entries import Entry, EntryKind
from core.importers.merging.diaries import Diaries
from core.importers.merging.entries import merge_entries
from core.importers.merging.readings import merge_readings
from core.importers.merging.rows import Merged, well_dated
from core.importers.merging.sources import fill_sources
from core.importers.merging.staging import Staging, each_user
from core.importers.merging.summaries import SUMMARISED_USERS, UserTally
from core.importers.merging.users import ImportedUsers
from core.importers.options import Options
from core.importers.reading import ahead
from core.importers.report import ImportReport
from core.store import imports, records
from core.store.database import Cursor
from core.store.imported import adding, lookups
from core.store.imported.diaries import add_diaries
from core.store.imported.users import new_keys, save_users
from core.store.imported.zones import follow_zones, note_stamped_offsets, stamped_sources
from core.types import Progress, Source


def merge(
    cursor: Cursor,
    report: ImportReport,
    users: ImportedUsers,
    staged: Sequence[Staging],
    options: Options,
    account: str,
    progress: Progress,
) -> None:
    """Completes the report and, unless it is a dry run, stores the staged readings and entries."""
    readings, entries = staged
    merger = _Merger(cursor, report, users, options)
    keys, import_id = merger.keys, imports.next_import_id(cursor)
    done = 0
    with closing(ahead(map(merger.readings, readings.groups()))) as groups:
        for size, merged in groups:
            if merged and not options.dry_run:
                adding.add_readings(cursor, merged, keys, import_id)
            done += size
            progress("Checking" if options.dry_run else "Storing", done, readings.size)
    for merged in map(merger.entries, entries.groups()):
        if merged and not options.dry_run:
            adding.add_entries(cursor, merged, keys, import_id)
    merger.summarise()
    if options.dry_run or not users.met:
        return
    add_diaries(cursor, merger.diaries, keys, import_id)
    note_stamped_offsets(cursor, merger.stamped_offsets, keys, import_id)
    changes = save_users(cursor, users, keys.tolist(), import_id)
    if moved := follow_zones(cursor, changes.zone, import_id):
        report.notes.append(
            f"Stored readings with offsets have moved to the new time zone ({len(moved):,} users)."
        )
    formats = sorted({table.format for table in report.files})
    kept = {"counts": report.counts, "formats": formats, "users": len(users.met)}
    if len(users.met) == 1:
        kept["user_key"] = int(keys[min(users.met)])
    imports.record_import(cursor, import_id, account, kept)
    report.import_id = import_id


class _Merger:
    """Compares groups of staged rows with the store, and keeps what the report needs of them."""

    def __init__(
        self, cursor: Cursor, report: ImportReport, users: ImportedUsers, options: Options
    ) -> None:
        self._cursor, self._report, self._users = cursor, report, users
        self._overrule = options.overrule
        keys = [user.key for user in users.stored]
        new_users = 0 if options.dry_run else len(users.users) - len(keys)
        self.keys = np.array(keys + new_keys(cursor, new_users), np.int32)  # by user's number
        self.diaries = Diaries(report)
        self.stamped_offsets: dict[int, list[Source]] = {}  # by user's number
        self._tallies = {number: UserTally() for number in sorted(users.met)[:SUMMARISED_USERS]}
        self._with_readings: list[int] = []
        self._bleeding: dict[int, np.ndarray] = {}  # by user's number, noon on each imported day

    def readings(self, rows: np.ndarray) -> tuple[int, dict[int, Merged]]:
        """Returns the size of a group, and its readings by user.

        It runs beside the inserts, on a cursor of its own. Each user comes once, so it needs to see
        none of them.
        """
        of_stored = self._of_stored_users(rows)
        merged = {}
        with self._cursor.cursor() as cursor:
            held = lookups.held_readings(cursor, of_stored, self.keys)

            @cache
            def all_sources() -> dict[int, set[Source]]:
                first_key, last_key = self.keys[of_stored["user"][[0, -1]]].tolist()
                return lookups.sources_by_user(cursor, first_key, last_key)

            def sources_of(number: int) -> set[Source]:
                is_stored = number < len(self._users.stored)
                return all_sources()[self.keys[number]] if is_stored else set()

            for number, own in each_user(rows).items():
                if not len(own := well_dated(own, "readings", self._report)):
                    continue
                fill_sources(own, held[number].rows, partial(sources_of, number))
                self._with_readings.append(number)
                self.stamped_offsets[number] = stamped_sources(own)
                self.diaries.note(number, own)
                if number in self._tallies:
                    self._tallies[number].add_readings(own)
                user = self._users.users[number]
                merged[number] = merge_readings(
                    own, held[number], user, self._overrule, self._report
                )
        return len(rows), merged

    def entries(self, rows: np.ndarray) -> dict[int, Merged]:
        """Returns a group's entries by user."""
        held = lookups.held_entries(self._cursor, self._of_stored_users(rows), self.keys)
        merged = {}
        for number, own in each_user(rows).items():
            if not len(own := well_dated(own, "entries", self._report)):
                continue
            bleeding = own["at"][own["kind"] == EntryKind.MENSTRUATION.traits.code]
            if len(bleeding):
                self._bleeding[number] = bleeding
            self.diaries.note(number, own)
            if number in self._tallies:
                self._tallies[number].add_entries(own)
            user = self._users.users[number]
            merged[number] = merge_entries(own, held[number], user, self._overrule, self._report)
        return merged

    def _of_stored_users(self, rows: np.ndarray) -> np.ndarray:
        return rows[: np.count_nonzero(rows["user"] < len(self._users.stored))]

    def summarise(self) -> None:
        """Tells the report about the first users, and about those who will have no cycle."""
        report, users = self._report, self._users.users
        keys = [users[number].key for number in self._tallies]  # 0 for a new user
        stored_days = defaultdict(list, lookups.bleeding_dates(self._cursor, keys))
        decisions = records.decisions(self._cursor, keys)
        for (number, tally), key in zip(self._tallies.items(), keys, strict=True):
            imported = np.array(self._bleeding.get(number, []), "M8[s]").astype("M8[D]").tolist()
            entries = [Entry(day, EntryKind.MENSTRUATION) for day in stored_days[key] + imported]
            starts = effective_starts(entries, decisions[key])
            is_new = self._users.is_new(number)
            report.users.append(tally.summary(users[number].user_id, is_new, starts))
        with_start = lookups.users_with_a_start(self._cursor)
        report.without_start = [
            users[number].user_id
            for number in self._with_readings
            if number not in self._bleeding and users[number].key not in with_start
        ]
        if report.implausible:
            report.notes.append(
                f"New readings outside a body's range ({report.implausible:,}) are kept, "
                "but marked and left out of detection."
            )
