"""The queue's filter, which can also choose the cycles on which scorers differ."""

from pydantic import Field

from core.services.models.comparison import differing_cycles
from core.services.rounds.disputes import disputed_cycles
from core.store.database import Store
from core.store.queue import CycleFilter, ListedCycles

USUAL_DAYS_APART = 2


class QueueFilter(CycleFilter, frozen=True):
    """A CycleFilter that may name a scorer, whose day must be `by_days` or more from the shown."""

    differs_from: str | None = None
    by_days: int = Field(default=USUAL_DAYS_APART, ge=1)
    disputed_in: str | None = None  # a blind round, whose readers must disagree

    def resolved(self, store: Store) -> CycleFilter:
        """The same choice as a filter that the store can apply by itself."""
        lists = []
        if self.differs_from:
            lists.append(set(differing_cycles(store, self.differs_from, self.by_days)))
        if self.disputed_in:
            lists.append(set(disputed_cycles(store, self.disputed_in)))
        if not lists:
            return self
        listed = sorted(set.intersection(*lists))
        return ListedCycles.model_construct(**dict(self), listed=listed)
