"""Backing up, restoring and erasing. A backup is itself a store."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import Error as DatabaseError

from core.services.models.versions import versions_that_saw
from core.store.access import Access, Event, log_access, search_access
from core.store.copies import copy_store
from core.store.database import Store
from core.store.erasure import (
    Erasures,
    add_hashes,
    blank_mentions,
    drop_from_log,
    erasures,
    user_keys,
)
from core.store.files import StoreFiles, StoreHeld, publish
from core.store.migrations import read_format
from core.types import Progress, Refusal, no_progress

ALL = 2**31


@dataclass(frozen=True)
class Traces:
    """Where an erased user may still be, outside the store's tables."""

    backup_files: list[Path]  # beside the store
    backups: list[Access]
    exports: list[Access]
    models: list[str]  # the versions that were trained on her


def back_up(
    store: Store, out: Path, by: str, progress: Progress = no_progress, to: str = ""
) -> Path:
    """`to` says where the copy goes, if it does not stay at `out`."""
    if out.exists():
        raise Refusal(f"{out} exists already. Choose another name for the backup.")
    if not out.parent.is_dir():
        raise Refusal(f"There is no folder {out.parent}.")
    with TemporaryDirectory(prefix=".unfinished-", dir=out.parent) as scratch:
        copy_store(store, Path(scratch, "backup.duckdb"), progress)
        log_access(store, by, Event.BACKUP, to or str(out.resolve()))
        publish(Path(scratch, "backup.duckdb"), out)
    return out


def kept_backups(store: Store) -> list[Path]:
    """Newest first."""
    return sorted(store.files.backups.glob("*.duckdb"), reverse=True)


def erase(store: Store, user_id: str, by: str, progress: Progress = no_progress) -> Traces:
    """Rewrites the file, since DuckDB keeps deleted bytes. If it is cut short, running it again finishes it."""
    key = user_keys(store).get(user_id)
    if key is None:
        erased = erasures(store).among([user_id])
        raise Refusal(
            f"{user_id} has been erased already." if erased else f"There is no user {user_id}."
        )
    _forget(store, user_id)
    copy_store(store, store.temp_dir / "erased.duckdb", progress, [key])
    store.replace_with(store.temp_dir / "erased.duckdb")
    log_access(store, by, Event.ERASE, "One user")
    backups, exports = (
        search_access(store, event=event, limit=ALL) for event in (Event.BACKUP, Event.EXPORT)
    )
    return Traces(kept_backups(store), backups, exports, versions_that_saw(store, user_id))


def _forget(store: Store, user_id: str) -> None:
    with store.write():
        add_hashes(store, [erasures(store).hash_of(user_id)])
        drop_from_log(store, user_id)
        blank_mentions(store, user_id)


def restore(
    backup: Path, path: Path, by: str, replace: bool = False, progress: Progress = no_progress
) -> Path | None:
    """Returns where the store that it replaced now lies."""
    if not backup.is_file():
        raise Refusal(f"There is no backup at {backup}.")
    read_format(backup.resolve())
    if path.exists() and not replace:
        raise Refusal(
            f"There is a store at {path} already. Pass --replace to set it aside, or choose another --store."
        )
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    files, erased = StoreFiles(path.resolve()), _erasures_at(path)
    with files.claimed():
        restored = files.temp_dir / "restored.duckdb"
        try:
            _prepare_restored(backup, restored, erased, by, progress)
        except DatabaseError as error:
            raise Refusal(
                f"{backup} could not be restored, and nothing was replaced: {error}"
            ) from None
        set_aside = files.new_backup("replaced") if path.exists() else None
        if set_aside:
            files.transfer(set_aside, Path.replace)
        files.drop_journals()
        publish(restored, files.path)
    return set_aside


def _prepare_restored(
    backup: Path, restored: Path, erased: Erasures | None, by: str, progress: Progress
) -> None:
    """Copying reads every block, so a damaged backup fails here."""
    source = restored.with_name("backup.duckdb")
    StoreFiles(backup).transfer(source, shutil.copyfile)
    with Store(source) as store:
        log_access(store, by, Event.RESTORE, str(backup.resolve()))
        copy_store(store, restored, progress, _erase_again(store, erased))


def _erasures_at(path: Path) -> Erasures | None:
    if not path.exists():
        return None
    try:
        with Store(path) as store:
            return erasures(store)
    except StoreHeld:
        raise
    except (Refusal, DatabaseError):
        return None  # a store that will not open is the usual reason to restore


def _erase_again(store: Store, erased: Erasures | None) -> list[int]:
    """The keys of those who were erased after the backup was made."""
    if erased is None:
        return []
    if erased.key == erasures(store).key:
        add_hashes(store, erased.hashes)
    keys = user_keys(store)
    gone = erased.among(keys)
    for user_id in gone:
        _forget(store, user_id)
    return [keys[user_id] for user_id in gone]
