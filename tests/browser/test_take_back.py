"""Taking an import back on /data."""

import threading

from playwright.sync_api import expect

from core.store.database import Store
from core.types import Action
from dashboard.pages.data import history
from dashboard.web.app import create_site
from tests.factories import act, diary, on
from tests.harness import ThreadServer, assert_accessible, click_twice
from tests.importing import load


def test_the_dialog_names_a_decision_and_a_double_click_undoes_it_once(tmp_path, serve, visit):
    with Store(tmp_path / "store.duckdb") as store:
        load(store, diary(), user="A")
        load(store, diary(periods=(1, 29, 45, 57), day_12=(37.1, "")), user="A")
        act(store, "A", Action.REMOVE_START, on(57))
    page = visit(serve(store.path), "/data")
    page.get_by_role("button", name="Take back").first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Puts back the earlier version of 1 reading")
    expect(dialog).to_contain_text("Removes 4 entries")
    dialog.get_by_label("Also undo 1 decision").check()
    assert_accessible(page)
    click_twice(dialog.get_by_role("button", name="Take it back"), 30)
    expect(page.get_by_text("Taken back")).to_have_count(1)
    expect(page.get_by_role("button", name="Take back")).to_have_count(1)
    assert page.request.get("/data/export/audit.csv").text().count("It rested on import 2") == 1


def test_a_long_preview_is_made_in_the_background_and_then_offered(store, visit, monkeypatch):
    may_end, preview = threading.Event(), history.preview_take_back
    monkeypatch.setattr(
        history, "preview_take_back", lambda *given: may_end.wait(60) and preview(*given)
    )
    load(store, diary(), user="A")
    with ThreadServer(create_site(store)) as server:
        page = visit(server, "/data")
        page.get_by_role("button", name="Take back").click()
        expect(page.get_by_role("progressbar", name="Take back preview")).to_be_visible()
        may_end.set()
        offer = page.get_by_role("button", name="See what taking back import 1 would do")
        offer.click()
        page.get_by_role("button", name="Take it back").click()
        expect(page.get_by_text("Taken back")).to_have_count(1)
        expect(offer).to_have_count(0)
        server.site.jobs.stop()
