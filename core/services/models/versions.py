"""The versions of the networks that a store has, and which of them is active."""

import threading
from functools import lru_cache

from core.models.ensemble import SHIPPED_WEIGHTS, Ensemble
from core.store.access import Event, log_access
from core.store.database import Store
from core.store.models import trained_versions, weights_of
from core.types import Refusal

ACTIVE = (
    "active_model"  # a setting: one of the store's own versions, or nothing for the shipped one
)

_load = lru_cache(maxsize=64)(Ensemble.load)  # a version's file never changes
_unpacking = threading.Lock()


def active_ensemble(store: Store) -> Ensemble:
    version = store.setting(ACTIVE)
    return _trained_ensemble(store, version) if version else _load(SHIPPED_WEIGHTS)


def ensembles(store: Store) -> list[Ensemble]:
    """The shipped version, then those trained on this store, oldest first."""
    return [
        _load(SHIPPED_WEIGHTS),
        *(_trained_ensemble(store, version) for version in trained_versions(store)),
    ]


def activate(store: Store, version: str, account: str) -> None:
    known = [ensemble.metadata.version for ensemble in ensembles(store)]
    if version not in known:
        raise Refusal(f"There is no version {version}. This store has: {', '.join(known)}.")
    with store.write():
        store.set_setting(ACTIVE, "" if version == known[0] else version)
        log_access(store, account, Event.MODEL_CHANGE, f"Activated {version}")


def versions_that_saw(store: Store, user_id: str) -> list[str]:
    return [
        ensemble.metadata.version for ensemble in ensembles(store) if ensemble.metadata.saw(user_id)
    ]


def _trained_ensemble(store: Store, version: str) -> Ensemble:
    """Worker processes cannot open the store, so they read the weights from a file."""
    path = store.temp_dir / f"{version}.safetensors"
    with _unpacking:
        if not path.exists():
            path.write_bytes(weights_of(store, version))
    return _load(path)
