"""Account upkeep and password checks. `by` is who asks, for the access log."""

import re
from dataclasses import replace

from werkzeug.security import check_password_hash, generate_password_hash

from core.store.access import Event, log_access
from core.store.accounts import Account, all_accounts, find_account, save_account
from core.store.database import Store
from core.types import Refusal, Role

IDLE_MINUTES = 30  # after which a sign-in ends
MIN_PASSWORD_LENGTH = 10
MAX_PASSWORD_LENGTH = 256


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise Refusal(
            "A name is 1 to 64 letters, digits or . @ _ - and starts with a letter or digit."
        )


def hash_password(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise Refusal(
            f"A password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters."
        )
    return generate_password_hash(password)


def account_named(store: Store, name: str) -> Account:
    if account := find_account(store, name):
        return account
    raise Refusal(f"There is no account named {name}.")


def add_account(store: Store, name: str, role: Role, password: str, by: str) -> Account:
    check_name(name)
    account = Account(name, role, password_hash=hash_password(password))
    with store.write():
        if find_account(store, name):
            raise Refusal(f"There is already an account named {name}.")
        save_account(store, account)
        log_access(store, by, Event.ACCOUNT_CHANGE, f"Added {name} as {role}")
    return account


def set_password(store: Store, name: str, password: str, by: str) -> Account:
    return _change(
        store, name, by, "Changed the password of", password_hash=hash_password(password)
    )


def set_role(store: Store, name: str, role: Role, by: str) -> Account:
    return _change(store, name, by, f"Gave the role {role} to", role=role)


def set_disabled(store: Store, name: str, disabled: bool, by: str) -> Account:
    return _change(store, name, by, "Disabled" if disabled else "Enabled", disabled=disabled)


def has_admin(store: Store) -> bool:
    return any(account.may(Role.ADMIN) for account in all_accounts(store))


def _change(store: Store, name: str, by: str, what: str, **fields: object) -> Account:
    with store.write():
        before = account_named(store, name)
        after = replace(before, **fields)  # type: ignore[arg-type]
        if after == before:
            return before
        save_account(store, after)
        if before.may(Role.ADMIN) and not has_admin(store):
            raise Refusal(f"{before.name} is the only admin. Make another one first.")
        log_access(store, by, Event.ACCOUNT_CHANGE, f"{what} {before.name}")
    return after


def check_password(store: Store, name: str, password: str) -> Account | None:
    account = find_account(store, name)
    if account is None:
        generate_password_hash(
            password
        )  # takes as long as a check, so the delay does not tell which names exist
        return None
    is_right = check_password_hash(account.password_hash, password)
    # The check is slow enough for an admin to have changed the account meanwhile.
    return (
        account
        if is_right and not account.disabled and account == find_account(store, name)
        else None
    )
