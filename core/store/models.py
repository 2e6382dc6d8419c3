"""Trained networks, which live in the store so that a backup holds them, and what scoring asks of it."""

from core.store.database import Store, utc_now


def add_weights(store: Store, version: str, weights: bytes) -> None:
    with store.write() as cursor:
        cursor.execute("INSERT INTO models VALUES (?, ?, ?)", [version, utc_now(), weights])


def trained_versions(store: Store) -> list[str]:
    """Oldest first."""
    return [
        version
        for (version,) in store.read()
        .execute("SELECT version FROM models ORDER BY made_at")
        .fetchall()
    ]


def weights_of(store: Store, version: str) -> bytes:
    return (
        store.read()
        .execute("SELECT weights FROM models WHERE version = ?", [version])
        .fetchall()[0][0]
    )


def usable_cycles(store: Store) -> dict[str, int]:
    """How many each user has, of the users with a dated one among them."""
    query = """SELECT user_id, count(*) FROM cycles JOIN users USING (user_key)
        WHERE unusable IS NULL GROUP BY 1 HAVING count(ovulation_date) > 0"""
    return dict(store.read().execute(query).fetchall())


def user_count(store: Store) -> int:
    return store.read().execute("SELECT count(*) FROM users").fetchall()[0][0]


def contents_mark(store: Store) -> str:
    """Changes with every import, import taken back, decision and erased user."""
    query = """
        SELECT (SELECT (count(*), count(taken_back_at)) FROM imports),
               (SELECT max(id) FROM decisions), (SELECT count(*) FROM users), (SELECT count(*) FROM entries)
    """
    return str(store.read().execute(query).fetchone())
