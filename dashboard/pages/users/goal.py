"""Her goal and tags, shown and edited on her page."""

from dash import html

from core.goals import TAG_SEPARATOR, Goal, GoalAndTags
from core.services.goals import edit_goal_and_tags, goal_and_tags
from core.types import Role
from dashboard.components.basics import badge
from dashboard.components.forms import Form
from dashboard.web.actions import Ask, Done, Values, beside
from dashboard.web.site import Site, current_account

EDIT_GOAL = Form("edit-goal")
NO_GOAL = "none"
GOAL_NAMES: dict[str, str] = {NO_GOAL: "No goal given"} | {goal: goal.label for goal in Goal}


def goal_row(user_id: str, hers: GoalAndTags, may_edit: bool) -> html.Span:
    """Her goal and tags as badges, with the button that edits them."""
    parts: list = [badge(GOAL_NAMES[hers.goal or NO_GOAL], "info" if hers.goal else "plain")]
    parts += [badge(tag) for tag in hers.tags]
    if may_edit:
        parts.append(EDIT_GOAL.button("Edit goal and tags", "quiet", small=True, user=user_id))
    return html.Span(parts, className="row her-goal")


def register(site: Site) -> None:
    """Adds the action."""

    @site.action(EDIT_GOAL, Role.REVIEWER)
    def edit_goal(values: Values) -> Done | Ask:
        if not values.confirmed:
            return _dialog(goal_and_tags(site.store, values["user"]))
        shown_goal = Goal(values["shown_goal"]) if values["shown_goal"] in set(Goal) else None
        shown_tags = tuple(filter(None, values["shown_tags"].split(TAG_SEPARATOR)))
        goal = "" if values["goal"] == NO_GOAL else values["goal"]
        account, seen = current_account().name, GoalAndTags(shown_goal, shown_tags)
        with beside("tags"):
            edit_goal_and_tags(site.store, account, values["user"], goal, values["tags"], seen)
        return Done("Saved her goal and tags.")


def _dialog(hers: GoalAndTags) -> Ask:
    body = [
        EDIT_GOAL.select("goal", "Goal", GOAL_NAMES, hers.goal or NO_GOAL),
        EDIT_GOAL.text("tags", "Tags, with commas between them", ", ".join(hers.tags)),
    ]
    shown = {"shown_goal": hers.goal or "", "shown_tags": TAG_SEPARATOR.join(hers.tags)}
    return Ask("Goal and tags", body, "Save", danger=False, values=shown)
