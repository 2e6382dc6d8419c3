"""Times /today with 6,000 current patients.

    python -m tests.benchmarks.today FOLDER [--browser]

The demo's 60 users are analysed, and then copied 100 times with all that the page reads: their
entries, goals, states and the dates of their days. It prints milliseconds.
"""

import argparse
import gc
import shutil
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from core.services.analysis.refresh import refresh_states
from core.services.today import today_list
from core.services.upkeep.demo import USERS, prepare_demo
from core.store.database import Store
from core.types import no_progress
from dashboard.web.app import create_site
from tests.benchmarks.stopwatch import spread
from tests.harness import Server, chromium_path, client_for, page_text, sign_in

COPIES, ROUNDS = 100, 20
COPIED = {
    "users": ", user_id || '-' || copy AS user_id",
    "days": ", ''::BLOB AS summary",
    **dict.fromkeys(("user_versions", "entries", "patient_states", "alerts"), ""),
}
CLICK_TO_ROWS = """() => new Promise((resolve) => {
  const began = performance.now();
  cyclescope.go("/today");
  const check = () => document.getElementById("today-rows")
    ? setTimeout(() => resolve(performance.now() - began)) : requestAnimationFrame(check);
  requestAnimationFrame(check);
})"""


def build(folder):
    demo, path = folder / "demo.duckdb", folder / "today.duckdb"
    with Store(demo) as store:
        prepare_demo(store, no_progress)
        refresh_states(store)
    for old in folder.glob("today.duckdb*"):
        if old.is_file():
            old.unlink()
    with Store(shutil.copyfile(demo, path)) as store, store.write() as cursor:
        for table, replaced in COPIED.items():
            cursor.execute(f"""
                INSERT INTO {table} SELECT {table}.* REPLACE (
                    user_key + copy * {USERS} AS user_key {replaced}
                ) FROM {table}, range(1, {COPIES}) AS copies(copy) ORDER BY copy, user_key""")
    return path


def on_the_server(path):
    with Store(path) as store:
        listed = today_list(store)
        assert (listed.current, listed.waiting) == (USERS * COPIES, 0)
        client = client_for(create_site(store), "reviewer")
        gc.freeze()  # as the server does
        cpu, wall = [], []
        for _ in range(ROUNDS):
            began = time.process_time(), time.perf_counter()
            assert "today-rows" in page_text(client, "/today")
            cpu.append((time.process_time() - began[0]) * 1000)
            wall.append((time.perf_counter() - began[1]) * 1000)
        print(f"{len(listed.rows)} rows: server CPU", spread(cpu), "wall", spread(wall))


def in_the_browser(path):
    with Server(path) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(playwright))
        page = browser.new_page(base_url=server.url)
        sign_in(page, server, "reviewer", "/account")
        times = []
        for _ in range(ROUNDS):
            page.wait_for_selector("#landing-path")
            times.append(page.evaluate(CLICK_TO_ROWS))
            page.go_back()
        print("from the click to the painted rows", spread(times))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--browser", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    built = build(arguments.folder)
    on_the_server(built)
    if arguments.browser:
        in_the_browser(built)
