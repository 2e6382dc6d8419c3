"""Fills the disk under a working server, on a small file system that nothing else uses:

unshare -rm sh -c 'mount -t tmpfs -o size=200m tmpfs /mnt &&
    python -m tests.benchmarks.full_disk /mnt'
"""

import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from tests.benchmarks.clinic import Ledger, Refused, Reviewer
from tests.harness import Server, cyclescope

MAX_DISK_BYTES = 2**30


def fill(ballast, leaving_bytes):
    with suppress(OSError), ballast.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**16))
    with ballast.open("ab") as file:
        file.truncate(ballast.stat().st_size - leaving_bytes)


def refusal_of(step):
    with pytest.raises(Refused, match="disk is full") as refused:
        for _ in range(2000):
            step()
    return refused.value


def run(disk, scratch):
    ledger, ballast = Ledger(disk), disk / "ballast"
    server = Server(ledger.open_clinic(20, 1))
    server.log = scratch / "server.log"
    with server:
        reviewer = Reviewer(server, 0, ledger)
        for leaving_bytes in (4_000_000, 1_000_000, 100_000, 0):
            fill(ballast, leaving_bytes)
            refusal_of(lambda: ledger.sync(server, 20, scratch))
            refusal_of(lambda: ledger.post(server, "/api/backup"))
            fill(ballast, 0)
            message = refusal_of(reviewer.work)
            ballast.unlink()
            reviewer.work()
            ledger.sync(server, 2, scratch)
        fill(ballast, 0)
    refused = cyclescope("backup", "--out", disk / "backup", "--store", server.path, check=False)
    assert "disk is full" in refused.stderr, refused.stderr
    ballast.unlink()
    ledger.check(server.path)
    kept = f"All {len(ledger.saved)} acknowledged decisions were kept, and work went on."
    return f'Refused with "{message}" {kept}'


if __name__ == "__main__":
    if len(sys.argv) != 2 or shutil.disk_usage(sys.argv[1]).total > MAX_DISK_BYTES:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        print(run(Path(sys.argv[1]), Path(scratch)))
