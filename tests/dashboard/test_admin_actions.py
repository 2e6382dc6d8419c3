"""The admin pages' actions, sent twice or from a page that is out of date."""

import pytest

from core.services.access import all_tokens, find_account, search_access
from core.services.access.tokens import add_token, revoke_token
from core.services.analysis.refresh import refresh
from core.services.background.jobs import JobKind
from core.types import Role
from dashboard.web.app import create_site
from tests.factories import add_user, menstruation, ring
from tests.harness import act, client_for, page_text


@pytest.fixture
def site(store):
    return create_site(store)


@pytest.fixture
def admin(site):
    return client_for(site, "admin")


def test_disabling_twice_disables_once(store, admin):
    for _ in range(2):
        act(admin, "disable-account", name="viewer")
    assert find_account(store, "viewer").disabled
    assert len(search_access(store, "Disabled viewer", "", 10, 0)) == 1


def test_an_admin_cannot_shut_herself_out(store, admin):
    act(admin, "set-role", name="reviewer", role="admin")
    assert "your own account" in act(admin, "disable-account", name="admin").text
    assert "your own account" in act(admin, "set-role", name="admin", role="viewer").text
    assert find_account(store, "admin").may(Role.ADMIN)


def test_revoking_spares_a_newer_token_of_the_same_name(store, admin):
    add_token(store, "sync", "admin", Role.VIEWER, "admin")
    [shown] = all_tokens(store)
    revoke_token(store, "sync", "colleague")
    add_token(store, "sync", "admin", Role.VIEWER, "colleague")
    answer = act(admin, "revoke-token", name="sync", made_at=str(shown.made_at), confirmed="yes")
    assert "revoked already" in answer.text
    assert len(all_tokens(store)) == 1


def test_setting_a_password_lifts_the_block(site, admin):
    def sign_in(password):
        form = {"username": "viewer", "password": password}
        return site.dash.server.test_client().post("/login", data=form).status_code

    assert [sign_in("a wrong guess") for _ in range(6)][-1] == 429
    act(admin, "set-password", name="viewer", password="a new password")
    assert sign_in("a new password") == 302


def test_a_failed_analysis_is_shown_and_tried_again(site, store, admin, monkeypatch):
    add_user(store, "U-1", ring((28,)), menstruation(1))
    with monkeypatch.context() as broken:
        broken.setattr("core.services.analysis.making.analysis_from", lambda *stored: 1 / 0)
        refresh(store)
    assert "The analysis of 1 user failed" in page_text(admin, "/admin")
    shown = page_text(admin, "/admin/failures")
    assert "U-1" in shown and "ZeroDivisionError" in shown
    act(admin, "retry-failures")
    site.jobs.latest(JobKind.ANALYSIS).wait()
    assert "No failures" in page_text(admin, "/admin/failures")
