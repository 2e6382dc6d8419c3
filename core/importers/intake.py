"""The first half of an import: all its tables read and checked, and their rows staged by user."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np

from core.importers import reading
from core.importers.cells.meanings import choices_for
from core.importers.converting import Converted
from core.importers.files import MAX_ROWS, check_limit
from core.importers.formats import apple_health
from core.importers.merging.staging import Staging
from core.importers.merging.users import LEFT_OUT, ImportedUsers
from core.importers.options import AnyField, Field, Options, Question, UnknownWord
from core.importers.report import ImportReport, RowOutcome
from core.importers.tables import ENTRY, READING, FoundTable, Precedence, quoted
from core.importers.unknown_words import MAX_WORDS, WordCount, advice_on, check_words
from core.signal.quality import DAY_SECONDS
from core.types import Progress, User

EARLY_VERDICT_ROWS = 100_000  # a long file that begins this badly is refused without reading on
PROGRESS_STEPS = 1000  # for each table


class Intake:
    """Reads the tables of a report, and accounts in it for every row that is left out."""

    def __init__(self, report: ImportReport, users: ImportedUsers, scratch: Path) -> None:
        self.report, self.users = report, users
        self.readings = Staging(scratch / "readings", READING)
        self.entries = Staging(scratch / "entries", ENTRY)
        gap_fillers = [each for each in report.files if each.precedence is Precedence.FILLS_GAPS]
        # By format, the dates that its tables have had readings for.
        self._covered: dict[str, set[int]] = {each.format: set() for each in gap_fillers}

    def read_all(self, options: Options, progress: Progress) -> None:
        """Stages every good row, or refuses."""
        for file, table in enumerate(self.report.files):
            try:
                with reading.naming(table.name):
                    self._read(file, table, options, progress)
            except Question as question:
                question.top = table.top
                raise
        if not (self.readings.size or self.entries.size) and self.report.is_empty:
            cause = "It has a header, but no readings, entries or users below it."
            message = " ".join([f"{self.report.files[0].name}: {cause}", *self.report.notes])
            raise Question(message, "", self.report.unknown_words)
        if others := self.users.settle_zones():
            note = f"Users who already have another time zone keep it ({others:,})."
            self.report.notes.append(note)
        self._note_assumptions(options)

    def _note_assumptions(self, options: Options) -> None:
        notes, tables = self.report.notes, self.report.files
        without_ids = sum(Field.USER not in each.fields for each in tables)
        if options.user and not without_ids:
            notes.append("The files have their own user ids, so the id that was given is not used.")
        if without_ids > 1:
            notes.append(
                f"The {without_ids:,} tables with no ids are taken to be of {options.user}."
            )
        has_apple = any(each.format == apple_health.FORMAT for each in tables)
        if has_apple and not self.users.zone_of(options.user or ""):
            notes.append(apple_health.WITHOUT_ZONE)

    def _read(self, file: int, table: FoundTable, options: Options, progress: Progress) -> None:
        good, bad, first_cause = 0, 0, ""
        counts: dict[AnyField, WordCount] = defaultdict(WordCount)
        unread_types: set[str] = set()
        with closing(reading.read(table, options, self.users.zone_of)) as chunks:
            for rows, share in chunks:
                causes = sorted(rows.main_causes.items())
                first_cause = first_cause or next(
                    (f"On line {at}, {why}." for at, why in causes), ""
                )
                good, bad = good + self._take(file, table, rows), bad + len(causes)
                for field, count in rows.word_counts.items():
                    counts[field].add(count)
                unread_types.update(rows.unread_types)
                check_limit(self.readings.size + self.entries.size, MAX_ROWS, "rows")
                steps = len(self.report.files) * PROGRESS_STEPS
                progress("Reading", round((file + share) * PROGRESS_STEPS), steps)
                if bad > max(good, EARLY_VERDICT_ROWS):
                    break
        unknown = [word for count in counts.values() for word in count.commonest]
        check_words(table, counts)
        advice = advice_on(unknown) if unknown else ""
        if bad > good:
            message = f"Most of it cannot be read ({bad:,} of {good + bad:,} rows). {first_cause}"
            raise Question(f"{message} {advice}".strip(), "", unknown)
        if unknown:
            self.report.notes.append(f"{table.name}: {advice}")
            self.report.unknown_words += unknown
        if unread_types:
            self._note_unread_types(table, sorted(unread_types))

    def _note_unread_types(self, table: FoundTable, types: list[str]) -> None:
        self.report.notes.append(
            f"{table.name}: Rows of the types {quoted(types)} are not read. "
            "A type can be said to be a kind of entry (--word kind:TYPE=menstruation)."
        )
        choices = choices_for(Field.KIND)
        words = [UnknownWord(Field.KIND, each, choices) for each in types[:MAX_WORDS]]
        self.report.unknown_words += words

    def _take(self, file: int, table: FoundTable, converted: Converted) -> int:
        """Stages a chunk's rows, and returns how many were good."""
        for name, causes in converted.unreadable.items():
            for line, cause in causes.items():
                self.report.leave_out(name, RowOutcome.UNREADABLE, file, line, cause)
        self.report.count("readings", RowOutcome.BLANK, converted.blank_readings)
        bad_users = converted.unreadable.get("users", {})
        for line, user in converted.users.items():
            self._take_user(file, line, user, table.is_dated, is_counted=line not in bad_users)
        readings = self._uncovered(table, converted.readings)
        self._stage("readings", readings, self.readings, converted.user_ids, file)
        self._stage("entries", converted.entries, self.entries, converted.user_ids, file)
        good_users = converted.users.keys() - bad_users
        return len(converted.readings) + len(converted.entries) + len(good_users)

    def _uncovered(self, table: FoundTable, readings: np.ndarray) -> np.ndarray:
        """Of a table that only fills gaps, the readings for the nights that are still missing."""
        if table.format not in self._covered:
            return readings
        days = readings["at"] // DAY_SECONDS
        if table.precedence is Precedence.MAIN:
            self._covered[table.format].update(days.tolist())
            return readings
        is_covered = np.isin(days, list(self._covered[table.format]))
        self.report.count("readings", RowOutcome.KNOWN, np.count_nonzero(is_covered))
        return readings[~is_covered]

    def _stage(
        self, name: str, rows: np.ndarray, staging: Staging, user_ids: list[str], file: int
    ) -> None:
        used = np.flatnonzero(np.bincount(rows["user"])).tolist()
        rows["user"], rows["file"] = self.users.numbers(user_ids, used)[rows["user"]], file
        is_erased = rows["user"] == LEFT_OUT
        self.report.count(name, RowOutcome.ERASED, np.count_nonzero(is_erased))
        staging.add(rows.compress(~is_erased) if is_erased.any() else rows)

    def _take_user(
        self, file: int, line: int, user: User, is_dated: bool, is_counted: bool
    ) -> None:
        """A dated table gives only a zone, and that counts only for a user who has none."""
        (number,) = self.users.numbers([user.user_id], [0]).tolist()
        if is_dated:
            if number != LEFT_OUT:
                self.users.offer_zone(number, user.timezone)
            return
        if number == LEFT_OUT:
            outcome, cause = RowOutcome.ERASED, ""
        else:
            outcome, cause = self.users.add_details(number, user)
        if cause:
            self.report.leave_out("users", outcome, file, line, cause)
        elif is_counted:
            self.report.count("users", outcome)
