"""The cycles of a round on which readers disagree, for the adjudicator's queue."""

import datetime as dt

from core.review.rounds import disagree
from core.store import rounds as sql
from core.store.database import Store


def disputed_cycles(store: Store, name: str) -> list[tuple[int, dt.date]]:
    """The user's key and present start of each cycle on which a round's readers disagree."""
    read = sql.find_round(store, name)
    answers = sql.answers_of(store, read.id, read.finished)
    disputed = [
        each
        for each in sql.sample_of(store, read.id)
        if disagree(answers.get(each.number, {}).values(), read.tolerance_days)
    ]
    return sql.present_starts(store, disputed)
