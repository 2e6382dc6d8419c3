"""What the pages of blind reading share: addresses, and answers in words."""

from core.review.rounds import AnswerKind, ReaderAnswer
from core.services import Store
from core.services.access import all_accounts
from core.types import Role
from dashboard.components.wording import UNKNOWN

ROUNDS = "/rounds"


def round_link(name: str) -> str:
    """The address of a round's page."""
    return f"{ROUNDS}/{name}"


def answer_words(answer: ReaderAnswer | None) -> str:
    """An answer as screens write it."""
    if answer is None:
        return UNKNOWN
    if answer.kind is AnswerKind.OVULATION:
        return f"Day {answer.day}"
    return "Anovulatory" if answer.kind is AnswerKind.ANOVULATORY else "Cannot tell"


def labellers(store: Store) -> dict[str, str]:
    """The accounts that can read or adjudicate, as the options of a choice."""
    return {each.name: each.name for each in all_accounts(store) if each.may(Role.REVIEWER)}
