"""API tokens. A token acts for one account, and stops working when that account loses rights."""

import hashlib
import secrets

from core.services.access.accounts import account_named, check_name
from core.store.access import Event, log_access
from core.store.accounts import Account, Token, TokenRole, all_tokens, delete_token, save_token
from core.store.database import Store, utc_now
from core.store.withdrawals import WithdrawalKind
from core.types import Refusal, Role


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def add_token(store: Store, name: str, owner: str, role: TokenRole, by: str) -> str:
    """Makes a token and returns its secret, which cannot be read again."""
    check_name(name)
    secret = f"cyc_{secrets.token_urlsafe(32)}"
    with store.write():
        account = account_named(store, owner)
        # An admin lets any account export. A demotion takes that back, as it does other rights.
        account_role = account.role if role == TokenRole.EXPORT else Role(role)
        if not account.may(account_role):
            raise Refusal(f"{account.name} cannot have a token with the role {role}.")
        if any(token.name == name for token in all_tokens(store)):
            raise Refusal(f"There is already a token named {name}.")
        save_token(store, Token(name, account.name, role, account_role, utc_now(), _hash(secret)))
        log_access(
            store, by, Event.ACCOUNT_CHANGE, f"Made the {role} token {name} for {account.name}"
        )
    return secret


def revoke_token(store: Store, name: str, by: str) -> bool:
    """Revokes the token of this name, and says whether there was one."""
    with store.write():
        if not any(token.name == name for token in all_tokens(store)):
            return False
        delete_token(store, name)
        store.withdraw(WithdrawalKind.TOKEN, name, "", by)
        log_access(store, by, Event.ACCOUNT_CHANGE, f"Revoked the token {name}")
    return True


def check_token(store: Store, secret: str) -> Account | None:
    """Returns whom a secret acts as, if its token still works."""
    token = next((token for token in all_tokens(store) if token.secret_hash == _hash(secret)), None)
    if token is None or not account_named(store, token.account).may(token.account_role):
        return None
    name = f"{token.account} (token {token.name})"
    if token.role is TokenRole.EXPORT:
        return Account(name, Role.VIEWER, by_export_token=True)
    return Account(name, Role(token.role))
