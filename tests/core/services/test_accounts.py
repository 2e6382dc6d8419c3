import pytest

from core.services.access import all_tokens, search_access
from core.services.access.accounts import add_account, check_password, set_disabled, set_role
from core.services.access.tokens import add_token, check_token, revoke_token
from core.store.accounts import all_accounts
from core.types import Refusal, Role
from tests.harness import PASSWORD, add_accounts


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [
        ("ADMIN", PASSWORD, "already"),
        ("<b>", PASSWORD, "A name"),
        ("=1+1", PASSWORD, "A name"),
        ("a", "short", "10 to"),
    ],
)
def test_bad_accounts_are_refused(store, name, password, cause):
    add_accounts(store)
    with pytest.raises(Refusal, match=cause):
        add_account(store, name, Role.VIEWER, password, "test")
    assert len(all_accounts(store)) == 3


def test_the_last_admin_stays(store):
    add_accounts(store)
    with pytest.raises(Refusal, match="only admin"):
        set_disabled(store, "admin", True, "test")
    with pytest.raises(Refusal, match="only admin"):
        set_role(store, "admin", Role.VIEWER, "test")
    assert check_password(store, "admin", PASSWORD).may(Role.ADMIN)


def test_a_token_never_outranks_or_outlives_its_account(store):
    add_accounts(store)
    with pytest.raises(Refusal, match="cannot have"):
        add_token(store, "sync", "reviewer", Role.ADMIN, "test")
    secret = add_token(store, "sync", "reviewer", Role.REVIEWER, "test")
    assert check_token(store, secret).role is Role.REVIEWER
    set_disabled(store, "reviewer", True, "test")
    assert check_token(store, secret) is None
    set_disabled(store, "reviewer", False, "test")
    revoke_token(store, "sync", "test")
    assert check_token(store, secret) is None


def test_secrets_are_stored_only_as_hashes(store):
    add_account(store, "ada", Role.ADMIN, PASSWORD, "test")
    secret = add_token(store, "sync", "ada", Role.ADMIN, "test")
    stored = str(
        [
            store.read().execute(f"FROM {table}").fetchall()
            for table in ("accounts", "tokens", "access")
        ]
    )
    assert PASSWORD not in stored and secret not in stored


def test_a_change_made_twice_is_made_once(store):
    add_accounts(store)
    for name in ("first", "second"):
        add_token(store, name, "admin", Role.ADMIN, "test")
    for is_first in (True, False):
        assert set_disabled(store, "viewer", True, "ada").disabled
        assert set_role(store, "reviewer", Role.VIEWER, "ada").role is Role.VIEWER
        assert revoke_token(store, "first", "ada") is is_first
    assert len(search_access(store, "ada")) == 3
    assert [token.name for token in all_tokens(store)] == ["second"]
