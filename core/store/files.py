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
    """Another process has the store open."""

    def __init__(self, path: Path, server_url: str | None) -> None:
        holder = f"The server at {server_url}" if server_url else "Another program"
        super().__init__(
            f"{holder} holds the store {path}, which only one program can open. "
            "Stop it and try again."
        )
        self.server_url = server_url


@dataclass(frozen=True)
class StoreFiles:
    """The paths that belong to one store."""

    path: Path

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f"{self.path.name}.{suffix}")

    @property
    def journal(self) -> Path:
        """DuckDB's write-ahead log, which holds the latest commits until a checkpoint."""
        return self._beside("wal")

    @property
    def commits(self) -> Path:
        """The count of acknowledged commits."""
        return self._beside("commits")

    @property
    def withdrawals(self) -> Path:
        """The erasures and losses of rights that must outlive a restore."""
        return self._beside("withdrawals")

    @property
    def temp_dir(self) -> Path:
        """The private scratch folder, which is emptied when the store opens or closes."""
        return self._beside("tmp")

    @property
    def server_url(self) -> Path:
        """The file in which a running server leaves its address."""
        return self.temp_dir / "server-url"

    @property
    def backups(self) -> Path:
        """The folder of backups."""
        return self._beside("backups")

    def journals(self) -> list[Path]:
        """Returns the journals that exist. A crash amid a checkpoint leaves more than one."""
        return [path for path in map(self._beside, JOURNALS) if path.exists()]

    def holds_anything(self) -> bool:
        """Whether there is a store here, or part of one."""
        return self.path.exists() or bool(self.journals())

    def new_backup(self, reason: str) -> Path:
        """Returns a path among the backups that sorts after all the others."""
        self.backups.mkdir(mode=0o700, exist_ok=True)
        return self.backups / f"{dt.datetime.now(dt.UTC):%Y-%m-%dT%H%M%S.%f}-{reason}.duckdb"

    def sound_backups(self) -> list[Path]:
        """Returns the backups, newest first, without stores set aside, which may be damaged."""
        backups = sorted(self.backups.glob("*.duckdb"), reverse=True)
        return [path for path in backups if not path.stem.endswith("-replaced")]

    def files_among_backups(self) -> list[Path]:
        """Returns every file in the folder of backups that can hold users' data."""
        endings = ("duckdb", *JOURNALS)
        return sorted(path for path in self.backups.rglob("*") if path.name.endswith(endings))

    def transfer(self, target: Path, how: Callable[[Path, Path], object]) -> None:
        """Copies or moves the file with its journals and its count of commits."""
        if self.path.exists():
            how(self.path, target)
        for suffix in (*JOURNALS, "commits"):
            if self._beside(suffix).exists():
                how(self._beside(suffix), StoreFiles(target)._beside(suffix))

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Holds the store for this process, with an empty scratch folder.

        DuckDB has its own lock, but that is open while one file replaces another.
        """
        lock = FileLock(self._beside("lock"), mode=0o600, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            url = self.server_url.read_text() if self.server_url.exists() else None
            raise StoreHeld(self.path, url) from None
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


def quoted(text: str, mark: str = '"') -> str:
    """Quotes a name for SQL, or with an apostrophe a string, where no parameter can stand."""
    return mark + text.replace(mark, mark * 2) + mark
