"""The one connection to a store: a cursor per thread, and one writer at a time."""

import datetime as dt
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import duckdb

Cursor = duckdb.DuckDBPyConnection

CONFIG: dict = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def utc_now() -> dt.datetime:
    return dt.datetime.now(dt.UTC).replace(tzinfo=None)


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Rises whenever users' data changes other than by a decision; what is kept in memory is keyed by it.
        self.generation = 0
        self.temp_dir = path.with_name(f"{path.name}.tmp")
        self.temp_dir.mkdir(mode=0o700, exist_ok=True)
        self._connection = duckdb.connect(path, config=CONFIG)
        self._threads = threading.local()
        self._write_lock = threading.RLock()
        self._writing = False
        self._long_write_lock = threading.Lock()
        if not self.read().execute("FROM duckdb_tables()").fetchone():
            with self.write() as cursor:
                for script in ("schema.sql", "accounts.sql"):
                    cursor.execute(Path(__file__).with_name(script).read_text(encoding="utf-8"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def read(self) -> Cursor:
        """This thread's cursor. Inside `write` it is the one that writes."""
        if not hasattr(self._threads, "cursor"):
            self._threads.cursor = self._connection.cursor()
        return self._threads.cursor

    @contextmanager
    def write(self) -> Iterator[Cursor]:
        """A short transaction, which no other write interleaves with. One inside another joins it."""
        with self._write_lock:
            cursor = self.read()
            if self._writing:
                yield cursor
                return
            cursor.begin()
            self._writing = True
            try:
                yield cursor
            except BaseException:
                cursor.rollback()
                raise
            finally:
                self._writing = False
            cursor.commit()

    @contextmanager
    def long_write(self) -> Iterator[Cursor]:
        """A transaction on imported data, which holds up decisions only while it commits."""
        with self._long_write_lock, self._connection.cursor() as cursor:
            cursor.begin()
            yield cursor
            with self._write_lock:
                cursor.commit()
                self.generation += 1

    def setting(self, name: str) -> str | None:
        row = self.read().execute("SELECT value FROM meta WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def set_setting(self, name: str, value: str) -> None:
        with self.write() as cursor:
            cursor.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, value])

    @property
    def is_demo(self) -> bool:
        return self.setting("demo") == "true"
