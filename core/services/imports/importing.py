"""Importing files into a store, whole or not at all."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.importers import cells, reading
from core.importers.files import gather
from core.importers.intake import Intake
from core.importers.options import ColumnNames, Field, Options
from core.importers.report import Report
from core.importers.roster import Roster
from core.services.imports.merging import merge
from core.services.imports.taking_back import take_back
from core.store.access import Event, log_access
from core.store.database import Store
from core.store.erasure import erasures
from core.store.imported.users import known_users
from core.types import Progress, Refusal, no_progress

__all__ = ["import_files", "save_mapping", "saved_mappings", "take_back"]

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
        roster = Roster(*known_users(cursor), erasures(store).among, options.timezone)
        files, passed_over = gather(paths, Path(scratch))
        tables, unknown = reading.understand(files, options, roster.zone_of(options.user or ""))
        report = Report(
            tables, [*unknown, *(f"{name}: It is not a table." for name in passed_over)]
        )
        intake = Intake(report, roster, Path(scratch))
        intake.read_all(options, progress)
        merge(cursor, report, roster, (intake.readings, intake.entries), options, account, progress)
    report.problems = sorted(
        set(report.problems)
    )  # a bad date costs a row both its reading and its entry
    if not options.dry_run:
        detail = "; ".join([f"import {report.import_id}", *report.summary()])
        met = [roster.users[number].user_id for number in roster.met]
        log_access(store, account, Event.IMPORT, detail, user_ids=met)
    return report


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
