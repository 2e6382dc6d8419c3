"""Kills the server at random moments in decisions, imports and migrations:

python -m tests.benchmarks.kills [COUNT]
"""

import random
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import requests

from core.store import migrations
from core.store.files import StoreFiles
from tests.benchmarks.clinic import Ledger, Reviewer
from tests.harness import Server

REVIEWERS = 3
MIGRATE_EVERY = 4


def later_release(steps):
    """The migrations of a release `steps` formats ahead. Each alters a copy of the readings."""
    script = """
        CREATE OR REPLACE TABLE later AS FROM readings LIMIT 2000000;
        ALTER TABLE later ADD doubled INTEGER;
        UPDATE later SET doubled = 2 * centi
    """
    return [*migrations.MIGRATIONS, *[script] * steps]


def server_of(path, scripts):
    later = scripts[len(migrations.MIGRATIONS) :]
    program = (
        "import core.store.migrations as m, dashboard.cli as c; "
        f"m.MIGRATIONS += {later!r}; c.main()"
    )
    return Server(path, command=[sys.executable, "-c", program, "serve"], accounts=False)


def until_killed(step):
    with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
        while True:
            step()


def kill_at_work(server, ledger, seconds):
    with ThreadPoolExecutor(REVIEWERS + 1) as pool, server:
        steps = [Reviewer(server, number, ledger).work for number in range(REVIEWERS)]
        steps.append(lambda: ledger.sync(server, 2, ledger.folder / "sync"))
        working = [pool.submit(until_killed, step) for step in steps]
        while not ledger.saved and not working[0].done():
            time.sleep(0.01)
        time.sleep(seconds)
    for each in working:
        each.result()
    assert "failed" not in server.log.read_text(), server.log.read_text()


def kill_in_migration(server, seconds):
    """Whether the migration was still unfinished."""
    draft = StoreFiles(server.path).temp_dir / "draft.duckdb"
    draft.unlink(missing_ok=True)
    server.spawn()
    while not draft.exists() and not server.log.read_text():
        time.sleep(0.002)
    time.sleep(seconds)
    server.kill()
    assert "Traceback" not in server.log.read_text(), server.log.read_text()
    return draft.exists()


def check_a_copy(path, ledger, scripts):
    """Checks a copy, so that the next server finds the store as the kill left it."""
    with tempfile.TemporaryDirectory() as scratch, patch.object(migrations, "MIGRATIONS", scripts):
        StoreFiles(path).transfer(Path(scratch, path.name), shutil.copyfile)
        ledger.check(Path(scratch, path.name))


def run(folder, kills, users=40):
    ledger, chance, steps, cut_short = Ledger(folder), random.Random(0), 0, 0
    path = ledger.open_clinic(users, REVIEWERS)
    for kill in range(kills):
        if kill % MIGRATE_EVERY == 1:
            steps += 1
            cut_short += kill_in_migration(
                server_of(path, later_release(steps)), chance.uniform(0, 0.5)
            )
            shutil.rmtree(StoreFiles(path).backups, ignore_errors=True)
        else:
            kill_at_work(server_of(path, later_release(steps)), ledger, chance.uniform(0.2, 2))
        check_a_copy(path, ledger, later_release(steps))
    unanswered = len(ledger.sent_imports) - 1 - len(ledger.saved_imports)
    return (
        f"{kills} kills, {steps} of them after a migration began ({cut_short} before it ended).\n"
        f"All {len(ledger.saved):,} acknowledged decisions and {len(ledger.saved_imports)} "
        f"acknowledged imports were there; {unanswered} unanswered imports were whole or absent."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(run(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 100))
