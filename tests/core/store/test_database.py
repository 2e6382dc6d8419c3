import os
import threading
from contextlib import contextmanager

import duckdb
import pytest

from core.store import database, migrations
from core.store.copies import copy_store
from core.store.damage import read_facts
from core.store.database import Store
from core.store.files import StoreFiles, StoreHeld
from core.types import Refusal

ADD_MANY = "INSERT INTO erased SELECT md5(i::VARCHAR) FROM range(?) AS numbers(i)"


def rows(store):
    return store.read().execute("SELECT count(*) FROM erased").fetchall()[0][0]


def in_another_thread(work):
    results = []
    thread = threading.Thread(target=lambda: results.append(work()))
    thread.start()
    thread.join(20)
    return results[0]


@contextmanager
def no_file_may_pass(size_bytes):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_write_that_fails_takes_those_inside_it_along(store):
    with pytest.raises(Refusal), store.write():
        store.set_setting("inner", "1")
        raise Refusal
    assert store.setting("inner") is None


def test_a_kept_answer_lasts_until_a_commit_may_have_changed_it(store):
    def add_a_row(**how):
        with store.write(**how) as cursor:
            cursor.execute(ADD_MANY, [1])

    def kept():
        return store.kept("erased", "count", lambda: rows(store))

    assert kept() == 0
    add_a_row(touches=["another topic"])
    assert kept() == 0
    add_a_row(touches=["erased"])
    assert kept() == 2
    with store.write(touches=()):
        add_a_row()
        assert (kept(), in_another_thread(kept)) == (3, 2)
    assert kept() == 3
    with store.long_write() as cursor:
        cursor.execute(ADD_MANY, [1])
    assert kept() == 4


def test_nothing_is_kept_or_done_of_a_write_that_fails(store):
    done = []
    with pytest.raises(Refusal), store.write():
        store.set_setting("inner", "1")
        store.after_commit(lambda: done.append("inner"))
        assert store.setting("inner") == "1"
        raise Refusal
    assert (store.setting("inner"), done) == (None, [])


def test_an_answer_that_a_commit_overtakes_is_not_kept(store):
    def overtaken():
        count = rows(store)
        with store.write() as cursor:
            cursor.execute(ADD_MANY, [1])
        return count

    assert store.kept("erased", "count", overtaken) == 0
    assert store.kept("erased", "count", lambda: rows(store)) == 1


def test_a_long_write_holds_up_no_decision_and_shows_only_once_whole(store):
    with store.long_write() as cursor:
        cursor.execute(ADD_MANY, [10])
        assert in_another_thread(lambda: store.set_setting("decided", "1") or rows(store)) == 0
    assert (rows(store), store.setting("decided"), store.generation) == (10, "1", 1)


@pytest.mark.parametrize(("kind", "count"), [("write", 1000), ("long_write", 300_000)])
def test_a_full_disk_refuses_clearly_and_work_goes_on_afterwards(store, kind, count):
    store.set_setting("before", "1")
    with no_file_may_pass(store.files.journal.stat().st_size + 20):
        with pytest.raises(Refusal, match="disk is full"), getattr(store, kind)() as cursor:
            cursor.execute(ADD_MANY, [count])
        assert (store.setting("before"), rows(store)) == ("1", 0)
    store.set_setting("after", "1")
    store.close()
    with Store(store.path) as again:
        assert (again.setting("before"), again.setting("after"), rows(again)) == ("1", "1", 0)


def test_a_checkpoint_that_fails_loses_no_commit(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "CHECKPOINT_BYTES", 1000)
    with Store(tmp_path / "store.duckdb") as store:
        with no_file_may_pass(100_000), store.write() as cursor:
            cursor.execute(ADD_MANY, [1000])
        assert store.files.journal.exists()
        assert rows(store) == in_another_thread(lambda: rows(store)) == 1000
        with store.write() as cursor:
            cursor.execute(ADD_MANY, [1000])
        assert not store.files.journal.exists()


def test_a_store_is_held_by_one_opener_at_a_time(store):
    (store.temp_dir / "upload").touch()
    with pytest.raises(StoreHeld):
        Store(store.path)
    assert (store.temp_dir / "upload").exists()
    store.close()
    assert not store.temp_dir.exists()
    Store(store.path).close()


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_a_store_is_private(store):
    assert [path.stat().st_mode & 0o077 for path in (store.path, store.temp_dir)] == [0, 0]


def test_a_newer_store_is_refused_untouched(store):
    store.set_setting("format", "99")
    store.close()
    before = store.path.read_bytes()
    with pytest.raises(Refusal, match="newer release"):
        Store(store.path)
    assert store.path.read_bytes() == before


def test_other_files_are_refused_untouched(tmp_path):
    (tmp_path / "readings.csv").write_text("name,value\nformat,1\n")
    (tmp_path / "notes.duckdb").write_text("not a database")
    with duckdb.connect(tmp_path / "other.duckdb") as other:
        other.execute("CREATE TABLE theirs (a INTEGER)")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(Refusal, match="not a Cyclescope store"):
            Store(path)
        assert path.read_bytes() == before


def test_a_migration_takes_a_backup_first(store, monkeypatch):
    store.set_setting("kept", "1")
    store.close()
    found = migrations.current_format()
    monkeypatch.setattr(
        migrations, "MIGRATIONS", [*migrations.MIGRATIONS, "ALTER TABLE users ADD parity INTEGER"]
    )
    with Store(store.path) as newer:
        assert (newer.setting("format"), newer.setting("kept")) == (str(found + 1), "1")
        assert newer.read().execute("SELECT parity FROM users").fetchall() == []
    [backup] = store.files.backups.iterdir()
    assert read_facts(StoreFiles(backup), found).format == found


def test_a_migration_that_fails_leaves_the_store_as_it_was(store, monkeypatch):
    store.close()
    with monkeypatch.context() as patch, pytest.raises(duckdb.Error):
        patch.setattr(
            migrations,
            "MIGRATIONS",
            [*migrations.MIGRATIONS, "DROP TABLE erased", "DROP TABLE missing"],
        )
        Store(store.path)
    with Store(store.path) as same:
        assert rows(same) == 0


@pytest.mark.parametrize("room_bytes", [20_000, 300_000, 600_000])
def test_a_backup_that_runs_out_of_room_leaves_the_store_working(store, tmp_path, room_bytes):
    with store.write() as cursor:
        cursor.execute(ADD_MANY, [1000])
    with no_file_may_pass(room_bytes), pytest.raises(Exception, match="File too large"):
        copy_store(store, tmp_path / "copy.duckdb")
    store.set_setting("after", "1")
    assert rows(store) == 1000
    copy_store(store, tmp_path / "again.duckdb")
