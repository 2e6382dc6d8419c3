"""The one connection to a store: a cursor per thread, and one writer at a time."""

import datetime as dt
import os
import threading
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import duckdb

from core.errors import DISK_FULL, damage_handlers, is_bad_block, is_disk_full
from core.store.commits import CommitCount, Condition
from core.store.damage import bad_block
from core.store.files import CONFIG, Cursor, StoreFiles, publish
from core.store.kept import ELSEWHERE, KeptAnswers, Topic, Touched
from core.store.migrations import prepare
from core.store.withdrawals import (
    Withdrawal,
    WithdrawalKind,
    keep_beside,
    save_withdrawal,
    stored_withdrawals,
)
from core.types import Refusal

if TYPE_CHECKING:
    from core.store.frozen.sets import FrozenSet

__all__ = ["Cursor", "Store", "utc_now"]

T = TypeVar("T")

# DuckDB's share of memory, of which each thread needs a part. Beyond it, it spills to scratch.
COMMAND_MEMORY_MB = 2000
SERVER_MEMORY_MB = 480
MAX_THREADS = 4

CHECKPOINT_BYTES = 16 * 2**20


def utc_now() -> dt.datetime:
    """Returns the time as the store keeps it: UTC, with no zone attached."""
    return dt.datetime.now(dt.UTC).replace(tzinfo=None)


@dataclass
class _Write:
    """The short transaction that is under way."""

    thread: int = field(default_factory=threading.get_ident)
    touched: Touched = field(default_factory=Touched)
    afterwards: list[Callable[[], object]] = field(default_factory=list)


class Store:
    """An open store, which this process alone holds until it is closed."""

    frozen: "FrozenSet | None" = None  # the set that it shows, if it is a view of one

    def __init__(self, path: Path, memory_mb: int = COMMAND_MEMORY_MB) -> None:
        if path.is_dir():
            raise Refusal(
                f"{path} is a folder. A store is a file, such as {path / 'store.duckdb'}."
            )
        self.path = path.resolve()
        self.files = StoreFiles(self.path)
        self.temp_dir = self.files.temp_dir  # private, and emptied when the store opens or closes
        # Rises when users' data changes other than by a decision. Caches in memory are keyed by it.
        self.generation = 0
        self._everyones_generation = 0  # the last in which anyone's data may have changed
        self._generations: dict[str, int] = {}  # by user id, those since in which only some did
        self._memory_mb = memory_mb
        self._connection: Cursor | None = None
        self._threads = threading.local()
        self._write_lock = threading.RLock()
        self._write: _Write | None = None
        self._kept = KeptAnswers()
        self._long_write_lock = threading.Lock()
        self._checkpoint_at_bytes = CHECKPOINT_BYTES
        self._has_withdrawn = False
        self._is_damaged = False
        with ExitStack() as claim:
            claim.enter_context(self.files.claimed())
            facts = prepare(self.files)
            self.store_id = facts.store_id
            self._commits = facts.commits
            self.path.chmod(0o600)
            keep_beside(self.files, self.store_id, facts.withdrawals)
            self._write_count(Condition.OPEN)
            damage_handlers.append(self._stop_writing)
            claim.callback(damage_handlers.remove, self._stop_writing)
            self._claim: ExitStack | None = claim.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        met_damage = error is not None and is_bad_block(error)
        if met_damage:
            self._stop_writing()
        self.close()
        if met_damage:
            raise bad_block(self.files) from None

    def close(self) -> None:
        """Moves the journal into the store's file, and lets go of both."""
        self._disconnect()
        if self._claim:
            if not self.files.journals():
                self._write_count(Condition.CLOSED)
            self._claim.close()
        self._claim = None

    @property
    def live(self) -> "Store":
        """The store as it is now: itself, unless it is the view of a frozen set."""
        return self

    def now(self) -> dt.datetime:
        """The present moment for its data, in UTC with the zone attached.

        In the demo it stays noon of the day on which the records end, so its patients stay current.
        """
        if built := self.setting("demo_date"):
            return dt.datetime.fromisoformat(f"{built}T12:00").astimezone(dt.UTC)
        return dt.datetime.now(dt.UTC)

    def today(self) -> dt.date:
        """The date of that moment on the server's clock."""
        return self.now().astimezone().date()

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
        """Closes an idle thread's cursor, whose half-read result would hold off checkpoints."""
        if cursor := vars(self._threads).pop("cursor", None):
            cursor.close()

    def kept(self, topic: Topic, question: Hashable, ask: Callable[[], T]) -> T:
        """The answer that `ask` reads, which is kept until a commit touches its topic."""
        write = self._write
        if write and write.thread == threading.get_ident() and topic in write.touched:
            return ask()  # it sees changes that may yet be rolled back
        return self._kept.get(topic, question, ask)

    @contextmanager
    def write(
        self, through: Cursor | None = None, touches: Collection[Topic] | None = None
    ) -> Iterator[Cursor]:
        """A short transaction that no other interleaves with. One inside another joins it.

        It runs on this thread's cursor, or `through` that of a frozen set's view. It drops
        all answers that are `kept`, unless it names the only topics that it `touches`.
        """
        with self._write_lock:
            if self._write:
                self._write.touched.add(touches)
                yield through or self.read()
                return
            write = self._write = _Write()
            write.touched.add(touches)
            try:
                with self._transaction(through or self.read()) as cursor:
                    yield cursor
                    self._commit(cursor, write.touched)
            finally:
                self._write = None
            for act in write.afterwards:
                act()
            if self._has_withdrawn:
                self._keep_withdrawals()
        self._checkpoint_if_due()

    def after_commit(self, act: Callable[[], object]) -> None:
        """Inside `write`, has something done if and when the whole transaction is committed."""
        assert self._write, "No transaction is under way"
        self._write.afterwards.append(act)

    @contextmanager
    def long_write(self, only_users: Collection[str] | None = None) -> Iterator[Cursor]:
        """A transaction on imported data, which holds up decisions only while it commits.

        If it changes `only_users`, that must hold their ids by the time that it ends.
        """
        with self._long_write_lock, self.cursor() as cursor, self._transaction(cursor):
            yield cursor
            with self._write_lock:
                self._commit(cursor, Touched(everything=True))
                self._begin_generation(only_users)
        self._checkpoint_if_due()

    def withdraw(self, kind: WithdrawalKind, subject: str, value: str, by: str) -> None:
        """Records a change that must outlive a restore, in the store and then beside it."""
        with self.write() as cursor:
            save_withdrawal(cursor, Withdrawal(kind, subject, value, utc_now(), by))
            self._has_withdrawn = True

    def replace_with(self, draft: Path) -> None:
        """Makes another file this store. No other thread may be using it."""
        self.read().execute("CHECKPOINT")
        self._disconnect()
        publish(draft, self.path)
        self._begin_generation(None)

    def generation_of(self, user_id: str) -> int:
        """The last generation in which this user's data may have changed."""
        return max(self._generations.get(user_id, 0), self._everyones_generation)

    def setting(self, name: str) -> str | None:
        """Returns a setting's value, or None if it has none."""
        query = "SELECT value FROM meta WHERE name = ?"
        rows = self.kept(
            ELSEWHERE, (query, name), lambda: self.read().execute(query, [name]).fetchall()
        )
        return rows[0][0] if rows else None

    def set_setting(self, name: str, value: str) -> None:
        """Stores a setting."""
        with self.write() as cursor:
            cursor.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, value])

    @property
    def is_demo(self) -> bool:
        """Whether this store holds simulated users."""
        return self.setting("demo") == "true"

    def _begin_generation(self, only_users: Collection[str] | None) -> None:
        self.generation += 1
        if only_users is None:
            self._everyones_generation, self._generations = self.generation, {}
        else:
            self._generations |= dict.fromkeys(only_users, self.generation)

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
            if self._is_damaged:
                raise bad_block(self.files)
            self._connection = self._connection or duckdb.connect(self.path, config=CONFIG | limits)
            return self._connection

    def _disconnect(self) -> None:
        with self._write_lock:
            if self._connection:
                self._connection.close()
            self._connection, self._threads = None, threading.local()
            self._kept = KeptAnswers()

    @contextmanager
    def _transaction(self, cursor: Cursor) -> Iterator[Cursor]:
        if self._is_damaged:
            raise bad_block(self.files)
        try:
            yield cursor.begin()
        except BaseException as error:
            with suppress(duckdb.Error):  # a commit that failed has rolled back already
                cursor.rollback()
            if is_bad_block(error):
                self._stop_writing()
                raise bad_block(self.files) from None
            if isinstance(error, duckdb.FatalException):
                self._disconnect()
            if isinstance(error, duckdb.Error) and is_disk_full(error):
                raise Refusal(DISK_FULL) from error
            raise

    def _commit(self, cursor: Cursor, touched: Touched) -> None:
        """The caller holds the write lock, so the numbers rise in the order of the commits."""
        if self._is_damaged:
            raise bad_block(self.files)
        cursor.execute(f"INSERT INTO commits VALUES ({self._commits + 1})")
        cursor.commit()
        self._kept.drop(touched)
        self._commits += 1
        self._write_count(Condition.OPEN, sync=False)

    def _write_count(self, condition: Condition, sync: bool = True) -> None:
        condition = Condition.DAMAGED if self._is_damaged else condition
        CommitCount(self.store_id, self._commits, condition).write(self.files.commits, sync)

    def _keep_withdrawals(self) -> None:
        """On a full disk the change itself is saved, so this is tried again after the next."""
        with suppress(OSError):
            keep_beside(self.files, self.store_id, stored_withdrawals(self.read()))
            self._has_withdrawn = False

    def _stop_writing(self) -> str:
        """Keeps a damaged file as it is from now on, and returns what to tell people."""
        self._is_damaged = True
        self._write_count(Condition.DAMAGED)
        if self._connection:
            with suppress(duckdb.Error), self._connection.cursor() as cursor:
                cursor.execute("PRAGMA disable_checkpoint_on_shutdown")
        return str(bad_block(self.files))

    def _checkpoint_if_due(self) -> None:
        """Runs after the commit, so a checkpoint that fails cannot make a change look lost."""
        try:
            journal_bytes = self.files.journal.stat().st_size
        except FileNotFoundError:
            return
        if journal_bytes < self._checkpoint_at_bytes or self._is_damaged:
            return
        self._checkpoint_at_bytes = journal_bytes + CHECKPOINT_BYTES  # the next try, if this fails
        try:
            self.read().execute("CHECKPOINT")
            self._checkpoint_at_bytes = CHECKPOINT_BYTES
        except duckdb.Error as error:  # most often, another transaction is open
            if is_bad_block(error):
                self._stop_writing()
            if isinstance(error, duckdb.FatalException):
                self._disconnect()  # the next use opens the file again, with its journal
