"""Handing cycles to reviewers, so that no two of them get the same one."""

import datetime as dt
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass

from core.store.database import Store
from core.store.queue import (
    Counts,
    CycleFilter,
    Item,
    Position,
    counts,
    items,
    last_place,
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


class Claims:
    """Who has which cycles open. It lives as long as the server: a claim is a courtesy, and no record."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._claims: dict[str, _Claim] = {}
        self._lock = threading.RLock()

    def holder(self, account: str, cycle: CycleKey) -> str | None:
        """Someone else who has this cycle open."""
        return next(
            (name for name, claim in self._others(account).items() if cycle in claim.cycles), None
        )

    def upcoming(
        self, chosen: CycleFilter, account: str, position: Position | None, backwards: bool = False
    ) -> list[Item]:
        """What lies beyond the position and is free. Past the end come the cycles that were skipped."""
        limit = SHOWN_ITEMS + 3 * len(self._held(account))
        found = items(self._store, chosen, account, position, limit, backwards)
        if position and not backwards and len(found) < limit:
            found += [
                item
                for item in items(self._store, chosen, account, None, limit)
                if item.position < position
            ]
        return self._free(account, found)

    def take(self, account: str, queued: list[Item]) -> list[Item]:
        """Claims the first that is still free. Returns it, followed by the rest."""
        with self._lock:
            free = self._free(account, queued)
            self.claim(account, [item.key for item in free[:1]], free[1:])
        return free

    def sheet(
        self, chosen: CycleFilter, account: str, position: Position | None, claim: bool
    ) -> list[Item]:
        found = unremarkable(self._store, chosen, position, SHEET_CYCLES + len(self._held(account)))
        with self._lock:
            held = self._held(account)
            free = [item for item in found if item.key not in held][:SHEET_CYCLES]
            if claim:
                self.claim(account, [item.key for item in free], [])
        return free

    def claim(self, account: str, cycles: Iterable[CycleKey], queued: list[Item]) -> None:
        """In place of whatever the account had."""
        following = queued[0].key if queued else None
        with self._lock:
            self._claims[account] = _Claim(
                frozenset(cycles), following, time.monotonic() + CLAIM_SECONDS
            )

    def _free(self, account: str, queued: list[Item]) -> list[Item]:
        """Neighbouring cycles share a start, so users whom others have open, or are about to, come last.

        That order changes whenever anyone moves on, so among others she keeps the cycle that was to follow.
        """
        held = self._held(account)
        busy = {key for claim in self._others(account).values() for key in claim.user_keys}
        promised = self._claims[account].following if busy and account in self._claims else None
        free = (item for item in queued if item.key not in held)
        return sorted(free, key=lambda item: (item.key != promised, item.user_key in busy))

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
