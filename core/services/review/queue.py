"""Handing cycles to reviewers, so that no two of them get the same one."""

import datetime as dt
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile

from core.review.verdicts import Status
from core.store.database import Store
from core.store.queue import (
    Counts,
    CycleFilter,
    Item,
    Position,
    counts,
    items,
    last_place,
    questions,
    remember_place,
    unremarkable,
)

__all__ = [
    "Claims",
    "Counts",
    "CycleFilter",
    "Item",
    "Position",
    "counts",
    "last_place",
    "remember_place",
]

CLAIM_SECONDS = 10 * 60
SHOWN_ITEMS = 16
SHEET_CYCLES = 24

CycleKey = tuple[int, dt.date]  # a user's key and a start


@dataclass(frozen=True)
class _Claim:
    cycles: frozenset[CycleKey]
    following: CycleKey | None  # which her browser draws ahead of time
    until: float

    @property
    def user_keys(self) -> set[int]:
        return {cycle[0] for cycle in (*self.cycles, self.following) if cycle}


def _is_question(item: Item) -> bool:
    return item.status == Status.SECOND_LOOK


class Claims:
    """Who has which cycles open. A claim is only a courtesy, so it ends with the server."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._claims: dict[str, _Claim] = {}
        self._questions_shown: dict[str, set[CycleKey]] = defaultdict(set)  # by account
        self._lock = threading.RLock()

    def holder(self, account: str, cycle: CycleKey) -> str | None:
        """Someone else who has this cycle open."""
        others = self._others(account)
        return next((name for name, claim in others.items() if cycle in claim.cycles), None)

    def upcoming(
        self, chosen: CycleFilter, account: str, position: Position | None, backwards: bool = False
    ) -> list[Item]:
        """The free cycles beyond the position. New questions come first, skipped cycles last."""
        limit = SHOWN_ITEMS + 3 * len(self._held(account))  # some are held, or of busy users
        found = items(self._store, chosen, account, position, limit, backwards)
        if position is None or backwards:
            return self._free(account, found)
        if len(found) < limit:
            from_the_top = items(self._store, chosen, account, None, limit)
            found += [item for item in from_the_top if item.position < position]
        due = {item.key for item in takewhile(_is_question, found)}
        arrived = [item for item in self.new_questions(chosen, account) if item.key not in due]
        moved_up = {item.key for item in arrived}
        return self._free(account, arrived + [item for item in found if item.key not in moved_up])

    def new_questions(self, chosen: CycleFilter, account: str) -> list[Item]:
        """The free questions that she has not been shown. They do not interrupt mere browsing."""
        if chosen.status != "todo" or chosen.of_user:
            return []
        waiting = questions(self._store, account)
        with self._lock:
            self._questions_shown[account] &= {item.key for item in waiting}
            passed = self._questions_shown[account] | self._held(account)
        return [item._replace(out_of_turn=True) for item in waiting if item.key not in passed]

    def note_question_shown(self, account: str, cycle: CycleKey) -> None:
        """Lets her skip a question: it no longer comes to her out of turn."""
        with self._lock:
            self._questions_shown[account].add(cycle)

    def take(self, account: str, queued: list[Item]) -> list[Item]:
        """Claims the first that is still free. Returns it, followed by the rest."""
        with self._lock:
            free = self._free(account, queued)
            self.claim(account, [item.key for item in free[:1]], free[1:])
        return free

    def try_claim(self, account: str, cycle: CycleKey) -> bool:
        """Claims one cycle, unless someone else has it."""
        with self._lock:
            if self.holder(account, cycle):
                return False
            self.claim(account, [cycle], [])
        return True

    def promise(self, account: str, following: CycleKey) -> None:
        """Notes which cycle her browser draws ahead, without making her claim last longer."""
        with self._lock:
            if claim := self._claims.get(account):
                self._claims[account] = replace(claim, following=following)

    def sheet(
        self, chosen: CycleFilter, account: str, position: Position | None, claim: bool
    ) -> list[Item]:
        """The free cycles for a contact sheet that begins after the position."""
        limit = SHEET_CYCLES + len(self._held(account))
        found = unremarkable(self._store, chosen, position, limit)
        with self._lock:
            held = self._held(account)
            free = [item for item in found if item.key not in held][:SHEET_CYCLES]
            if claim:
                self.claim(account, [item.key for item in free], [])
        return free

    def claim(self, account: str, cycles: Iterable[CycleKey], queued: list[Item]) -> None:
        """Claims these cycles, in place of whatever the account had."""
        following = queued[0].key if queued else None
        until = time.monotonic() + CLAIM_SECONDS
        with self._lock:
            self._claims[account] = _Claim(frozenset(cycles), following, until)

    def _free(self, account: str, queued: list[Item]) -> list[Item]:
        """Neighbouring cycles share a start, so users whom others are busy with come last.

        That order changes whenever anyone moves on, so among others she keeps the cycle that was
        to follow.
        """
        held = self._held(account)
        busy = {key for claim in self._others(account).values() for key in claim.user_keys}
        promised = self._claims[account].following if busy and account in self._claims else None
        asked = list(takewhile(_is_question, queued))

        def turn(item: Item) -> tuple[bool, bool, bool]:
            return item not in asked, item.key != promised, item.user_key in busy

        return sorted((item for item in queued if item.key not in held), key=turn)

    def _held(self, account: str) -> set[CycleKey]:
        return {cycle for claim in self._others(account).values() for cycle in claim.cycles}

    def _others(self, account: str) -> dict[str, _Claim]:
        with self._lock:
            now = time.monotonic()
            return {
                name: claim
                for name, claim in self._claims.items()
                if name != account and claim.until > now
            }
