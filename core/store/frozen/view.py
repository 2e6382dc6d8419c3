"""A store as a frozen set has it. Any service that reads can take it in place of the store.

On its cursors, temporary views hide the store's tables under their own names. So the same SQL
reads the set, and a change to the record fails.
"""

import datetime as dt
import threading
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn, TypeVar

from core.models.estimates import analysis_version
from core.store.database import Cursor, Store
from core.store.files import quoted
from core.store.frozen.aside import FROZEN_PREFIX, MONTH
from core.store.frozen.sets import COPIED_TABLES, FrozenSet
from core.store.kept import Topic
from core.store.records import ANALYSIS_VERSION
from core.store.rows import among, append
from core.types import Refusal

T = TypeVar("T")

# Reading services note things in these. Each cursor has its own copy, which is not kept.
SCRATCH_TABLES = ("meta", "failures")
# Those of these that a set lacks are scratch too, and start empty. So nothing that is computed from
# a set, such as a patient's alerts, can ever pass for today's.
TABLES_ABOUT_USERS = """
    SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
    WHERE column_name = 'user_key' AND database_name = current_database()"""
# The store's own views are defined again, over those that hide its tables.
STORED_VIEWS = """SELECT sql FROM duckdb_views()
    WHERE database_name = current_database() AND NOT internal ORDER BY view_name"""


class FrozenStore(Store):
    """A read-only view of an open store. The access log is the store's own."""

    frozen: FrozenSet

    def __init__(self, live: Store, frozen: FrozenSet, models_version: str) -> None:
        """`models_version` is that of the set's models in this release.

        The set's results pass for current under it, so an upgrade does not make them again.
        """
        self._live, self.frozen = live, frozen
        self.path, self.files, self.temp_dir = live.path, live.files, live.temp_dir
        self.store_id, self.generation = live.store_id, 0
        self._models_version = models_version
        self._threads = threading.local()

    @property
    def live(self) -> Store:
        """The store as it is now."""
        return self._live

    def close(self) -> None:
        """Lets go of its cursors. The live store stays open."""
        self._threads = threading.local()

    def now(self) -> dt.datetime:
        """The moment of freezing, so that a set's results do not depend on the day."""
        return self.frozen.made_at.replace(tzinfo=dt.UTC)

    def cursor(self) -> Cursor:
        """A new cursor that sees the set."""
        cursor = self.live.cursor()
        [(database,)] = cursor.execute("SELECT current_database()").fetchall()
        live = f"{quoted(database)}.main"
        for (table,) in cursor.execute(TABLES_ABOUT_USERS).fetchall():
            if table not in (*COPIED_TABLES, "readings") and not table.startswith(FROZEN_PREFIX):
                cursor.execute(f"CREATE TEMP TABLE {table} AS FROM {live}.{table} LIMIT 0")
        cursor.execute(self._hiding_script(live))
        for (definition,) in cursor.execute(STORED_VIEWS).fetchall():
            cursor.execute(definition.replace("CREATE VIEW", "CREATE TEMP VIEW", 1))
        return cursor

    def generation_of(self, user_id: str) -> int:
        """The first, since a set's data never change."""
        return 0

    def kept(self, topic: Topic, question: Hashable, ask: Callable[[], T]) -> T:
        """Keeps no answer, since each cursor has scratch tables of its own."""
        return ask()

    @contextmanager
    def write(
        self, through: Cursor | None = None, touches: Collection[Topic] | None = None
    ) -> Iterator[Cursor]:
        """A transaction of the live store, which cannot reach the tables that the set hides."""
        with self.live.write(through or self.read(), touches) as cursor:
            yield cursor

    def long_write(self, only_users: Collection[str] | None = None) -> NoReturn:
        """Refuses, since imported data cannot change."""
        raise Refusal(f"{self.frozen.name} is frozen, and cannot be changed.")

    def add_forecasts(self, rows: Sequence[dict]) -> None:
        """Keeps forecasts that had not been made at the time, if the same models made them."""
        if self._models_version != self.frozen.models_version:
            raise Refusal(
                f"Some forecasts of {self.frozen.name} were never made, and the models have been "
                "upgraded since it was frozen. Its other tables can be exported. For its "
                "forecasts and scores, use the release that froze it."
            )
        users = among({row["user_key"] for row in rows})
        keys = [row["forecast_key"] for row in rows]
        with self.write() as cursor:
            made_meanwhile = f"frozen_id = ? AND {users} AND forecast_key IN ?"
            cursor.execute(
                f"DELETE FROM frozen_forecasts WHERE {made_meanwhile}", [self.frozen.id, keys]
            )
            append(cursor, "frozen_forecasts", [{"id": self.frozen.id} | row for row in rows])

    def _hiding_script(self, live: str) -> str:
        own = f"frozen_id = {self.frozen.id:d}"
        queries = {
            table: f"SELECT * EXCLUDE (frozen_id) FROM {FROZEN_PREFIX}{table} WHERE {own}"
            for table in COPIED_TABLES
        }
        scratch = {table: queries.pop(table) for table in SCRATCH_TABLES}
        trained = ", ".join(map(_text, self.frozen.trained_versions))
        queries |= {
            "forecasts": f"""SELECT * REPLACE ({_text(self._models_version)} AS version)
                FROM ({queries["forecasts"]})""",
            # The order of these rows matters, and a view has no rowid of its own.
            "goal_edits": f"SELECT * EXCLUDE (frozen_id), rowid FROM frozen_goal_edits WHERE {own}",
            "models": f"FROM {live}.models WHERE list_contains([{trained}]::VARCHAR[], version)",
            "readings": f"""
                SELECT stored.*, stored.rowid FROM {live}.readings AS stored
                ANTI JOIN (FROM frozen_months WHERE {own}) AS aside
                    ON aside.user_key = stored.user_key AND month = {MONTH}
                WHERE import_id <= {self.frozen.last_import_id:d}
                UNION ALL SELECT * EXCLUDE (frozen_id) FROM frozen_readings WHERE {own}""",
        }
        views = [f"CREATE TEMP VIEW {name} AS {query};" for name, query in queries.items()]
        return f"""
            {" ".join(views)}
            CREATE TEMP TABLE failures AS {scratch["failures"]};
            CREATE TEMP TABLE meta (name VARCHAR PRIMARY KEY, value VARCHAR NOT NULL);
            INSERT INTO meta {scratch["meta"]};
            INSERT OR REPLACE INTO meta
            VALUES ('{ANALYSIS_VERSION}', {_text(analysis_version())})"""


def _text(value: str) -> str:
    return quoted(value, "'")
