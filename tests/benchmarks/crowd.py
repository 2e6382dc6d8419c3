"""Twenty reviewers at once while imports run: python -m tests.benchmarks.crowd [SECONDS]"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from tests.benchmarks.clinic import Ledger, Reviewer
from tests.harness import Server

REVIEWERS = 20
THINKING_SECONDS = (1, 3)
FIRST_USERS, IMPORT_USERS = 400, 50


def edit_one_cycle(first, second):
    """Both look at one cycle and then decide at the same moment."""
    second.look("here", first.view["query"])
    first.look("here", first.view["query"])
    with ThreadPoolExecutor() as pool:
        saved = pool.map(lambda who: who.decide(action="flag", subject="excluded"), (first, second))
    assert sorted(saved) == [False, True], "Of two who edit one cycle, exactly one is saved"
    assert first.view["conflict"] or second.view["conflict"], "The second was not told"
    first.look("next", first.view["query"])


def review(reviewer, until):
    while time.monotonic() < until:
        time.sleep(reviewer.random.uniform(*THINKING_SECONDS))
        reviewer.work()


def keep_importing(server, ledger, until):
    peak_bytes = 0
    while time.monotonic() < until:
        ledger.sync(server, IMPORT_USERS, ledger.folder / "sync")
        peak_bytes = max(peak_bytes, psutil.Process(server.process.pid).memory_info().rss)
    return peak_bytes


def run(folder, seconds):
    ledger = Ledger(folder)
    with (
        Server(ledger.open_clinic(FIRST_USERS, REVIEWERS)) as server,
        ThreadPoolExecutor(REVIEWERS + 1) as pool,
    ):
        reviewers = [Reviewer(server, number, ledger) for number in range(REVIEWERS)]
        for _ in range(20):
            edit_one_cycle(*reviewers[:2])
        until = time.monotonic() + seconds
        importing = pool.submit(keep_importing, server, ledger, until)
        list(pool.map(review, reviewers, [until] * REVIEWERS))
        peak_bytes = importing.result()
    assert "failed" not in server.log.read_text(), server.log.read_text()
    ledger.check(server.path)
    median, slow, slowest = (
        np.percentile([each for who in reviewers for each in who.seconds], [50, 95, 100]) * 1000
    )
    readings = sum(rows for sent in ledger.saved_imports for rows, _ in sent.values())
    return (
        f"{len(ledger.saved):,} decisions beside {len(ledger.saved_imports)} imports "
        f"({readings:,} readings).\n"
        "No error, and none lost or doubled.\n"
        f"Answered in {median:.0f} ms (median), {slow:.0f} ms (95%), {slowest:.0f} ms (slowest).\n"
        f"The server held at most {peak_bytes / 1e6:.0f} MB after an import."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(run(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 300))
