"""Taking an import back on /data."""

from playwright.sync_api import expect

from core.store.database import Store
from core.types import Action
from tests.factories import act, diary, on
from tests.harness import assert_accessible, click_twice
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
