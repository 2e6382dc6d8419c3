from playwright.sync_api import expect

from core.services.frozen import freeze
from core.types import Action
from tests.factories import act, diary, on
from tests.harness import assert_accessible
from tests.importing import load


def test_an_admin_sees_what_differs_freezes_and_deletes(store, serve, visit):
    load(store, diary(), user="A")
    freeze(store, "First paper", "ada")
    load(store, diary(), user="B")
    act(store, "A", Action.SET_OVULATION, on(29), new_date=on(48))
    store.close()
    page = visit(serve(store.path), "/data/frozen")
    first = page.locator("section", has=page.get_by_role("heading", name="First paper"))
    expect(first).to_contain_text("1 cycle with another ovulation day")

    for name, answer in ("first paper", "Choose another name"), ("Second", "Nothing differs today"):
        page.get_by_role("textbox", name="Name").fill(name)
        page.get_by_role("button", name="Freeze").click()
        expect(page.get_by_text(answer)).to_be_visible(timeout=60_000)
    assert_accessible(page)

    first.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete the set").click()
    expect(first).to_have_count(0)
