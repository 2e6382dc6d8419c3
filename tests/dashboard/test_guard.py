"""Every route and callback, walked as a stranger and as each role. A new one fails here until it is listed."""

import re

import pytest
from dash import Input, Output

from core.services.access.tokens import add_token
from core.store.database import Store
from core.types import Role
from dashboard.web.app import create_site
from dashboard.web.guard import CALLBACK_PATH
from tests.harness import callback_body, client_for

# Each may do all that those before it may.
LADDER = ["stranger", "viewer", "reviewer", "admin", "nobody"]

ROUTES = {
    "stranger": ["GET /login", "POST /login", "GET /assets/*"],
    "viewer": [
        "GET /",
        "GET /_dash-component-suites/*/*",
        "GET /_dash-dependencies",
        "GET /_dash-layout",
        "GET /account",
        "GET /api/users/*/forecast",
        "GET /cohort",
        "GET /jobs",
        "GET /models",
        "GET /review",
        "GET /review/sheet",
        "GET /users",
        "GET /users/*",
        "POST /logout",
    ],
    "reviewer": ["POST /models/score"],
    "admin": [
        "GET /admin",
        "GET /admin/access",
        "GET /admin/backups",
        "GET /admin/backups/*",
        "GET /admin/tokens",
        "GET /api/export/*",
        "GET /api/may-upload",
        "GET /_may-upload",
        "GET /data",
        "GET /data/export",
        "GET /data/export/*",
        "GET /data/import/*",
        "GET /data/import/*/left-out.csv",
        "POST /data/forget-mapping",
        "POST /data/import/*/*",
        "POST /data/take-back/*",
        "POST /data/upload",
        "POST /api/backup",
        "POST /api/import",
        "POST /models/activate",
        "POST /models/cancel",
        "POST /models/train",
    ],
    "nobody": ["GET /*", "GET /_favicon.ico", "GET /_reload-hash"],
}

CALLBACKS = {
    "viewer": [
        "account.change_password",
        "review.workbench.between_steps",
        "review.workbench.look",
        "users.add_details",
        "users.redraw",
    ],
    "reviewer": ["review.sheet.do", "review.workbench.do", "users.add_start"],
    "admin": [
        "admin.accounts.add",
        "admin.accounts.change",
        "admin.accounts.reset",
        "admin.backups.update",
        "admin.tokens.add",
        "admin.tokens.revoke",
        "data.demo.create",
    ],
}


def least_role(table, name):
    [role] = [role for role, names in table.items() if name in names] or pytest.fail(
        f"Who may use {name}?"
    )
    return role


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


def routes(site):
    for rule in site.dash.server.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            if rule.rule != CALLBACK_PATH:
                path = re.sub(
                    r"<(?:any\((\w+))?.*?>", lambda variable: variable[1] or "1", rule.rule
                )
                yield f"{method} {re.sub('<.*?>', '*', rule.rule)}", method, path


def callbacks(site):
    for output, entry in site.dash.callback_map.items():
        if function := entry.get("callback"):
            yield (
                f"{function.__module__.removeprefix('dashboard.pages.')}.{function.__name__}",
                output,
            )


def test_the_tables_list_what_there_is(site):
    assert {name for name, *_ in routes(site)} == {
        name for names in ROUTES.values() for name in names
    }
    assert {name for name, _ in callbacks(site)} == {
        name for names in CALLBACKS.values() for name in names
    }


@pytest.mark.parametrize("role", LADDER[:4])
def test_routes_let_in_exactly_their_roles(probed, clients, tokens, role):
    bearer = {"Authorization": f"Bearer {tokens[role]}"}
    for name, method, path in routes(probed):
        least, is_api = least_role(ROUTES, name), path.startswith("/api/")
        by_cookie = clients[role].open(path, method=method)
        by_token = clients["stranger"].open(path, method=method, headers=bearer)
        assert (by_cookie.text == "reached") == may("stranger" if is_api else role, least), name
        assert (by_token.text == "reached") == may(role if is_api else "stranger", least), name


@pytest.mark.parametrize("role", LADDER[:4])
def test_callbacks_let_in_exactly_their_roles(probed, clients, role):
    for name, output in callbacks(probed):
        response = clients[role].post(CALLBACK_PATH, json={"output": output})
        expected = (
            200 if may(role, least_role(CALLBACKS, name)) else 401 if role == "stranger" else 403
        )
        assert response.status_code == expected, name


def test_what_declares_no_role_is_denied_even_to_admins(store):
    site = create_site(store)
    site.dash.server.add_url_rule("/forgotten", view_func=lambda: "reached")
    site.dash.callback(Output("forgotten", "children"), Input("a", "b"))(lambda value: "reached")
    admin = client_for(site, "admin")
    assert admin.get("/forgotten").status_code == 404
    for body in ({"output": "forgotten.children"}, {"output": ["a"]}, [], {}):
        assert admin.post(CALLBACK_PATH, json=body).status_code == 403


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
    assert "script-src" not in headers["Content-Security-Policy"]


def test_a_huge_callback_is_refused_unread(clients):
    assert clients["admin"].post(CALLBACK_PATH, json={"output": "x" * 2**20}).status_code == 413


def test_a_fault_is_logged_without_its_data(store, caplog, capsys):
    site, secret = create_site(store), "private-id"
    site.route("/fault/<user_id>", Role.VIEWER)(lambda user_id: int(user_id))
    site.callback(Role.VIEWER, Output("a", "b"), Input("fault", "data"))(
        lambda user_id: int(user_id)
    )
    client = client_for(site, "viewer")
    body = callback_body(
        client.get("/_dash-dependencies").json, "fault.data", {"fault.data": secret}
    )
    responses = client.get(f"/fault/{secret}"), client.post(CALLBACK_PATH, json=body)
    assert [response.status_code for response in responses] == [500, 500]
    assert caplog.text.count("ValueError") == 2
    assert secret not in "".join(
        [caplog.text, *capsys.readouterr(), *(response.text for response in responses)]
    )
