"""Users' analyses, always current: whatever the store's caches lack is computed on the way."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from core.models.estimates import analysis_version
from core.review.analysis import Analysis
from core.review.loading import StoredUser, advance, analysis_from
from core.services.analysis.cache import cached
from core.services.analysis.failures import AnalysisFailed, Failed, Stage, attempt, failures
from core.store import records
from core.store.database import Cursor, Store
from core.store.decisions import decisions_after
from core.store.failures import Inputs, inputs_of, save_failure
from core.store.records import find_user
from core.types import Readings, User

BATCH_USERS = 50


@dataclass
class Latest:
    """Her analysis as of some committed point in the log. The rest is read on each use."""

    analysis: Analysis

    def current(self, store: Store) -> Analysis:
        """Her analysis after every decision so far."""
        analysis = self.analysis
        key = analysis.record.user.key
        if newer := decisions_after(store, key, analysis.record.last_decision_id):
            analysis = self.analysis = advance(analysis, newer)
        return analysis


def load_users(store: Store, people: Sequence[User]) -> dict[int, StoredUser | Failed]:
    """What the store holds on these users as of one moment, by key."""
    with records.snapshot(store) as cursor:
        return readable_users(cursor, people)


def readable_users(cursor: Cursor, people: Sequence[User]) -> dict[int, StoredUser | Failed]:
    """Reads users through a snapshot. One whose rows cannot be read fails alone."""
    loaded = attempt(Stage.ANALYSIS, partial(records.stored_users, cursor, people))
    if not isinstance(loaded, Failed):
        return {stored.user.key: stored for stored in loaded}
    if len(people) == 1:
        return {people[0].key: loaded}
    return {user.key: readable_users(cursor, [user])[user.key] for user in people}


def note_failures(store: Store, results: Mapping[int, object], tried: Mapping[int, Inputs]) -> None:
    """Saves each failed analysis among these results, which are by user key."""
    for key, result in results.items():
        if isinstance(result, Failed) and key in tried:
            save_failure(store, key, Stage.ANALYSIS, analysis_version(), tried[key], result.cause)


def latest(store: Store, user_id: str) -> Latest:
    """Her analysis as it is kept in memory. Raises AnalysisFailed if it cannot be made."""

    def load() -> Latest:
        [result] = _analyse(store, [find_user(store, user_id)])
        if isinstance(result, Failed):
            raise AnalysisFailed(Stage.ANALYSIS, result.cause)
        return Latest(result)

    return cached(store, ("analysis", user_id), load, user_id)


def analysis_of(store: Store, user_id: str) -> Analysis:
    """Her current analysis. Raises AnalysisFailed if it cannot be made."""
    return latest(store, user_id).current(store)


def batches(people: Sequence[User]) -> list[Sequence[User]]:
    """The users in groups whose data fits in memory."""
    return [people[first : first + BATCH_USERS] for first in range(0, len(people), BATCH_USERS)]


def analyses(store: Store, people: Sequence[User] | None = None) -> Iterator[Analysis]:
    """Everyone's analyses, or these users', in bounded memory. Those that fail are left out."""
    failed = {each.user_id for each in failures(store) if each.stage is Stage.ANALYSIS}
    wanted = records.users(store) if people is None else people
    for batch in batches([user for user in wanted if user.user_id not in failed]):
        yield from (each for each in _analyse(store, batch) if not isinstance(each, Failed))


def readings_of(store: Store, user: User, days: records.Days = records.ALL_DAYS) -> list[Readings]:
    """Her readings on those noon-to-noon days, from each source that has any."""
    return records.readings(store.read(), {user.key: days})[user.key]


def _analyse(store: Store, people: Sequence[User]) -> Iterator[Analysis | Failed]:
    tried = inputs_of(store.read(), [user.key for user in people])
    for key, stored in load_users(store, people).items():
        result: Analysis | Failed
        if isinstance(stored, Failed):
            result = stored
        else:
            result = attempt(Stage.ANALYSIS, partial(analysis_from, stored))
        note_failures(store, {key: result}, tried)
        yield result
