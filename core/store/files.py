"""A store on disk: its file, and the lock, scratch folder and backups that lie beside it."""

import datetime as dt
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from core.types import Refusal

Cursor = duckdb.DuckDBPyConnection

CONFIG: dict = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
JOURNALS = ("wal", "wal.checkpoint", "wal.recovery")


class StoreHeld(Refusal):
    def __init__(self, path: Path, server_url: str | None) -> None:
        holder = f"The server at {server_url}" if server_url else "Another program"
        super().__init__(
            f"{holder} holds the store {path}, which only one program can open. Stop it and try again."
        )
        self.server_url = server_url


@dataclass(frozen=True)
class StoreFiles:
    path: Path

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f"{self.path.name}.{suffix}")

    @property
    def journal(self) -> Path:
        return self._beside("wal")

    @property
    def temp_dir(self) -> Path:
        return self._beside("tmp")

    @property
    def server_url(self) -> Path:
        return self.temp_dir / "server-url"

    @property
    def backups(self) -> Path:
        return self._beside("backups")

    def new_backup(self, reason: str) -> Path:
        self.backups.mkdir(mode=0o700, exist_ok=True)
        return self.backups / f"{dt.datetime.now(dt.UTC):%Y-%m-%dT%H%M%S.%f}-{reason}.duckdb"

    def transfer(self, target: Path, how: Callable[[Path, Path], object]) -> None:
        """Copies or moves the file with its journals, which hold the last commits after a crash."""
        how(self.path, target)
        for suffix in JOURNALS:
            if self._beside(suffix).exists():
                how(self._beside(suffix), StoreFiles(target)._beside(suffix))

    def drop_journals(self) -> None:
        """Those of a store that was deleted would be replayed into a new one."""
        for suffix in JOURNALS:
            self._beside(suffix).unlink(missing_ok=True)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """DuckDB has its own lock, but that is open while one file replaces another."""
        lock = FileLock(self._beside("lock"), mode=0o600, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise StoreHeld(
                self.path, self.server_url.read_text() if self.server_url.exists() else None
            ) from None
        try:
            shutil.rmtree(self.temp_dir, ignore_errors=True)  # what a killed process left
            self.temp_dir.mkdir(mode=0o700, exist_ok=True)
            yield
        finally:
            shutil.rmtree(self.temp_dir, ignore_errors=True)
            lock.release()


def publish(draft: Path, target: Path) -> None:
    """Puts a finished file in place, whole or not at all. Both are on one disk."""
    draft.chmod(0o600)
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    if os.name == "posix":  # the new name lasts through a power cut only once its folder is synced
        folder = os.open(target.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
