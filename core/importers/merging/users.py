"""The users whom an import meets, and the details that it gives them."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

import numpy as np

from core.goals import ImportedUser
from core.importers.report import RowOutcome
from core.importers.tables import DETAILS
from core.types import User

LEFT_OUT = -1


class ImportedUsers:
    """Numbers users: first those of the store in order of key, then new ones as they come."""

    def __init__(
        self,
        stored: list[ImportedUser],
        former_keys: Collection[int],
        erased_among: Callable[[Iterable[str]], set[str]],
        zone: str | None,
    ) -> None:
        """`stored` includes the former users, so that one who returns has her old key."""
        self.stored = stored
        self.users = stored.copy()  # with the details that this import gives
        self.met: set[int] = set()
        self.stated: dict[int, ImportedUser] = {}  # by number, just what this import gives
        self.offered_zones: dict[int, str] = {}  # by number; each counts only if she has no other
        self._former_keys = former_keys
        self._numbers = {user.user_id: number for number, user in enumerate(stored)}
        self._erased_among, self._zone = erased_among, zone

    def numbers(self, user_ids: list[str], used: Iterable[int]) -> np.ndarray:
        """Numbers the ids at the positions `used`. An erased user gets LEFT_OUT."""
        result = np.full(len(user_ids), LEFT_OUT, np.int32)
        wanted = {position: user_ids[position] for position in used}
        erased = self._erased_among([each for each in wanted.values() if each not in self._numbers])
        for position, user_id in wanted.items():
            if user_id in erased:
                self._numbers[user_id] = LEFT_OUT
            elif user_id not in self._numbers:
                self.users.append(ImportedUser(user_id))  # first: zone_of runs on another thread
                self._numbers[user_id] = len(self.users) - 1
            result[position] = self._numbers[user_id]
        self.met |= set(result.tolist()) - {LEFT_OUT}
        return result

    def is_new(self, number: int) -> bool:
        """Whether the store lacked her before this import."""
        return number >= len(self.stored) or self.stored[number].key in self._former_keys

    def zone_of(self, user_id: str, in_file: str | None = None) -> str | None:
        """Her own zone, or else the one beside her rows, or else the import's."""
        number = self._numbers.get(user_id, LEFT_OUT)
        own = None if number == LEFT_OUT else self.users[number].timezone
        return own or in_file or self._zone

    def add_details(self, number: int, given: User) -> tuple[RowOutcome, str]:
        """Takes a row of a table of users. Returns its outcome, and what it changes or opposes."""
        details = {name: value for name, value in vars(given).items() if name in DETAILS}
        details = {name: value for name, value in details.items() if value is not None}
        is_first_row = number not in self.stated
        stated, held = self.stated.get(number, ImportedUser("")), self.users[number]
        conflicts = _differences(stated, details)
        details = {name: value for name, value in details.items() if name not in conflicts}
        changes = _differences(held, details)
        self.stated[number] = replace(stated, **details)
        self.users[number] = replace(held, **details)
        if conflicts:
            words = "{0} is {2} here, but {1} came first in this import and is kept"
            return RowOutcome.CONFLICTING, _worded(words, conflicts)
        if changes:
            return RowOutcome.CHANGED, _worded("{0} {2} replaces {1}", changes)
        if self.users[number] != held or (is_first_row and self.is_new(number)):
            return RowOutcome.NEW, ""
        return RowOutcome.KNOWN, ""

    def offer_zone(self, number: int, zone: str | None) -> None:
        """Gives her this zone unless she has one."""
        if zone:
            self.offered_zones.setdefault(number, zone)
            user = self.users[number]
            self.users[number] = replace(user, timezone=user.timezone or zone)

    def settle_zones(self) -> int:
        """Offers the import's zone to all its users. Returns how many keep another."""
        if not self._zone:
            return 0
        for number in self.met:
            self.offer_zone(number, self._zone)
        return sum(self.users[number].timezone != self._zone for number in self.met)


def _differences(user: User, details: dict) -> dict[str, tuple]:
    """By name, her value and the other one, for the details in which she has another."""
    pairs = {name: (getattr(user, name), value) for name, value in details.items()}
    return {name: (old, new) for name, (old, new) in pairs.items() if old not in (None, new)}


def _worded(words: str, differences: dict[str, tuple]) -> str:
    return "; ".join(
        words.format(name, *(str(value).removesuffix(".0") for value in values))
        for name, values in differences.items()
    )
