"""Checking a random sample of a batch, for its error rate."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from core.cycles import Cycle, in_force
from core.record import Record
from core.review.decisions import seen_in
from core.services.analysis.users import analysis_of
from core.services.review.batches import Batch, BatchPreview
from core.services.review.decisions import undo_line
from core.store.batches import next_to_check, save_checks
from core.store.database import Store
from core.store.records import find_user
from core.types import Decision, Refusal

SAMPLE_SIZE = 12  # at a time
WRONG_REASON = "Found wrong in a batch's sample."


@dataclass(frozen=True)
class Sampled:
    """One decision of a batch, with her cycles before and after the whole batch."""

    record: Record
    decision: Decision
    before: Sequence[Cycle]
    after: Sequence[Cycle]
    is_undone: bool = False


@dataclass(frozen=True)
class ErrorRate:
    """The share of a batch's checked decisions that were wrong, with its 95% interval."""

    share: float
    low: float
    high: float


def preview_sample(store: Store, previewed: BatchPreview, seed: int) -> list[Sampled]:
    """A random sample of what a preview would do."""
    sample = []
    for hers, decision in previewed.sample(SAMPLE_SIZE, seed):
        record = analysis_of(store, hers.user.user_id).record
        earlier = [each for each in record.decisions if each.id < hers.decisions[0].id]
        sample.append(
            Sampled(record, decision, *_before_and_after(record, earlier, hers.decisions))
        )
    return sample


def sample_to_check(store: Store, step: int) -> list[Sampled]:
    """The next of a batch's decisions to check. Undone ones come too, or errors would drop out."""
    sample = []
    for user_id, decision_id in next_to_check(store, step, SAMPLE_SIZE):
        record = analysis_of(store, user_id).record
        earlier = [each for each in record.decisions if each.step < step]
        batch = [each for each in record.decisions if each.step == step]
        [decision] = [each for each in batch if each.id == decision_id]
        is_undone = decision not in in_force(record.decisions)
        cycles = _before_and_after(record, earlier, batch)
        sample.append(Sampled(record, decision, *cycles, is_undone))
    return sample


def check(
    store: Store, account: str, step: int, shown: Sequence[int], wrong: Collection[int]
) -> list[Decision]:
    """Records a check of the sample that was shown, and undoes the wrong decisions in it.

    Returns those wrong ones that stay in force, because later work rests on them.
    """
    with store.write():
        sample = next_to_check(store, step, SAMPLE_SIZE)
        if [decision_id for _, decision_id in sample] != list(shown):
            raise Refusal("This sample has been checked meanwhile. Reload for the next one.")
        keys = {decision_id: find_user(store, user_id).key for user_id, decision_id in sample}
        save_checks(store, account, keys, wrong)
    staying = []
    for user_id, decision_id in sample:
        if decision_id in wrong:
            with suppress(Refusal):
                seen = seen_in(analysis_of(store, user_id))
                undo_line(store, account, user_id, decision_id, seen, WRONG_REASON)
            standing = in_force(analysis_of(store, user_id).record.decisions)
            staying += [each for each in standing if each.id == decision_id]
    return staying


def error_rate(batch: Batch) -> ErrorRate | None:
    """The batch's error rate with Clopper and Pearson's exact interval, once any is checked."""
    from scipy.stats import binomtest  # slow to import

    if not batch.checked:
        return None
    share = batch.wrong / batch.checked
    if batch.checked == batch.accepted:  # no longer a sample
        return ErrorRate(share, share, share)
    return ErrorRate(share, *binomtest(batch.wrong, batch.checked).proportion_ci())


def _before_and_after(
    record: Record, earlier: Sequence[Decision], batch: Sequence[Decision]
) -> tuple[Sequence[Cycle], Sequence[Cycle]]:
    return record.with_decisions(earlier).cycles, record.with_decisions([*earlier, *batch]).cycles
