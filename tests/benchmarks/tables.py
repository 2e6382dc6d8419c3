"""Times `study.cycles()` on as many cycles as the archive has: python -m tests.benchmarks.tables

One analysed user's rows are copied for all the others, so it takes seconds to prepare.
"""

import tempfile
import time
from pathlib import Path

import cyclescope
from core.services.analysis.refresh import refresh
from core.store.database import Store
from tests.factories import add_user, menstruation, ring

USERS, CYCLES_EACH = 10_000, 7


def build(path):
    with Store(path) as store:
        starts = range(1, 28 * CYCLES_EACH, 28)
        add_user(store, "U", ring([28] * CYCLES_EACH), menstruation(*starts))
        refresh(store, forecasts=False)
        with store.write() as cursor:
            for table, changed in ("users", ", user_id || n AS user_id"), ("cycles", ""):
                cursor.execute(
                    f"""INSERT INTO {table} SELECT own.* REPLACE (user_key + n AS user_key{changed})
                    FROM {table} AS own, range(1, {USERS}) AS copies(n) ORDER BY n"""
                )


def main():
    with tempfile.TemporaryDirectory() as folder:
        build(path := Path(folder, "store.duckdb"))
        with cyclescope.open(path) as study:
            for filters in {}, {"usable": True}:
                began = time.process_time()
                rows = len(study.cycles(**filters))
                print(f"{rows:,} cycles with {filters}: {time.process_time() - began:.2f} s of CPU")


if __name__ == "__main__":
    main()
