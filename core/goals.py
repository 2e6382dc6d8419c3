"""What a user is charting for, and the tags by which a clinic groups its patients."""

import re
from dataclasses import dataclass
from enum import StrEnum

from core.types import User

MAX_TAGS = 20
MAX_TAG_CHARACTERS = 40
TAG_SEPARATOR = ";"


class Goal(StrEnum):
    """What a user is charting for. The values are stored and exported."""

    CONCEIVE = "conceive"
    AVOID = "avoid"
    OBSERVE = "observe"

    @property
    def label(self) -> str:
        """The goal's name on a screen."""
        return {
            Goal.CONCEIVE: "Trying to conceive",
            Goal.AVOID: "Avoiding pregnancy",
            Goal.OBSERVE: "Observing",
        }[self]


@dataclass(frozen=True)
class GoalAndTags:
    """A user's goal and tags as they count now. No model reads them."""

    goal: Goal | None = None
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class ImportedUser(User):
    """A user as files describe her. None stands for a detail that they do not give."""

    goal: str | None = None
    tags: str | None = None  # joined by TAG_SEPARATOR


def read_goal(text: str) -> str:
    """The stored code of the goal that a text names, by its code or its label."""
    for goal in Goal:
        if text.strip().casefold() in (goal.value, goal.label.casefold()):
            return goal.value
    raise ValueError(f"is not a goal, which is one of {', '.join(Goal)}")


def read_tags(text: str) -> str:
    """Tags parted by semicolons or commas, as they are stored: each once, whatever its case."""
    tags: dict[str, str] = {}
    # An export puts an apostrophe before text that a spreadsheet would run.
    for part in re.split("[;,\n]", re.sub(r"^'(?=[=+\-@])", "", text)):
        if tag := " ".join(part.split()):
            tags.setdefault(tag.casefold(), tag)
    if len(tags) > MAX_TAGS:
        raise ValueError(f"holds more than {MAX_TAGS} tags")
    if any(len(tag) > MAX_TAG_CHARACTERS or not tag.isprintable() for tag in tags.values()):
        raise ValueError(f"holds a tag that is not 1 to {MAX_TAG_CHARACTERS} printable characters")
    return TAG_SEPARATOR.join(tags.values())
