"""Damage is named, left as it is, and has a way out that works."""

import re
import shutil

import duckdb
import pytest

from core.errors import explain_fault
from core.services.upkeep.backups import back_up
from core.services.upkeep.restoring import check, recover, restore
from core.store import damage
from core.store.commits import Condition
from core.store.damage import DamagedStore, LostCommits
from core.store.database import Store
from core.store.files import StoreFiles
from core.store.withdrawals import WithdrawalKind
from core.types import Refusal

NOTES = 40
READ_FILLER = "SELECT max(id_hash || '') FROM erased"


@pytest.fixture
def killed(store, tmp_path):
    """The files of a store as a kill leaves them, with its latest commits in the journal."""
    back_up(store, store.files.new_backup("backup"), "ada")
    for number in range(NOTES):
        store.set_setting(f"note {number}", "saved")
    (tmp_path / "killed").mkdir()
    files = StoreFiles(tmp_path / "killed" / "store.duckdb")
    store.files.transfer(files.path, shutil.copyfile)
    shutil.copytree(store.files.backups, files.backups)
    return files


def notes_in(path):
    with Store(path) as store:
        return sum(store.setting(f"note {number}") == "saved" for number in range(NOTES))


def contents(files):
    return {path: path.read_bytes() for path in (files.path, files.journal) if path.exists()}


def spoil(path, share):
    whole = path.read_bytes()
    at = int(len(whole) * share)
    path.write_bytes(whole[:at] + b"damage" + whole[at + 6 :])


def cut(path, share):
    whole = path.read_bytes()
    path.write_bytes(whole[: int(len(whole) * share)])


def refusal_of(files):
    before = contents(files)
    with pytest.raises(DamagedStore) as refused:
        Store(files.path)
    assert contents(files) == before and str(files.path) in str(refused.value)
    return refused.value


def test_a_killed_store_opens_whole_wherever_it_is_moved(killed, tmp_path):
    killed.transfer(tmp_path / "moved.duckdb", shutil.move)
    assert notes_in(tmp_path / "moved.duckdb") == NOTES
    assert notes_in(shutil.copyfile(tmp_path / "moved.duckdb", tmp_path / "alone.duckdb")) == NOTES


@pytest.mark.parametrize(
    ("harm", "least_kept"),
    [
        (lambda journal: cut(journal, 0.5), 15),
        (lambda journal: cut(journal, 0.999), NOTES - 1),
        (lambda journal: spoil(journal, 0.5), 15),
        (lambda journal: spoil(journal, 0), 0),
        (lambda journal: journal.unlink(), 0),
    ],
)
def test_a_journal_that_lost_commits_is_named_and_can_be_recovered(killed, harm, least_kept):
    harm(killed.journal)
    before, refusal = contents(killed), refusal_of(killed)
    assert str(killed.journal) in str(refusal) and "cyclescope recover" in str(refusal)
    set_aside = recover(killed.path, "ada").set_aside
    assert list(contents(StoreFiles(set_aside)).values()) == list(before.values())
    assert least_kept <= notes_in(killed.path) < NOTES
    with pytest.raises(Refusal, match="is sound"):
        recover(killed.path, "ada")


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: cut(path, 0),
        lambda path: cut(path, 0.5),
        lambda path: spoil(path, 0),
        lambda path: path.write_text("something else"),
        lambda path: path.unlink(),
    ],
)
def test_a_damaged_file_is_named_and_the_restore_that_it_offers_works(killed, harm):
    harm(killed.path)
    [backup] = killed.sound_backups()
    assert f'restore "{backup}" --replace' in str(refusal_of(killed))
    with pytest.raises(DamagedStore):
        recover(killed.path, "ada")
    journal = killed.journal.read_bytes()
    set_aside = restore(backup, killed.path, "ada", replace=True).set_aside
    assert StoreFiles(set_aside).journal.read_bytes() == journal
    assert notes_in(killed.path) == 0


@pytest.fixture
def with_bad_block(store):
    with store.write() as cursor:
        cursor.execute("INSERT INTO erased SELECT md5(i::VARCHAR) FROM range(100000) AS n(i)")
    store.close()
    spoil(store.path, 0.7)
    return store.files


def test_a_bad_block_in_a_small_store_is_found_at_the_start(with_bad_block):
    refusal_of(with_bad_block)


def test_a_bad_block_met_later_stops_all_writing(with_bad_block, monkeypatch):
    monkeypatch.setattr(damage, "READ_WHOLE_BYTES", 0)
    with pytest.raises(DamagedStore):
        check(with_bad_block.path)
    before = with_bad_block.path.read_bytes()
    with pytest.raises(DamagedStore), Store(with_bad_block.path) as store:
        store.set_setting("before", "saved")
        with pytest.raises(duckdb.Error) as met:
            store.read().execute(READ_FILLER).fetchall()
        assert f"{store.path} is damaged" in explain_fault("A request", met.value)
        with pytest.raises(DamagedStore):
            store.set_setting("after", "lost")
        store.read().execute(READ_FILLER).fetchall()
    assert with_bad_block.path.read_bytes() == before
    refusal_of(with_bad_block)


def test_an_older_copy_put_in_place_opens_unless_it_undoes_a_withdrawal(store, tmp_path, caplog):
    older = back_up(store, tmp_path / "older.duckdb", "ada")
    store.close()
    shutil.copyfile(older, store.path)
    with Store(store.path) as again:
        again.withdraw(WithdrawalKind.ERASURE, "her hash", "", "ada")
    assert re.search("older copy .* lacks 1 of", caplog.text)
    shutil.copyfile(older, store.path)
    assert isinstance(refusal_of(store.files), LostCommits)
    assert len(recover(store.path, "ada").withdrawn_again) == 1
    Store(store.path).close()


def test_a_new_store_owes_nothing_to_a_deleted_one(killed):
    killed.path.unlink()
    killed.journal.unlink()
    assert notes_in(killed.path) == notes_in(killed.path) == 0


def test_the_stored_codes_stay():
    assert list(Condition) == ["open", "closed", "damaged"]
    assert list(WithdrawalKind) == ["erasure", "disabled", "role", "password", "token"]
