"""Making and undoing decisions. When one of these functions returns, its step is committed."""

from collections.abc import Callable, Mapping, Sequence

from core.review.analysis import Analysis
from core.review.decisions import Seen, prepare, prepare_undo
from core.review.loading import advance
from core.services.analysis.users import latest
from core.store import records
from core.store.caches import save_changed_cycles
from core.store.database import Store
from core.store.decisions import append_step, last_step, users_in_step
from core.types import Decision, Refusal

# What a step logged, by user id.
Step = dict[str, list[Decision]]


def decide(store: Store, account: str, user_id: str, draft: Decision, seen: Seen) -> list[Decision]:
    """Raises Conflict unless the cycles that the draft touches are as its author saw them."""
    return decide_together(store, account, {user_id: [(draft, seen)]})[user_id]


def decide_together(
    store: Store, account: str, drafts: Mapping[str, Sequence[tuple[Decision, Seen]]]
) -> Step:
    """By user id, drafts that are about different cycles. All of them land, as one step, or none."""

    def prepared(analysis: Analysis) -> list[Decision]:
        hers = drafts[analysis.record.user.user_id]
        return [decision for draft, seen in hers for decision in prepare(analysis, draft, seen)]

    return _commit(store, account, list(drafts), prepared)


def undo(
    store: Store,
    account: str,
    step: int | None = None,
    seen: Mapping[str, Seen] | None = None,
    reason: str = "",
) -> Step:
    """Undoes a whole step, or else the account's last. `seen` is by user id."""
    step = step or last_step(store, account)
    if step is None:
        raise Refusal("You have nothing to undo.")

    def prepared(analysis: Analysis) -> list[Decision]:
        if not (
            undos := prepare_undo(
                analysis, step, account, (seen or {}).get(analysis.record.user.user_id), reason
            )
        ):
            raise Refusal("That has already been undone.")
        return undos

    people = records.users(store, users_in_step(store, step))
    if not people:
        raise Refusal("There is no such decision.")
    return _commit(store, account, [user.user_id for user in people], prepared)


def _commit(
    store: Store,
    account: str,
    user_ids: Sequence[str],
    prepared: Callable[[Analysis], list[Decision]],
) -> Step:
    for user_id in user_ids:  # any loading is done before the lock is taken
        latest(store, user_id)
    with store.write():
        kept = [latest(store, user_id) for user_id in user_ids]
        before = [each.current(store) for each in kept]
        logged = append_step(
            store, account, {each.record.user.key: prepared(each) for each in before}
        )
        after = [advance(each, logged[each.record.user.key]) for each in before]
        for old, new in zip(before, after, strict=True):
            save_changed_cycles(store, old, new)
    for each, analysis in zip(kept, after, strict=True):
        each.analysis = analysis
    return {each.record.user.user_id: logged[each.record.user.key] for each in after}
