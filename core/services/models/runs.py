"""Runs of training: whom each learned from, and any two of them compared."""

from core.models.networks.metadata import Part
from core.services.analysis.cache import cached
from core.services.analysis.refresh import refresh
from core.services.models.trials import Contrast, contrast_on_store
from core.services.models.versions import find_ensemble
from core.store import records
from core.store.database import Store
from core.store.models import contents_mark
from core.types import Progress, Refusal, no_progress


def user_split(store: Store, version: str) -> dict[str, Part]:
    """The part that each of the store's users had in a run, by her id."""
    metadata = find_ensemble(store, version).metadata
    return {user.user_id: metadata.part_of(user.user_id) for user in records.users(store)}


def compare_runs(
    store: Store, first: str, second: str, against: str = "", progress: Progress = no_progress
) -> Contrast:
    """The second run minus the first, on users that neither saw. The result is remembered.

    `against` names the reference. Without it, that is the one that scoring would choose.
    """
    if first == second:
        raise Refusal("Choose two different runs.")
    old, new = find_ensemble(store, first), find_ensemble(store, second)
    refresh(store, progress, forecasts=False)
    remembered = _remembered(store)
    contrast = contrast_on_store(store, old, new, progress, against)
    if contrast is None:
        raise Refusal(
            "No user whom neither run learned from has a known day of ovulation. "
            "Import labels for held-out users, or choose another reference."
        )
    remembered[first, second, against] = contrast
    return contrast


def last_contrast(store: Store, first: str, second: str, against: str) -> Contrast | None:
    """The comparison of these two runs, if one was made on the store as it is now."""
    return _remembered(store).get((first, second, against))


def _remembered(store: Store) -> dict[tuple[str, str, str], Contrast]:
    return cached(store, ("runs compared", contents_mark(store)), dict)
