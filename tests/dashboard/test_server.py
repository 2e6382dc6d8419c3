"""The real server: what it reads, where it keeps it, and whom it answers."""

import http.client
import socket
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest
import requests

from core.services.access.tokens import add_token
from core.store.database import Store
from core.types import Refusal, Role
from dashboard.web.address import Address
from dashboard.web.app import create_site
from tests.factories import add_user, menstruation
from tests.harness import Server, add_accounts, cyclescope

ODD_ID = "a/b%2Fc é"
UPLOAD_BYTES = 400 * 2**20
PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("server") / "store.duckdb") as store:
        add_accounts(store)
        add_user(store, ODD_ID, entries=menstruation(1))
        tokens = {role: add_token(store, role, "admin", role, "test") for role in Role}
    with Server(store.path) as server:
        server.files = store.files
        server.bearer = {role: {"Authorization": f"Bearer {tokens[role]}"} for role in Role}
        yield server


def begin_upload(server, path, headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    form = {"Content-Type": "multipart/form-data; boundary=b", "Content-Length": UPLOAD_BYTES}
    connection.request("POST", path, headers=form | headers)
    return connection


@pytest.mark.parametrize(
    ("path", "role", "status"),
    [("/api/import", None, 401), ("/api/import", "viewer", 403), ("/data/upload", None, 401)],
)
def test_an_upload_with_no_right_is_refused_before_its_body(server, path, role, status):
    with begin_upload(server, path, server.bearer.get(role, {})).getresponse() as response:
        assert response.status == status and response.will_close


def test_a_script_that_sends_at_once_still_reads_its_refusal(server):
    response = requests.post(f"{server.url}/api/import", files={"file": bytes(20 * 2**20)})
    assert response.status_code == 401


@pytest.mark.skipif(sys.platform != "linux", reason="A spool has no name, but /proc shows it.")
def test_an_upload_is_spooled_beside_the_store(server):
    def spools():
        links = Path(f"/proc/{server.process.pid}/fd").iterdir()
        return [link for link in links if link.resolve().parent == server.files.temp_dir]

    with closing(begin_upload(server, "/api/import", server.bearer["admin"])) as connection:
        connection.send(PART + bytes(50 * 2**20))  # more than the sockets' buffers hold
        assert spools()


def test_an_id_with_a_slash_and_a_per_cent_sign_arrives_whole(server):
    address = f"{server.url}/api/users/{quote(ODD_ID, safe='')}/forecast"
    assert requests.get(address, headers=server.bearer["viewer"]).json()["user_id"] == ODD_ID


def test_other_machines_are_served_only_through_tls_or_on_insistence(tmp_path):
    path = tmp_path / "store.duckdb"
    refused = cyclescope("serve", "--create", "--host", "0.0.0.0", "--store", path, check=False)
    assert refused.returncode == 1 and "--insecure-http" in refused.stderr and not path.exists()
    with pytest.raises(Refusal, match="unencrypted"):
        Address("clinic.example", 80)
    assert Address("::1", 0).url(80) == "http://[::1]:80" and not Address("::1", 0).exposure(80)

    insisted = Address("0.0.0.0", 0, insecure_http=True)
    assert insisted.url(80) == f"http://{socket.gethostname().lower()}:80"
    assert "0.0.0.0:80 without TLS" in insisted.exposure(80) and insisted.admits("192.0.2.9")
    proxied = Address("0.0.0.0", 0, "https://clinic.example", "192.0.2.1")
    assert proxied.admits("192.0.2.1") and not proxied.admits("192.0.2.9")


@pytest.mark.parametrize(
    ("listens_on", "statuses"), [("0.0.0.0", [200, 200, 400]), ("127.0.0.1", [400, 400, 400])]
)
def test_on_every_interface_it_answers_to_an_address_but_to_no_other_name(
    store, listens_on, statuses
):
    names = Address(listens_on, 0, insecure_http=True).names
    client = create_site(store, names).dash.server.test_client()
    hosts = ["192.0.2.7:8050", "[2001:db8::7]:8050", "192.0.2.7.other.example"]
    assert [client.get("/login", headers={"Host": host}).status_code for host in hosts] == statuses
