"""The users whom an import meets, numbered: first those of the store in order of key, then new ones as they come."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from core.importers.tables import DETAILS
from core.types import User

LEFT_OUT = -1


class Roster:
    def __init__(
        self,
        stored: list[User],
        erased_among: Callable[[Iterable[str]], set[str]],
        zone: str | None,
    ) -> None:
        self.stored = stored
        self.users = stored.copy()  # with the details that this import adds
        self.met: set[int] = set()
        self.stated: dict[str, set[int]] = {
            name: set() for name in DETAILS
        }  # of whom it gave the detail that holds
        self._numbers = {user.user_id: number for number, user in enumerate(stored)}
        self._erased_among, self._zone = erased_among, zone

    def numbers(self, user_ids: list[str], used: Iterable[int]) -> np.ndarray:
        """A number for each of the ids at the positions `used`. It is LEFT_OUT for a user who was erased."""
        result = np.full(len(user_ids), LEFT_OUT, np.int32)
        wanted = {position: user_ids[position] for position in used}
        erased = self._erased_among([each for each in wanted.values() if each not in self._numbers])
        for position, user_id in wanted.items():
            if user_id not in self._numbers:
                self.users += (
                    [] if user_id in erased else [User(user_id)]
                )  # first: zone_of runs on another thread
                self._numbers[user_id] = LEFT_OUT if user_id in erased else len(self.users) - 1
            result[position] = self._numbers[user_id]
        self.met |= set(result.tolist()) - {LEFT_OUT}
        return result

    def zone_of(self, user_id: str, in_file: str | None = None) -> str | None:
        number = self._numbers.get(user_id, LEFT_OUT)
        return (
            (self.users[number].timezone if number != LEFT_OUT else None) or in_file or self._zone
        )

    def add_details(self, number: int, given: User) -> tuple[bool, list[str]]:
        """Fills in what is not yet known of her. Says whether there was any, and what disagrees."""
        held = self.users[number]
        pairs = {str(name): (getattr(held, name), getattr(given, name)) for name in DETAILS}
        filled = {
            name: new for name, (old, new) in pairs.items() if old is None and new is not None
        }
        self.users[number] = replace(held, **filled)
        for name, (old, new) in pairs.items():
            if new is not None and old in (None, new):
                self.stated[name].add(number)
        conflicts = [
            f"{name} is {new} here, and {old} is kept"
            for name, (old, new) in pairs.items()
            if None not in (old, new) and old != new
        ]
        return bool(filled), conflicts

    def settle_zones(self) -> int:
        """Gives the import's zone to its users who have none. Says how many keep another."""
        return sum(
            bool(self.add_details(number, User("", timezone=self._zone))[1]) for number in self.met
        )
