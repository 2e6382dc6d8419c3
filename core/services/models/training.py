"""Training a new version on a store's cycles. It is tried against the active one, and waits."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from core.models.estimates import digest
from core.models.networks.metadata import Metadata, Run, Start, user_hash
from core.models.registry import NETWORKS
from core.models.training.examples import Example
from core.models.training.run import Split, Training, split_users
from core.review.analysis import Analysis
from core.services.analysis.forecasts import views_for_forecast
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analyses, readings_of
from core.services.models.activation import Trial, try_version
from core.services.models.reference import Reference
from core.services.models.run_settings import RunSettings
from core.services.models.scorers import ALGORITHM, Scorers, shown_label
from core.services.models.versions import check_unused, shipped_ensemble
from core.store import records
from core.store.access import Event, log_access
from core.store.database import Store, utc_now
from core.store.models import add_weights
from core.types import Progress, no_progress

# Thresholds aim at 2 wrongly free days in 1,000, and a cycle has about 14 free days. This many
# cycles allow 14 such errors; a few dozen allow none, and then no day would be free.
MIN_CALIBRATION_CYCLES = 500
TESTING_SEED = 0  # the same for every run, so that all versions are tried on the same users


@dataclass(frozen=True)
class TrainingLabels:
    """The days to learn from: one scorer's, or else a reviewer's day or the estimate."""

    scorers: Scorers
    reference: Reference
    named: bool

    def days(self, analysis: Analysis) -> dict[int, int]:
        """The ovulation day of each of one user's usable cycles, by index. 0 is anovulatory."""
        if self.named:
            labels = self.scorers.labels(analysis, self.reference.scorer.name)
        else:
            shown = enumerate(map(shown_label, analysis.cycles))
            labels = {index: label for index, label in shown if label}
        known = self.reference.known(analysis, labels)
        return {index: day for index, day in known.items() if not analysis.cycles[index].unusable}

    def examples(self, user_ids: Sequence[str]) -> Iterator[list[Example]]:
        """Each of these users' labelled cycles, without the entries that the labels rest on."""
        store, wanted = self.scorers.store, set(user_ids)
        people = [user for user in records.users(store) if user.user_id in wanted]
        for analysis in analyses(store, people):
            readings = readings_of(store, analysis.record.user)
            blinded = self.reference.blinded(analysis)
            yield [
                Example(views_for_forecast(blinded, index, readings), day)
                for index, day in self.days(analysis).items()
            ]


def training_labels(store: Store, scorer: str | None = None) -> TrainingLabels:
    """The labels of the scorer with this name, or else those that screens show."""
    scorers = Scorers.of(store)
    reference = Reference.of(scorers, scorers.find(scorer) if scorer else ALGORITHM)
    return TrainingLabels(scorers, reference, named=bool(scorer))


def train(
    store: Store,
    account: str,
    settings: RunSettings,
    progress: Progress = no_progress,
    cores: int = 1,
) -> Trial:
    """Stores a new version, and returns how it does against the active one.

    It never starts from a store's version, so it has seen no user but those in its own metadata.
    """
    check_unused(store, settings.name)
    labels = training_labels(store, settings.labels)
    refresh(store, progress, forecasts=False)
    days = _days_by_user(labels, progress)
    split = _split(list(days), settings.seed)
    tuning_cycles = sum(day > 0 for user_id in split.tuning for day in days[user_id])
    # Labels from a model hide its errors, so thresholds set on them would be too bold.
    calibrate = labels.reference.independent and tuning_cycles >= MIN_CALIBRATION_CYCLES
    metadata = _metadata(labels, split, days, settings, calibrate)
    start_from = shipped_ensemble().path if settings.start == Start.SHIPPED else None
    training = Training(labels.examples, split, settings.epochs, progress, start_from, cores)
    with TemporaryDirectory(dir=store.temp_dir) as scratch:
        path = Path(scratch) / "weights.safetensors"
        fitted = training.fitted(metadata, path)
        if calibrate:
            training.calibrated(fitted)
        learned_from = [*split.fitting, *split.tuning]
        with store.live.write():
            check_unused(store, metadata.version)
            add_weights(store.live, metadata.version, path.read_bytes())
            detail = f"Trained {metadata.version}"
            log_access(store.live, account, Event.MODEL_CHANGE, detail, user_ids=learned_from)
    return try_version(store, metadata.version, progress)


def _days_by_user(labels: TrainingLabels, progress: Progress) -> dict[str, list[int]]:
    """The labelled days of each user who has a dated cycle."""
    people, result = labels.scorers.users_of(labels.reference.scorer), {}
    for done, analysis in enumerate(analyses(labels.scorers.store, people)):
        progress("Finding labelled cycles", done, len(people))
        days = list(labels.days(analysis).values())
        if any(days):
            result[analysis.record.user.user_id] = days
    return result


def _split(user_ids: Sequence[str], seed: int) -> Split:
    fixed = split_users(user_ids, TESTING_SEED)
    rest = sorted([*fixed.tuning, *fixed.fitting], key=lambda user_id: digest(seed, user_id))
    tuned = len(fixed.tuning)
    return replace(fixed, tuning=rest[:tuned], fitting=rest[tuned:])


def _metadata(
    labels: TrainingLabels,
    split: Split,
    days: Mapping[str, list[int]],
    settings: RunSettings,
    calibrate: bool,
) -> Metadata:
    version = settings.name or f"{utc_now():%Y%m%d}-{secrets.token_hex(2)}"
    shipped = shipped_ensemble().metadata
    cycles = sum(len(days[user_id]) for user_id in split.fitting)
    store = labels.scorers.store
    origin = "the demo" if store.is_demo else "this store"
    if store.frozen:
        origin += f" as frozen in {store.frozen.name}"
    trained_on = f"{cycles:,} usable cycles of {len(split.fitting):,} users of {origin}"
    if settings.start == Start.SHIPPED:
        trained_on = f"simulated cycles, then {trained_on}"
    if labels.named:
        trained_on += f", labelled by {labels.reference.scorer.name}"
    if not calibrate:
        trained_on += ", keeping the shipped thresholds"
    run = Run(
        start=Start(settings.start),
        epochs=settings.epochs,
        labels=labels.reference.scorer.name if labels.named else None,
        tuning_users=frozenset(user_hash(version, each) for each in split.tuning),
        frozen_set=store.frozen.citation if store.frozen else None,
    )
    return Metadata(
        version=version,
        trained_on=trained_on,
        config=settings.config,
        seed=settings.seed,
        fitted_users=len(split.fitting),
        tested_users=len(split.testing),
        shares=_shares_among(shipped.shares, settings.config.networks),
        thresholds=shipped.thresholds,
        users=frozenset(user_hash(version, each) for each in (*split.fitting, *split.tuning)),
        run=run,
    )


def _shares_among(shares: dict[str, float], networks: Sequence[str]) -> dict[str, float]:
    """Some of the networks divide evenly what all of them had, so that they count as much."""
    if len(networks) == len(NETWORKS):
        return shares
    others = {name: share for name, share in shares.items() if name not in NETWORKS}
    together = sum(shares[name] for name in NETWORKS)
    return others | dict.fromkeys(networks, together / len(networks))
