"""A store with 6,000 current patients, to time /today on.

The demo's 60 users are analysed, and then copied 100 times with all that the page reads: their
entries, goals, states and the dates of their days.
"""

import shutil

from core.services.analysis.refresh import refresh_states
from core.services.today import today_list
from core.services.upkeep.demo import USERS, prepare_demo
from core.store.database import Store
from core.types import no_progress

COPIES = 100
COPIED = {
    "users": ", user_id || '-' || copy AS user_id",
    "days": ", ''::BLOB AS summary",
    **dict.fromkeys(("user_versions", "entries", "patient_states", "alerts"), ""),
}


def build(folder):
    demo, path = folder / "today-demo.duckdb", folder / "today.duckdb"
    for old in folder.glob("today*.duckdb*"):
        if old.is_file():
            old.unlink()
    with Store(demo) as store:
        prepare_demo(store, no_progress)
        refresh_states(store)
    with Store(shutil.copyfile(demo, path)) as store, store.write() as cursor:
        for table, replaced in COPIED.items():
            cursor.execute(f"""
                INSERT INTO {table} SELECT {table}.* REPLACE (
                    user_key + copy * {USERS} AS user_key {replaced}
                ) FROM {table}, range(1, {COPIES}) AS copies(copy) ORDER BY copy, user_key""")
    with Store(path) as store:
        listed = today_list(store)
    assert (listed.current, listed.waiting) == (USERS * COPIES, 0)
    return path
