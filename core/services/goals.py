"""Reading and editing a user's goal and tags."""

from collections.abc import Callable

from core.goals import GoalAndTags, read_goal, read_tags
from core.store.access import Event, log_access
from core.store.database import Store
from core.store.goals import append_edit, from_stored, goals_of
from core.store.records import find_user
from core.types import Refusal

SHOWN_CHARACTERS = 40


def goal_and_tags(store: Store, user_id: str) -> GoalAndTags:
    """Her goal and tags as they count now."""
    key = find_user(store, user_id).key
    return goals_of(store.read(), [key])[key]


def edit_goal_and_tags(
    store: Store, account: str, user_id: str, goal: str, tags: str, shown: GoalAndTags | None = None
) -> GoalAndTags:
    """Sets her goal and tags from typed texts, of which an empty one means none.

    It is refused if they are no longer as `shown` to the author.
    """
    texts = {"goal": _read(read_goal, goal), "tags": _read(read_tags, tags)}
    wanted = from_stored(**texts)
    with store.write() as cursor:
        held = goal_and_tags(store, user_id)
        if shown and held not in (shown, wanted):
            raise Refusal("Her goal or tags have just been changed. Reload the page to see them.")
        changed = [name for name in texts if getattr(held, name) != getattr(wanted, name)]
        for name in changed:
            append_edit(cursor, find_user(store, user_id).key, name, texts[name], account)
        if changed:
            # The values stay out of the access log, which outlives an erasure.
            detail = f"Changed her {' and '.join(changed)}"
            log_access(store, account, Event.USER_CHANGE, detail, [user_id])
    return wanted


def _read(read: Callable[[str], str], text: str) -> str:
    try:
        return read(text) if text.strip() else ""
    except ValueError as error:
        raise Refusal(f"“{text[:SHOWN_CHARACTERS]}” {error}.") from None
