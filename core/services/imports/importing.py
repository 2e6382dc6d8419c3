"""Importing files into a store, whole or not at all, and taking an import back."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from core.importers import cells, reading
from core.importers.files import gather
from core.importers.intake import Intake
from core.importers.options import ColumnNames, Field, Options
from core.importers.report import Outcome, Report, Sample
from core.importers.roster import Roster
from core.importers.sifting import Sifted, sift_entries, sift_readings
from core.importers.staging import each_user, joined
from core.importers.tables import ENTRY, READING
from core.store import imports as sql
from core.store import takeback
from core.store.access import Event, log_access
from core.store.database import Cursor, Store
from core.store.erasure import erasures
from core.types import Progress, Refusal, Source, no_progress

MAPPINGS = "column_mappings"


def import_files(
    store: Store,
    paths: Sequence[Path],
    options: Options = Options(),  # noqa: B008 (it is frozen)
    account: str = "command line",
    progress: Progress = no_progress,
) -> Report:
    """Leaves the analysis to `refresh`, which finds the users who changed in the store's pending table."""
    if store.is_demo:
        raise Refusal(
            "This is the demo store, which holds simulated users only. Import into a store of your own."
        )
    options = _checked(replace(options, saved_columns=list(saved_mappings(store).values())))
    with (
        tempfile.TemporaryDirectory(dir=store.temp_dir) as scratch,
        store.cursor() if options.dry_run else store.long_write() as cursor,
    ):
        roster = Roster(sql.stored_users(cursor), erasures(store).among, options.timezone)
        files, passed_over = gather(paths, Path(scratch))
        tables, unknown = reading.understand(files, options, roster.zone_of(options.user or ""))
        report = Report(
            tables, [*unknown, *(f"{name}: It is not a table." for name in passed_over)]
        )
        intake = Intake(report, roster, Path(scratch))
        intake.read_all(options, progress)
        _Merge(cursor, intake, options.dry_run).run(account, progress)
    report.problems = sorted(
        set(report.problems)
    )  # a bad date costs a row both its reading and its entry
    if not options.dry_run:
        log_access(store, account, Event.IMPORT, "; ".join(report.summary()))
    return report


def take_back(store: Store, import_id: int, account: str) -> None:
    """Decisions stay on the record."""
    with store.long_write() as cursor:
        if not takeback.take_back(cursor, import_id):
            raise Refusal(f"There is no import {import_id}, or it has been taken back already.")
    log_access(store, account, Event.IMPORT, f"took back import {import_id}")


def saved_mappings(store: Store) -> dict[str, ColumnNames]:
    saved = json.loads(store.setting(MAPPINGS) or "{}")
    return {
        name: {Field(field): heading for field, heading in names.items()}
        for name, names in saved.items()
    }


def save_mapping(store: Store, name: str, columns: ColumnNames) -> None:
    """From now on it applies to every table with these headings. One with no columns is forgotten."""
    with store.write():
        mappings = saved_mappings(store) | {name: columns}
        store.set_setting(
            MAPPINGS,
            json.dumps({name: names for name, names in mappings.items() if any(names.values())}),
        )


def _checked(options: Options) -> Options:
    for name, parse in ("user", cells.user_id), ("timezone", cells.timezone):
        if (text := getattr(options, name)) is not None:
            try:
                options = replace(options, **{name: parse(text)})  # type: ignore[arg-type]
            except ValueError as error:
                raise Refusal(f"“{text}” {error}.") from None
    return options


class _Merge:
    """Sifts the staged rows against the store, a group of users at a time, and adds those that are new."""

    def __init__(self, cursor: Cursor, intake: Intake, dry_run: bool) -> None:
        self.cursor, self.intake, self.dry_run = cursor, intake, dry_run
        self.report, self.roster = intake.report, intake.roster
        self.import_id = sql.next_import_id(cursor)
        keys = [user.key for user in self.roster.stored]
        self.keys = np.array(
            keys + sql.new_keys(cursor, 0 if dry_run else len(self.roster.users) - len(keys)),
            np.int32,
        )
        self.first: dict[str, tuple[int, np.ndarray]] = {}

    def run(self, account: str, progress: Progress) -> None:
        done = 0
        for size, sifted in reading.ahead(map(self._sift_readings, self.intake.readings.groups())):
            self._store("readings", sifted, READING, sql.add_readings)
            progress(
                "Checking" if self.dry_run else "Storing",
                done := done + size,
                self.intake.readings.size,
            )
        for sifted in map(self._sift_entries, self.intake.entries.groups()):
            self._store("entries", sifted, ENTRY, sql.add_entries)
        self.report.sample = self._sample()
        if implausible := self.report.implausible:
            self.report.notes.append(
                f"New readings outside a body's range ({implausible:,}) are kept, but marked and left out of detection."
            )
        if not self.dry_run:
            self._record(account)

    def _sift_readings(self, rows: np.ndarray) -> tuple[int, dict[int, Sifted]]:
        """On a cursor of its own, beside the inserts: each user comes once, so it needs to see none of them."""
        of_stored = self._of_stored_users(rows)
        sifted = {}
        with self.cursor.cursor() as cursor:
            stored = each_user(sql.readings_at(cursor, of_stored, self.keys))
            sources = cache(
                lambda: sql.sources_by_user(cursor, *self.keys[of_stored["user"][[0, -1]]].tolist())
            )

            def sources_of(number: int) -> set[Source]:
                return (
                    sources().get(self.keys[number], set())
                    if number < len(self.roster.stored)
                    else set()
                )

            for number, hers in each_user(rows).items():
                zone = self.roster.users[number].timezone
                held = stored.get(number, rows[:0])
                sifted[number] = sift_readings(
                    hers, held, zone, partial(sources_of, number), self.report
                )
        return len(rows), sifted

    def _sift_entries(self, rows: np.ndarray) -> dict[int, Sifted]:
        stored = each_user(sql.entries_of(self.cursor, self._of_stored_users(rows), self.keys))
        return {
            number: sift_entries(hers, stored.get(number, rows[:0]), self.report)
            for number, hers in each_user(rows).items()
        }

    def _store(self, table: str, sifted: dict[int, Sifted], dtype: np.dtype, add: Callable) -> None:
        for number, hers in sifted.items():
            self._note(table, number, hers.new)
        if self.dry_run:
            return
        if len(rows := joined([hers.new for hers in sifted.values()], dtype)):
            add(self.cursor, rows, self.keys, self.import_id)
        repeated = {int(self.keys[number]): hers.repeated for number, hers in sifted.items()}
        takeback.note_repeats(self.cursor, self.import_id, table, repeated)

    def _of_stored_users(self, rows: np.ndarray) -> np.ndarray:
        return rows[: np.count_nonzero(rows["user"] < len(self.roster.stored))]

    def _note(self, table: str, number: int, new: np.ndarray) -> None:
        """Keeps the first user's new readings, and her entries, for the sample."""
        if (
            len(new)
            and table not in self.first
            and all(number == first for first, _ in self.first.values())
        ):
            self.first[table] = number, new.copy()

    def _sample(self) -> Sample | None:
        for number, _ in self.first.values():
            rows = {table: new for table, (_, new) in self.first.items()}
            user_id = self.roster.users[number].user_id
            return Sample.of(
                user_id,
                rows.get("readings", np.zeros(0, READING)),
                rows.get("entries", np.zeros(0, ENTRY)),
            )
        return None

    def _record(self, account: str) -> None:
        before = {user.key: user for user in self.roster.stored}
        users = [
            replace(user, key=key)
            for user, key in zip(self.roster.users, self.keys.tolist(), strict=True)
        ]
        changed = [user for user in users if user != before.get(user.key)]
        if not changed and not self.report.total(Outcome.NEW):
            takeback.forget_repeats(self.cursor, self.import_id)
            return
        sql.save_users(self.cursor, changed, self.import_id)
        stated = {
            name: self.keys[sorted(numbers)].tolist()
            for name, numbers in self.roster.stated.items()
        }
        formats = sorted({each.format for each in self.report.files})
        kept = {
            "counts": self.report.counts,
            "formats": formats,
            "users": len(self.roster.met),
            "stated": stated,
        }
        if len(self.roster.met) == 1:
            kept["user_key"] = int(self.keys[min(self.roster.met)])
        sql.record_import(self.cursor, self.import_id, account, kept)
        self.report.import_id = self.import_id
