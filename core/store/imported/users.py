"""Users and their details, which follow from the imports in force that met them."""

from collections.abc import Collection
from dataclasses import dataclass

import pyarrow as pa

from core.goals import ImportedUser
from core.importers.merging.users import ImportedUsers
from core.store.database import Cursor
from core.store.frozen.aside import FROZEN_PREFIX
from core.store.records import ALL_DAYS, USER_COLUMNS
from core.store.rows import among, append

# What outlives a user's last import: the log of decisions, and the id under which it names her.
KEPT_TABLES = ("decisions", "former_users")
IS_FORMER = "user_key IN (SELECT user_key FROM former_users)"
USER_VERSION = pa.schema(
    [
        ("user_key", pa.int32()),
        ("import_id", pa.int32()),
        *((name, pa.float64()) for name in ("age", "height_cm", "weight_kg")),
        ("timezone", pa.string()),
        *((name, pa.string()) for name in ("offered_timezone", "goal", "tags")),
    ]
)
# arg_max and arg_min pass over NULL, so a detail stands until an import gives another.
COUNTING_DETAILS = """
    SELECT user_key, arg_max(age, import_id) AS age, arg_max(height_cm, import_id) AS height_cm,
        arg_max(weight_kg, import_id) AS weight_kg,
        coalesce(arg_max(timezone, import_id), arg_min(offered_timezone, import_id)) AS timezone
    FROM user_versions WHERE {users} GROUP BY user_key"""


@dataclass(frozen=True)
class DetailChanges:
    """The keys of the users whose details changed, and of those among them whose zone did."""

    any_detail: list[int]
    zone: list[int]


def known_users(cursor: Cursor) -> tuple[list[ImportedUser], set[int]]:
    """Present and former users in order of key, and the keys of the former ones."""
    query = f"""
        SELECT {USER_COLUMNS}, goal, tags FROM (FROM users UNION ALL BY NAME FROM former_users)
        LEFT JOIN (
            SELECT user_key, arg_max(goal, import_id) AS goal, arg_max(tags, import_id) AS tags
            FROM user_versions GROUP BY user_key
        ) USING (user_key) ORDER BY user_key"""
    users = [ImportedUser(*row) for row in cursor.execute(query).fetchall()]
    former = cursor.execute("SELECT user_key FROM former_users").fetchall()
    return users, {key for (key,) in former}


def new_keys(cursor: Cursor, count: int) -> list[int]:
    """Draws keys that no user has ever had, in rising order."""
    rows = cursor.execute("SELECT nextval('user_keys') FROM range(?)", [count]).fetchall()
    return sorted(key for (key,) in rows)


def save_users(
    cursor: Cursor, imported: ImportedUsers, keys: list[int], import_id: int
) -> DetailChanges:
    """Stores whom an import met and what it said of them. `keys` has one for each number."""
    met = sorted(imported.met)
    versions = [
        vars(imported.stated.get(number, ImportedUser("")))
        | {"user_key": keys[number], "import_id": import_id}
        | {"offered_timezone": imported.offered_zones.get(number)}
        for number in met
    ]
    append(cursor, "user_versions", pa.Table.from_pylist(versions, USER_VERSION))
    new = [number for number in met if imported.is_new(number)]
    if new:
        users = [
            vars(imported.users[number]) | {"key": keys[number], "import_id": import_id}
            for number in new
        ]
        columns = "key, user_id, age, height_cm, weight_kg, timezone, import_id"
        cursor.from_arrow(pa.Table.from_pylist(users)).project(columns).insert_into("users")
        added = [keys[number] for number in new]
        # A kill just after her take-back may have left caches of one who now returns.
        cursor.execute(f"""
            INSERT INTO pending (user_key, first_at, last_at)
            SELECT user_key, '{ALL_DAYS[0]}', '{ALL_DAYS[1]}'
            FROM former_users WHERE {among(added)};
            DELETE FROM former_users WHERE {among(added)}""")
        mark_users_pending(cursor, added)
    changed = [
        keys[number]
        for number in met
        if not imported.is_new(number) and imported.users[number] != imported.stored[number]
    ]
    return settle_details(cursor, changed)


def mark_users_pending(cursor: Cursor, keys: Collection[int]) -> None:
    """Notes that these users' caches are out of date, though none of their readings changed."""
    cursor.execute(f"INSERT INTO pending (user_key) SELECT user_key FROM users WHERE {among(keys)}")


def settle_details(cursor: Cursor, keys: Collection[int]) -> DetailChanges:
    """Makes the newest version of each of these users' details the one that counts."""
    if not keys:
        return DetailChanges([], [])
    cursor.execute(f"""
        CREATE OR REPLACE TEMP TABLE details AS
        SELECT new.*, new.timezone IS DISTINCT FROM old.timezone AS has_other_zone
        FROM ({COUNTING_DETAILS.format(users=among(keys))}) AS new
        JOIN users AS old USING (user_key)
        WHERE (new.age, new.height_cm, new.weight_kg, new.timezone)
            IS DISTINCT FROM (old.age, old.height_cm, old.weight_kg, old.timezone);
        UPDATE users SET age = details.age, height_cm = details.height_cm,
            weight_kg = details.weight_kg, timezone = details.timezone
        FROM details WHERE users.user_key = details.user_key;
        INSERT INTO pending (user_key) SELECT user_key FROM details""")
    rows = cursor.execute("SELECT user_key, has_other_zone FROM details").fetchall()
    return DetailChanges([key for key, _ in rows], [key for key, zone in rows if zone])


def remove_unheld(cursor: Cursor, keys: Collection[int]) -> list[int]:
    """Makes former users of those whom no import in force has met. Returns their keys."""
    query = f"""
        INSERT INTO former_users SELECT user_key, user_id FROM users
        ANTI JOIN user_versions USING (user_key) WHERE {among(keys)} RETURNING user_key"""
    gone = [key for (key,) in cursor.execute(query).fetchall()]
    cursor.execute(f"DELETE FROM users WHERE {among(gone)}")
    return gone


def clear_former_users(cursor: Cursor) -> None:
    """Deletes what is left of former users in other tables, such as their caches.

    It needs the write lock, as decisions and the analysis write to those tables too.
    """
    tables = """
        SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
        WHERE column_name = 'user_key' AND database_name = current_database()"""
    for (table,) in cursor.execute(tables).fetchall():
        if table not in KEPT_TABLES and not table.startswith(FROZEN_PREFIX):
            cursor.execute(f"DELETE FROM {table} WHERE {IS_FORMER}")
