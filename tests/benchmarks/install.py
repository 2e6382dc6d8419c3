"""Installs Cyclescope outside the checkout and runs its demo.

python -m tests.benchmarks.install [--git] [--fresh]
"""

import argparse
import os
import re
import subprocess
import sysconfig
import tempfile
import venv
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.harness import ROOT, Server, chromium_path


def install(folder, from_git, fresh):
    """Returns the installed command. Unless `fresh`, it borrows the dependencies, to save time."""
    venv.create(folder / "env", with_pip=True)
    paths = sysconfig.get_paths("venv", {"base": folder / "env", "platbase": folder / "env"})
    pip = [Path(paths["scripts"], "pip"), "--quiet", "--disable-pip-version-check"]
    if not fresh:
        Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    if not from_git:
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    source = f"git+{ROOT.as_uri()}" if from_git else next(folder.glob("*.whl"))
    subprocess.run([*pip, "install", source], check=True)
    return Path(paths["scripts"], "cyclescope")


def check_demo(command, folder):
    with Server(
        folder / "demo.duckdb", command=[command, "demo"], accounts=False, cwd=folder
    ) as server:
        password = re.search(r"password (\S+)", server.log.read_text())[1]
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium_path(playwright)).new_page()
            page.request.post(
                f"{server.url}/login", form={"username": "demo", "password": password}
            )
            page.goto(server.url)
            page.locator("#cycle-chart .main-svg").first.wait_for()
            for asset in (ROOT / "assets").rglob("*.*"):
                assert page.request.get(f"{server.url}/{asset.relative_to(ROOT)}").ok, asset.name
            for screen in ("Users", "Cohort", "Models", "Data", "Admin"):
                page.locator(".topbar").get_by_role("link", name=screen, exact=True).click()
                page.locator("#page:not([aria-busy]) .page").wait_for()
        assert "Traceback" not in server.log.read_text() and "failed" not in server.log.read_text()
    export = [command, "export", "forecasts", "--store", server.path]
    assert b",conv-transformer," in subprocess.check_output(export, cwd=folder), (
        "The networks forecast nothing."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--git", action="store_true", help="from the last commit's git URL, in place of a wheel"
    )
    parser.add_argument("--fresh", action="store_true", help="install the dependencies too")
    options = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as scratch:
        check_demo(install(Path(scratch), options.git, options.fresh), Path(scratch))
    print("Installed outside the checkout, Cyclescope runs the demo with its assets and weights.")


if __name__ == "__main__":
    main()
