"""Which accounts have been shown the tour of the workbench."""

from core.store.database import Store


def has_toured(store: Store, account: str) -> bool:
    """Whether the account has been shown the tour, in any browser."""
    return store.setting(_setting(account)) is not None


def note_toured(store: Store, account: str) -> None:
    """Keeps the tour from opening by itself again."""
    store.set_setting(_setting(account), "shown")


def _setting(account: str) -> str:
    return f"tour of {account}"
