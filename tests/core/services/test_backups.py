import threading

import pytest

from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.services.upkeep.backups import back_up, erase, restore
from core.store.access import Event, log_access, search_access
from core.store.copies import TABLES
from core.store.database import Store
from core.store.erasure import erased_among, user_keys
from core.types import Action, Refusal
from tests.factories import act, add_user, menstruation, on, ring

HER = "Zq7-private"


@pytest.fixture
def clinic(store):
    for user_id in (HER, "other"):
        add_user(store, user_id, ring((28, 28)), menstruation(1, 29))
    refresh(store, forecasts=False)
    act(store, HER, Action.NOTE, on(1), reason="Wk3 confided")
    act(store, "other", Action.NOTE, on(1), reason=f"Shared a sensor with {HER}.")
    log_access(store, "viewer", Event.OPEN_USER, user_key=user_keys(store)[HER])
    return store


def contents(store):
    tables = [table for table, _ in store.read().execute(TABLES).fetchall() if table != "access"]
    return {table: store.read().execute(f"FROM {table}").fetchall() for table in tables}


def test_a_restored_backup_is_the_same_store(clinic, tmp_path):
    restore(
        back_up(clinic, tmp_path / "it's a backup", "admin"),
        tmp_path / "new" / "store.duckdb",
        "admin",
    )
    with Store(tmp_path / "new" / "store.duckdb") as restored:
        assert contents(restored) == contents(clinic)
        add_user(restored, "third")
        assert len(set(user_keys(restored).values())) == 3


def test_a_backup_is_of_one_moment_while_people_work(clinic, tmp_path):
    def work():
        with clinic.write() as cursor:
            cursor.execute("INSERT INTO erased VALUES ('meanwhile')")
            log_access(clinic, "meanwhile", Event.SIGN_IN)

    def between_tables(stage, done, total):
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()

    with Store(back_up(clinic, tmp_path / "backup", "admin", between_tables)) as copy:
        assert len(search_access(clinic, "meanwhile")) > 5
        assert len(search_access(copy, "meanwhile")) == len(contents(copy)["erased"]) == 0


def test_nothing_is_overwritten_unasked(clinic, tmp_path):
    backup = back_up(clinic, tmp_path / "backup", "admin")
    with pytest.raises(Refusal, match="exists already"):
        back_up(clinic, backup, "admin")
    add_user(clinic, "later")
    with pytest.raises(Refusal, match="holds the store"):
        restore(backup, clinic.path, "admin", replace=True)
    clinic.close()
    with pytest.raises(Refusal, match="--replace"):
        restore(backup, clinic.path, "admin")
    with (
        Store(restore(backup, clinic.path, "admin", replace=True)) as set_aside,
        Store(clinic.path) as restored,
    ):
        assert "later" in user_keys(set_aside) and "later" not in user_keys(restored)


def test_a_damaged_backup_replaces_nothing(clinic, tmp_path):
    backup = back_up(clinic, tmp_path / "backup", "admin")
    clinic.close()
    before, whole = clinic.path.read_bytes(), backup.read_bytes()
    for block in range(1, len(whole) // 2**18):
        at = block * 2**18 + 20_000
        backup.write_bytes(whole[:at] + b"damage" + whole[at + 6 :])
        with pytest.raises(Refusal):
            restore(backup, clinic.path, "admin", replace=True)
    assert clinic.path.read_bytes() == before


def test_a_damaged_store_can_be_restored(clinic, tmp_path):
    backup = back_up(clinic, tmp_path / "backup", "admin")
    clinic.close()
    clinic.path.write_bytes(b"ruined")
    restore(backup, clinic.path, "admin", replace=True)
    with Store(clinic.path) as restored:
        assert HER in user_keys(restored)


def test_erasing_leaves_nothing_of_her_in_tables_or_bytes(clinic, tmp_path):
    backup, key = back_up(clinic, tmp_path / "backup", "admin"), user_keys(clinic)[HER]
    assert HER.encode() in backup.read_bytes() and b"Wk3 confided" in backup.read_bytes()
    traces = erase(clinic, HER, "admin")

    assert [row.detail for row in traces.backups] == [str(backup)]
    assert erased_among(clinic, [HER, "other"]) == {HER}
    for table, is_about_users in clinic.read().execute(TABLES).fetchall():
        assert (
            not is_about_users
            or not clinic.read().execute(f"FROM {table} WHERE user_key = {key}").fetchall()
        )
    assert (
        analysis_of(clinic, "other").record.decisions[0].reason == "Shared a sensor with (erased)."
    )
    with pytest.raises(Refusal, match="erased already"):
        erase(clinic, HER, "admin")
    clinic.close()
    left = b"".join(path.read_bytes() for path in tmp_path.glob("store.duckdb*"))
    assert HER.encode() not in left and b"Wk3 confided" not in left


def test_restoring_an_older_backup_does_not_bring_her_back(clinic, tmp_path):
    backup = back_up(clinic, tmp_path / "backup", "admin")
    erase(clinic, HER, "admin")
    clinic.close()
    restore(backup, clinic.path, "admin", replace=True)
    assert HER.encode() not in clinic.path.read_bytes()
    with Store(clinic.path) as restored:
        assert list(user_keys(restored)) == ["other"]
        assert erased_among(restored, [HER]) == {HER}
