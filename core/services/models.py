"""The versions of the networks that a store has, and which of them is active."""

from functools import lru_cache
from pathlib import Path

from core.models.panel import SHIPPED_WEIGHTS, Panel
from core.store.access import Event, log_access
from core.store.database import Store
from core.types import Refusal

ACTIVE = "active_model"


def versions_folder(store: Store) -> Path:
    return store.path.with_name(f"{store.path.name}.models")


def panels(store: Store) -> list[Panel]:
    """The shipped version, then those trained on this store, oldest first."""
    trained = map(_load, versions_folder(store).glob("*.safetensors"))
    return [_load(SHIPPED_WEIGHTS), *sorted(trained, key=lambda panel: panel.card.version)]


def active_panel(store: Store) -> Panel:
    """The shipped version, unless an admin chose another that is still there."""
    chosen, available = store.setting(ACTIVE), panels(store)
    return next((panel for panel in available if panel.card.version == chosen), available[0])


def activate(store: Store, version: str, account: str) -> None:
    known = [panel.card.version for panel in panels(store)]
    if version not in known:
        raise Refusal(f"There is no version {version}. This store has: {', '.join(known)}.")
    with store.write():
        store.set_setting(ACTIVE, version)
        log_access(store, account, Event.MODEL_CHANGE, f"activated {version}")


def versions_that_saw(store: Store, user_id: str) -> list[str]:
    return [panel.card.version for panel in panels(store) if panel.card.saw(user_id)]


# A version's file never changes.
_load = lru_cache(maxsize=64)(Panel.load)
