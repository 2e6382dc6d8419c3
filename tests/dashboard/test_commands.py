"""Commands as an operator meets them, each in a process of its own."""

import os
import re
import shlex
import signal
import subprocess
import sys
import time

import pytest
import requests

from core.store.database import Store
from core.store.erasure import user_keys
from tests.factories import add_user
from tests.harness import COMMAND, PASSWORD, ROOT, Server, cyclescope


def test_from_the_first_account_to_a_restored_backup(tmp_path):
    path, backup = tmp_path / "clinic" / "store.duckdb", tmp_path / "backup.duckdb"
    assert (
        "no store at" in cyclescope("backup", "--out", backup, "--store", path, check=False).stderr
    )
    cyclescope(
        "account",
        "add",
        "ada",
        "--role",
        "admin",
        "--password-stdin",
        "--store",
        path,
        stdin=PASSWORD + "\n",
    )
    with Store(path) as store:
        add_user(store, "U-0412")
    cyclescope("backup", "--out", backup, "--store", path)

    assert "--yes" in cyclescope("erase", "U-0412", "--store", path, check=False).stderr
    assert str(backup) in cyclescope("erase", "U-0412", "--yes", "--store", path).stderr
    assert (
        "cannot know"
        in cyclescope("restore", backup, "--store", tmp_path / "restored.duckdb").stderr
    )
    assert (
        cyclescope("account", "list", "--store", tmp_path / "restored.duckdb").stdout
        == "ada\tadmin\tactive\n"
    )
    path.write_bytes(b"")
    refused = cyclescope("account", "list", "--store", path, check=False)
    way_out = shlex.split(refused.stderr.splitlines()[-1].replace("BACKUP", f'"{backup}"'))
    assert "Erased one user" in cyclescope(*way_out[1:]).stderr
    with Store(path) as store:
        assert user_keys(store) == {}
    if os.name == "posix":
        assert {each.stat().st_mode & 0o077 for each in tmp_path.rglob("*")} == {0}


def test_a_held_store_names_the_server_and_what_to_do_instead(tmp_path):
    path = tmp_path / "store.duckdb"
    assert "--create" in cyclescope("serve", "--store", path, check=False).stderr
    with Server(path, "--create", accounts=False) as server:
        assert "account add NAME --role admin" in server.log.read_text()
        assert "no account yet" in requests.get(server.url).text
        refused = cyclescope(
            "backup", "--out", tmp_path / "backup", "--store", server.path, check=False
        )
        assert refused.returncode == 1 and f"{server.url}/api/backup" in refused.stderr
        server.process.terminate()
        assert server.process.wait(60) == 0 and not (tmp_path / "store.duckdb.tmp").exists()
        assert "Traceback" not in server.log.read_text()


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGKILL"])
def test_a_backup_that_is_stopped_leaves_no_copy_behind(store, tmp_path, stop):
    with store.write() as cursor:
        cursor.execute("CREATE TABLE slow AS SELECT i // 9 AS n FROM range(20000000) AS t(i)")
    store.close()
    (tmp_path / "out").mkdir()
    command = [*COMMAND, "backup", "--out", tmp_path / "out" / "backup", "--store", store.path]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        assert "Copying" in process.stderr.readline()
        time.sleep(0.1)  # into the long table
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0 and not list((tmp_path / "out").iterdir())
    Store(store.path).close()
    assert not list(tmp_path.rglob("draft*"))


def test_the_demo_never_enters_a_real_store(store):
    add_user(store, "real")
    store.close()
    assert "not a demo store" in cyclescope("demo", "--store", store.path, check=False).stderr


def test_the_demo_builds_and_has_no_default_password(tmp_path):
    command = [sys.executable, "-m", "dashboard.cli", "demo"]
    with Server(tmp_path / "demo.duckdb", command=command, accounts=False) as server:
        first = re.search(r"password (\S+)", server.log.read_text())[1]
        server.restart()
        second = re.search(r"password (\S+)", server.log.read_text())[1]
        assert "Simulating" not in server.log.read_text()
        old, new = (
            requests.Session().post(
                f"{server.url}/login", {"username": "demo", "password": password}
            )
            for password in (first, second)
        )
    assert old.status_code == 401
    assert "every user here is simulated" in new.text and new.url == f"{server.url}/review"
