import datetime as dt

from core.store.access import Event, log_access, search_access


def test_a_search_for_a_user_finds_the_events_that_held_her_among_others(store):
    log_access(store, "ada", Event.IMPORT, user_ids=["U-1", "U-10", "V"])
    log_access(store, "ada", Event.EXPORT, user_ids=["V", "W"])
    log_access(store, "ada", Event.OPEN_USER, user_ids=["U-1"])
    found = [(row.event, row.user_id, row.user_count) for row in search_access(store, " u-1 ")]
    assert found == [("open_user", "U-1", 1), ("import", "U-1", 3)]


def test_dates_are_searched_as_they_are_shown(store):
    with store.write() as cursor:
        cursor.execute("SET TimeZone = 'Pacific/Auckland'")  # DuckDB starts in the server's zone
        cursor.execute(
            "INSERT INTO access VALUES (?, 'ada', 'sign_in', [], '')",
            [dt.datetime(2026, 3, 13, 20)],
        )
    for text in ("2026-03-14", "14 Mar 2026, 09:00", "mar 2026"):
        assert search_access(store, text), text
    for text in ("2026-03-13", "13 Mar", "4 Mar"):
        assert not search_access(store, text), text


def test_the_stored_codes_stay():
    assert " ".join(Event) == (
        "sign_in failed_sign_in sign_out open_user import export erase model_change "
        "account_change backup restore freeze user_change"
    )
