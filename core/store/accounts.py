"""Accounts and their API tokens. Passwords and secrets are kept only as hashes."""

import datetime as dt
from dataclasses import astuple, dataclass, field
from enum import StrEnum

from core.store.database import Store
from core.types import Role


@dataclass(frozen=True)
class Account:
    """Someone who signs in."""

    name: str
    role: Role
    disabled: bool = False
    password_hash: str = field(default="", repr=False)
    by_export_token: bool = False  # it may then export, whatever its role

    @property
    def owner(self) -> str:
        """The name that signs in. A token acts as "ada (token nightly)", whose owner is ada."""
        return self.name.partition(" ")[0]

    def may(self, role: Role) -> bool:
        """Whether this account can do what needs `role`."""
        return not self.disabled and list(Role).index(self.role) >= list(Role).index(role)


class TokenRole(StrEnum):
    """What a token may do. The values are stored, and all but one are those of a `Role`."""

    VIEWER = "viewer"
    EXPORT = "export"  # a viewer that also reads users' data in bulk, and changes nothing
    REVIEWER = "reviewer"
    ADMIN = "admin"


@dataclass(frozen=True)
class Token:
    """A secret by which a script acts for an account."""

    name: str
    account: str
    role: TokenRole
    account_role: Role  # the token stops working if its account falls below this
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
        """SELECT name, account, role, account_role, made_at, secret_hash
        FROM tokens ORDER BY made_at"""
    )
    return [
        Token(name, account, TokenRole(role), Role(account_role), *rest)
        for name, account, role, account_role, *rest in rows.fetchall()
    ]


def save_token(store: Store, token: Token) -> None:
    """Stores a new token."""
    with store.write() as cursor:
        cursor.execute(
            """INSERT INTO tokens (name, account, role, account_role, made_at, secret_hash)
            VALUES (?, ?, ?, ?, ?, ?)""",
            astuple(token),
        )


def delete_token(store: Store, name: str) -> None:
    """Removes the token of this name."""
    with store.write() as cursor:
        cursor.execute("DELETE FROM tokens WHERE name = ?", [name])
