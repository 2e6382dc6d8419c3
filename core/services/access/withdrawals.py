"""Taking away again, in a restored store, what had been taken away since its backup."""

from dataclasses import replace

from core.store.access import Event, log_access
from core.store.accounts import all_tokens, delete_token, find_account, save_account
from core.store.database import Store
from core.store.erasure import add_hash, erasures
from core.store.withdrawals import (
    Withdrawal,
    WithdrawalKind,
    lacking,
    save_withdrawal,
    stored_withdrawals,
)
from core.types import Role


def withdraw_again(store: Store, known: list[Withdrawal], by: str) -> list[str]:
    """Applies the withdrawals that the store has not seen, and logs and returns what they did.

    Nobody gains a right by it. An erased user's rows are the caller's to drop.
    """
    done = []
    with store.write() as cursor:
        for withdrawal in lacking(stored_withdrawals(cursor), known):
            save_withdrawal(cursor, withdrawal)
            if effect := _apply(store, withdrawal):
                origin = f"{withdrawal.account}, {withdrawal.made_at:%Y-%m-%d} UTC"
                done.append(f"{effect} ({origin})")
                is_erasure = withdrawal.kind is WithdrawalKind.ERASURE
                event = Event.ERASE if is_erasure else Event.ACCOUNT_CHANGE
                log_access(store, by, event, f"Kept through the restore: {done[-1]}")
    return done


def _apply(store: Store, withdrawal: Withdrawal) -> str:
    """Returns what changed, in words, or "" if nothing did."""
    if withdrawal.kind is WithdrawalKind.ERASURE:
        if withdrawal.subject in erasures(store).hashes:
            return ""
        add_hash(store, withdrawal.subject)
        return "Erased one user"
    if withdrawal.kind is WithdrawalKind.TOKEN:
        return _revoke(store, withdrawal)
    return _restrict(store, withdrawal)


def _revoke(store: Store, withdrawal: Withdrawal) -> str:
    for token in all_tokens(store):
        # A later token may have been given the name of a revoked one.
        if token.name == withdrawal.subject and token.made_at <= withdrawal.made_at:
            delete_token(store, token.name)
            return f"Revoked the token {token.name}"
    return ""


def _restrict(store: Store, withdrawal: Withdrawal) -> str:
    account = find_account(store, withdrawal.subject)
    if account is None:
        return ""
    if withdrawal.kind is WithdrawalKind.DISABLED:
        changed = replace(account, disabled=account.disabled or withdrawal.value == "true")
        effect = f"Disabled {account.name}"
    elif withdrawal.kind is WithdrawalKind.ROLE:
        lower = min(account.role, Role(withdrawal.value), key=list(Role).index)
        changed = replace(account, role=lower)
        effect = f"Gave the role {lower} to {account.name}"
    else:
        changed = replace(account, password_hash=withdrawal.value)
        effect = f"Changed the password of {account.name}"
    if changed == account:
        return ""
    save_account(store, changed)
    return effect
