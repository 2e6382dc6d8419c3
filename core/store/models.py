"""Trained networks, which live in the store so that a backup holds them, and kept scores."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from core.store.database import Store, utc_now
from core.store.limits import FUNNEL_LIMITS
from core.store.rows import append


@dataclass(frozen=True)
class Miss:
    """How one model did on one cycle, against one reference."""

    user_key: int
    reference: str
    model: str
    cycle_start: dt.date
    ovulation_day: int
    wrongly_free_days: int
    brier: float


def add_weights(store: Store, version: str, weights: bytes) -> None:
    """Stores a version's whole safetensors file."""
    with store.write() as cursor:
        cursor.execute("INSERT INTO models VALUES (?, ?, ?)", [version, utc_now(), weights])


def trained_versions(store: Store) -> list[str]:
    """The names of the versions that were trained on this store, oldest first."""
    rows = store.read().execute("SELECT version FROM models ORDER BY made_at").fetchall()
    return [version for (version,) in rows]


def weights_of(store: Store, version: str) -> bytes:
    """A version's whole safetensors file."""
    query = "SELECT weights FROM models WHERE version = ?"
    [(weights,)] = store.read().execute(query, [version]).fetchall()
    return weights


def replace_worst_cycles(store: Store, references: list[str], misses: Iterable[Miss]) -> None:
    """Keeps these in place of the last scoring's against the same references."""
    with store.write() as cursor:
        cursor.execute("DELETE FROM worst_cycles WHERE reference IN ?", [references])
        append(cursor, "worst_cycles", [asdict(miss) for miss in misses])


def worst_cycles(store: Store, reference: str, model: str) -> list[tuple[str, Miss]]:
    """The kept cycles on which a model did worst, each with its user's id, worst first."""
    query = """
        SELECT user_id, worst_cycles.* FROM worst_cycles JOIN users USING (user_key)
        WHERE reference = ? AND model = ? ORDER BY wrongly_free_days DESC, brier DESC
    """
    rows = store.read().execute(query, [reference, model]).fetchall()
    return [(user_id, Miss(*miss)) for user_id, *miss in rows]


def user_count(store: Store) -> int:
    """How many users the store has."""
    return store.read().execute("SELECT count(*) FROM users").fetchall()[0][0]


def decided_since(store: Store, decision_id: int) -> dict[int, int]:
    """By user's key, the id of her last decision, for those who have one after this id."""
    query = "SELECT user_key, max(id) FROM decisions WHERE id > ? GROUP BY user_key"
    return dict(store.read().execute(query, [decision_id]).fetchall())


def contents_mark(store: Store) -> str:
    """A text that changes with all that scores rest on: data, decisions, labels and versions."""
    query = """
        SELECT (SELECT (count(*), count(taken_back_at)) FROM imports),
               (SELECT max(id) FROM decisions), (SELECT count(*) FROM users),
               (SELECT count(*) FROM entries), (SELECT count(*) FROM labels),
               (SELECT count(handed_in_at) FROM round_readers),
               (SELECT sum(len(adjudicators)) FROM rounds),
               (SELECT count(*) FROM models), (SELECT value FROM meta WHERE name = ?)
    """
    return str(store.read().execute(query, [FUNNEL_LIMITS]).fetchone())
