"""Backing up, and erasing a user, which names the backups that may still hold her."""

from dataclasses import dataclass
from pathlib import Path

from core.services.models.versions import versions_that_saw
from core.services.upkeep.drafts import drafted, drafts_left
from core.store import erasure
from core.store.access import Access, Event, copies_that_may_hold, log_access
from core.store.copies import copy_store
from core.store.database import Store
from core.store.frozen.sets import sets_holding
from core.store.withdrawals import WithdrawalKind
from core.types import Progress, Refusal, no_progress


@dataclass(frozen=True)
class Traces:
    """Where an erased user may still be, outside the store's tables."""

    backup_files: list[Path]  # beside the store, those taken before a migration among them
    drafts: list[Path]  # what a kill left of a backup or export to another disk
    backups: list[Access]
    restored_from: list[Path]  # a backup's own log does not name it
    exports: list[Access]
    models: list[str]  # the versions that were trained on her
    frozen_sets: list[str]  # that held her, and have now changed


def back_up(
    store: Store, out: Path, by: str, progress: Progress = no_progress, to: str = ""
) -> Path:
    """Writes a copy of one moment to `out`. `to` says where it goes, if it does not stay there."""
    if out.exists():
        raise Refusal(f"{out} exists already. Choose another name for the backup.")
    if not out.parent.is_dir():
        raise Refusal(f"There is no folder {out.parent}.")
    with drafted(store, out) as draft:
        copy_store(store, draft, progress)
        log_access(store, by, Event.BACKUP, to or str(out.resolve()))
    return out


def kept_backups(store: Store) -> list[Path]:
    """Returns the backups beside the store, newest first."""
    return sorted(store.files.backups.glob("*.duckdb"), reverse=True)


def erase(store: Store, user_id: str, by: str, progress: Progress = no_progress) -> Traces:
    """Removes a user from every table and from the file's bytes.

    It rewrites the file, since DuckDB keeps what is deleted. If it is cut short, running it again
    finishes it.
    """
    key = erasure.user_keys(store).get(user_id)
    if key is None:
        if erasure.erased_among(store, [user_id]):
            raise Refusal(f"{user_id} has been erased already.")
        raise Refusal(f"There is no user {user_id}.")
    frozen_sets = sets_holding(store.read(), key)
    exports = copies_that_may_hold(store, Event.EXPORT, user_id)
    with store.write():
        erasure.forget(store, user_id)
        store.withdraw(WithdrawalKind.ERASURE, erasure.erasures(store).hash_of(user_id), "", by)
        log_access(store, by, Event.ERASE, "One user")
    rewritten = store.temp_dir / "erased.duckdb"
    copy_store(store, rewritten, progress, [key])
    store.replace_with(rewritten)
    restores = copies_that_may_hold(store, Event.RESTORE, user_id)
    restore_sources = sorted({Path(row.detail) for row in restores})  # a recovery names no file
    return Traces(
        store.files.files_among_backups(),
        drafts_left(store),
        copies_that_may_hold(store, Event.BACKUP, user_id),
        [source for source in restore_sources if source.is_absolute()],
        exports,
        versions_that_saw(store, user_id),
        frozen_sets,
    )
