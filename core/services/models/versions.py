"""The versions of the networks that a store has, which is active, and whom they learned from."""

import threading
from collections.abc import Sequence
from functools import lru_cache

from core.models.ensemble import COMBINED, SHIPPED_WEIGHTS, Ensemble
from core.models.registry import NETWORKS
from core.store import records
from core.store.database import Store
from core.store.models import contents_mark, trained_versions, weights_of
from core.types import Refusal, User

# A setting: one of the store's own versions, or nothing for the shipped one.
ACTIVE = "active_model"
KEPT_ENSEMBLES = 64

_load = lru_cache(maxsize=KEPT_ENSEMBLES)(Ensemble.load)  # a version's file never changes
_unpacking = threading.Lock()


def shipped_ensemble() -> Ensemble:
    """The models with the weights that came with the release."""
    return _load(SHIPPED_WEIGHTS)


def active_ensemble(store: Store) -> Ensemble:
    """The models with the weights that forecast on this store."""
    version = store.setting(ACTIVE)
    return _trained_ensemble(store, version) if version else shipped_ensemble()


def ensembles(store: Store) -> list[Ensemble]:
    """The shipped version, then those trained on this store, oldest first."""
    trained = [_trained_ensemble(store, version) for version in trained_versions(store)]
    return [shipped_ensemble(), *trained]


def find_ensemble(store: Store, version: str) -> Ensemble:
    """The version of this name, or a refusal that lists the names. It may be newer than a set."""
    known = {ensemble.metadata.version: ensemble for ensemble in ensembles(store.live)}
    if version not in known:
        raise Refusal(f"There is no version {version}. This store has: {', '.join(known)}.")
    return known[version]


def check_unused(store: Store, name: str) -> None:
    """Refuses a name that a version has already."""
    if name in (ensemble.metadata.version for ensemble in ensembles(store.live)):
        raise Refusal(f"There is a version {name} already. Choose another name.")


def scoring_inputs(store: Store) -> str:
    """A text that changes with the data, the decisions and the models, as scores do."""
    return f"{active_ensemble(store).version} {contents_mark(store)}"


def was_trained(model: str) -> bool:
    """Whether a model's answers depend on the version of the networks."""
    return model in (COMBINED, *NETWORKS)


def versions_that_saw(store: Store, user_id: str) -> list[str]:
    """The names of the versions that were fitted or tuned on a user."""
    return [each.metadata.version for each in ensembles(store) if each.metadata.saw(user_id)]


def held_out_users(store: Store, scored: Sequence[Ensemble], alone: bool = False) -> list[User]:
    """The users to score versions on: those whom no version of the store learned from.

    They stay the same whichever is active. If there are none, or with `alone`, they are those
    whom the scored versions did not learn from.
    """
    everyone = records.users(store)

    def unseen_by(versions: Sequence[Ensemble]) -> list[User]:
        return [
            user
            for user in everyone
            if not any(version.metadata.saw(user.user_id) for version in versions)
        ]

    unseen_by_any = [] if alone else unseen_by([*ensembles(store), *scored])
    return unseen_by_any or unseen_by(scored)


def _trained_ensemble(store: Store, version: str) -> Ensemble:
    """Worker processes cannot open the store, so they read the weights from a file."""
    path = store.temp_dir / f"{version}.safetensors"
    with _unpacking:
        if not path.exists():
            path.write_bytes(weights_of(store.live, version))
    return _load(path)
