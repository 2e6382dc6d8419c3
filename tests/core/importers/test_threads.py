"""An import ends its threads itself. If the garbage collector did, it could deadlock."""

import threading

import pytest

from core.importers.options import Options
from core.services.imports.importing import import_files
from tests.importing import readings, written


class CancelledError(Exception):
    pass


@pytest.mark.parametrize("stage", ["Reading", "Storing"])
def test_a_cancelled_import_leaves_no_thread_behind(store, stage):
    path = written(store, "date,temperature\n2024-01-13,36.5\n")
    before = set(threading.enumerate())

    def cancel_at_stage(name, *progress):
        if name == stage and set(threading.enumerate()) - before:
            raise CancelledError

    # The error holds the import's frames, so nothing in them has been collected yet.
    with pytest.raises(CancelledError) as held:
        import_files(store, [path], Options(user="A"), progress=cancel_at_stage)
    assert set(threading.enumerate()) <= before, held
    assert readings(store) == []
