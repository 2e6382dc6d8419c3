import shutil
import threading

import duckdb
import pytest

from core.services.access.accounts import check_password, set_disabled, set_password, set_role
from core.services.access.tokens import add_token, check_token, revoke_token
from core.services.analysis.refresh import refresh
from core.services.analysis.users import analysis_of
from core.services.exports import Export, export
from core.services.imports.importing import import_files
from core.services.imports.taking_back import take_back
from core.services.upkeep import drafts
from core.services.upkeep.backups import back_up, erase
from core.services.upkeep.drafts import drafted
from core.services.upkeep.restoring import restore
from core.store.access import Event, log_access, search_access
from core.store.accounts import Account, find_account, save_account
from core.store.copies import TABLES
from core.store.database import Store
from core.store.erasure import erased_among, user_keys
from core.store.migrations import format_script
from core.types import Action, Refusal, Role
from tests.factories import act, add_user, menstruation, on, ring
from tests.harness import add_accounts

HER = "Zq7-private"


@pytest.fixture
def clinic(store):
    for user_id in (HER, "other"):
        add_user(store, user_id, ring((28, 28)), menstruation(1, 29))
    refresh(store, forecasts=False)
    act(store, HER, Action.NOTE, on(1), reason="Wk3 confided")
    act(store, "other", Action.NOTE, on(1), reason=f"Shared a sensor with {HER}.")
    log_access(store, "viewer", Event.OPEN_USER, user_ids=[HER])
    log_access(store, "admin", Event.EXPORT, "both.csv", user_ids=[HER, "other"])
    log_access(store, "admin", Event.EXPORT, "other.csv", user_ids=["other"])
    return store


def contents(store):
    logs = ("access", "commits")
    tables = [table for table, _ in store.read().execute(TABLES).fetchall() if table not in logs]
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
        Store(restore(backup, clinic.path, "admin", replace=True).set_aside) as set_aside,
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


def test_erasing_leaves_nothing_of_her_in_tables_or_bytes(clinic, tmp_path):
    backup, key = back_up(clinic, tmp_path / "backup", "admin"), user_keys(clinic)[HER]
    assert HER.encode() in backup.read_bytes() and b"Wk3 confided" in backup.read_bytes()
    traces = erase(clinic, HER, "admin")

    assert [row.detail for row in traces.backups] == [str(backup)]
    assert [row.detail for row in traces.exports] == ["both.csv"]
    assert not search_access(clinic, HER) and search_access(clinic, "both.csv")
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


@pytest.mark.parametrize("harm", [None, b"", b"ruined", "deleted"])
def test_what_was_withdrawn_outlives_a_restore(clinic, tmp_path, harm):
    add_accounts(clinic)
    for name in ("left", "demoted"):
        save_account(clinic, Account(name, Role.ADMIN))
    secrets = [add_token(clinic, name, "admin", Role.ADMIN, "ada") for name in ("kept", "lost")]
    backup = back_up(clinic, tmp_path / "backup", "admin")
    erase(clinic, HER, "ada")
    set_disabled(clinic, "left", True, "ada")
    set_role(clinic, "demoted", Role.VIEWER, "ada")
    set_role(clinic, "viewer", Role.ADMIN, "ada")
    set_password(clinic, "reviewer", "after the leak", "ada")
    revoke_token(clinic, "lost", "ada")
    clinic.close()
    if harm == "deleted":
        clinic.path.unlink()
    elif harm is not None:
        clinic.path.write_bytes(harm)

    for _ in range(2):
        outcome = restore(backup, clinic.path, "admin", replace=True)
        assert outcome.knows_withdrawals and len(outcome.withdrawn_again) == 5
    assert HER.encode() not in clinic.path.read_bytes()
    with Store(clinic.path) as restored:
        assert list(user_keys(restored)) == ["other"]
        assert erased_among(restored, [HER]) == {HER}
        assert find_account(restored, "left").disabled
        assert {find_account(restored, name).role for name in ("demoted", "viewer")} == {"viewer"}
        assert check_password(restored, "reviewer", "after the leak")
        assert [bool(check_token(restored, secret)) for secret in secrets] == [True, False]
        assert search_access(restored, "Disabled left") and search_access(restored, "token lost")
        assert bool(search_access(restored, "role admin to viewer")) == (harm is None)


def test_a_newer_backup_overtakes_what_an_older_store_withdrew(clinic, tmp_path):
    add_accounts(clinic)
    standby = tmp_path / "standby.duckdb"
    for disabled in (True, False):
        set_disabled(clinic, "viewer", disabled, "ada")
        restore(back_up(clinic, tmp_path / str(disabled), "ada"), standby, "ada", replace=True)
        with Store(standby) as restored:
            assert find_account(restored, "viewer").disabled is disabled


def test_what_was_withdrawn_in_the_first_format_outlives_a_restore(tmp_path):
    path, backup = tmp_path / "store.duckdb", tmp_path / "backup.duckdb"
    with duckdb.connect(backup) as first:
        first.execute(format_script(1))
        first.execute("""
            INSERT INTO meta VALUES ('format', '1'), ('erasure_key', 'key');
            INSERT INTO accounts VALUES ('ada', 'admin', false, ''), ('bo', 'admin', false, '');
            INSERT INTO tokens VALUES ('sync', 'ada', 'admin', '2026-01-01', '');
        """)
    with duckdb.connect(shutil.copyfile(backup, path)) as first:
        first.execute("""
            UPDATE accounts SET disabled = true WHERE name = 'bo'; DELETE FROM tokens;
            INSERT INTO access VALUES ('2026-02-01', 'ada', 'account_change', NULL, 'Disabled bo'),
                ('2026-02-02', 'ada', 'account_change', NULL, 'Revoked the token sync');
        """)
    assert restore(backup, path, "ada", replace=True).withdrawn_again == [
        "Disabled bo (ada, 2026-02-01 UTC)",
        "Revoked the token sync (ada, 2026-02-02 UTC)",
    ]
    with Store(path) as store:
        add_user(store, HER)
        traces = erase(store, HER, "ada")
    assert traces.restored_from == [backup]
    assert any("replaced" in file.name for file in traces.backup_files)


def test_erasing_names_the_backup_from_before_a_migration(tmp_path):
    with duckdb.connect(tmp_path / "store.duckdb") as first:
        first.execute(format_script(1))
        first.execute("INSERT INTO meta VALUES ('format', '1'), ('erasure_key', 'key')")
        first.execute("INSERT INTO users (user_key, user_id, import_id) VALUES (1, ?, 1)", [HER])
    with Store(tmp_path / "store.duckdb") as store:
        [before] = erase(store, HER, "ada").backup_files
    assert "format-1" in before.name and HER.encode() in before.read_bytes()


def test_a_draft_is_in_the_stores_folder_or_else_named_by_erase(clinic, tmp_path, monkeypatch):
    out = tmp_path / "out"
    out.mkdir()
    with pytest.raises(KeyboardInterrupt), drafted(clinic, out / "a.csv") as draft:
        draft.write_text("half")
        assert draft.is_relative_to(clinic.temp_dir) and not list(out.iterdir())
        raise KeyboardInterrupt
    assert not draft.exists() and not list(out.iterdir())

    monkeypatch.setattr(drafts, "_moves_between", lambda here, there: False)  # another disk
    with drafted(clinic, out / "a.csv") as draft:
        draft.write_text("whole")
        assert erase(clinic, HER, "admin").drafts == [draft.parent]
    assert list(out.iterdir()) == [out / "a.csv"] and not drafts.drafts_left(clinic)


def test_a_user_who_was_taken_back_stays_in_the_log_until_she_is_erased(store, tmp_path):
    (tmp_path / "a.csv").write_text(f"user_id,date,temperature\n{HER},2025-03-01,36.5\n")
    report = import_files(store, [tmp_path / "a.csv"], account="ada")
    list(export(store, Export("readings"), "ada"))
    take_back(store, report.import_id, "ada")
    assert [row.event for row in search_access(store, HER)] == ["import", "export", "import"]
    erase(store, HER, "ada")
    assert not search_access(store, HER) and HER.encode() not in store.path.read_bytes()


def test_no_table_names_users_where_erasure_does_not_look(store):
    query = """
        SELECT table_name, column_name FROM duckdb_columns() AS one
        WHERE NOT internal AND regexp_matches(column_name, 'user') AND NOT EXISTS (
            FROM duckdb_columns() WHERE table_name = one.table_name AND column_name = 'user_key'
        )
    """
    assert store.read().execute(query).fetchall() == [("access", "user_ids")]
