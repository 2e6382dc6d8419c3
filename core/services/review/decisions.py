"""Making and undoing decisions. When one of these functions returns, its step is committed."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from core.review.analysis import Analysis
from core.review.assessments import check_follows, check_name
from core.review.decisions import Seen, check_reason, prepare
from core.review.loading import advance
from core.review.undoing import in_line, in_step, prepare_undo
from core.services.analysis.users import analysis_of, latest
from core.store import records
from core.store.caches import save_changed_cycles
from core.store.database import Store
from core.store.decisions import append_step, last_step, users_in_step
from core.types import Decision, Refusal

# The decisions of one step, by user id.
Step = dict[str, list[Decision]]

ALREADY_UNDONE = "That has already been undone."


def decide(
    store: Store,
    account: str,
    user_id: str,
    draft: Decision,
    seen: Seen,
    also: Callable[[], None] | None = None,
) -> list[Decision]:
    """Logs a decision. Raises Conflict unless its cycles are as its author saw them.

    What `also` writes is committed with it, which spares a second wait for the disk.
    """
    prepared = partial(prepare, draft=draft, seen=seen)
    return _commit(store, account, [user_id], prepared, also)[user_id]


def decide_together(
    store: Store, account: str, drafts: Mapping[str, Sequence[tuple[Decision, Seen]]]
) -> Step:
    """Logs drafts about different cycles, given by user id, as one step: all of them or none."""

    def prepared(analysis: Analysis) -> list[Decision]:
        hers = drafts[analysis.record.user.user_id]
        return [decision for draft, seen in hers for decision in prepare(analysis, draft, seen)]

    return _commit(store, account, list(drafts), prepared)


def assess(store: Store, account: str, user_id: str, draft: Decision, seen_id: int) -> None:
    """Logs an assessment in place of the one that its author saw, whose id is `seen_id`."""
    check_name(draft.subject, draft.reason)
    check_reason(draft.reason)

    def prepared(analysis: Analysis) -> list[Decision]:
        check_follows(analysis, seen_id)
        return [draft]

    _commit(store, account, [user_id], prepared)


def undoable(store: Store, account: str, step: int | None = None) -> Step:
    """What is still in force of a step, or else of the account's last."""
    step = step or last_step(store, account)
    if step is None:
        return {}
    people = records.users(store, users_in_step(store, step))
    found = {user.user_id: in_step(analysis_of(store, user.user_id), step) for user in people}
    return {user_id: hers for user_id, hers in found.items() if hers}


def undo(
    store: Store,
    account: str,
    step: int | None = None,
    seen: Mapping[str, Seen] | None = None,
) -> Step:
    """Undoes what is in force of a step, or else of the account's last. `seen` is by user id."""
    targets = undoable(store, account, step)
    if not targets:
        raise Refusal(ALREADY_UNDONE if step else "You have nothing to undo.")

    def prepared(analysis: Analysis) -> list[Decision]:
        user_id = analysis.record.user.user_id
        hers = targets[user_id]
        if in_step(analysis, hers[0].step) != hers:
            raise Refusal(ALREADY_UNDONE)
        return prepare_undo(analysis, hers, account, (seen or {}).get(user_id), "")

    return _commit(store, account, list(targets), prepared)


def undo_line(
    store: Store, account: str, user_id: str, decision_id: int, seen: Seen, reason: str = ""
) -> list[Decision]:
    """Undoes one line of a cycle's history, and no other cycle's share of the same step."""

    def prepared(analysis: Analysis) -> list[Decision]:
        targets = in_line(analysis, decision_id)
        if not targets:
            raise Refusal(ALREADY_UNDONE)
        return prepare_undo(analysis, targets, account, seen, reason)

    return _commit(store, account, [user_id], prepared)[user_id]


def _commit(
    store: Store,
    account: str,
    user_ids: Sequence[str],
    prepared: Callable[[Analysis], list[Decision]],
    also: Callable[[], None] | None = None,
) -> Step:
    for user_id in user_ids:  # any loading is done before the lock is taken
        latest(store, user_id)
    with store.write(touches=()):
        kept = [latest(store, user_id) for user_id in user_ids]
        before = [each.current(store) for each in kept]
        drafts = {each.record.user.key: prepared(each) for each in before}
        logged = append_step(store, account, drafts)
        after = [advance(each, logged[each.record.user.key]) for each in before]
        for old, new in zip(before, after, strict=True):
            save_changed_cycles(store, old, new)
        if also:
            also()
    for each, analysis in zip(kept, after, strict=True):
        each.analysis = analysis
    return {each.record.user.user_id: logged[each.record.user.key] for each in after}
