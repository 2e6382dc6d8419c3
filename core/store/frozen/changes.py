"""What a frozen set holds, and how the store differs from it today."""

from dataclasses import dataclass

from core.store.database import Cursor
from core.store.frozen.sets import FrozenSet

QUERY = """
    WITH old_users AS (FROM frozen_users WHERE frozen_id = $id),
        old_imports AS (FROM frozen_imports WHERE frozen_id = $id AND taken_back_at IS NULL),
        old_cycles AS (FROM frozen_cycles WHERE frozen_id = $id),
        in_force AS (FROM imports WHERE taken_back_at IS NULL),
        both_cycles AS (
            SELECT old, new FROM old_cycles AS old JOIN cycles AS new USING (user_key, cycle_start)
        )
    SELECT (SELECT count(*) FROM old_users),
        (SELECT count(*) FROM old_cycles),
        (SELECT count(*) FROM old_cycles WHERE unusable IS NULL),
        (SELECT count(*) FROM old_cycles
            ANTI JOIN (FROM frozen_forecasts WHERE frozen_id = $id) USING (user_key, forecast_key)
            ANTI JOIN (FROM frozen_failures WHERE frozen_id = $id) USING (user_key)),
        (SELECT count(*) FROM in_force ANTI JOIN old_imports USING (id)),
        (SELECT count(*) FROM old_imports ANTI JOIN in_force USING (id)),
        (SELECT count(*) FROM decisions
            ANTI JOIN (FROM frozen_decisions WHERE frozen_id = $id) USING (id)),
        (SELECT count(handed_in_at) FROM round_readers)
            - (SELECT count(handed_in_at) FROM frozen_round_readers WHERE frozen_id = $id),
        (SELECT count(*) FROM (FROM goal_edits EXCEPT ALL
            SELECT * EXCLUDE (frozen_id) FROM frozen_goal_edits WHERE frozen_id = $id)),
        (SELECT count(*) FROM users ANTI JOIN old_users USING (user_key)),
        (SELECT count(*) FROM old_users ANTI JOIN users USING (user_key)),
        (SELECT count(*) FROM cycles ANTI JOIN old_cycles USING (user_key, cycle_start)),
        (SELECT count(*) FROM old_cycles ANTI JOIN cycles USING (user_key, cycle_start)),
        count(*) FILTER (old.length_days IS DISTINCT FROM new.length_days),
        count(*) FILTER (old.ovulation_date IS DISTINCT FROM new.ovulation_date),
        count(*) FILTER ((old.unusable IS NULL) != (new.unusable IS NULL))
    FROM both_cycles
"""


@dataclass(frozen=True)
class SetCounts:
    """How much a set holds, and then how much of the store is otherwise today."""

    users: int
    cycles: int
    usable_cycles: int
    unforecast_cycles: int
    new_imports: int
    imports_taken_back: int
    new_decisions: int
    new_hand_ins: int
    new_goal_edits: int
    new_users: int
    users_gone: int
    new_cycles: int
    cycles_gone: int
    other_lengths: int
    other_ovulations: int
    other_usability: int


def counts_of(cursor: Cursor, frozen: FrozenSet) -> SetCounts:
    """Counts a set against the live store, whose cycles are as far as its analysis has come."""
    [row] = cursor.execute(QUERY, {"id": frozen.id}).fetchall()
    return SetCounts(*row)
