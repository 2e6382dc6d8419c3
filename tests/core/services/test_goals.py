import pytest

from core.goals import Goal, GoalAndTags
from core.services.analysis.refresh import refresh
from core.services.goals import edit_goal_and_tags, goal_and_tags
from core.services.imports.taking_back import take_back
from core.services.upkeep.backups import erase
from core.store.access import Event, search_access
from core.store.caches import pending_users
from core.types import Refusal
from tests.importing import counted, load

FIRST = 'user_id,goal,tags\nA,Conceive,"IVF; PCOS,ivf"\nB,avoid,\n'
AS_FIRST = GoalAndTags(Goal.CONCEIVE, ("IVF", "PCOS"))


def test_they_are_versioned_and_recompute_nothing(store):
    load(store, FIRST)
    refresh(store)
    assert goal_and_tags(store, "A") == AS_FIRST
    assert counted(load(store, FIRST), "users") == {"already there": 2}
    newer = load(store, "user_id,goal\nA,observe\nB,pregnant\n")
    assert "is not a goal" in str(newer.problems)
    assert goal_and_tags(store, "A") == GoalAndTags(Goal.OBSERVE, AS_FIRST.tags)
    edit_goal_and_tags(store, "ada", "B", "", "new")
    assert not pending_users(store)
    assert take_back(store, newer.import_id, "ada").with_other_details == ["A"]
    assert goal_and_tags(store, "A") == AS_FIRST


def test_an_edit_gives_way_only_to_news_and_goes_with_her(store):
    load(store, FIRST)
    edited = edit_goal_and_tags(store, "ada", "A", "avoid", "", AS_FIRST)
    load(store, FIRST)
    assert goal_and_tags(store, "A") == edited == GoalAndTags(Goal.AVOID)
    with pytest.raises(Refusal, match="just been changed"):
        edit_goal_and_tags(store, "bo", "A", "observe", "", AS_FIRST)
    with pytest.raises(Refusal, match="1 to 40"):
        edit_goal_and_tags(store, "bo", "A", "", "x" * 41)
    newer = load(store, "user_id,goal\nA,observe\n")
    assert goal_and_tags(store, "A") == GoalAndTags(Goal.OBSERVE)
    take_back(store, newer.import_id, "ada")
    assert goal_and_tags(store, "A") == edited
    [logged] = search_access(store, event=Event.USER_CHANGE)
    assert (logged.account, logged.user_id) == ("ada", "A")
    erase(store, "A", "ada")
    assert not store.read().execute("FROM goal_edits").fetchall()
