"""Users' goals and tags, which follow from imports and from reviewers' edits."""

from collections.abc import Collection
from functools import lru_cache

from core.goals import TAG_SEPARATOR, Goal, GoalAndTags
from core.store.database import Cursor, utc_now
from core.store.rows import among


def goals_of(cursor: Cursor, keys: Collection[int]) -> dict[int, GoalAndTags]:
    """The goal and tags of each of these users, by key."""
    result = dict.fromkeys(keys, GoalAndTags())
    for key, goal, tags in cursor.execute(f"FROM goals WHERE {among(keys)}").fetchall():
        result[key] = from_stored(goal, tags)
    return result


@lru_cache(maxsize=4096)  # thousands of patients share a few
def from_stored(goal: str | None, tags: str | None) -> GoalAndTags:
    """A goal and tags from the texts that the store keeps."""
    listed = tags.split(TAG_SEPARATOR) if tags else ()
    return GoalAndTags(Goal(goal) if goal else None, tuple(listed))


def append_edit(cursor: Cursor, key: int, detail: str, value: str, account: str) -> None:
    """Logs what a reviewer made of a user's `goal` or `tags`."""
    query = f"""INSERT INTO goal_edits
        SELECT user_key, ?, ?, max(import_id), ?, ? FROM user_versions
        WHERE {among([key])} GROUP BY user_key"""
    cursor.execute(query, [detail, value, account, utc_now()])
