"""Accounts and their API tokens. Passwords and secrets are kept only as hashes."""

import datetime as dt
from dataclasses import dataclass, field

from core.store.database import Store
from core.types import Role


@dataclass(frozen=True)
class Account:
    """Someone who signs in."""

    name: str
    role: Role
    disabled: bool = False
    password_hash: str = field(default="", repr=False)

    def may(self, role: Role) -> bool:
        """Whether this account can do what needs `role`."""
        return not self.disabled and list(Role).index(self.role) >= list(Role).index(role)


@dataclass(frozen=True)
class Token:
    """A secret by which a script acts for an account."""

    name: str
    account: str
    role: Role
    made_at: dt.datetime
    secret_hash: str = field(repr=False)


def all_accounts(store: Store) -> list[Account]:
    """Returns the accounts in order of name."""
    rows = store.read().execute(
        "SELECT name, role, disabled, password_hash FROM accounts ORDER BY lower(name)"
    )
    return [Account(name, Role(role), *rest) for name, role, *rest in rows.fetchall()]


def find_account(store: Store, name: str) -> Account | None:
    """Finds an account by its name in any case."""
    return next(
        (account for account in all_accounts(store) if account.name.lower() == name.lower()), None
    )


def save_account(store: Store, account: Account) -> None:
    """Stores an account in place of any of its name."""
    with store.write() as cursor:
        cursor.execute("DELETE FROM accounts WHERE name = ?", [account.name])
        cursor.execute(
            "INSERT INTO accounts VALUES (?, ?, ?, ?)",
            [account.name, account.role.value, account.disabled, account.password_hash],
        )


def all_tokens(store: Store) -> list[Token]:
    """Returns the tokens, oldest first."""
    rows = store.read().execute(
        "SELECT name, account, role, made_at, secret_hash FROM tokens ORDER BY made_at"
    )
    return [
        Token(name, account, Role(role), *rest) for name, account, role, *rest in rows.fetchall()
    ]


def save_token(store: Store, token: Token) -> None:
    """Stores a new token."""
    with store.write() as cursor:
        cursor.execute(
            "INSERT INTO tokens VALUES (?, ?, ?, ?, ?)",
            [token.name, token.account, token.role.value, token.made_at, token.secret_hash],
        )


def delete_token(store: Store, name: str) -> None:
    """Removes the token of this name."""
    with store.write() as cursor:
        cursor.execute("DELETE FROM tokens WHERE name = ?", [name])
