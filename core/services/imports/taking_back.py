"""Taking an import back, and showing beforehand what that would do."""

import datetime as dt
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core.amendments import AMENDING, share_a_slot
from core.cycles import DateRange, in_force, runs
from core.review.undoing import undos_of
from core.review.verdicts import ABOUT_A_CYCLE
from core.store import imports, records
from core.store.access import Event, log_access
from core.store.database import Cursor, Store
from core.store.decisions import append_step
from core.store.imported.take_back import Removal, remove_import
from core.store.imported.users import clear_former_users, mark_users_pending
from core.store.imported.versions import RowChanges
from core.store.imports import PastImport, past_imports
from core.types import DAY, Action, Decision, Refusal

__all__ = ["Effects", "PastImport", "past_imports", "preview_take_back", "take_back"]

# A correction is judged by the cycles on either side of it. 35 days is a long but usual one.
CORRECTION_REACH = 35 * DAY


@dataclass(frozen=True)
class RowEffects:
    """What becomes of an import's readings, or of its entries."""

    removed: int
    restored: int  # an earlier version counts again
    first_date: dt.date | None
    last_date: dt.date | None


@dataclass(frozen=True)
class Effects:
    """All that taking an import back does. Users are named by their ids."""

    import_id: int
    users: list[str]
    readings: RowEffects
    entries: RowEffects
    labels: int
    with_other_details: list[str]
    with_moved_readings: list[str]  # to the clock of another time zone
    with_restored_bleeding: list[str]  # that counted as deleted from her diary
    gone: list[str]  # no other import holds them
    later_imports: dict[int, int]  # how many of its rows stay as each of these has them
    decisions: dict[str, list[Decision]]  # in force, made since, and about data that changes

    @property
    def digest(self) -> str:
        """A text that differs if the effects do."""
        return hashlib.sha256(repr(self).encode()).hexdigest()


class _Previewed(Exception):
    """Rolls back a take-back that was made only to see its effects."""

    def __init__(self, effects: Effects) -> None:
        self.effects = effects


def preview_take_back(store: Store, import_id: int) -> Effects:
    """Returns what taking an import back would do now, and changes nothing."""
    try:
        with store.long_write() as cursor:
            raise _Previewed(_effects(cursor, import_id, remove_import(cursor, import_id)))
    except _Previewed as previewed:
        return previewed.effects


def take_back(
    store: Store,
    import_id: int,
    account: str,
    undo_decisions: bool = False,
    previewed: str | None = None,
) -> Effects:
    """Leaves the store as if an import had never been made.

    `previewed` is the digest of the effects that were shown. Any others are refused.
    """
    with store.long_write() as cursor:
        removal = remove_import(cursor, import_id)
        # Here decisions are seen as they are now, and no other can come between.
        with store.write() as log_cursor:
            effects = _effects(log_cursor, import_id, removal)
            if previewed not in (None, effects.digest):
                raise Refusal(
                    f"What taking back import {import_id} would do has changed since it was "
                    "shown, so nothing was done. Look at it again."
                )
            if undo_decisions and effects.decisions:
                _undo(store, effects, removal, account)
    with store.write() as cursor:
        if effects.gone:
            clear_former_users(cursor)
        detail = f"took back import {import_id}"
        log_access(store, account, Event.IMPORT, detail, user_ids=effects.users)
    return effects


def _undo(store: Store, effects: Effects, removal: Removal, account: str) -> None:
    reason = f"It rested on import {effects.import_id}, which was taken back."
    undos = {
        key: undos_of(effects.decisions[user_id], reason)
        for key, user_id in removal.user_ids.items()
        if user_id in effects.decisions
    }
    append_step(store, account, undos)
    mark_users_pending(store.read(), undos.keys() - set(removal.gone))


def _effects(cursor: Cursor, import_id: int, removal: Removal) -> Effects:
    def named(keys: Sequence[int]) -> list[str]:
        return sorted(removal.user_ids[key] for key in keys)

    resting = _resting_decisions(cursor, removal, imports.made_at(cursor, import_id))
    return Effects(
        import_id,
        sorted(removal.user_ids.values()),
        _row_effects(removal.readings),
        _row_effects(removal.entries),
        removal.labels,
        named(removal.other_details),
        named([each.user_key for each in removal.moved_readings]),
        named(list(removal.restored_bleeding)),
        named(removal.gone),
        dict(sorted(removal.later_imports.items())),
        {removal.user_ids[key]: resting[key] for key in sorted(resting)},
    )


def _row_effects(changes: Sequence[RowChanges]) -> RowEffects:
    return RowEffects(
        sum(each.removed for each in changes),
        sum(each.changed for each in changes),
        min((each.first_at.date() for each in changes), default=None),
        max((each.last_at.date() for each in changes), default=None),
    )


def _resting_decisions(
    cursor: Cursor, removal: Removal, since: dt.datetime
) -> dict[int, list[Decision]]:
    changes: dict[int, list[DateRange]] = defaultdict(list)
    for each in *removal.readings, *removal.entries, *removal.moved_readings:
        changes[each.user_key].append((each.first_at.date(), each.last_at.date()))
    for key, dates in removal.restored_bleeding.items():
        changes[key] += runs(dates)
    gone = set(removal.gone)
    logs = records.decisions(cursor, [*changes, *gone])

    def rests(key: int, decision: Decision) -> bool:
        if key in gone:
            return True
        is_near = any(_is_near(decision, each) for each in changes[key])
        return decision.made_at >= since and is_near and not _stands_alone(decision, logs[key])

    resting = {
        key: [decision for decision in in_force(log) if rests(key, decision)]
        for key, log in logs.items()
    }
    return {key: decisions for key, decisions in resting.items() if decisions}


def _stands_alone(decision: Decision, log: Sequence[Decision]) -> bool:
    """A typed entry comes from no import, and neither does the striking of one."""
    if decision.action not in AMENDING:
        return False
    typings = (each for each in in_force(log) if each.action is Action.ADD_ENTRY)
    return any(share_a_slot(decision, each) for each in typings)


def _is_near(decision: Decision, changed: DateRange) -> bool:
    dates = [date for date in (decision.date, decision.new_date, decision.end_date) if date]
    is_about_its_dates = decision.action in (*ABOUT_A_CYCLE, *AMENDING, Action.ASSESS)
    reach = dt.timedelta(0) if is_about_its_dates else CORRECTION_REACH
    first, last = min(dates) - reach, max(dates) + reach
    return first <= changed[1] and changed[0] <= last
