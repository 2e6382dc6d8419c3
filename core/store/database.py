"""The one connection to a store: a cursor per thread, and one writer at a time."""

import datetime as dt
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

import duckdb

from core.errors import DISK_FULL, is_disk_full
from core.store.files import CONFIG, Cursor, StoreFiles, publish
from core.store.migrations import prepare
from core.types import Refusal

__all__ = ["Cursor", "Store", "utc_now"]

# DuckDB's share of memory. It spills to the scratch folder beyond that, and each thread needs a part of it.
COMMAND_MEMORY_MB = 2000
SERVER_MEMORY_MB = 480
MAX_THREADS = 4

CHECKPOINT_BYTES = 16 * 2**20


def utc_now() -> dt.datetime:
    return dt.datetime.now(dt.UTC).replace(tzinfo=None)


class Store:
    def __init__(self, path: Path, memory_mb: int = COMMAND_MEMORY_MB) -> None:
        if path.is_dir():
            raise Refusal(
                f"{path} is a folder. A store is a file, such as {path / 'store.duckdb'}."
            )
        self.path = path.resolve()
        self.files = StoreFiles(self.path)
        self.temp_dir = self.files.temp_dir  # private, and emptied when the store opens or closes
        # Rises whenever users' data changes other than by a decision; what is kept in memory is keyed by it.
        self.generation = 0
        self._memory_mb = memory_mb
        self._connection: Cursor | None = None
        self._threads = threading.local()
        self._write_lock = threading.RLock()
        self._writing = False
        self._long_write_lock = threading.Lock()
        self._checkpoint_at_bytes = CHECKPOINT_BYTES
        with ExitStack() as claim:
            claim.enter_context(self.files.claimed())
            prepare(self.files)
            self.path.chmod(0o600)
            self._claim: ExitStack | None = claim.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._disconnect()
        if self._claim:
            self._claim.close()
        self._claim = None

    def read(self) -> Cursor:
        """This thread's cursor. Inside `write` it is the one that writes."""
        threads = self._threads
        if not hasattr(threads, "cursor"):
            threads.cursor = self.cursor()
        return threads.cursor

    def cursor(self) -> Cursor:
        """A cursor apart from this thread's, for the caller to close."""
        return (self._connection or self._connect()).cursor()

    def rest(self) -> None:
        """For a thread that goes idle: a result that it left half read would hold off checkpoints."""
        if cursor := vars(self._threads).pop("cursor", None):
            cursor.close()

    @contextmanager
    def write(self) -> Iterator[Cursor]:
        """A short transaction, which no other write interleaves with. One inside another joins it."""
        with self._write_lock:
            if self._writing:
                yield self.read()
                return
            self._writing = True
            try:
                with self._transaction(self.read()) as cursor:
                    yield cursor
                    cursor.commit()
            finally:
                self._writing = False
        self._checkpoint_if_due()

    @contextmanager
    def long_write(self) -> Iterator[Cursor]:
        """A transaction on imported data, which holds up decisions only while it commits."""
        with self._long_write_lock, self.cursor() as cursor, self._transaction(cursor):
            yield cursor
            with self._write_lock:
                cursor.commit()
                self.generation += 1
        self._checkpoint_if_due()

    def replace_with(self, draft: Path) -> None:
        """Makes another file this store. No other thread may be using it."""
        self.read().execute("CHECKPOINT")
        self._disconnect()
        publish(draft, self.path)
        self.generation += 1

    def setting(self, name: str) -> str | None:
        rows = self.read().execute("SELECT value FROM meta WHERE name = ?", [name]).fetchall()
        return rows[0][0] if rows else None

    def set_setting(self, name: str, value: str) -> None:
        with self.write() as cursor:
            cursor.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, value])

    @property
    def is_demo(self) -> bool:
        return self.setting("demo") == "true"

    def _connect(self) -> Cursor:
        limits: dict = {
            "memory_limit": f"{self._memory_mb}MB",
            "threads": min(os.cpu_count() or 1, MAX_THREADS),
            "temp_directory": str(self.temp_dir / "spill"),
            "checkpoint_threshold": "1TB",  # never inside a commit: see _checkpoint_if_due
        }
        with self._write_lock:
            if self._claim is None:
                raise ValueError("The store is closed")
            self._connection = self._connection or duckdb.connect(self.path, config=CONFIG | limits)
            return self._connection

    def _disconnect(self) -> None:
        with self._write_lock:
            if self._connection:
                self._connection.close()
            self._connection, self._threads = None, threading.local()

    @contextmanager
    def _transaction(self, cursor: Cursor) -> Iterator[Cursor]:
        try:
            yield cursor.begin()
        except BaseException as error:
            with suppress(duckdb.Error):  # a commit that failed has rolled back already
                cursor.rollback()
            if isinstance(error, duckdb.FatalException):
                self._disconnect()
            if isinstance(error, duckdb.Error) and is_disk_full(error):
                raise Refusal(DISK_FULL) from error
            raise

    def _checkpoint_if_due(self) -> None:
        """After the commit and outside its lock, so a checkpoint that fails cannot make a saved change look lost."""
        try:
            journal_bytes = self.files.journal.stat().st_size
        except FileNotFoundError:
            return
        if journal_bytes < self._checkpoint_at_bytes:
            return
        self._checkpoint_at_bytes = (
            journal_bytes + CHECKPOINT_BYTES
        )  # when to try again, should this fail
        try:
            self.read().execute("CHECKPOINT")
            self._checkpoint_at_bytes = CHECKPOINT_BYTES
        except duckdb.FatalException:
            self._disconnect()  # the next use opens the file again, and the journal holds every commit
        except duckdb.Error:
            pass  # another transaction is open
