"""A small store with a blind round in it."""

from core.entries import Entry, EntryKind
from core.review.rounds import AnswerKind, ReaderAnswer
from core.services.analysis.refresh import refresh
from core.services.review.filters import QueueFilter
from core.services.rounds.planning import RoundPlan, begin_round
from core.services.rounds.reading import give_answer
from core.store.accounts import Account, save_account
from core.types import Role
from tests.factories import add_user, menstruation, on, ring
from tests.harness import add_accounts

USERS = ["user-one", "user-two"]


def fill(store):
    """Two users with two closed cycles each, and an LH test on day 14 of the first."""
    add_accounts(store)
    save_account(store, Account("judge", Role.REVIEWER))
    entries = [*menstruation(1, 29, 57), Entry(on(14), EntryKind.LH_POSITIVE)]
    for user_id in USERS:
        add_user(store, user_id, ring(), entries)
    refresh(store)


def plan(**changes):
    usual = {
        "name": "pilot",
        "chosen": QueueFilter(),
        "cycles": 4,
        "seed": 1,
        "readers": ["reviewer", "admin"],
        "adjudicator": "judge",
        "tolerance_days": 2,
    }
    return RoundPlan(**usual | changes)


def begin(store, **changes):
    return begin_round(store, plan(**changes), "admin")


def answer(store, reader, *said, name="pilot"):
    """Answers the cycles in order, each with a day or the name of another kind of answer."""
    for number, each in enumerate(said, 1):
        is_day = isinstance(each, int)
        given = ReaderAnswer(AnswerKind("ovulation" if is_day else each), each if is_day else None)
        give_answer(store, name, reader, number, given)
