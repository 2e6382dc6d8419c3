"""The list of users, with one row of figures for each."""

import datetime as dt
from dataclasses import dataclass
from enum import StrEnum

from core.review.summary import RECENT_CYCLES
from core.store.caches import pending_users
from core.store.database import Store
from core.store.failures import STANDING

# The table `cycles`, with whether each one's length is in her median: see summary.counted_lengths.
CYCLES_WITH_MEDIAN = f"""(
    SELECT *, length_counts AND count(*) FILTER (length_counts) OVER (
        PARTITION BY user_key ORDER BY cycle_start DESC
    ) <= {RECENT_CYCLES} AS in_median
    FROM cycles
)"""


class UserStatus(StrEnum):
    """Where a user stands in analysis and review. The first that applies is hers."""

    FAILED = "failed"
    PENDING = "pending"
    NO_CYCLE = "no_cycle"
    SECOND_LOOK = "second_look"
    SUGGESTED = "suggested"
    TO_REVIEW = "to_review"
    APPROVED = "approved"


@dataclass(frozen=True)
class ListedUser:
    """One row of the list. Figures on cycles are None while they are not current."""

    user_id: str
    age: float | None
    status: UserStatus
    failure: str | None = None  # its cause
    cycles: int | None = None
    median_length: float | None = None
    first_start: dt.date | None = None
    last_day: dt.date | None = None
    unapproved: int | None = None
    suggested: int | None = None


def listed_users(store: Store) -> list[ListedUser]:
    """Every user, in order of id."""
    pending = set(pending_users(store))  # first, so that old figures are never taken for current
    query = f"""
        SELECT user_key, user_id, age, cause, count(*) FILTER (status = 'second_look'),
            count(cycle_start), median(length_days) FILTER (in_median),
            min(cycle_start), max(last_day),
            count(*) FILTER (status != 'approved'), count(*) FILTER (suggested != '')
        FROM users
        LEFT JOIN {CYCLES_WITH_MEDIAN} USING (user_key)
        LEFT JOIN {STANDING} USING (user_key)
        GROUP BY ALL ORDER BY user_id"""
    result = []
    for key, user_id, age, failure, questions, *figures in store.read().execute(query).fetchall():
        if key in pending:
            result.append(ListedUser(user_id, age, UserStatus.PENDING))
            continue
        cycles, _, _, _, unapproved, suggested = figures
        status = _status(failure, cycles, questions, suggested, unapproved)
        known = [] if failure and not cycles else figures
        result.append(ListedUser(user_id, age, status, failure, *known))
    return result


def _status(
    failure: str | None, cycles: int, questions: int, suggested: int, unapproved: int
) -> UserStatus:
    if failure:
        return UserStatus.FAILED
    if not cycles:
        return UserStatus.NO_CYCLE
    if questions:
        return UserStatus.SECOND_LOOK
    if suggested:
        return UserStatus.SUGGESTED
    return UserStatus.TO_REVIEW if unapproved else UserStatus.APPROVED
