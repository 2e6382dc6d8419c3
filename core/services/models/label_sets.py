"""Importing another algorithm's or a clinic's labels under a name, and keeping the demo's truth."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.importers.labels import read_labels
from core.importers.options import Options
from core.labels import DatedLabel, LabelRow, Mismatch, match_labels
from core.services.analysis.users import analyses
from core.services.models.scorers import TRUTH, ScorerKind, Scorers
from core.simulate import SimulatedUser
from core.store import imports, records
from core.store.access import Event, log_access
from core.store.database import Store
from core.store.labels import NO_IMPORT, LabelsByUser, add_labels, stored_labels
from core.types import Refusal

SCORER_NAME = re.compile(r"[^\W_][\w .+-]{0,39}")
LISTED_UNMATCHED = 10


@dataclass(frozen=True)
class LabelSet:
    """The labels of some files, sorted to the store's users."""

    by_user: LabelsByUser
    of_unknown_users: list[LabelRow]  # one row for each such label


@dataclass
class LabelReport:
    """What an import of labels did, or in a dry run would do."""

    scorer: str
    dry_run: bool
    new: int = 0
    changed: int = 0
    repeated: int = 0
    with_chances: int = 0
    matched: int = 0
    unmatched: list[tuple[LabelRow, Mismatch]] = field(default_factory=list)
    import_id: int | None = None

    def summary(self) -> list[str]:
        """The report as lines of text."""
        lines = [
            f"Labels by {self.scorer}: {self.new:,} new, {self.changed:,} changed, "
            f"{self.repeated:,} already stored.",
            f"{self.matched:,} match a cycle, and {len(self.unmatched):,} are unmatched.",
        ]
        if self.with_chances:
            lines.append(f"{self.with_chances:,} have daily chances, to be scored as forecasts.")
        for why, times in Counter(why for _, why in self.unmatched).items():
            fate = "not stored" if why is Mismatch.UNKNOWN_USER else "kept, in case starts change"
            lines.append(f"Unmatched: {times:,} {why} ({fate}).")
            rows = [row for row, its_why in self.unmatched if its_why is why]
            lines += [f"  {row.user_id}, {row.cycle_start}" for row in rows[:LISTED_UNMATCHED]]
            if times > LISTED_UNMATCHED:
                lines.append(f"  and {times - LISTED_UNMATCHED:,} more")
        if self.dry_run:
            lines.append("This was a dry run: nothing was stored.")
        elif self.import_id:
            lines.append(f"This is import {self.import_id}.")
        return lines


def read_label_set(store: Store, paths: Sequence[Path], options: Options | None = None) -> LabelSet:
    """Reads files of labels, joins each cycle's rows, and finds their users."""
    rows = [row for path in paths for row in read_labels(path, options or Options())]
    if not rows:
        raise Refusal("There are no labels in this file.")
    keys = {user.user_id: user.key for user in records.users(store)}
    rows_by_cycle = defaultdict(list)
    for row in rows:
        rows_by_cycle[row.user_id, row.cycle_start].append(row)
    by_user, unknown = defaultdict(list), []
    for (user_id, _), its_rows in rows_by_cycle.items():
        label = _joined(its_rows)
        if user_id in keys:
            by_user[keys[user_id]].append(label)
        else:
            unknown.append(its_rows[0])
    return LabelSet(dict(by_user), unknown)


def import_labels(
    store: Store, paths: Sequence[Path], name: str, account: str, options: Options | None = None
) -> LabelReport:
    """Stores labels as a scorer's. A later label for a cycle counts in place of an earlier one."""
    options = options or Options()
    report = LabelReport(_checked_name(store, name), options.dry_run)
    labels = read_label_set(store, paths, options)
    if not labels.by_user:
        raise Refusal(
            "None of these labels is for a user of this store. Check the ids, such as "
            f"“{labels.of_unknown_users[0].user_id}”, and import the users’ own data first."
        )
    report.unmatched += [(row, Mismatch.UNKNOWN_USER) for row in labels.of_unknown_users]
    _count_matches(store, labels.by_user, report)
    with store.long_write() as cursor:
        _count_versions(store, labels.by_user, report)
        if options.dry_run or not (report.new or report.changed):
            return report
        people = records.users(store, list(labels.by_user))  # those who are still there
        report.import_id = imports.next_import_id(cursor)
        theirs = {user.key: labels.by_user[user.key] for user in people}
        add_labels(cursor, report.scorer, report.import_id, theirs)
        kept = {"counts": {}, "formats": [f"Labels by {report.scorer}"], "users": len(people)}
        imports.record_import(cursor, report.import_id, account, kept)
    user_ids = [user.user_id for user in people]
    log_access(store, account, Event.IMPORT, report.summary()[0], user_ids=user_ids)
    return report


def keep_truth(store: Store, users: Iterable[SimulatedUser]) -> None:
    """Stores what really happened to simulated users, as the scorer "truth"."""
    keys = {user.user_id: user.key for user in records.users(store)}
    labelled = stored_labels(store, TRUTH)
    truth = {
        keys[one.user.user_id]: [
            DatedLabel(cycle.start, cycle.ovulation_date)
            for cycle in one.truth.cycles
            if cycle.settled
        ]
        for one in users
        if keys[one.user.user_id] not in labelled
    }
    with store.long_write() as cursor:
        add_labels(cursor, TRUTH, NO_IMPORT, truth)


def _joined(rows: Sequence[LabelRow]) -> DatedLabel:
    """One cycle's rows as one label."""
    first = rows[0]
    cycle = f"The cycle of {first.user_id} from {first.cycle_start}"
    if any(row.ovulation_date != first.ovulation_date for row in rows):
        raise Refusal(f"{cycle} is given different ovulation dates. Keep one.")
    chances: dict = {}
    for row in rows:
        if row.date is None or row.p_fertile is None:
            continue
        if chances.setdefault(row.date, row.p_fertile) != row.p_fertile:
            raise Refusal(f"{cycle} is given different chances for {row.date}. Keep one.")
    return DatedLabel(first.cycle_start, first.ovulation_date, chances)


def _checked_name(store: Store, name: str) -> str:
    """The name as it will be stored, which is that of an earlier set if only the case differs."""
    name = name.strip()
    if not SCORER_NAME.fullmatch(name):
        raise Refusal(
            "A scorer’s name has up to 40 letters, digits, spaces and the marks . + - _, "
            "and begins with a letter or a digit."
        )
    known = Scorers.of(store).get(name)
    if known is None:
        return name
    simulated = store.is_demo and known.name == TRUTH
    if simulated or known.kind not in (ScorerKind.IMPORTED, ScorerKind.RULE):
        raise Refusal(f"“{known.name}” is the name of a built-in scorer. Choose another.")
    return known.name


def _count_matches(store: Store, labels: LabelsByUser, report: LabelReport) -> None:
    for analysis in analyses(store, records.users(store, list(labels))):
        user = analysis.record.user
        matching = match_labels(analysis.record.cycles, labels[user.key])
        report.matched += len(matching.labels)
        report.unmatched += [
            (LabelRow(user.user_id, label.cycle_start, label.ovulation_date), why)
            for label, why in matching.unmatched
        ]


def _count_versions(store: Store, labels: LabelsByUser, report: LabelReport) -> None:
    stored = stored_labels(store, report.scorer, list(labels))
    for user_key, hers in labels.items():
        earlier = {label.cycle_start: label for label in stored.get(user_key, ())}
        for label in hers:
            report.with_chances += bool(label.chances)
            before = earlier.get(label.cycle_start)
            if before is None:
                report.new += 1
            elif replace(before, import_id=label.import_id) == label:
                report.repeated += 1
            else:
                report.changed += 1
