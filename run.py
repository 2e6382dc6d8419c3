"""Prepares .venv once, then hands over.

`python run.py ARGS` is `cyclescope ARGS`, and `python run.py test` runs every check.
"""

import os
import platform
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / ("python.exe" if os.name == "nt" else "python"))
INSTALLED = VENV / "installed.txt"
INTERRUPTED = 130  # the status that shells give a program ended by Ctrl+C

# Wheels only: a missing one is then told at once, and not after minutes of compiling.
INSTALL = ["-m", "pip", "install", "--disable-pip-version-check", "--only-binary=:all:"]
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
CPU_INDEX_VARIABLE = "CYCLESCOPE_TORCH_INDEX"  # names another, or none if it is empty
PROBE_SECONDS = 3
IMPATIENT = ["--retries=1", "--timeout=20"]  # in seconds of silence

# What the pinned PyTorch has wheels for.
NEWEST_PYTHON = (3, 14)
OLDEST_MACOS = 14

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
# A file's tests share its servers, so they stay in one process.
PYTEST = "python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile"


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
    if reason := why_no_wheel():
        sys.exit(f"PyTorch, which Cyclescope needs, has no build for {reason}")
    say(f"Installing what Cyclescope needs into {VENV}.")
    say("This happens once and takes a few minutes.")
    if not installed:
        venv = [sys.executable, "-m", "venv", str(VENV)]
        step(venv, "Python could not make a virtual environment")
    [torch] = [each for each in wanted if each.startswith("torch==")]
    # Elsewhere than on Linux, the usual build is the CPU build.
    if torch not in installed and platform.system() == "Linux" and not install_cpu_build(torch):
        say("No CPU build of PyTorch can be reached. The usual one is several GB larger.")
    others = [each for each in wanted if each != torch]
    failure = (
        "pip could not install the dependencies. If it found no matching distribution, its index "
        f"is out of reach, or has no wheel for Python {platform.python_version()} on "
        f"{platform.system()} {platform.machine()}"
    )
    step([PYTHON, *INSTALL, torch, *others], failure)  # the likeliest to be missing comes first
    INSTALLED.write_text("\n".join(wanted))


def why_no_wheel() -> str:
    """Names what is known to have no PyTorch here, and the way out. It is empty if all is well."""
    if sys.version_info[:2] > NEWEST_PYTHON:
        newest = ".".join(map(str, NEWEST_PYTHON))
        return f"Python {platform.python_version()}. Run this with Python 3.11 to {newest}."
    if sys.maxsize < 2**32:
        return "a 32-bit Python. Run this with a 64-bit one."
    if platform.system() != "Darwin":
        return ""
    if platform.machine() != "arm64":
        return "an Intel Mac or an Intel Python. Use Apple silicon with its own Python, or Linux."
    release = platform.mac_ver()[0]
    if int(release.split(".")[0]) < OLDEST_MACOS:
        return f"macOS {release}. It needs macOS {OLDEST_MACOS} or newer."
    return ""


def install_cpu_build(torch: str) -> bool:
    """Installs PyTorch without GPU libraries, from pip's own sources or else from its makers."""
    say("Looking for PyTorch's CPU build.")
    install = [PYTHON, *INSTALL, *IMPATIENT, "--no-deps", f"{torch}+cpu"]
    if succeeds(install, may_be_missing=True):
        return True
    index = os.environ.get(CPU_INDEX_VARIABLE, CPU_INDEX).rstrip("/")
    if not (index and is_reachable(f"{index}/torch/")):
        return False
    return succeeds([*install, "--index-url", index])


def is_reachable(url: str) -> bool:
    """Whether an address answers within PROBE_SECONDS."""
    from urllib.request import urlopen  # slow to load, and needed once

    answered = threading.Event()

    def ask() -> None:
        with suppress(Exception), urlopen(url, timeout=PROBE_SECONDS):
            answered.set()

    # In a thread, since the look-up of a name heeds no timeout.
    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(PROBE_SECONDS)
    return answered.is_set()


def make_importable() -> None:
    """Lets .venv's Python `import cyclescope` from any folder, as an editable install would."""
    for folder in *VENV.glob("lib/python*/site-packages"), *VENV.glob("Lib/site-packages"):
        sources = ROOT, ROOT / "dashboard" / "python"
        text = "".join(f"{os.path.relpath(source, folder)}\n" for source in sources)
        paths = folder / "cyclescope.pth"
        if not (paths.exists() and paths.read_text() == text):
            paths.write_text(text)


def say(message: str) -> None:
    """Writes to standard error. Standard output belongs to the command, which may be an export."""
    print(message, file=sys.stderr, flush=True)


def succeeds(command: "list[str]", may_be_missing: bool = False) -> bool:
    """Runs a command with its progress on standard error, and hides errors that are expected."""
    errors = subprocess.DEVNULL if may_be_missing else None
    return not subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, stderr=errors)


def step(command: "list[str]", failure: str) -> None:
    """Runs one step of the installation, and exits with `failure` if it fails."""
    if not succeeds(command):
        sys.exit(f"{failure}. Fix the cause above and run this again.")


def test(pytest_arguments: "list[str]") -> int:
    """Runs every check and test, and returns 1 if any of them fails."""
    commands = [*map(str.split, CHECKS), [*PYTEST.split(), *pytest_arguments]]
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
    make_importable()
    return test(arguments[1:]) if testing else hand_over(arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
