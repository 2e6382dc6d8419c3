"""Beginning a round of blind reading, and finding one."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.review.rounds import Round
from core.services.access.accounts import account_named
from core.services.review.filters import QueueFilter
from core.store import rounds as sql
from core.store.access import Event, log_access
from core.store.caches import pending_users
from core.store.database import Store, utc_now
from core.store.rounds import all_rounds, find_round
from core.types import Refusal, Role

__all__ = [
    "RoundPlan",
    "all_rounds",
    "begin_round",
    "check_plan",
    "find_round",
    "set_adjudicator",
]

ROUND_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,29}")
MIN_READERS = 2
MAX_CYCLES = 2000  # some days of reading
MAX_TOLERANCE_DAYS = 30
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class RoundPlan:
    """What an admin chooses for a new round."""

    name: str
    chosen: QueueFilter
    cycles: int
    seed: int
    readers: Sequence[str]
    adjudicator: str
    tolerance_days: int

    @property
    def chosen_by(self) -> str:
        """The filter in words. It names no user, since it outlives her erasure."""
        settings = self.chosen.model_dump(mode="json", exclude_defaults=True, exclude={"order"})
        plain = {"of_user": "one user", "funnel": str(self.chosen.funnel).replace("_", " ")}
        words = [
            plain.get(name, f"{name.replace('_', ' ')}: {value}")
            for name, value in settings.items()
        ]
        return ", ".join(words) or "no filter"


def check_plan(store: Store, plan: RoundPlan) -> list[sql.Candidate]:
    """Refuses a plan that cannot be carried out, or returns the cycles that it draws from."""
    _check_name(store, plan.name)
    if len({_able(store, name) for name in plan.readers}) < MIN_READERS:
        raise Refusal("Choose two or more readers.")
    _able(store, plan.adjudicator)
    if not 1 <= plan.cycles <= MAX_CYCLES:
        raise Refusal(f"A round has from 1 to {MAX_CYCLES:,} cycles.")
    if not 0 <= plan.tolerance_days <= MAX_TOLERANCE_DAYS:
        raise Refusal(f"Readers may be from 0 to {MAX_TOLERANCE_DAYS} days apart.")
    if not 0 <= plan.seed <= MAX_SEED:
        raise Refusal(f"The seed is from 0 to {MAX_SEED}.")
    if pending_users(store):
        raise Refusal("New data is still being analysed. Draw the sample when that has ended.")
    found = sql.candidates(store, plan.chosen.resolved(store))
    if len(found) < plan.cycles:
        raise Refusal(f"The filter chooses too few closed cycles: {len(found):,}.")
    return found


def begin_round(store: Store, plan: RoundPlan, by: str) -> Round:
    """Draws the sample. From then on its readers are blind."""
    sample = random.Random(plan.seed).sample(check_plan(store, plan), plan.cycles)
    with store.write() as cursor:
        _check_name(store, plan.name)  # a second click may have got here first
        new = Round(
            id=len(all_rounds(store)) + 1,
            name=plan.name,
            chosen_by=plan.chosen_by,
            seed=plan.seed,
            tolerance_days=plan.tolerance_days,
            adjudicators=[_able(store, plan.adjudicator)],
            account=by,
            made_at=utc_now(),
            closed_at=None,
            readers=dict.fromkeys(_able(store, name) for name in plan.readers),
        )
        sql.add_round(cursor, new, sample)
        detail = f"Began the blind round {new.name}, read by {', '.join(new.readers)}"
        log_access(store, by, Event.ACCOUNT_CHANGE, detail)
    return new


def set_adjudicator(store: Store, name: str, adjudicator: str, by: str) -> None:
    """Hands a round's disagreements to another account."""
    with store.long_write() as cursor:  # as for any change to labels
        found, adjudicator = find_round(store, name), _able(store, adjudicator)
        is_new = found.adjudicators[-1] != adjudicator
        if is_new:
            sql.add_adjudicator(cursor, found.id, adjudicator)
    if is_new:
        detail = f"Made {adjudicator} the adjudicator of the blind round {name}"
        log_access(store, by, Event.ACCOUNT_CHANGE, detail)


def _check_name(store: Store, name: str) -> None:
    if not ROUND_NAME.fullmatch(name):
        raise Refusal(
            "A round’s name has up to 30 lower-case letters, digits and the marks . _ -, "
            "and begins with a letter or a digit."
        )
    if any(each.name == name for each in all_rounds(store)):
        raise Refusal(f"There is already a round named {name}.")


def _able(store: Store, name: str) -> str:
    """The account's name as it is stored, if it may label cycles."""
    account = account_named(store, name)
    if not account.may(Role.REVIEWER):
        raise Refusal(f"{account.name} is not an enabled reviewer or admin.")
    return account.name
