"""Long work in the background. It belongs to the server, and outlives the tab that began it."""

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


class JobKind(StrEnum):
    """What a job does. Code and scripts go by the kind; people read its label."""

    ANALYSIS = "analysis"
    PREVIEW = "preview"
    IMPORT = "import"
    TAKING_BACK = "taking_back"
    SCORING = "scoring"
    COMPARING = "comparing"  # two scorers
    TRAINING = "training"
    TRIAL = "trial"  # of a version of the models, against the active one
    BACKUP = "backup"
    FREEZING = "freezing"
    TAKE_BACK_PREVIEW = "take_back_preview"
    BATCH_PREVIEW = "batch_preview"
    BATCH = "batch"  # accepting or undoing one
    REPORT = "report"

    @property
    def label(self) -> str:
        """The kind's name on a screen."""
        return self.replace("_", " ").capitalize()


class State(StrEnum):
    """How far a job has come."""

    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Cancelled(BaseException):
    """Raised from a cancelled job's Progress. It passes the handlers of ordinary errors."""


@dataclass
class Job:
    """One piece of work, with its progress and its result."""

    id: int
    kind: JobKind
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
        """Whether the job has ended, in whatever way."""
        return self.state not in (State.WAITING, State.RUNNING)

    def wait(self, timeout_seconds: float | None = None) -> bool:
        """Waits for the job to end, and returns whether it has."""
        return self._ended.wait(timeout_seconds)

    def cancel(self) -> None:
        """Stops the job when its work next reports progress."""
        self._cancelled = True

    def report(self, stage: str, done: int, total: int) -> None:
        """Notes the progress of the work, or raises Cancelled."""
        if self._cancelled:
            raise Cancelled
        self.stage, self.done, self.total = stage, done, total

    def run(self, work: Callable[[Progress], Any], turn: threading.Lock) -> None:
        """Does the work once `turn` is free, and keeps its result or its error."""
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
                self.error, self.state = explain_fault(self.kind.label, error), State.FAILED
            finally:
                self._ended.set()


class Jobs:
    """A server's jobs. Those of one kind take turns; different kinds run side by side."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._ids = count(1)
        self._turns: dict[JobKind, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()

    def start(self, kind: JobKind, work: Callable[[Progress], Any]) -> Job:
        """Starts `work` in a thread of its own, and returns its job at once."""
        with self._lock:
            job = Job(next(self._ids), kind)
            oldest_kept = job.id - KEPT_JOBS
            kept = [old for old in self._jobs if not old.finished or old.id > oldest_kept]
            self._jobs = [*kept, job]
            turn = self._turns[kind]
            threading.Thread(target=job.run, args=(work, turn), name=kind, daemon=True).start()
        return job

    def recent(self) -> list[Job]:
        """Returns the jobs that are kept, oldest first."""
        return self._jobs

    def get(self, job_id: int) -> Job | None:
        """Returns the job of this id, if it is still kept."""
        return next((job for job in self._jobs if job.id == job_id), None)

    def latest(self, kind: JobKind) -> Job | None:
        """Returns the newest job of a kind."""
        return next((job for job in reversed(self._jobs) if job.kind is kind), None)

    def stop(self) -> None:
        """Cancels every job, and waits until all have ended."""
        for job in self._jobs:
            job.cancel()
        for job in self._jobs:
            job.wait()
