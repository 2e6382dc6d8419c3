"""Sign-ins and the throttle on guessing.

Both live in memory: a check touches no disk, and a restart signs everyone out.
"""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from flask_login import UserMixin
from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from core.services import Store
from core.services.access import Account, find_account
from core.services.access.accounts import IDLE_MINUTES, check_password
from core.types import Refusal

MAX_SESSION_SECONDS = 12 * 3600

GUESS_WINDOW_SECONDS = 300
MAX_GUESSES = 5
GUESS_LIMIT = RateLimitItemPerSecond(MAX_GUESSES, GUESS_WINDOW_SECONDS)

Clock = Callable[[], float]


class TooManyGuesses(Refusal):
    """This address has given too many wrong passwords for this name."""

    def __init__(self) -> None:
        super().__init__(f"Too many attempts. Try again in {GUESS_WINDOW_SECONDS // 60} minutes.")


@dataclass(eq=False)
class Session(UserMixin):
    """One sign-in."""

    id: str  # random, and all that the cookie holds, so forgetting it here ends the sign-in
    account: Account
    clock: Clock
    began: float
    active: float

    def touch(self) -> None:
        """Notes that someone is there."""
        self.active = self.clock()


class Sessions:
    """All the sign-ins of one server."""

    # Wall-clock time, because the monotonic clock stands still while a laptop sleeps.
    def __init__(self, idle_minutes: float = IDLE_MINUTES, clock: Clock = time.time) -> None:
        self.clock = clock
        self._idle_seconds = idle_minutes * 60
        self._sessions: dict[str, Session] = {}
        self._guesses = MovingWindowRateLimiter(MemoryStorage())

    def check_password(self, store: Store, name: str, password: str, source: str) -> Account | None:
        """Returns the account if the password is right, or raises `TooManyGuesses`.

        Guesses count by address and name, so a stranger locks out nobody else and nowhere else.
        They also count by the password that they aim at, so setting a new one lifts the block.
        """
        known = find_account(store, name)
        target = repr((source, name.lower(), known and known.password_hash))
        # Counted before the slow check, so that parallel guesses gain nothing.
        if not self._guesses.hit(GUESS_LIMIT, target):
            raise TooManyGuesses
        account = check_password(store, name, password)
        if account:
            self._guesses.clear(GUESS_LIMIT, target)
        return account

    def begin(self, account: Account) -> Session:
        """Signs an account in."""
        now = self.clock()
        session = Session(secrets.token_urlsafe(32), account, self.clock, began=now, active=now)
        self._sessions[session.id] = session
        return session

    def find(self, session_id: str) -> Session | None:
        """Returns a sign-in, unless it has ended or run out."""
        session = self._sessions.get(session_id)
        if session is None:
            return None
        now = self.clock()
        if now - session.active > self._idle_seconds or now - session.began > MAX_SESSION_SECONDS:
            self.end(session)
            return None
        return session

    def of(self, name: str) -> list[Session]:
        """Returns an account's current sign-ins."""
        sessions = list(self._sessions.values())  # other threads change them
        return [each for each in sessions if each.account.name == name and self.find(each.id)]

    def end(self, session: Session) -> None:
        """Ends one sign-in."""
        self._sessions.pop(session.id, None)

    def end_all(self, name: str) -> None:
        """Ends every sign-in of an account."""
        for session in self.of(name):
            self.end(session)
