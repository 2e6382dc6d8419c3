"""The product as its users meet it: commands in their own process, a real server and browser."""

import json
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from werkzeug.serving import make_server

from core.services.access.accounts import hash_password
from core.store.accounts import Account, find_account, save_account
from core.store.database import Store
from core.types import Role

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "dashboard.cli"]
PASSWORD = "a password for tests"


def cyclescope(*arguments, stdin="", check=True):
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
    )
    assert not check or result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result


def add_accounts(store):
    """One account for each role, named after it."""
    password_hash = hash_password(PASSWORD)
    for role in Role:
        if not find_account(store, role.value):
            save_account(store, Account(role.value, role, password_hash=password_hash))


def client_for(site, role):
    """A Flask test client, signed in."""
    add_accounts(site.store)
    client = site.dash.server.test_client()
    assert client.post("/login", data={"username": role, "password": PASSWORD}).status_code == 302
    return client


def page_text(client, address):
    """The layout of the page at `address`, as JSON text."""
    return call(client, "page-wanted.data", {"page-wanted.data": {"address": address}}).text


def act(client, name, /, **values):
    """Sends an action as its form would, and returns the response."""
    trigger = f'{{"sent":"{name}"}}.data'
    return call(client, trigger, {trigger: {"values": list(values.items())}})


def call(client, trigger, values):
    """Fires the callback that listens to `trigger`, and returns the response."""
    body = callback_body(client.get("/_dash-dependencies").json, trigger, values)
    return client.post("/_dash-update-component", json=body)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """`cyclescope serve` on a store that nothing else holds open."""

    def __init__(self, path, *options, command=(*COMMAND, "serve"), accounts=True, cwd=ROOT):
        self.path, self.port, self.cwd = Path(path), free_port(), cwd
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.path.with_suffix(".log")
        self.command = [
            *command,
            "--store",
            str(path),
            "--port",
            str(self.port),
            "--no-browser",
            *options,
        ]
        if accounts:
            with Store(self.path) as store:
                add_accounts(store)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def spawn(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.cwd
            )

    def start(self):
        self.spawn()
        deadline = time.monotonic() + 120
        while "Cyclescope is at" not in self.log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise AssertionError(f"The server did not start:\n{self.log.read_text()}")
            time.sleep(0.05)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()


class ThreadServer:
    """Serves a site from this process, so that a test can add pages to it and look inside."""

    def __init__(self, site):
        add_accounts(site.store)
        self.site = site
        self._server = make_server("127.0.0.1", 0, site.dash.server, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


def chromium_path(playwright):
    candidates = (
        "chromium",
        "chromium-browser",
        "google-chrome",
        playwright.chromium.executable_path,
    )
    return next(filter(None, map(shutil.which, candidates)), None)


def sign_in(page, server, role="admin", path="/account"):
    """Ends on `path`, drawn."""
    response = page.request.post(
        f"{server.url}/login", form={"username": role, "password": PASSWORD}, max_redirects=0
    )
    assert response.status == 302
    page.goto(server.url + path)
    page.wait_for_selector(".screen", state="attached")


def click_twice(control, gap_ms):
    """A double click whose second half hits whatever lies under the pointer by then."""
    control.hover()
    mouse = control.page.mouse
    for count in (1, 2):
        mouse.down(click_count=count)
        mouse.up(click_count=count)
        control.page.wait_for_timeout(gap_ms if count == 1 else 0)


def assert_accessible(page):
    """All of axe's rules in the light theme, and its rules on colour in the dark."""
    from axe_playwright_python.sync_playwright import Axe

    on_colour = {"runOnly": ["color-contrast", "link-in-text-block"]}
    for scheme, rules in (("dark", on_colour), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        results = Axe().run(page, options={"resultTypes": ["violations"], **rules})
        assert results.violations_count == 0, f"{scheme}: {results.generate_report()}"


def callback_body(dependencies, trigger, values):
    """What Dash's renderer sends when `trigger` changes. `values` are by "id.property"."""
    served = (each for each in dependencies if not each["clientside_function"])
    [callback] = [each for each in served if trigger in map(_name, each["inputs"])]
    return request_for(callback, values) | {"changedPropIds": [trigger]}


def request_for(callback, values):
    """What Dash's renderer sends to one of the callbacks that /_dash-dependencies lists."""

    def filled(part):
        if '["ALL"]' in part["id"]:
            return []
        return {**part, "id": _parsed(part["id"]), "value": values.get(_name(part))}

    return {
        "output": callback["output"],
        "outputs": [] if callback["no_output"] else _outputs(callback["output"]),
        "inputs": list(map(filled, callback["inputs"])),
        "state": list(map(filled, callback["state"])),
    }


def _name(part):
    return f"{part['id']}.{part['property']}"


def _parsed(element_id):
    return json.loads(element_id) if element_id.startswith("{") else element_id


def _outputs(joined):
    if joined.startswith(".."):
        return [_outputs(each) for each in joined[2:-2].split("...")]
    element_id, prop = joined.rsplit(".", 1)
    return {"id": _parsed(element_id), "property": prop}
