"""Pure, heavy work in other processes, where it holds neither the store nor Python's lock."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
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
) -> Iterator[Result]:
    """Maps `count` tasks in order. They are drawn as workers need them, to spare memory."""
    if count <= FEW_TASKS or not _may_spawn.get():
        yield from map(function, tasks)
        return
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    running: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _become_worker) as pool:
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) > workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)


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
