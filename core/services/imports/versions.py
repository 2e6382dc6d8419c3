"""The older versions of a user's rows, for her chart."""

import datetime as dt

from core.store.database import Store
from core.store.imported.history import Replaced, replaced
from core.types import User

__all__ = ["Replaced", "replaced_values"]


def replaced_values(store: Store, user: User, first: dt.date, last: dt.date) -> list[Replaced]:
    """Her readings and entries on these dates that a later import replaced, in order of time."""
    return replaced(store.read(), user.key, first, last)
