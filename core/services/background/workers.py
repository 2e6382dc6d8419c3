"""Pure, heavy work in other processes, where it holds neither the store nor Python's lock."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_WORKERS = 4
NICENESS = 15  # of 19: reviewers come first
FEW_TASKS = 4  # done sooner than workers would start

_may_spawn = ContextVar("may_spawn", default=True)


@contextmanager
def without_workers() -> Iterator[None]:
    """Keeps work in this process. A worker would run a caller's own script again from the top."""
    before = _may_spawn.set(False)
    try:
        yield
    finally:
        _may_spawn.reset(before)


def work_through(
    function: Callable[[Task], Result], tasks: Iterable[Task], count: int
) -> Iterator[Result | None]:
    """Maps `count` tasks in order. They are drawn as workers need them, to spare memory.

    If a worker is killed, each task that was under way gives None, and new workers do the rest.
    """
    if count <= FEW_TASKS or not _may_spawn.get():
        return map(function, tasks)
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    return _in_workers(function, tasks, workers, queued=1)


def one_at_a_time(
    function: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[Result | None]:
    """Maps tasks in a single worker, so that only the task during which it is killed gives None."""
    return _in_workers(function, tasks, workers=1, queued=0)


def _in_workers(
    function: Callable[[Task], Result], tasks: Iterable[Task], workers: int, queued: int
) -> Iterator[Result | None]:
    running: deque[Future[Result]] = deque()
    pool = None
    try:
        for task in tasks:
            pool = pool or _new_pool(workers)
            try:
                running.append(pool.submit(function, task))
            except BrokenProcessPool:
                pool.shutdown()
                pool = _new_pool(workers)
                running.append(pool.submit(function, task))
            if len(running) >= workers + queued:
                yield _unless_killed(running.popleft())
        yield from map(_unless_killed, running)
    finally:
        if pool:
            pool.shutdown()


def _new_pool(workers: int) -> ProcessPoolExecutor:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _become_worker)
    pool.submit(os.getpid).result()  # a worker that cannot even start is no task's fault
    return pool


def _unless_killed(future: Future[Result]) -> Result | None:
    try:
        return future.result()
    except BrokenProcessPool:
        return None


def _become_worker() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # read when torch loads
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
