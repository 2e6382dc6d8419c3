"""The first start. No test here runs pip, or reaches past this machine."""

import shutil
import socket
import subprocess
import sys
import sysconfig
import threading
import venv
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

import run
from tests.harness import ROOT, free_port

WANTED = ["numpy", "torch==2.13.0"]


class Pip:
    """Stands in for every command, and knows where the CPU build is to be had."""

    def __init__(self):
        self.installs, self.has_cpu_build, self.has_wheels = [], set(), True

    def __call__(self, command, **streams):
        assert streams["stdout"] is sys.stderr and "--quiet" not in command
        if "pip" not in command:
            return 0
        if "torch==2.13.0+cpu" not in command:
            self.installs.append("all")
            return not self.has_wheels
        source = "makers" if "--index-url" in command else "mirror"
        self.installs.append(source)
        return source not in self.has_cpu_build


@pytest.fixture
def pip(tmp_path, monkeypatch):
    (tmp_path / "python").touch()
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "PYTHON", str(tmp_path / "python"))
    monkeypatch.setattr(run, "INSTALLED", tmp_path / "installed.txt")
    monkeypatch.setattr(run.platform, "system", lambda: "Linux")
    monkeypatch.setattr(run.subprocess, "call", Pip())
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv(run.CPU_INDEX_VARIABLE, "")
    return run.subprocess.call


@pytest.fixture
def index(pip, tmp_path, monkeypatch):
    (tmp_path / "torch").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(run.CPU_INDEX_VARIABLE, f"http://127.0.0.1:{server.server_port}/")
        yield
        server.shutdown()


@pytest.mark.parametrize(
    ("has_cpu_build", "installs"),
    [
        ({"mirror", "makers"}, ["mirror", "all"]),
        ({"makers"}, ["mirror", "makers", "all"]),
        (set(), ["mirror", "makers", "all"]),
    ],
)
def test_the_cpu_build_is_preferred(pip, index, capsys, has_cpu_build, installs):
    pip.has_cpu_build = has_cpu_build
    run.prepare(WANTED)
    assert pip.installs == installs
    assert ("several GB" in capsys.readouterr().err) == (not has_cpu_build)
    run.prepare(WANTED)
    run.prepare([*WANTED, "pytest"])
    assert pip.installs == [*installs, "all"]


@pytest.mark.parametrize("kind", ["silent", "refusing", "switched off"])
def test_a_mirror_is_enough(pip, monkeypatch, kind):
    monkeypatch.setattr(run, "PROBE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1] if kind == "silent" else free_port()
        if kind != "switched off":
            monkeypatch.setenv(run.CPU_INDEX_VARIABLE, f"http://127.0.0.1:{port}")
        run.prepare(WANTED)
    assert pip.installs == ["mirror", "all"]


@pytest.mark.parametrize(
    ("machine", "release", "newest_python", "named"),
    [
        ("x86_64", "14.1", (3, 99), "Intel"),
        ("arm64", "13.6", (3, 99), "macOS 13.6"),
        ("arm64", "15.0", (3, 10), "Python 3"),
    ],
)
def test_a_machine_with_no_wheel_is_told_before_any_work(
    pip, monkeypatch, machine, release, newest_python, named
):
    monkeypatch.setattr(run, "NEWEST_PYTHON", newest_python)
    monkeypatch.setattr(run.platform, "system", lambda: "Darwin")
    monkeypatch.setattr(run.platform, "machine", lambda: machine)
    monkeypatch.setattr(run.platform, "mac_ver", lambda: (release,))
    with pytest.raises(SystemExit, match=f"no build for .*{named}"):
        run.prepare(WANTED)
    assert not pip.installs


def test_a_failed_install_names_the_machine_and_is_tried_again(pip):
    pip.has_wheels = False
    for _ in range(2):
        with pytest.raises(SystemExit, match=r"no wheel for Python 3\S+ on Linux"):
            run.prepare(WANTED)
    assert pip.installs.count("all") == 2


def test_a_clone_hands_over_and_imports_from_any_folder(tmp_path):
    clone, elsewhere = tmp_path / "a clone", tmp_path / "elsewhere"
    for package in "core", "dashboard":
        shutil.copytree(ROOT / package, clone / package)
    for name in "run.py", "pyproject.toml":
        shutil.copy(ROOT / name, clone)
    # An environment with no pip, which borrows the dependencies.
    venv.create(clone / ".venv", symlinks=True)
    paths = sysconfig.get_paths("venv", {"base": clone / ".venv"})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (clone / ".venv" / "installed.txt").write_text("\n".join(run.requirements(False)))
    (elsewhere / "core").mkdir(parents=True)
    (elsewhere / "core" / "__init__.py").write_text("raise ImportError")

    command = [sys.executable, clone / "run.py", "account", "list", "--store", "missing.duckdb"]
    result = subprocess.run(command, cwd=elsewhere, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "There is no store at missing.duckdb" in result.stderr

    script = "import cyclescope, core; print(core.__file__)"
    command = [Path(paths["scripts"], "python"), "-c", script]
    assert str(clone) in subprocess.check_output(command, cwd=tmp_path, text=True)
