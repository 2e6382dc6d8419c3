"""Long work in the background. It belongs to the server, so it outlives the tab that started it."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count
from typing import Any

from core.errors import explain_fault
from core.types import Progress, Refusal

KEPT_JOBS = 50


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Cancelled(BaseException):
    """Raised from a job's Progress. Like KeyboardInterrupt, it passes handlers of ordinary errors."""


@dataclass
class Job:
    id: int
    name: str
    state: State = State.WAITING
    stage: str = ""
    done: int = 0
    total: int = 0
    result: Any = None
    error: str = ""  # for people to read
    _cancelled: bool = False
    _ended: threading.Event = field(default_factory=threading.Event)

    @property
    def finished(self) -> bool:
        return self.state not in (State.WAITING, State.RUNNING)

    def wait(self, timeout_seconds: float | None = None) -> bool:
        return self._ended.wait(timeout_seconds)

    def cancel(self) -> None:
        """Takes effect when the work next reports progress."""
        self._cancelled = True

    def report(self, stage: str, done: int, total: int) -> None:
        if self._cancelled:
            raise Cancelled
        self.stage, self.done, self.total = stage, done, total

    def run(self, work: Callable[[Progress], Any], turn: threading.Lock) -> None:
        with turn:
            try:
                self.state = State.RUNNING
                self.report("Starting", 0, 0)
                self.result, self.state = work(self.report), State.DONE
            except Cancelled:
                self.state = State.CANCELLED
            except Refusal as refusal:
                self.error, self.state = str(refusal), State.FAILED
            except Exception as error:
                self.error, self.state = explain_fault(self.name, error), State.FAILED
            finally:
                self._ended.set()


class Jobs:
    """Jobs of one name take turns; jobs of different names run side by side."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._ids = count(1)
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()

    def start(self, name: str, work: Callable[[Progress], Any]) -> Job:
        with self._lock:
            job = Job(next(self._ids), name)
            self._jobs = [
                old for old in self._jobs if not old.finished or old.id > job.id - KEPT_JOBS
            ] + [job]
            threading.Thread(
                target=job.run, args=(work, self._turns[name]), name=name, daemon=True
            ).start()
        return job

    def recent(self) -> list[Job]:
        """Oldest first."""
        return self._jobs

    def get(self, job_id: int) -> Job | None:
        return next((job for job in self._jobs if job.id == job_id), None)

    def latest(self, name: str) -> Job | None:
        return next((job for job in reversed(self._jobs) if job.name == name), None)

    def stop(self) -> None:
        for job in self._jobs:
            job.cancel()
        for job in self._jobs:
            job.wait()
