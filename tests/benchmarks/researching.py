"""The steps of the archive's benchmark that a researcher takes."""

import shutil
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import requests

from core.services.access.accounts import hash_password
from core.services.access.tokens import add_token
from core.services.exports import TABLES
from core.store.accounts import Account, save_account
from core.store.database import Store
from core.types import Role
from tests.benchmarks.clinic import Ledger, Reviewer
from tests.benchmarks.measuring import browsing, measure_process, measured
from tests.harness import COMMAND, PASSWORD, Server, add_accounts

IN_PYTHON = "import sys, cyclescope; getattr(cyclescope.open(sys.argv[1]), sys.argv[2])()"
REVIEWERS, THINKING_SECONDS = 5, 2
PATIENCE_SECONDS = 600


@contextmanager
def copy_of(path):
    """For a step that changes the store."""
    with TemporaryDirectory(dir=path.parent) as folder:
        for file in path.parent.glob(f"{path.name}*"):
            if file.is_file():
                shutil.copy(file, folder)
        yield Path(folder, path.name)


def exports(path):
    """Each table as CSV from the command, as Parquet from the API, and as a DataFrame."""
    result = {table: {} for table in TABLES}
    for table, ways in result.items():
        ways["command"] = measure_process(*COMMAND, "export", table, "--store", path)
        if table != "readings":  # no DataFrame holds them all
            ways["Python"] = measure_process(sys.executable, "-c", IN_PYTHON, path, table)
    with Store(path) as store:
        add_accounts(store)
        token = add_token(store, f"exports-{psutil.Process().pid}", "admin", Role.ADMIN, "test")
    headers = {"Authorization": f"Bearer {token}"}
    with Server(path) as server:
        for table, ways in result.items():
            url = f"{server.url}/api/export/{table}.parquet"
            with measured(ways.setdefault("API", {}), psutil.Process(server.process.pid)):
                answer = requests.get(url, headers=headers, stream=True)
                answer.raise_for_status()
                ways["API"]["file MB"] = sum(map(len, answer.iter_content(2**20))) // 10**6
    return result


def publishing(path):
    report = ["report", "--frozen", "paper", "--out", path.with_name("paper")]
    return {
        "freeze": measure_process(*COMMAND, "freeze", "paper", "--store", path),
        "report": measure_process(*COMMAND, *report, "--store", path),
    }


def cleaning(path):
    """One batch of every kind at 0.9, from its preview on, while five people review."""
    with Store(path) as store:
        for number in range(REVIEWERS):
            hashed = hash_password(PASSWORD)
            save_account(store, Account(f"reviewer-{number}", Role.REVIEWER, password_hash=hashed))
    result, done = {"before": count_cycles(path)}, threading.Event()

    def work(reviewer):
        while not done.wait(THINKING_SECONDS):
            reviewer.work()

    with browsing(path) as page:
        ledger = Ledger(path.parent)
        reviewers = [Reviewer(page.server, number, ledger) for number in range(REVIEWERS)]
        threads = [threading.Thread(target=work, args=[each], daemon=True) for each in reviewers]
        for thread in threads:
            thread.start()
        page.goto("/cohort/clean")
        page.wait_for_selector(".batch-kinds")
        for box in page.locator(".batch-kinds").get_by_role("checkbox").all():
            box.check()
        with measured(result, psutil.Process(page.server.process.pid)):
            page.get_by_role("button", name="Preview").click()
            watch_for(page.get_by_role("button", name="Accept all")).click()
            result["said"] = watch_for(page.get_by_text("suggestions as batch")).text_content()
        done.set()
        for thread in threads:
            thread.join()
    waits = [seconds for each in reviewers for seconds in each.seconds]
    result["decision ms"] = (1000 * np.percentile(waits, [50, 95, 100])).round().tolist()
    return result | {"after": count_cycles(path)}


def watch_for(element):
    """Waits as a person does, who moves the pointer now and then."""
    for step in range(PATIENCE_SECONDS):
        if element.is_visible():
            return element
        element.page.mouse.move(step % 2, 0)
        element.page.wait_for_timeout(1000)
    raise TimeoutError(element)


def count_cycles(path):
    query = """SELECT count(*) AS "all", count_if(suggested != '') AS suggested,
        count_if(unusable = 'in_doubt') AS in_doubt, count_if(unusable IS NULL) AS usable
        FROM cycles"""
    with Store(path) as store:
        return store.read().sql(query).df().iloc[0].astype(int).to_dict()
