"""Readings that a frozen set needs are kept aside just before they change or go.

A set holds no readings until then, and afterwards only the months that were touched.
"""

from core.store.database import Cursor
from core.store.rows import among

FROZEN_PREFIX = "frozen_"  # of every table that belongs to the frozen sets
MONTH = "date_trunc('month', taken_at)::DATE"


def keep_aside(cursor: Cursor, touched: str, of_import: int = 0) -> None:
    """Keeps for each set the months of the readings that are about to change.

    `touched` is a query for their `user_key` and `taken_at`. If they are all of one import, sets
    from before it never had them.
    """
    query = "SELECT frozen_id, last_import_id FROM frozen_sets WHERE last_import_id >= ?"
    sets = cursor.execute(query, [of_import]).fetchall()
    if not sets:
        return
    cursor.execute(f"""
        CREATE OR REPLACE TEMP TABLE touched_months AS
        SELECT DISTINCT user_key, {MONTH} AS month FROM ({touched})""")
    keys = cursor.execute("SELECT DISTINCT user_key FROM touched_months").fetchall()
    theirs = among(key for (key,) in keys)
    for frozen_id, last_import_id in sets:
        own = f"frozen_id = {frozen_id:d}"
        cursor.execute(f"""
            CREATE OR REPLACE TEMP TABLE new_months AS FROM touched_months
            SEMI JOIN (FROM frozen_users WHERE {own}) USING (user_key)
            ANTI JOIN (FROM frozen_months WHERE {own}) USING (user_key, month);

            INSERT INTO frozen_readings SELECT {frozen_id:d}, * EXCLUDE (month)
            FROM (
                SELECT *, rowid AS place, {MONTH} AS month FROM readings
                WHERE {theirs} AND import_id <= {last_import_id:d}
            ) SEMI JOIN new_months USING (user_key, month);

            INSERT INTO frozen_months SELECT {frozen_id:d}, * FROM new_months""")
