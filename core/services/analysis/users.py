"""Users' analyses, always current: whatever the store's caches lack is computed on the way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.review.analysis import Analysis
from core.review.loading import StoredUser, advance, analysis_from
from core.services.analysis.cache import cached
from core.store import records
from core.store.database import Store
from core.types import Readings, User

BATCH_USERS = 50


@dataclass
class Latest:
    """Her analysis as of some committed point in the log. Any will do, since the rest is read on each use."""

    analysis: Analysis

    def current(self, store: Store) -> Analysis:
        analysis = self.analysis
        key = analysis.record.user.key
        if newer := records.decisions(store.read(), [key], analysis.record.last_decision_id)[key]:
            analysis = self.analysis = advance(analysis, newer)
        return analysis


def stored_users_of(store: Store, people: Sequence[User]) -> list[StoredUser]:
    with records.snapshot(store) as cursor:
        return records.stored_users(cursor, people)


def latest(store: Store, user_id: str) -> Latest:
    def load() -> Latest:
        return Latest(analysis_from(*stored_users_of(store, [records.find_user(store, user_id)])))

    return cached(store, ("analysis", user_id), load)


def analysis_of(store: Store, user_id: str) -> Analysis:
    return latest(store, user_id).current(store)


def batches(people: Sequence[User]) -> list[Sequence[User]]:
    return [people[first : first + BATCH_USERS] for first in range(0, len(people), BATCH_USERS)]


def analyses(store: Store, people: Sequence[User] | None = None) -> Iterator[Analysis]:
    """Everyone's, or these users', in bounded memory."""
    for batch in batches(records.users(store) if people is None else people):
        yield from map(analysis_from, stored_users_of(store, batch))


def readings_of(store: Store, user: User, days: records.Days = records.ALL_DAYS) -> list[Readings]:
    """From each source that has any on those noon-to-noon days."""
    return records.readings(store.read(), {user.key: days})[user.key]
