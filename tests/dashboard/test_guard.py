"""Every route, page, action and callback, tried as a stranger and as each role.

A new one fails here until a file in roles/ lists it under the least role that may use it.
"""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from dash import Input, Output

from core.services.access.tokens import add_token
from core.store.database import Store
from core.types import Role
from dashboard.web.app import create_site
from dashboard.web.guard import CALLBACK_PATH
from tests.harness import act, call, client_for, page_text, request_for

# Each may do all that those before it may.
LADDER = ["stranger", "viewer", "reviewer", "admin", "nobody"]


def listed(kind):
    """The least role of each route, action or callback, by name."""
    return {
        name: role
        for path in Path(__file__).with_name("roles").glob("*.toml")
        for role, table in tomllib.loads(path.read_text()).items()
        for name in table.get(kind, [])
    }


ROUTES, ACTIONS, CALLBACKS = listed("routes"), listed("actions"), listed("callbacks")


def may(role, least):
    return LADDER.index(role) >= LADDER.index(least)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("guard") / "store.duckdb") as store:
        yield create_site(store)


@pytest.fixture(scope="module")
def clients(site):
    return {
        "stranger": site.dash.server.test_client(),
        **{role: client_for(site, role) for role in LADDER[1:4]},
    }


@pytest.fixture(scope="module")
def tokens(site, clients):
    return {
        "stranger": "cyc_made-up",
        **{role: add_token(site.store, role, role, role, "test") for role in Role},
    }


@pytest.fixture
def probed(site, clients, monkeypatch):
    """The guard stays; behind it, every view only says that it was reached."""
    for endpoint in site.dash.server.view_functions:
        monkeypatch.setitem(
            site.dash.server.view_functions, endpoint, lambda **variables: "reached"
        )
    return site


def name_and_path(method, pattern):
    path = re.sub(r"<(?:any\((\w+))?.*?>", lambda variable: variable[1] or "1", pattern)
    return f"{method} {re.sub('<.*?>', '*', pattern)}", path


def routes(site):
    for rule in site.dash.server.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            name, path = name_and_path(method, rule.rule)
            yield name, method, path


def callbacks(site, admin):
    """Each callback on the server that is no action's, with a request that fires it."""
    dependencies = admin.get("/_dash-dependencies").json
    served = [each for each in dependencies if not each["clientside_function"]]
    # A callback that was registered past the guard makes the two lists differ in length.
    for function, callback in zip(site.dash.guarded, served, strict=True):
        module = function.__module__.split(".", 2)[-1]
        if module != "site":
            yield f"{module}.{function.__name__}", request_for(callback, {})


def verdict(response):
    return response.status_code if response.status_code in (401, 403) else "let in"


def expected(role, least):
    if may(role, least):
        return "let in"
    return 401 if role == "stranger" else 403


def test_the_tables_list_what_there_is(site, clients):
    assert {name for name, *_ in routes(site)} == set(ROUTES)
    assert set(site.actions) == set(ACTIONS)
    assert {name for name, _ in callbacks(site, clients["admin"])} == set(CALLBACKS)


@pytest.mark.parametrize("role", LADDER[:4])
def test_routes_let_in_exactly_their_roles(probed, clients, tokens, role):
    bearer = {"Authorization": f"Bearer {tokens[role]}"}
    for name, method, path in routes(probed):
        least, is_api = ROUTES[name], path.startswith("/api/")
        by_cookie = clients[role].open(path, method=method)
        by_token = clients["stranger"].open(path, method=method, headers=bearer)
        assert (by_cookie.text == "reached") == may("stranger" if is_api else role, least), name
        assert (by_token.text == "reached") == may(role if is_api else "stranger", least), name


@pytest.mark.parametrize("role", LADDER[:4])
def test_callbacks_let_in_exactly_their_roles(site, clients, role):
    for name, body in callbacks(site, clients["admin"]):
        response = clients[role].post(CALLBACK_PATH, json=body)
        assert verdict(response) == expected(role, CALLBACKS[name]), name


@pytest.mark.parametrize("role", LADDER[1:4])
def test_actions_let_in_exactly_their_roles(site, clients, role, monkeypatch):
    monkeypatch.setattr("dashboard.web.site.carry_out", lambda *sent: {"message": "reached"})
    for name in site.actions:
        assert ("reached" in act(clients[role], name).text) == may(role, ACTIONS[name]), name


@pytest.mark.parametrize("role", LADDER[1:4])
def test_the_routing_callback_draws_a_page_only_for_its_roles(site, clients, role, monkeypatch):
    for endpoint, page in site.pages.items():
        probe = replace(page, layout=lambda query, **variables: "reached")
        monkeypatch.setitem(site.pages, endpoint, probe)
        name, path = name_and_path(*endpoint.split())
        assert ("reached" in page_text(clients[role], path)) == may(role, ROUTES[name]), name


@pytest.mark.parametrize("address", ["/nowhere", "/jobs", "/logout", "/api/export/users"])
def test_the_routing_callback_reaches_nothing_but_pages(clients, address):
    assert "There is no page at this address" in page_text(clients["admin"], address)


def test_what_declares_no_role_is_denied_even_to_admins(store):
    site, reached = create_site(store), []
    site.dash.server.add_url_rule("/forgotten", view_func=lambda: "reached")
    site.dash.callback(Output("forgotten", "children"), Input("a", "b"))(reached.append)
    admin = client_for(site, "admin")
    assert admin.get("/forgotten").status_code == 404
    assert call(admin, "a.b", {}).status_code == 403
    assert not reached


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin", "Origin": "http://localhost"}, 200),
        ({"Origin": "http://localhost"}, 200),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_our_own_pages_may_post(probed, clients, headers, status):
    for path in ("/login", "/logout"):
        assert clients["admin"].post(path, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("host", "status"), [("127.0.0.1:8050", 200), ("[::1]:8050", 200), ("other.example", 400)]
)
def test_the_host_is_checked(clients, host, status):
    assert clients["stranger"].get("/login", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("path", ["/login", "/admin", "/jobs", "/nowhere", "/api/export/users"])
def test_responses_are_not_stored_and_run_only_our_scripts(clients, path):
    headers = clients["admin"].get(path).headers
    assert headers["Cache-Control"] == "no-store"
    assert headers["Content-Security-Policy"].startswith("default-src 'self';")
    scripts = headers["Content-Security-Policy"].split("; ")[-1]
    assert re.fullmatch(r"script-src 'self' 'sha256-\S+'", scripts)


def test_a_huge_callback_is_refused_unread(clients):
    assert clients["admin"].post(CALLBACK_PATH, json={"output": "x" * 2**20}).status_code == 413


def test_a_fault_is_logged_without_its_data(store, caplog, capsys):
    site, secret = create_site(store), "private-id"
    site.route("/fault/<user_id>", Role.VIEWER)(lambda user_id: int(user_id))
    site.callback(Role.VIEWER, Output("a", "b"), Input("fault", "data"))(
        lambda user_id: int(user_id)
    )
    site.page("/faulty/<user_id>", Role.VIEWER, "Faulty")(lambda query, user_id: int(user_id))
    client = client_for(site, "viewer")
    responses = client.get(f"/fault/{secret}"), call(client, "fault.data", {"fault.data": secret})
    assert [response.status_code for response in responses] == [500, 500]
    page = page_text(client, f"/faulty/{secret}")
    assert "Something went wrong" in page and secret not in page
    assert caplog.text.count("ValueError") == 3
    assert secret not in "".join(
        [caplog.text, *capsys.readouterr(), *(response.text for response in responses)]
    )
