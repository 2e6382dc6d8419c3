"""Choosing and ordering cycles: for the queue, for links from the cohort, and for exports."""

import datetime as dt
from collections.abc import Mapping
from functools import partial
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ValidationError

from core.review.funnel import Unusable
from core.review.verdicts import Status
from core.store.caches import QUESTIONS, pending_users
from core.store.database import Store
from core.store.kept import ELSEWHERE
from core.types import Flag, Refusal, SuggestionKind

MAX_QUESTIONS = 1000  # that are counted and handed out of turn
MEASURES = {
    "length": "length_days",
    "density": "density",
    "ovulation_day": "(ovulation_date - cycle_start + 1)",
    "luteal": "(CASE WHEN length_days IS NOT NULL THEN last_day - ovulation_date END)",
}

# An id as people type it: in any case and with stray spaces. An exact match shuts out the others.
OF_USER = """user_key IN (
    SELECT user_key FROM users, (SELECT ?::VARCHAR AS typed)
    WHERE lower(trim(user_id)) = lower(trim(typed))
    QUALIFY rank() OVER (ORDER BY user_id = typed DESC, user_id = trim(typed) DESC) = 1
)"""


class CycleFilter(BaseModel, frozen=True):
    """A choice of cycles. Its fields are the parameters of /review, and bounds are inclusive."""

    status: Literal["all", "todo"] | Status = "all"
    suggestion: Literal["any", "none"] | SuggestionKind | None = None
    flag: Literal["fever"] | Flag | None = None
    funnel: Literal["usable"] | Unusable | None = None
    of_user: str | None = None
    min_length: int | None = None
    max_length: int | None = None
    min_density: float | None = None
    max_density: float | None = None
    min_ovulation_day: int | None = None
    max_ovulation_day: int | None = None
    min_luteal: int | None = None
    max_luteal: int | None = None
    order: Literal["priority", "user"] = "priority"

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """The filter that these parameters name. Empty values and unknown names are ignored."""
        try:
            return cls.model_validate(
                {name: value for name, value in values.items() if value not in (None, "")}
            )
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise Refusal(
                f"The filter on {name.replace('_', ' ')} cannot be “{values[name]}”."
            ) from None

    def where(self, account: str = "") -> tuple[str, list]:
        """A condition on the table `cycles`, with its parameters.

        A question is no work for the one who asked it.
        """
        conditions: list[tuple[str, object]] = []
        if self.status == "todo":
            conditions.append(("status != 'approved' AND asked_by IS DISTINCT FROM ?", account))
        elif self.status != "all":
            conditions.append(("status = ?", self.status))
        if self.suggestion in ("any", "none"):
            conditions.append(("(suggested != '') = ?", self.suggestion == "any"))
        else:
            conditions.append(("list_contains(split(suggested, ';'), ?)", self.suggestion))
        conditions.append(("list_contains(split(flags, ';'), ?)", self.flag))
        conditions.append(("coalesce(unusable, 'usable') = ?", self.funnel))
        conditions.append((OF_USER, self.of_user))
        for name, measure in MEASURES.items():
            conditions.append((f"{measure} >= ?", getattr(self, f"min_{name}")))
            conditions.append((f"{measure} <= ?", getattr(self, f"max_{name}")))
        given = [(sql, value) for sql, value in conditions if value is not None]
        return " AND ".join(sql for sql, _ in given) or "true", [value for _, value in given]


class ListedCycles(CycleFilter, frozen=True):
    """A filter that chooses only among some cycles, each given by her key and its start."""

    listed: list[tuple[int, dt.date]]

    def where(self, account: str = "") -> tuple[str, list]:
        """A condition on the table `cycles`, with its parameters."""
        condition, parameters = super().where(account)
        # As one string, which DuckDB takes in far sooner than a list.
        names = ";".join(f"{user_key} {start}" for user_key, start in self.listed)
        is_listed = "user_key || ' ' || cycle_start IN (SELECT unnest(split(?, ';')))"
        return f"{condition} AND {is_listed}", [*parameters, names]


class Position(NamedTuple):
    """A place in the queue's order, which holds when the cycle there is corrected or approved."""

    rank: float
    user_key: int
    start: dt.date


class Item(NamedTuple):
    """One cycle in the queue."""

    rank: float
    user_key: int
    start: dt.date
    length_days: int | None
    status: str
    suggested: str
    user_id: str
    out_of_turn: bool = False  # a question, handed over from elsewhere in the order

    @property
    def key(self) -> tuple[int, dt.date]:
        """Her key and the cycle's start."""
        return self.user_key, self.start

    @property
    def position(self) -> Position:
        """Where it stands in the queue."""
        return Position(self.rank, self.user_key, self.start)


def items(
    store: Store,
    chosen: CycleFilter,
    account: str,
    beyond: Position | None,
    limit: int,
    backwards: bool = False,
) -> list[Item]:
    """The cycles after a position, or before it with the nearest first."""
    rank = "-priority" if chosen.order == "priority" else "0"
    return _items(store, rank, *chosen.where(account), beyond, limit, backwards)


def questions(store: Store, account: str) -> list[Item]:
    """The cycles on which others have asked for a second look, in the queue's order."""
    where = "status = 'second_look' AND asked_by != ?"
    ask = partial(_items, store, "-priority", where, [account], None, MAX_QUESTIONS, False)
    return list(store.kept(QUESTIONS, (where, account), ask))


def unremarkable(
    store: Store, chosen: CycleFilter, beyond: Position | None, limit: int
) -> list[Item]:
    """The cycles fit for a contact sheet. They come by user: her others show what is usual."""
    where, parameters = chosen.where()
    return _items(
        store, "0", f"{where} AND unremarkable", parameters, beyond, limit, backwards=False
    )


def _items(
    store: Store,
    rank: str,
    where: str,
    parameters: list,
    beyond: Position | None,
    limit: int,
    backwards: bool,
) -> list[Item]:
    if beyond:
        side = "<" if backwards else ">"
        where += f" AND (rank, user_key, cycle_start) {side} (?::DOUBLE, ?::INTEGER, ?::DATE)"
        parameters = [*parameters, *beyond]
    order = "1 DESC, 2 DESC, 3 DESC" if backwards else "1, 2, 3"
    query = f"""SELECT chosen.*, user_id FROM (
            SELECT ({rank})::DOUBLE AS rank, user_key, cycle_start, length_days, status, suggested
            FROM cycles WHERE {where} ORDER BY {order} LIMIT {limit:d}
        ) chosen JOIN users USING (user_key) ORDER BY {order}"""
    return [Item(*row) for row in store.read().execute(query, parameters).fetchall()]


class Counts(NamedTuple):
    """How many cycles a filter chooses, beside the whole store's progress."""

    chosen: int
    approved: int
    total: int
    pending_users: int


def counts(store: Store, chosen: CycleFilter, account: str) -> Counts:
    """Counts the cycles that the filter chooses for this account."""
    where, parameters = chosen.where(account)
    query = f"""SELECT count(*) FILTER ({where}), count(*) FILTER (status = 'approved'), count(*)
        FROM cycles"""
    [(matching, approved, total)] = store.read().execute(query, parameters).fetchall()
    waiting = store.kept(ELSEWHERE, "pending users", lambda: len(pending_users(store)))
    return Counts(matching, approved, total, waiting)


def remember_place(store: Store, account: str, user_id: str, query: str) -> None:
    """Keeps the address at which the account's queue reopens."""
    if query == last_place(store, account):
        return
    with store.write(touches=()) as cursor:
        cursor.execute("DELETE FROM places WHERE account = ?", [account])
        cursor.execute(
            "INSERT INTO places SELECT ?, user_key, ? FROM users WHERE user_id = ?",
            [account, query, user_id],
        )


def last_place(store: Store, account: str) -> str:
    """The query of the address at which the account left the queue, if any."""
    row = store.read().execute("SELECT query FROM places WHERE account = ?", [account]).fetchone()
    return row[0] if row else ""
