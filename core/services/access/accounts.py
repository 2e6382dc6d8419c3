"""Account upkeep and password checks. `by` is who asks, for the access log."""

import re
from dataclasses import replace

from werkzeug.security import check_password_hash, generate_password_hash

from core.store.access import Event, log_access
from core.store.accounts import Account, all_accounts, find_account, save_account
from core.store.database import Store
from core.store.withdrawals import WithdrawalKind
from core.types import Refusal, Role

IDLE_MINUTES = 30  # after which a sign-in ends
MIN_PASSWORD_LENGTH = 10
MAX_PASSWORD_LENGTH = 256


def check_name(name: str) -> None:
    """Refuses a name that no account or token may have."""
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise Refusal(
            "A name is 1 to 64 letters, digits or . @ _ - and starts with a letter or digit."
        )


def hash_password(password: str) -> str:
    """Returns what is stored of a password, or refuses one of the wrong length."""
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise Refusal(
            f"A password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters."
        )
    return generate_password_hash(password)


def account_named(store: Store, name: str) -> Account:
    """Returns the account of this name in any case, or refuses."""
    if account := find_account(store, name):
        return account
    raise Refusal(f"There is no account named {name}.")


def add_account(store: Store, name: str, role: Role, password: str, by: str) -> Account:
    """Adds an account whose name is not taken."""
    check_name(name)
    account = Account(name, role, password_hash=hash_password(password))
    with store.write():
        if find_account(store, name):
            raise Refusal(f"There is already an account named {name}.")
        save_account(store, account)
        log_access(store, by, Event.ACCOUNT_CHANGE, f"Added {name} as {role}")
    return account


def set_password(store: Store, name: str, password: str, by: str) -> Account:
    """Gives an account a new password, which also lifts a block on guessing the old one."""
    password_hash = hash_password(password)
    with store.write():
        account = replace(account_named(store, name), password_hash=password_hash)
        _save_change(store, account, by, "Changed the password of")
        store.withdraw(WithdrawalKind.PASSWORD, account.name, password_hash, by)
    return account


def set_role(store: Store, name: str, role: Role, by: str) -> Account:
    """Gives an account a role. Doing so again changes nothing."""
    with store.write():
        account = replace(account_named(store, name), role=role)
        if _save_change(store, account, by, f"Gave the role {role} to"):
            store.withdraw(WithdrawalKind.ROLE, account.name, role.value, by)
    return account


def set_disabled(store: Store, name: str, disabled: bool, by: str) -> Account:
    """Disables or enables an account. Doing so again changes nothing."""
    with store.write():
        account = replace(account_named(store, name), disabled=disabled)
        if _save_change(store, account, by, "Disabled" if disabled else "Enabled"):
            store.withdraw(WithdrawalKind.DISABLED, account.name, str(disabled).lower(), by)
    return account


def has_admin(store: Store) -> bool:
    """Whether any account can act as an admin."""
    return any(account.may(Role.ADMIN) for account in all_accounts(store))


def _save_change(store: Store, account: Account, by: str, verb: str) -> bool:
    """Returns whether it was a change."""
    before = account_named(store, account.name)
    if account == before:
        return False
    save_account(store, account)
    if before.may(Role.ADMIN) and not has_admin(store):
        raise Refusal(f"{account.name} is the only admin. Make another one first.")
    log_access(store, by, Event.ACCOUNT_CHANGE, f"{verb} {account.name}")
    return True


def check_password(store: Store, name: str, password: str) -> Account | None:
    """Returns the account if it may sign in with this password."""
    account = find_account(store, name)
    if account is None:
        # This takes as long as a check, so the delay does not tell which names exist.
        generate_password_hash(password)
        return None
    if not check_password_hash(account.password_hash, password) or account.disabled:
        return None
    # The check is slow enough for an admin to have changed the account meanwhile.
    return account if account == find_account(store, name) else None
