"""Prepares .venv once, then hands over: `python run.py ARGS` is `cyclescope ARGS`, and `test` runs every check."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / "Scripts" / "python.exe" if os.name == "nt" else VENV / "bin" / "python")
INSTALLED = VENV / "installed.txt"

CHECKS = [
    ["-m", "ruff", "check"],
    ["-m", "ruff", "format", "--check"],
    ["-m", "mypy"],
    ["-c", "from importlinter.cli import lint_imports_command; lint_imports_command()"],
]


def requirements(for_tests: bool) -> "list[str]":
    import tomllib  # not in the older Pythons that main turns away

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return project["dependencies"] + (project["optional-dependencies"]["test"] if for_tests else [])


def prepare(wanted: "list[str]") -> None:
    installed = (
        INSTALLED.read_text().splitlines() if INSTALLED.exists() and Path(PYTHON).exists() else []
    )
    if set(wanted) <= set(installed):
        return
    print(
        f"Installing what Cyclescope needs into {VENV}. This happens once and takes a few minutes.",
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
    # Standard output belongs to the command that follows, which may be an export.
    if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(f"{failure}. Fix the cause above and run this again.")


def test(pytest_arguments: "list[str]") -> int:
    commands = [*CHECKS, ["-m", "pytest", *pytest_arguments]]
    statuses = [subprocess.call([PYTHON, *command], cwd=ROOT) for command in commands]
    return 1 if any(statuses) else 0


def hand_over(arguments: "list[str]") -> int:
    # -P keeps a folder named core in the current directory from being taken for ours.
    command = [PYTHON, "-P", "-m", "dashboard.cli", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    if os.name == "nt":  # where exec would return to the prompt at once
        return subprocess.call(command, env=environment)
    return os.execve(PYTHON, command, environment)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Cyclescope needs Python 3.11 or newer.")
    testing = arguments[:1] == ["test"]
    prepare(requirements(testing))
    return test(arguments[1:]) if testing else hand_over(arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
