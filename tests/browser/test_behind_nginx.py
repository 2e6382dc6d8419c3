"""The recipe in docs/clinic.md and the examples in docs/api.md, run as they are written."""

import json
import os
import re
import shutil
import socket
import subprocess
import time

import pyarrow.parquet
import pytest
from playwright.sync_api import expect

from core.services.access.tokens import add_token
from core.store.database import Store
from core.store.erasure import user_keys
from core.types import Role
from tests.factories import FIRST, ring
from tests.harness import PASSWORD, ROOT, add_accounts, free_port

FRAME = """daemon off; master_process off; pid nginx.pid; events {}
http {
    client_body_temp_path tmp; proxy_temp_path tmp;
    fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    access_log off;
    %s
}"""
CERTIFICATE = """openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost
    -keyout cyclescope.key -out cyclescope.crt"""


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL
    )


@pytest.fixture(scope="module")
def clinic(serve, tmp_path_factory):
    if not (os.environ.get("CI") or all(map(shutil.which, ("nginx", "openssl", "curl")))):
        pytest.skip("Needs nginx, openssl and curl on PATH.")
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    with Store(folder / "store.duckdb") as store:
        add_accounts(store)
        token = add_token(store, "sync", "admin", Role.ADMIN, "test")
    server = serve(store.path, "--public-url", f"https://localhost:{port}")
    [recipe] = blocks("clinic.md", "nginx")
    for written, here in {
        "443": f"127.0.0.1:{port}",
        "8050": str(server.port),
        "/etc/ssl": str(folder),
    }.items():
        recipe = re.sub(rf"(?<=[ :]){written}\b", here, recipe)
    (folder / "nginx.conf").write_text(FRAME % recipe)
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            wait_for(port, nginx)
            yield (
                folder,
                {
                    "URL": f"https://localhost:{port}",
                    "TOKEN": token,
                    "CURL_CA_BUNDLE": "cyclescope.crt",
                },
            )
        finally:
            nginx.terminate()


def wait_for(port, process):
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    pytest.fail("nginx did not start")


def shell(clinic, script, **changes):
    folder, variables = clinic
    environment = os.environ | variables | changes
    return subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )


def write_tables(folder):
    readings = ring([28] * 6)  # more than nginx lets through by default
    lines = (
        f"U-0412,{time},{centi / 100}\n"
        for time, centi in zip(readings.times, readings.centi, strict=True)
    )
    (folder / "readings.csv").write_text(
        "user_id,timestamp,temperature\n" + "".join(lines) + "U-0412,soon,37\n"
    )
    (folder / "entries.csv").write_text(f"user_id,date,kind\nU-0412,{FIRST},menstruation\n")
    return len(readings)


def test_the_api_examples_work(clinic):
    folder, examples = clinic[0], blocks("api.md", "sh")
    readings = write_tables(folder)
    assert "401" in shell(clinic, examples[0], TOKEN="cyc_made-up").stderr

    results = [shell(clinic, example) for example in examples]
    assert [result.returncode for result in results] == [0] * 4, results
    report = json.loads(results[0].stdout)
    assert (report["counts"]["readings"]["new"], report["problems"][0]["line"]) == (
        readings,
        readings + 2,
    )
    assert f"U-0412,{FIRST}" in (folder / "cycles.csv").read_text()
    assert pyarrow.parquet.read_metadata(folder / "readings.parquet").num_rows == readings
    with Store(folder / "backup.duckdb") as backup:
        assert list(user_keys(backup)) == ["U-0412"]
    assert not list((folder / "store.duckdb.tmp").rglob("backup.duckdb"))
    forecast = json.loads((folder / "forecast.json").read_text())
    assert forecast["cannot_tell"] and forecast["fertile_avoid"] and forecast["p_fertile"] is None
    assert all(
        f"`{field}`" in (ROOT / "docs" / "api.md").read_text()
        for field in {*forecast, *report} - {"user_id"}
    )

    (folder / "readings.csv").write_text("no table")
    assert "readings.csv" in json.loads(shell(clinic, examples[0]).stdout)["error"]


def test_a_browser_signs_in_and_works_over_tls(clinic, browser):
    folder, variables = clinic
    write_tables(folder)
    with browser.new_context(base_url=variables["URL"], ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto("/admin/backups")
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Back up now").click()
        expect(page.get_by_role("link", name="Download")).to_be_visible()
        assert [cookie["secure"] for cookie in context.cookies()] == [True]
        file = {
            "name": "readings.csv",
            "mimeType": "text/csv",
            "buffer": (folder / "readings.csv").read_bytes(),
        }
        assert page.request.post("/data/upload", multipart={"file": file}).ok


def test_a_guesser_is_known_by_his_real_address(clinic):
    guess = (
        'curl -s -o /dev/null -w "%{http_code} " -d username=viewer -d password=wrong "$URL/login"'
    )
    forged = [f'{guess} -H "X-Forwarded-For: 192.0.2.{number}"' for number in range(6)]
    assert shell(
        clinic, "\n".join([*forged, f"{guess} -4 --interface 127.0.0.2"])
    ).stdout.split() == [
        *["401"] * 5,
        "429",
        "401",
    ]
