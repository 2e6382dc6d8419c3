import time
from types import SimpleNamespace

import pytest

from core.services.access.accounts import set_password
from core.store.access import search_access
from core.types import User
from dashboard.pages.login import local_path
from dashboard.web.app import create_site
from dashboard.web.sessions import GUESS_WINDOW_SECONDS, MAX_GUESSES, Sessions
from dashboard.web.site import current_account
from tests.harness import PASSWORD, act, add_accounts, client_for


@pytest.fixture
def clock():
    return SimpleNamespace(seconds=0)


@pytest.fixture
def site(store, clock):
    add_accounts(store)
    return create_site(store, sessions=Sessions(clock=lambda: clock.seconds))


def is_signed_in(client):
    return client.get("/jobs").status_code == 200


def attempt(site, name, password, source="192.0.2.1"):
    form = {"username": name, "password": password}
    return (
        site.dash.server.test_client()
        .post("/login", data=form, environ_base={"REMOTE_ADDR": source})
        .status_code
    )


def test_a_cookie_kept_from_before_signing_out_is_worthless(site):
    client, name = client_for(site, "viewer"), site.dash.server.config["SESSION_COOKIE_NAME"]
    cookie = client.get_cookie(name)
    assert cookie.http_only and cookie.same_site == "Lax"
    client.post("/logout")
    client.set_cookie(name, cookie.value)
    assert not is_signed_in(client)


def test_work_keeps_a_sign_in_alive_and_the_job_poll_does_not(site, clock):
    working, polling = client_for(site, "viewer"), client_for(site, "viewer")
    clock.seconds = 20 * 60
    working.get("/account")
    assert is_signed_in(polling)
    clock.seconds = 31 * 60
    assert is_signed_in(working) and not is_signed_in(polling)


def test_no_sign_in_lasts_a_day(site, clock):
    client = client_for(site, "viewer")
    for clock.seconds in range(0, 13 * 3600, 1500):
        client.get("/_dash-layout")
    assert not is_signed_in(client)


@pytest.mark.parametrize("change", ["disable-account", "set-role", "sign-account-out"])
def test_an_admins_change_ends_the_sign_in(site, change):
    reviewer = client_for(site, "reviewer")
    act(client_for(site, "admin"), change, name="reviewer", role="viewer", confirmed="true")
    assert not is_signed_in(reviewer)
    assert attempt(site, "reviewer", PASSWORD) == (401 if change == "disable-account" else 302)


def test_a_new_password_ends_the_other_sign_ins(site):
    here, elsewhere = client_for(site, "viewer"), client_for(site, "viewer")
    changed = act(here, "password", old=PASSWORD, new="a new one!", again="a new one!")
    assert "is changed" in changed.text
    assert is_signed_in(here) and not is_signed_in(elsewhere)
    assert attempt(site, "viewer", PASSWORD) == 401
    assert attempt(site, "viewer", "a new one!") == 302


def test_guessing_shuts_out_only_the_guesser_and_only_for_a_while(site, monkeypatch):
    assert [attempt(site, "admin", "wrong") for _ in range(MAX_GUESSES)] == [401] * MAX_GUESSES
    assert attempt(site, "Admin", PASSWORD) == 429
    assert (
        attempt(site, "admin", PASSWORD, source="192.0.2.2")
        == attempt(site, "viewer", PASSWORD)
        == 302
    )
    later = time.time() + GUESS_WINDOW_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert attempt(site, "admin", PASSWORD) == 302


def test_a_new_password_lifts_the_block(site):
    assert [attempt(site, "viewer", "wrong") for _ in range(MAX_GUESSES + 1)][-1] == 429
    set_password(site.store, "viewer", "a new one!", "admin")
    assert attempt(site, "viewer", "a new one!") == 302


def test_a_password_typed_as_a_name_is_not_logged(site):
    attempt(site, PASSWORD, "")
    assert [(row.account, row.event) for row in search_access(site.store)] == [
        ("(unknown)", "failed_sign_in")
    ]


@pytest.mark.parametrize(
    "target", ["//a.example", "/\\a.example", "/\t/a.example", "https://a.example", "/a\n", ""]
)
def test_signing_in_leads_to_no_other_site(target):
    assert local_path(target) == "/"


def test_signing_in_leads_back_to_the_page_asked_for(site):
    client = site.dash.server.test_client()
    form = client.get("/admin/access?q=a%26b").location
    assert (
        client.post(form, data={"username": "admin", "password": PASSWORD}).location
        == "/admin/access?q=a%26b"
    )


def test_a_visit_to_a_user_is_logged_once(site):
    site.route("/open", "viewer")(lambda: site.opened(User("U", key=7)) or current_account().name)
    for client in (client_for(site, "viewer"), client_for(site, "admin")):
        client.get("/open")
        client.get("/open")
    assert [row.account for row in search_access(site.store, event="open_user")] == [
        "admin",
        "viewer",
    ]
