"""Times the product on the whole simulated archive: python -m tests.benchmarks.archive FOLDER

Figures are kept in FOLDER/results.json, and a second run does only the steps that have none.
It needs 15 GB of disk.
"""

import argparse
import datetime as dt
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from core.services.analysis.refresh import refresh
from core.services.imports.importing import import_files
from core.services.upkeep.demo import prepare_demo
from core.simulate import Settings, Timing, simulate_user
from core.simulate.files import write_files
from core.store.database import Store
from core.types import DAY, User, no_progress
from tests.benchmarks import crowd, researching, stopwatch, today
from tests.benchmarks.measuring import browsing, measure_process, measured, wait_for_jobs
from tests.harness import COMMAND, Server

USERS, ACTIVE_USERS, NIGHTS = 9400, 6000, 90
SEED = 7
# The last night is today's, so that its users are current patients.
PAST = Settings(partly_worn_rate=0.45, last_date=dt.date.today() - NIGHTS * DAY)
ACTIVE = replace(PAST, ended_within_days=0)
FIVE_YEARS = [Timing(28, 15)] * 66
SCREENS = {
    "today": "/today",
    "review": "/review?status=todo",
    "contact sheet": "/review/sheet",
    "users": "/users",
    "5-year timeline": f"/users/S{SEED}-00001",
    "cohort": "/cohort",
    "models": "/models",
    "rounds": "/rounds",
    "data": "/data",
    "admin": "/admin",
}


def archive():
    yield simulate_user(
        1, SEED, replace(ACTIVE, thermometer_share=0, partly_worn_rate=0), FIVE_YEARS
    )
    for number in range(2, USERS + 1):
        yield simulate_user(number, SEED, ACTIVE if number <= ACTIVE_USERS else PAST)


def nightly_files(folder):
    """For each night after the archive's last, the files of all active users, from 100 bodies."""
    later = Settings(
        last_date=PAST.last_date + NIGHTS * DAY, ended_within_days=0, thermometer_share=0
    )
    bodies = [simulate_user(number, SEED + 1, later, [Timing(28, 15)] * 6) for number in range(100)]
    for night in range(1, NIGHTS + 1):
        date = PAST.last_date + night * DAY
        days = [
            replace(
                body,
                readings=body.readings.select(
                    body.readings.times.astype("M8[D]") == np.datetime64(date)
                ),
                entries=[entry for entry in body.entries if entry.date == date],
            )
            for body in bodies
        ]
        people = (
            replace(days[n % 100], user=User(f"S{SEED}-{n:05d}"))
            for n in range(1, ACTIVE_USERS + 1)
        )
        yield write_files(people, folder, as_parquet=True)[:2]


def score(page):
    """A small store is scored as soon as the page is opened, and a large one when asked."""
    page.goto("/models")
    page.wait_for_selector("main h1")
    if (button := page.get_by_role("button", name="Score now")).count():
        button.click()
        page.wait_for_selector("[data-job]")
    wait_for_jobs(page)


def review_loop(page):
    stopwatch.open_queue(page)
    return {
        "Enter": stopwatch.approvals(page, 40, 1),
        "Enter 3 a second": stopwatch.approvals(page, 60, 1 / 3),
    }


class Steps:
    """Each public method is one step. They run in this order."""

    def __init__(self, folder, peer):
        self._folder, self._store, self._peer = folder, folder / "store.duckdb", peer

    def importing(self):
        files = write_files(archive(), self._folder / "files", as_parquet=True)
        os.sync()
        result = measure_process(*COMMAND, "import", *files, "--store", self._store)
        shutil.rmtree(self._folder / "files")
        with Store(self._store) as store:
            [(readings,)] = store.read().execute("SELECT count(*) FROM readings").fetchall()
        return result | {
            "readings": readings,
            "bytes a reading": round(self._store.stat().st_size / readings, 2),
        }

    def estimates(self):
        with Store(self._store) as store, measured(result := {}):
            refresh(store, forecasts=False)
            [(result["cycles"],)] = store.read().execute("SELECT count(*) FROM cycles").fetchall()
        return result

    def forecasts(self):
        with Store(self._store) as store, measured(result := {}):
            refresh(store)
        return result | {"store MB": self._store.stat().st_size // 10**6}

    def label_studio(self):
        return self._peer and float(subprocess.check_output(self._peer, shell=True).split()[-1])

    def demo(self):
        (path := self._folder / "demo.duckdb").unlink(missing_ok=True)
        with Store(path) as store:
            prepare_demo(store, no_progress)
        with browsing(path) as page:
            return review_loop(page)

    def reviewing(self):
        server, start = Server(self._store), {}
        with measured(start):
            server.start()
        server.kill()
        with browsing(self._store) as page:
            result = {"server start": start["seconds"], **review_loop(page)}
            return result | {
                "correction": stopwatch.corrections(page, 40),
                "jump": stopwatch.jumps(page, 20),
                **stopwatch.looking(page),
                **stopwatch.explaining(page),
            }

    def screens(self):
        with browsing(self._store) as page:
            with measured(scoring := {}, psutil.Process(page.server.process.pid)):
                score(page)
            moves, loads = stopwatch.moves(page, SCREENS), stopwatch.loads(page, SCREENS)
            return {"scoring": scoring, "moves": moves, "loads": loads}

    def today(self):
        with browsing(today.build(self._folder)) as page:
            paths = {"6,000 patients": "/today"}
            return {"moves": stopwatch.moves(page, paths), "loads": stopwatch.loads(page, paths)}

    def crowd(self):
        with researching.copy_of(self._store) as path:
            return crowd.run(path)

    def exports(self):
        return researching.exports(self._store)

    def publishing(self):
        with researching.copy_of(self._store) as path:
            return researching.publishing(path)

    def cleaning(self):
        with researching.copy_of(self._store) as path:
            return researching.cleaning(path)

    def training(self):
        with researching.copy_of(self._store) as path:
            return measure_process(*COMMAND, "train", "--epochs", 1, "--store", path)

    def nights(self):
        """The first night and the last are timed. Those between are analysed together."""
        result = {}
        with Store(self._store) as store:
            for night, files in enumerate(nightly_files(self._folder / "night"), 1):
                if night == NIGHTS:
                    refresh(store)
                with measured(
                    result.setdefault(f"night {night}", {}) if night in (1, NIGHTS) else {}
                ):
                    import_files(store, files)
                    if night in (1, NIGHTS):
                        refresh(store)
        return result

    def reviewing_after_nights(self):
        with browsing(self._store) as page:
            return review_loop(page)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--peer", help="a command that prints Label Studio's median in milliseconds"
    )
    parser.add_argument(
        "--only", nargs="+", help="run just these steps, whether they have figures or not"
    )
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    steps, kept = Steps(options.folder, options.peer), options.folder / "results.json"
    results = json.loads(kept.read_text()) if kept.exists() else {}
    for name in options.only or [
        name for name in vars(Steps) if name[0] != "_" and name not in results
    ]:
        results[name] = getattr(steps, name)()
        kept.write_text(json.dumps(results, indent=2))
        print(f"{dt.datetime.now():%H:%M} {name}: {results[name]}", flush=True)


if __name__ == "__main__":
    main()
