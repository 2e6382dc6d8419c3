"""Copying a store into a fresh file, which holds nothing that was ever deleted."""

from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from core.store.database import Store
from core.store.files import quoted
from core.types import Progress, no_progress

TABLES = """
    SELECT table_name, bool_or(column_name = 'user_key') FROM duckdb_columns()
    JOIN duckdb_tables() USING (database_name, schema_name, table_name)
    WHERE database_name = current_database() GROUP BY ALL ORDER BY ALL
"""


def copy_store(
    store: Store, target: Path, progress: Progress = no_progress, without_keys: Sequence[int] = ()
) -> None:
    """Copies the store as it is at one moment, however people work meanwhile.

    The rows of `without_keys` are left out of every table that has a column `user_key`.
    """
    copy = f"copy_{uuid4().hex}"
    path = quoted(str(target), "'")
    with store.cursor() as cursor:
        [(source,)] = cursor.execute("SELECT current_database()").fetchall()
        cursor.execute(f"ATTACH {path} AS {copy}")
        try:
            cursor.begin()
            cursor.execute(f"COPY FROM DATABASE {quoted(source)} TO {copy} (SCHEMA)")
            tables = cursor.execute(TABLES).fetchall()
            for done, (table, is_about_users) in enumerate(tables):
                progress("Copying the store", done, len(tables))
                gone = ", ".join(map(str, without_keys)) if is_about_users else ""
                keep = f"user_key IS NULL OR user_key NOT IN ({gone})" if gone else "true"
                cursor.execute(f"INSERT INTO {copy}.{table} FROM {table} WHERE {keep}")
            cursor.commit()
            cursor.execute(f"CHECKPOINT {copy}")
        finally:
            cursor.close()
            with store.cursor() as other:
                other.execute(f"DETACH {copy}")
