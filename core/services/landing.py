"""The page on which each account lands when it signs in."""

from core.store.database import Store


def landing_of(store: Store, account: str) -> str | None:
    """The path that the account chose, if it has."""
    return store.setting(_setting(account))


def set_landing(store: Store, account: str, path: str) -> None:
    """Keeps an account's choice."""
    store.set_setting(_setting(account), path)


def _setting(account: str) -> str:
    return f"landing of {account}"
