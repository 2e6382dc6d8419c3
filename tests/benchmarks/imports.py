"""Times the import command against a bare DuckDB read_csv, on simulated readings.

python -m tests.benchmarks.imports [--rows N] [--parquet] [--shuffled]
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL

import duckdb

from core.simulate import Settings, simulate_user
from core.simulate.files import write_files
from tests.harness import ROOT

BARE = (
    "import duckdb, sys; duckdb.connect(sys.argv[2])"
    ".execute('CREATE TABLE t AS FROM read_csv(?)', [sys.argv[1]])"
)


def simulated(rows):
    for number in itertools.count(1):
        user = simulate_user(number, 1, Settings())
        yield user
        if (rows := rows - len(user.readings)) <= 0:
            return


def timed(*arguments):
    """Seconds and peak megabytes of a whole Python process, start-up included."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=ROOT, stdout=DEVNULL, stderr=DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--parquet", action="store_true")
    parser.add_argument("--shuffled", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = write_files(simulated(options.rows), folder, as_parquet=True)[0]
        file, store = (
            folder / f"plain.{'parquet' if options.parquet else 'csv'}",
            folder / "store.duckdb",
        )
        order = "ORDER BY hash(user_id, timestamp)" if options.shuffled else ""
        query = (
            f"SELECT user_id, timestamp, temperature FROM '{source}' {order} LIMIT {options.rows}"
        )
        # In another process, so that the peak memory measured below is not this one's.
        timed(
            "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])", f"COPY ({query}) TO '{file}'"
        )

        seconds, megabytes = timed("-m", "dashboard.cli", "import", file, "--store", store)
        with duckdb.connect(store) as connection:
            assert connection.execute("SELECT count(*) FROM readings").fetchone() == (options.rows,)
        print(
            f"import: {seconds:.1f} s, {megabytes:.0f} MB, "
            f"{store.stat().st_size / options.rows:.2f} bytes a reading"
        )
        print(f"again: {timed('-m', 'dashboard.cli', 'import', file, '--store', store)[0]:.1f} s")
        if not options.parquet:
            bare = timed("-c", BARE, file, ":memory:")[0]
            print(f"bare read_csv: {bare:.1f} s; the import takes {seconds / bare:.1f} times that")


if __name__ == "__main__":
    main()
