"""Twenty reviewers at once: one in a browser, and 19 scripts that send what a browser sends."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil

from core.store.database import Store
from tests.benchmarks import stopwatch
from tests.benchmarks.clinic import Ledger, Reviewer
from tests.benchmarks.measuring import browsing, measured

SCRIPTS = 19
THINKING_SECONDS = (1, 3)
IMPORT_USERS = 50
ROUNDS = 40  # of the reviewer in the browser, in each half of the trial


def edit_one_cycle(first, second):
    """Both look at one cycle and then decide at the same moment."""
    second.look("here", first.view["query"])
    first.look("here", first.view["query"])
    with ThreadPoolExecutor() as pool:
        saved = pool.map(lambda who: who.decide(action="flag", subject="excluded"), (first, second))
    assert sorted(saved) == [False, True], "Of two who edit one cycle, exactly one is saved"
    assert first.view["conflict"] or second.view["conflict"], "The second was not told"
    first.look("next", first.view["query"])


@contextmanager
def repeating(*jobs):
    """Runs each job over and over in a thread. A job is a pause in seconds, and a step."""
    done = threading.Event()

    def repeat(pause, step):
        while not done.wait(pause()):
            step()

    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(repeat, *job) for job in jobs]
        try:
            yield
        finally:
            done.set()
        for each in running:
            each.result()


def review_together(page, reviewers, *other_jobs):
    """Times the scripts' decisions until their answers, and the browser's until the paint."""
    for who in reviewers:
        who.seconds.clear()
    jobs = [(lambda who=who: who.random.uniform(*THINKING_SECONDS), who.work) for who in reviewers]
    with repeating(*jobs, *other_jobs):
        painted = stopwatch.approvals(page, ROUNDS, every_seconds=2)
    answered = [seconds * 1000 for who in reviewers for seconds in who.seconds]
    return {"answered": stopwatch.spread(answered), "painted": painted}


def run(path):
    """Reviews without imports and then with them, and checks that nothing was lost or doubled."""
    ledger, result = Ledger(path.parent), {}
    with Store(path) as store:
        ledger.enrol(store, SCRIPTS)
    ledger.new_people(IMPORT_USERS)  # simulated now, and not while the clock runs
    os.sync()  # or decisions would wait for a fresh copy of the store to reach the disk
    with browsing(path) as page:
        server = page.server
        reviewers = [Reviewer(server, number, ledger) for number in range(SCRIPTS)]
        for _ in range(10):
            edit_one_cycle(*reviewers[:2])
        stopwatch.open_queue(page)
        importing = (lambda: 0, lambda: ledger.sync(server, IMPORT_USERS, ledger.folder / "sync"))
        with measured(result, psutil.Process(server.process.pid)):
            result["among 20"] = review_together(page, reviewers)
            result["while imports run"] = review_together(page, reviewers, importing)
    assert "failed" not in server.log.read_text(), server.log.read_text()
    ledger.check(path)
    readings = sum(rows for sent in ledger.saved_imports for rows, _ in sent.values())
    imports = len(ledger.saved_imports)
    return result | {"decisions": len(ledger.saved), "imports": imports, "readings": readings}
