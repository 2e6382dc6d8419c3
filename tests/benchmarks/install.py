"""Installs Cyclescope outside the checkout and runs its demo, Python API and notebook.

python -m tests.benchmarks.install [--git | --editable] [--fresh]
"""

import argparse
import json
import os
import re
import subprocess
import sysconfig
import tempfile
import venv
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.harness import ROOT, Server, chromium_path

# The installed Python runs these, in a folder of its own.
THROUGH_THE_SERVER = """
import importlib.resources, os, sys, cyclescope
assert (importlib.resources.files("cyclescope") / "py.typed").is_file()
try:
    cyclescope.open("demo.duckdb")
    sys.exit("A store that a server holds was opened.")
except cyclescope.Refusal as refusal:
    assert sys.argv[1] in str(refusal)
with cyclescope.open(sys.argv[1], token=os.environ["TOKEN"]) as study:
    cycle = study.cycles(usable=True).iloc[0]
    assert cycle.user_id in study.plot_cycle(cycle.user_id, cycle.cycle_start).layout.title.text
"""
AFTER_THE_NOTEBOOK = """
by_model = brier.set_index("model").value
assert 0 < by_model["combined"] < by_model["usual-day"] < 1 and figure.data
"""


def install(folder, from_git, editable, fresh):
    """Returns the installed command. Unless `fresh`, it borrows the dependencies, to save time."""
    venv.create(folder / "env", with_pip=True)
    paths = sysconfig.get_paths("venv", {"base": folder / "env", "platbase": folder / "env"})
    pip = [Path(paths["scripts"], "pip"), "--quiet", "--disable-pip-version-check"]
    if not fresh:
        Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    if from_git:
        source = [f"git+{ROOT.as_uri()}"]
    elif editable:
        source = ["--editable", ROOT]
    else:
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        source = list(folder.glob("*.whl"))
    subprocess.run([*pip, "install", *source], check=True)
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
            token = make_export_token(page, server)
        script = [command.with_name("python"), "-c", THROUGH_THE_SERVER, server.url]
        subprocess.run(script, cwd=folder, env=os.environ | {"TOKEN": token}, check=True)
        assert "Traceback" not in server.log.read_text() and "failed" not in server.log.read_text()
    export = [command, "export", "forecasts", "--store", server.path]
    assert b",conv-transformer," in subprocess.check_output(export, cwd=folder), (
        "The networks forecast nothing."
    )


def make_export_token(page, server):
    page.goto(f"{server.url}/admin/tokens")
    page.locator("#token-name").fill("notebook")
    page.locator("#token-role").click()
    page.get_by_role("option", name="Export").click()
    page.get_by_role("button", name="Make token").click()
    return page.locator("#token-secret pre").inner_text()


def check_notebook(command, folder):
    """Runs its cells, which are plain Python, in order."""
    cells = json.loads((ROOT / "docs" / "example.ipynb").read_text(encoding="utf-8"))["cells"]
    assert not any(cell.get("outputs") for cell in cells), "Clear the notebook's outputs."
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    script = "\n".join([*code, AFTER_THE_NOTEBOOK])
    subprocess.run([command.with_name("python"), "-c", script], cwd=folder, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--git", action="store_true", help="from the last commit's git URL, in place of a wheel"
    )
    parser.add_argument("--editable", action="store_true", help="in place of a wheel")
    parser.add_argument("--fresh", action="store_true", help="install the dependencies too")
    options = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as scratch:
        command = install(Path(scratch), options.git, options.editable, options.fresh)
        check_demo(command, Path(scratch))
        check_notebook(command, Path(scratch))
    print("Installed outside the checkout, Cyclescope runs the demo, the Python API and notebook.")


if __name__ == "__main__":
    main()
