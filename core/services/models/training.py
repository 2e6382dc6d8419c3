"""Training a new version on a store's cycles. It is compared with the active one, and waits for an admin."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from core.models.ensemble import Ensemble
from core.models.networks.metadata import NETWORKS, Metadata, rewrite_metadata, user_hash
from core.models.training.examples import Example
from core.models.training.run import Training, split_users
from core.services.analysis.forecasts import views_for_forecast
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analyses, readings_of
from core.services.models.references import training_labels
from core.services.models.versions import active_ensemble
from core.store.access import Event, log_access
from core.store.database import Store, utc_now
from core.store.models import add_weights, usable_cycles
from core.store.records import users
from core.types import Progress, no_progress

EPOCHS = 8


def train(
    store: Store,
    account: str,
    progress: Progress = no_progress,
    seed: int = 0,
    epochs: int = EPOCHS,
) -> Metadata:
    """Starts from the shipped weights, so that a version has seen no real user but those on its own metadata."""
    refresh(store, progress, forecasts=False)
    counts, shipped, active = usable_cycles(store), Ensemble.load(), active_ensemble(store)
    split = split_users(list(counts), seed)
    version = f"{utc_now():%Y%m%d}-{secrets.token_hex(2)}"
    cycles, origin = (
        sum(counts[user_id] for user_id in split.fitting),
        "the demo" if store.is_demo else "this store",
    )
    metadata = Metadata(
        version,
        f"simulated cycles, then {cycles:,} usable cycles of {len(split.fitting):,} users of {origin}",
        shipped.metadata.config,
        seed,
        fitted_users=len(split.fitting),
        users=frozenset(user_hash(version, user_id) for user_id in (*split.fitting, *split.tuning)),
    )
    training = Training(
        lambda user_ids: _examples(store, user_ids), split, epochs, progress, shipped.path
    )
    with TemporaryDirectory(dir=store.temp_dir) as scratch:
        ensemble = training.run(metadata, Path(scratch) / "weights.safetensors")
        metadata = _compared(training, ensemble, active)
        rewrite_metadata(ensemble.path, metadata)
        with store.write():
            add_weights(store, version, ensemble.path.read_bytes())
            log_access(store, account, Event.MODEL_CHANGE, f"Trained {version}")
    return metadata


def _compared(training: Training, new: Ensemble, active: Ensemble) -> Metadata:
    """The networks alone: most labels are the Bayesian model's own, and it is part of the combination."""
    unseen = [user_id for user_id in training.split.testing if not active.metadata.saw(user_id)]
    scores, rival_scores = (
        training.scores(ensemble, unseen, NETWORKS) for ensemble in (new, active)
    )
    return replace(
        new.metadata,
        tested_users=len(unseen),
        scores=scores,
        rival=active.metadata.version,
        rival_scores=rival_scores,
    )


def _examples(store: Store, user_ids: Sequence[str]) -> Iterator[list[Example]]:
    wanted = set(user_ids)
    for analysis in analyses(store, [user for user in users(store) if user.user_id in wanted]):
        readings = readings_of(store, analysis.record.user)
        yield [
            Example(views_for_forecast(analysis, index, readings), day)
            for index, day in training_labels(analysis).items()
        ]
