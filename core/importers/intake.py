"""The first half of an import: all its files read and checked, and their rows staged by user."""

from pathlib import Path

import numpy as np

from core.importers import reading
from core.importers.files import MAX_ROWS, check_limit
from core.importers.formats import apple_health
from core.importers.options import Field, Options, Question
from core.importers.report import Outcome, Report
from core.importers.roster import LEFT_OUT, Roster
from core.importers.staging import Staging
from core.importers.tables import ENTRY, READING, Tables
from core.types import Progress, Refusal, User

EARLY_VERDICT_ROWS = 100_000  # a long file that begins this badly is refused without reading on


class Intake:
    def __init__(self, report: Report, roster: Roster, scratch: Path) -> None:
        self.report, self.roster = report, roster
        self.readings, self.entries = (
            Staging(scratch / "readings", READING),
            Staging(scratch / "entries", ENTRY),
        )

    def read_all(self, options: Options, progress: Progress) -> None:
        for file, understood in enumerate(self.report.files):
            with reading.naming(understood.name):
                self._read(file, options, progress)
        if not (self.readings.size or self.entries.size) and self.report.is_empty:
            raise Refusal(
                f"{self.report.files[0].name}: It has a header, but no readings, entries or users below it."
            )
        if others := self.roster.settle_zones():
            self.report.notes.append(
                f"Users who already have another time zone keep it ({others:,})."
            )
        self._note_assumptions(options)

    def _note_assumptions(self, options: Options) -> None:
        without_ids = sum(Field.USER not in each.fields for each in self.report.files)
        if options.user and not without_ids:
            self.report.notes.append(
                "The files have their own user ids, so the id that was given is not used."
            )
        if without_ids > 1:
            self.report.notes.append(
                f"All {without_ids:,} tables with no ids are taken to be of {options.user}."
            )
        if any(
            each.format == apple_health.FORMAT for each in self.report.files
        ) and not self.roster.zone_of(options.user or ""):
            self.report.notes.append(apple_health.WITHOUT_ZONE)

    def _read(self, file: int, options: Options, progress: Progress) -> None:
        good, bad, first_cause = 0, 0, ""
        for tables, share in reading.read(self.report.files[file], options, self.roster.zone_of):
            causes = sorted(item for lines in tables.unreadable.values() for item in lines.items())
            first_cause = first_cause or next(
                (f"On line {line}, {cause}." for line, cause in causes), ""
            )
            good, bad = good + self._take(file, tables), bad + len(causes)
            check_limit(self.readings.size + self.entries.size, MAX_ROWS, "rows")
            progress("Reading", round((file + share) * 1000), len(self.report.files) * 1000)
            if bad > max(good, EARLY_VERDICT_ROWS):
                break
        if bad > good:
            message = f"Most of it cannot be read ({bad:,} of {good + bad:,} rows). {first_cause}"
            raise Question(message, "", self.report.files[file].headings)

    def _take(self, file: int, tables: Tables) -> int:
        """Says how many rows were good."""
        for table, causes in tables.unreadable.items():
            for line, cause in causes.items():
                self.report.leave_out(table, Outcome.UNREADABLE, file, line, cause)
        self.report.count("readings", Outcome.BLANK, tables.blank_readings)
        for line, user in tables.users.items():
            self._take_user(
                file, line, user, is_counted=line not in tables.unreadable.get("users", [line])
            )
        for table, rows, staging in (
            ("readings", tables.readings, self.readings),
            ("entries", tables.entries, self.entries),
        ):
            numbers = self.roster.numbers(
                tables.user_ids, np.flatnonzero(np.bincount(rows["user"])).tolist()
            )
            rows["user"], rows["file"] = numbers[rows["user"]], file
            is_erased = rows["user"] == LEFT_OUT
            self.report.count(table, Outcome.ERASED, np.count_nonzero(is_erased))
            staging.add(rows.compress(~is_erased) if is_erased.any() else rows)
        return (
            len(tables.readings)
            + len(tables.entries)
            + len(tables.users.keys() - tables.unreadable.get("users", {}))
        )

    def _take_user(self, file: int, line: int, user: User, is_counted: bool) -> None:
        known = len(self.roster.users)
        (number,) = self.roster.numbers([user.user_id], [0])
        filled, conflicts = (
            (False, []) if number == LEFT_OUT else self.roster.add_details(number, user)
        )
        if conflicts:
            self.report.leave_out("users", Outcome.CONFLICTING, file, line, "; ".join(conflicts))
        elif is_counted:
            is_new = filled or number >= known
            self.report.count(
                "users",
                Outcome.ERASED if number == LEFT_OUT else Outcome.NEW if is_new else Outcome.KNOWN,
            )
