"""The frozen sets of a store: making one, listing them and deleting one."""

import datetime as dt
import hashlib
from dataclasses import dataclass

from core.models.estimates import RECOMMENDED_VERSION
from core.store.database import Cursor, Store, utc_now
from core.store.frozen.aside import FROZEN_PREFIX
from core.store.limits import funnel_limits

# Each has a twin in z_frozen.sql.
COPIED_TABLES = (
    "meta",
    "imports",
    "users",
    "former_users",
    "user_versions",
    "entries",
    "entry_versions",
    "reading_versions",
    "lasting_revisions",
    "diary_totals",
    "goal_edits",
    "labels",
    "rounds",
    "round_readers",
    "round_cycles",
    "round_answers",
    "decisions",
    "batches",
    "batch_checks",
    "pending",
    "failures",
    "days",
    "cycles",
    "forecasts",
)
# `days` stands for the readings, of which it holds a fingerprint for each day.
HASHED_TABLES = ("users", "entries", "labels", "decisions", "days", "cycles")
HASH_DIGITS = 16
ESTIMATED_BY = "estimated_by"  # a setting that only a set has
KNOWN_IDS = """
    SELECT frozen_id, user_key FROM frozen_users
    UNION ALL SELECT frozen_id, user_key FROM frozen_former_users"""


@dataclass(frozen=True)
class FrozenSet:
    """The name and the facts of one moment of a store."""

    id: int
    name: str
    hash: str
    made_at: dt.datetime  # UTC
    account: str
    active_version: str
    models_version: str
    trained_versions: list[str]
    last_import_id: int
    erased_users: int  # since it was made. With any, it no longer is what its hash names

    @property
    def citation(self) -> str:
        """Its name and hash, and whether it has changed."""
        changed = ", changed since by erasure" if self.erased_users else ""
        return f"{self.name} ({self.hash}{changed})"


def stored_sets(cursor: Cursor) -> list[FrozenSet]:
    """Every frozen set, oldest first."""
    query = f"""
        SELECT * EXCLUDE (known_ids), known_ids - (
            SELECT count(*) FROM ({KNOWN_IDS}) AS known WHERE known.frozen_id = sets.frozen_id
        ) FROM frozen_sets AS sets ORDER BY frozen_id"""
    return [FrozenSet(*row) for row in cursor.execute(query).fetchall()]


def estimated_by(store: Store) -> str:
    """The model and version behind a store's estimates. A set's may be older than this release."""
    return (store.frozen and store.setting(ESTIMATED_BY)) or RECOMMENDED_VERSION


def sets_holding(cursor: Cursor, user_key: int) -> list[str]:
    """The names of the sets that hold anything of one user."""
    query = f"""SELECT name FROM frozen_sets JOIN ({KNOWN_IDS}) USING (frozen_id)
        WHERE user_key = ? ORDER BY frozen_id"""
    return [name for (name,) in cursor.execute(query, [user_key]).fetchall()]


def add_set(cursor: Cursor, name: str, account: str, active: str, models_version: str) -> None:
    """Freezes what a transaction sees. No import may be under way, and the analysis is current."""
    [(frozen_id,)] = cursor.execute("SELECT nextval('frozen_ids')").fetchall()
    for table in COPIED_TABLES:
        current = "WHERE version = $version" if table == "forecasts" else ""
        cursor.execute(
            f"INSERT INTO {FROZEN_PREFIX}{table} SELECT {frozen_id:d}, * FROM {table} {current}",
            {"version": models_version} if current else {},
        )
    setting = [frozen_id, ESTIMATED_BY, RECOMMENDED_VERSION]
    cursor.execute("INSERT INTO frozen_meta VALUES (?, ?, ?)", setting)
    query = "SELECT version FROM models ORDER BY made_at"
    trained = [version for (version,) in cursor.execute(query).fetchall()]
    content_hash = _content_hash(cursor, models_version, trained)
    cursor.execute(
        """INSERT INTO frozen_sets SELECT ?, ?, ?, ?, ?, ?, ?, ?,
            (SELECT coalesce(max(id), 0) FROM imports), (SELECT count(*) FROM all_users)""",
        [frozen_id, name, content_hash, utc_now(), account, active, models_version, trained],
    )


def adopt_forecasts(cursor: Cursor, frozen: FrozenSet) -> None:
    """Copies the forecasts that a set lacks, if the store has made them from the same inputs."""
    query = """INSERT INTO frozen_forecasts
        SELECT $id, * FROM (FROM forecasts WHERE version = $version)
        SEMI JOIN (FROM frozen_cycles WHERE frozen_id = $id) USING (user_key, forecast_key)
        ANTI JOIN (FROM frozen_forecasts WHERE frozen_id = $id) USING (user_key, forecast_key)"""
    cursor.execute(query, {"id": frozen.id, "version": frozen.models_version})


def delete_set(cursor: Cursor, frozen: FrozenSet) -> None:
    """Deletes a set, and all that was kept for it."""
    for table in (*COPIED_TABLES, "readings", "months", "sets"):
        cursor.execute(f"DELETE FROM {FROZEN_PREFIX}{table} WHERE frozen_id = ?", [frozen.id])


def _content_hash(cursor: Cursor, models_version: str, trained: list[str]) -> str:
    """It depends on the rows and not on their order, nor on the set's name or time."""
    sums = [
        cursor.execute(f"SELECT count(*), sum(hash(own)) FROM {table} AS own").fetchall()
        for table in HASHED_TABLES
    ]
    content = repr((sums, funnel_limits(cursor), models_version, trained))
    return hashlib.sha256(content.encode()).hexdigest()[:HASH_DIGITS]
