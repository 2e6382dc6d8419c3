"""Prepares .venv once, then hands over.

`python run.py ARGS` is `cyclescope ARGS`, and `python run.py test` runs every check.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / ("python.exe" if os.name == "nt" else "python"))
INSTALLED = VENV / "installed.txt"
INTERRUPTED = 130  # the status that shells give a program ended by Ctrl+C

# Each is a program in .venv, and its arguments.
CHECKS = [
    "ruff check",
    "ruff format --check",
    "mypy",
    "lint-imports",
    "oxlint --deny-warnings assets",
    "deno fmt --check --line-width=100 assets --ignore=assets/icon.svg",
    "deno check --config .ci/deno.json assets",
]


def requirements(for_tests: bool) -> "list[str]":
    """Returns the dependencies that pyproject.toml lists."""
    import tomllib  # not in the older Pythons that main turns away

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return project["dependencies"] + (project["optional-dependencies"]["test"] if for_tests else [])


def prepare(wanted: "list[str]") -> None:
    """Makes .venv and installs `wanted` there, unless that has been done."""
    is_made = INSTALLED.exists() and Path(PYTHON).exists()
    installed = INSTALLED.read_text().splitlines() if is_made else []
    if set(wanted) <= set(installed):
        return
    print(
        f"Installing what Cyclescope needs into {VENV}.",
        "This happens once and takes a few minutes.",
        file=sys.stderr,
    )
    if not installed:
        step(
            [sys.executable, "-m", "venv", str(VENV)], "Python could not make a virtual environment"
        )
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *wanted]
    step(install, "pip could not install the dependencies")
    INSTALLED.write_text("\n".join(wanted))


def step(command: "list[str]", failure: str) -> None:
    """Runs one step of the installation, and exits with `failure` if it fails."""
    # Standard output belongs to the command that follows, which may be an export.
    if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(f"{failure}. Fix the cause above and run this again.")


def test(pytest_arguments: "list[str]") -> int:
    """Runs every check and test, and returns 1 if any of them fails."""
    commands = [*map(str.split, CHECKS), ["python", "-m", "pytest", *pytest_arguments]]
    environment = {**os.environ, "DENO_NO_UPDATE_CHECK": "1"}
    statuses = [
        subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT, env=environment)
        for program, *arguments in commands
    ]
    return 1 if any(statuses) else 0


def hand_over(arguments: "list[str]") -> int:
    """Runs `cyclescope` from this folder."""
    # -P keeps a folder named core in the current directory from being taken for ours.
    command = [PYTHON, "-P", "-m", "dashboard.cli", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    if os.name == "nt":  # where exec would return to the prompt at once
        return subprocess.call(command, env=environment)
    return os.execve(PYTHON, command, environment)


def main(arguments: "list[str]") -> int:
    """Runs the tests or a command, and returns its exit status."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Cyclescope needs Python 3.11 or newer.")
    testing = arguments[:1] == ["test"]
    prepare(requirements(testing))
    return test(arguments[1:]) if testing else hand_over(arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
