"""All that a blind reader may use. Whatever is not listed here is refused to her.

Add nothing that can show a model, suggestion, decision, reference or another reader's answer.
"""

from flask import g
from werkzeug.exceptions import Forbidden

READING_PATH = "/reading"
WITHHELD = (
    "You are a reader in a blind round. Until you hand in your answers, nothing that could show "
    "a model’s or a colleague’s opinion is open to you."
)

SAFE_ROUTES = frozenset(  # and pages, by Flask endpoint
    {
        "/",
        "/_dash-layout",
        "/_dash-dependencies",
        "/_dash-update-component",  # and then each callback is checked
        "GET /jobs",
        "POST /logout",
        "GET /account",
        f"GET {READING_PATH}",
        f"POST {READING_PATH}/look",
        f"POST {READING_PATH}/answer",
    }
)
SAFE_ACTIONS = ("password", "landing", "hand-in", "close-round")
SAFE_CALLBACKS = frozenset(  # by their outputs
    {
        "page.children page-title.data",  # and then each page is checked
        *(f'{{"answered":"{name}"}}.data' for name in SAFE_ACTIONS),
    }
)


class Withheld(Forbidden):
    """A blind reader has asked for something that is not known to be safe for her."""

    description = f"{WITHHELD} Your cycles are at {READING_PATH}."


def withhold_unless_safe(name: str) -> None:
    """Refuses a blind reader the route, page or callback of this name, unless it is listed."""
    if g.is_blind and name not in SAFE_ROUTES | SAFE_CALLBACKS:
        raise Withheld
