"""Making a store from a backup, or from what a damaged one still holds."""

import datetime as dt
import os
import shutil
from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import pyarrow as pa

from core.errors import is_bad_block
from core.services.access.accounts import has_admin
from core.services.access.withdrawals import withdraw_again
from core.store import erasure
from core.store.access import Event, add_later_rows, last_logged_at, log_access, whole_log
from core.store.commits import CommitCount
from core.store.copies import copy_store
from core.store.damage import DamagedStore, LostCommits, examine, read_facts
from core.store.database import Store
from core.store.files import StoreFiles, StoreHeld, publish
from core.store.migrations import current_format
from core.store.withdrawals import keep_beside, stored_withdrawals, withdrawals_beside
from core.types import Progress, Refusal, no_progress


@dataclass(frozen=True)
class Restored:
    """What a restore or a recovery did, and what it could not know."""

    set_aside: Path | None  # where the store that was there now lies
    last_logged_at: dt.datetime | None  # UTC: the last event that the source itself holds
    withdrawn_again: list[str]  # the later erasures and losses of rights that were kept
    knows_withdrawals: bool  # False: some may have been made since, and are now undone
    has_admin: bool


@dataclass(frozen=True)
class _Replaced:
    """What can still be read of the store that is being replaced."""

    store_id: str = ""
    erased_ids: erasure.Erasures = field(default=erasure.Erasures("", frozenset()))
    log: pa.Table | None = None


def restore(
    backup: Path, path: Path, by: str, replace: bool = False, progress: Progress = no_progress
) -> Restored:
    """Makes the store at `path` from a backup, which it reads whole before it changes anything."""
    if not backup.is_file():
        raise Refusal(f"There is no backup at {backup}.")
    files = StoreFiles(path.resolve())
    if path.is_dir():
        raise Refusal(f"{path} is a folder. A store is a file, such as {path / 'store.duckdb'}.")
    if files.holds_anything() and not replace:
        raise Refusal(
            f"There is a store at {path} already. "
            "Pass --replace to set it aside, or choose another --store."
        )
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.claimed():
        source = StoreFiles(backup.resolve())
        try:
            examine(source, current_format(), read_whole=True)
        except DamagedStore as damage:
            raise Refusal(f"{damage.finding} Nothing was replaced. Try another backup.") from None
        replaced = _read_replaced(files)
        copy = _copy_to_scratch(source, files)
        return _install(copy, files, replaced, by, str(source.path), progress)


def recover(path: Path, by: str, progress: Progress = no_progress) -> Restored:
    """Makes a sound store of one that has lost commits, with all that it still holds."""
    files = StoreFiles(path.resolve())
    if not files.holds_anything():
        raise Refusal(f"There is no store at {path}.")
    with files.claimed():
        try:
            examine(files, current_format(), read_whole=True)
        except LostCommits:
            pass
        else:
            raise Refusal(f"The store {path} is sound, so there is nothing to recover.")
        copy = _copy_to_scratch(files, files)
        _cut_journal_at_damage(copy)
        try:
            commits = read_facts(copy, current_format(), read_whole=True).commits
        except Refusal:
            raise DamagedStore(
                files, f"The store {files.path} is too damaged to recover."
            ) from None
        count = CommitCount.read(files.commits)
        lost = f"{max(count.commits - commits, 0):,}" if count else "an unknown number of"
        return _install(copy, files, _Replaced(), by, f"Recovered, less {lost} changes", progress)


def check(path: Path) -> None:
    """Reads every block of a store, and raises a refusal that names any damage."""
    files = StoreFiles(path.resolve())
    if not files.holds_anything():
        raise Refusal(f"There is no store at {path}.")
    with files.claimed():
        examine(files, current_format(), read_whole=True)


def _copy_to_scratch(source: StoreFiles, files: StoreFiles) -> StoreFiles:
    """Opening a store changes it, so this work is done on copies."""
    folder = files.temp_dir / "copy"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    copy = StoreFiles(folder / "store.duckdb")
    source.transfer(copy.path, shutil.copyfile)
    copy.commits.unlink(missing_ok=True)
    return copy


def _cut_journal_at_damage(copy: StoreFiles) -> None:
    """DuckDB replays a journal that ends early, so the longest start that it accepts is kept."""
    if not copy.journal.exists():
        return
    whole = copy.journal.with_name("whole-journal")
    shutil.copyfile(copy.journal, whole)

    def is_refused(length_bytes: int) -> bool:
        os.truncate(shutil.copyfile(whole, copy.journal), length_bytes)
        try:
            read_facts(copy, current_format())
        except Refusal:
            return True
        return False

    size_bytes = whole.stat().st_size
    if is_refused(size_bytes):
        first_refused = bisect_left(range(size_bytes), True, key=is_refused)
        is_refused(max(first_refused - 1, 0))


def _read_replaced(files: StoreFiles) -> _Replaced:
    """Also brings the withdrawals beside the store up to date, which a kill may have cut off."""
    if not files.path.exists():
        return _Replaced()
    try:
        read_facts(files, current_format())  # another program may hold it
        with Store(_copy_to_scratch(files, files).path) as store:
            keep_beside(files, store.store_id, stored_withdrawals(store.read()))
            return _Replaced(store.store_id, erasure.erasures(store), whole_log(store))
    except StoreHeld:
        raise
    except (Refusal, duckdb.Error) as error:
        if isinstance(error, Refusal) or is_bad_block(error):
            return _Replaced()  # a store that will not open is the usual reason to restore
        raise


def _install(
    copy: StoreFiles,
    files: StoreFiles,
    replaced: _Replaced,
    by: str,
    detail: str,
    progress: Progress,
) -> Restored:
    """Applies later withdrawals to the copy, and puts it in place of the store."""
    draft = files.temp_dir / "restored.duckdb"
    with Store(copy.path) as store:
        last_event_at = last_logged_at(store)
        known = withdrawals_beside(files).get(store.store_id)
        if replaced.log is not None and replaced.store_id == store.store_id:
            add_later_rows(store, replaced.log)
        log_access(store, by, Event.RESTORE, detail)
        withdrawn_again = withdraw_again(store, known or [], by)
        copy_store(store, draft, progress, _erase_again(store, replaced.erased_ids))
        is_administered = has_admin(store)
    set_aside = files.new_backup("replaced") if files.holds_anything() else None
    if set_aside:
        files.transfer(set_aside, Path.replace)
    files.commits.unlink(missing_ok=True)
    publish(draft, files.path)
    return Restored(set_aside, last_event_at, withdrawn_again, known is not None, is_administered)


def _erase_again(store: Store, by_replaced_store: erasure.Erasures) -> list[int]:
    """Forgets the users who have been erased, and returns the keys of their rows."""
    keys = erasure.user_keys(store)
    gone = erasure.erased_among(store, keys) | by_replaced_store.among(keys)
    for user_id in gone:
        erasure.forget(store, user_id)
    return [keys[user_id] for user_id in gone]
