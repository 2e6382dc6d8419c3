"""Importing files into a store, whole or not at all."""

import codecs
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from charset_normalizer.utils import iana_name

from core.importers import cells
from core.importers.files import gather
from core.importers.intake import Intake
from core.importers.merging.users import ImportedUsers
from core.importers.options import NotATable, Options, Question
from core.importers.reading import find_tables
from core.importers.report import ImportReport
from core.services.imports.mappings import mapping_from, save_mapping, saved_mappings
from core.services.imports.merging import merge
from core.store.access import Event, log_access
from core.store.database import Store
from core.store.erasure import erasures
from core.store.imported.users import known_users
from core.types import Progress, Refusal, no_progress

IN_THE_DEMO = (
    "This is the demo store, which holds simulated users only. Import into a store of your own."
)


def import_files(
    store: Store,
    paths: Sequence[Path],
    options: Options = Options(),  # noqa: B008 (it is frozen)
    account: str = "command line",
    progress: Progress = no_progress,
) -> ImportReport:
    """Imports files, folders and zips. The users who changed are left for `refresh` to analyse."""
    if store.is_demo:
        raise Refusal(IN_THE_DEMO)
    options = checked(options)
    if options.saved_mappings is None:
        options = replace(options, saved_mappings=saved_mappings(store))
    met: list[str] = []  # the ids of the users in the files
    with (
        tempfile.TemporaryDirectory(dir=store.temp_dir) as scratch,
        store.cursor() if options.dry_run else store.long_write(only_users=met) as cursor,
    ):
        users = ImportedUsers(*known_users(cursor), erasures(store).among, options.timezone)
        files, others = gather(paths, Path(scratch))
        tables, unread = find_tables(files, options, users.zone_of(options.user or ""))
        unread += [NotATable(f"{name}: It is not a table.") for name in others]
        report = ImportReport(tables, unread)
        mapping = mapping_from(options.save_as, report) if options.save_as else None
        intake = Intake(report, users, Path(scratch))
        intake.read_all(options, progress)
        merge(cursor, report, users, (intake.readings, intake.entries), options, account, progress)
        met += [users.users[number].user_id for number in users.met]
    report.user_count = len(users.met)
    report.problems = sorted(set(report.problems))  # a bad date is one for reading and entry alike
    if not options.dry_run:
        if mapping:
            save_mapping(store, mapping)
        detail = "; ".join([f"import {report.import_id}", *report.summary()])
        log_access(store, account, Event.IMPORT, detail, user_ids=met)
    return report


def checked(options: Options) -> Options:
    """The options with id, zone and encoding spelt in the one way, or a question about them."""
    return replace(
        options,
        user=_parsed("user", options.user, cells.user_id),
        timezone=_parsed("timezone", options.timezone, cells.timezone),
        encoding=_parsed("encoding", options.encoding, _encoding),
    )


def _parsed(option: str, text: str | None, parse: Callable[[str], str]) -> str | None:
    try:
        return None if text is None else parse(text)
    except ValueError as error:
        raise Question(f"“{text}” {error}.", option) from None


def _encoding(text: str) -> str:
    try:
        return iana_name(codecs.lookup(text).name.removesuffix("-sig"))
    except (LookupError, ValueError):
        raise ValueError("is not an encoding such as cp1250 or shift_jis") from None
