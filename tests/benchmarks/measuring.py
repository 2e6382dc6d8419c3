"""Time and memory of a piece of work, and a signed-in browser to do it in."""

import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import psutil
from playwright.sync_api import sync_playwright

from tests.harness import ROOT, Server, chromium_path, sign_in


@contextmanager
def measured(result, process=None):
    """Adds the seconds taken, and the peak memory of the process with its workers."""
    process, began, done = process or psutil.Process(), time.perf_counter(), threading.Event()

    def watch():
        while not done.wait(0.2):
            with suppress(psutil.Error):
                held = sum(
                    each.memory_info().rss for each in [process, *process.children(recursive=True)]
                )
                result["MB"] = max(result.get("MB", 0), held // 10**6)

    threading.Thread(target=watch, daemon=True).start()
    yield
    done.set()
    result["seconds"] = round(time.perf_counter() - began, 1)


@contextmanager
def browsing(path):
    with Server(path) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(playwright))
        page = browser.new_page(viewport={"width": 1440, "height": 900}, base_url=server.url)
        page.server = server
        sign_in(page, server)
        wait_for_jobs(page)
        yield page


def wait_for_jobs(page):
    while not all(job["finished"] for job in page.request.get("/jobs").json()):
        time.sleep(0.5)


def measure_process(*command):
    """Runs a program to its end, and discards what it prints."""
    process = psutil.Popen(list(map(str, command)), cwd=ROOT, stdout=subprocess.DEVNULL)
    with measured(result := {}, process):
        assert process.wait() == 0
    return result
