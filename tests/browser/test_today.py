import re

from playwright.sync_api import expect

from core.services.analysis.refresh import refresh
from core.store.database import Store
from tests.current import add_current_user, ago
from tests.importing import load


def test_the_list_is_filtered_marked_and_landed_on_from_a_phone(tmp_path, serve, visit):
    with Store(tmp_path / "store.duckdb") as store:
        add_current_user(store, "luteal", first_day=57)
        tested = f"user_id,date,kind\ntested,{ago(1)},pregnancy_positive\n"
        load(store, tested, "user_id,goal,tags\ntested,conceive,<b>IVF</b>\n")
        refresh(store)
    page = visit(serve(store.path), "/today", "reviewer", size=(375, 740))
    ids = page.locator(".today-id")
    expect(ids).to_have_text(["tested", "luteal"])
    expect(page.locator("#today-rows li").last).to_contain_text("Day 23")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.get_by_role("button", name="Seen").first.click()
    expect(ids).to_have_text(["luteal"])
    page.get_by_text("Seen (1)").click()
    expect(page.locator("#today-rows")).to_contain_text("Seen, by reviewer")
    page.get_by_role("button", name="Bring back").click()
    page.get_by_text("To see (2)").click()
    expect(ids).to_have_count(2)
    page.get_by_label("Tag", exact=True).first.click()
    page.get_by_role("option", name="<b>IVF</b>").click()
    expect(ids).to_have_text(["tested"])

    page.goto("/account")
    page.locator("#landing-path").click()
    page.get_by_role("option", name="Today").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("You will land on Today.")).to_be_visible()
    page.goto("/")
    expect(page).to_have_url(re.compile("/today$"))
