"""Accepting suggestions in bulk: a preview, the one step that carries it out, and its undo.

All the computing is done for the preview, in workers, so reviewers wait only for one insert.
"""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from core.cycles import in_force
from core.review.batches import BatchRule, accept_all, built_upon, cycles_touched
from core.review.loading import StoredUser, analysis_from
from core.review.undoing import undos_of
from core.services.analysis import users
from core.services.analysis.failures import Failed, Stage, attempt
from core.services.analysis.refresh import refresh
from core.services.background.workers import work_through
from core.store import batches as stored_batches
from core.store import caches, records
from core.store.batches import Batch, as_table, batches, last_decision_id
from core.store.database import Store
from core.store.failures import inputs_of
from core.types import Decision, Progress, Refusal, User, no_progress

__all__ = ["Batch", "BatchPreview", "accept", "batches", "find_batch", "preview", "undo_batch"]

OUTDATED = "The data or the limits have changed since this preview. Preview again."


@dataclass(frozen=True)
class UserChange:
    """What a batch would do to one user."""

    user: User
    decisions: list[Decision]
    cycles_touched: int
    left_open: int  # suggestions that meet the rule, in cycles that a person has decided
    cycle_rows: list[dict]  # her caches afterwards


@dataclass(frozen=True)
class BatchPreview:
    """Every decision that a rule leads to, as of one state of the store."""

    rule: BatchRule
    generation: int
    seen_id: int  # the newest decision that it knows of
    changes: list[UserChange]  # of the users who get a decision
    left_open: int

    @property
    def counts(self) -> Counter[str]:
        """How many suggestions of each kind it accepts."""
        return Counter(str(each.suggestion) for hers in self.changes for each in hers.decisions)

    @property
    def cycles_touched(self) -> int:
        """How many of the cycles, as they are now, it changes."""
        return sum(hers.cycles_touched for hers in self.changes)

    def sample(self, size: int, seed: int) -> list[tuple[UserChange, Decision]]:
        """Some of its decisions, drawn at random."""
        everything = [(hers, each) for hers in self.changes for each in hers.decisions]
        return random.Random(seed).sample(everything, min(size, len(everything)))


@dataclass(frozen=True)
class Accepted:
    """What came of accepting a preview."""

    batch: Batch
    skipped_users: int  # on whom somebody has decided since the preview


def preview(store: Store, rule: BatchRule, progress: Progress = no_progress) -> BatchPreview:
    """Works out what accepting by the rule would do. It changes nothing."""
    generation = store.generation
    refresh(store, progress, forecasts=False)
    seen_id = last_decision_id(store)
    people = records.users(store, stored_batches.users_with_suggestions(store, rule.kinds))
    groups = users.batches(people)
    tasks = (users.load_users(store, group) for group in groups)
    found: list[UserChange] = []
    for done, changes in enumerate(work_through(partial(_changes, rule), tasks, len(groups)), 1):
        if changes is None:
            raise Refusal("A worker was stopped, perhaps for lack of memory. Preview again.")
        found += changes
        progress("Trying the suggestions", done, len(groups))
    changed = [hers for hers in found if hers.decisions]
    return BatchPreview(rule, generation, seen_id, changed, sum(hers.left_open for hers in found))


def accept(
    store: Store, account: str, previewed: BatchPreview, progress: Progress = no_progress
) -> Accepted:
    """Logs the preview's decisions, and no others, as one automatic step."""
    drafts = as_table({hers.user.key: hers.decisions for hers in previewed.changes})
    with store.write() as cursor:
        if store.generation != previewed.generation:
            raise Refusal(OUTDATED)
        step = stored_batches.append_batch(store, account, drafts, previewed.seen_id)
        if step is None:
            raise Refusal("Nothing in this preview is left to accept.")
        stored_batches.save_rule(cursor, step, previewed.rule)
        inputs = inputs_of(cursor, stored_batches.users_in_batch(cursor, step))
    made = [
        caches.Refreshed(hers.user.key, inputs[hers.user.key], None, [], hers.cycle_rows)
        for hers in previewed.changes
        if hers.user.key in inputs
    ]
    # If this is cut short, the rest are pending, and the next refresh does them.
    for first in range(0, len(made), users.BATCH_USERS):
        progress("Updating the queue", first, len(made))
        caches.publish(store, made[first : first + users.BATCH_USERS])
    return Accepted(find_batch(store, step), len(previewed.changes) - len(made))


def find_batch(store: Store, step: int) -> Batch:
    """The batch of this number. Refuses if there is none."""
    for batch in batches(store):
        if batch.step == step:
            return batch
    raise Refusal(f"There is no batch {step}.")


def undo_batch(store: Store, account: str, step: int) -> int:
    """Undoes a batch, but not in cycles that a person has decided since. Returns how many.

    Its users are pending afterwards.
    """
    before = find_batch(store, step).in_force
    if not before:
        raise Refusal("That batch has already been undone.")
    # It goes round again for any user on whom somebody decided meanwhile.
    while True:
        seen_id = last_decision_id(store)
        undos = _undos(store, step)
        if not undos:
            return before - find_batch(store, step).in_force
        stored_batches.append_batch(store, account, as_table(undos), seen_id)


def _undos(store: Store, step: int) -> dict[int, list[Decision]]:
    cursor = store.read()
    logs = records.decisions(cursor, stored_batches.users_in_batch(cursor, step))
    worked_on = [
        key
        for key, log in logs.items()
        if any(each.id > step and not each.automatic for each in log)
    ]
    kept = {
        each.id
        for analysis in users.analyses(store, records.users(store, worked_on))
        for each in built_upon(analysis, step)
    }
    undos = {
        key: undos_of(each for each in in_force(log) if each.step == step and each.id not in kept)
        for key, log in logs.items()
    }
    return {key: hers for key, hers in undos.items() if hers}


def _changes(rule: BatchRule, loaded: Mapping[int, StoredUser | Failed]) -> Sequence[UserChange]:
    """A user is passed over if her analysis fails, or if an import has just changed her data."""
    tried = [
        attempt(Stage.ANALYSIS, partial(_change, rule, stored))
        for stored in loaded.values()
        if not isinstance(stored, Failed) and not stored.change
    ]
    return [each for each in tried if not isinstance(each, Failed)]


def _change(rule: BatchRule, stored: StoredUser) -> UserChange:
    before = analysis_from(stored)
    decisions, after = accept_all(before, rule)
    rows = [caches.cycle_row(stored.user.key, each) for each in after.cycles] if decisions else []
    touched = len(cycles_touched(before, decisions))
    return UserChange(stored.user, decisions, touched, len(rule.matching(after)), rows)
