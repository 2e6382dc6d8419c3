"""A blind round from its form to its adjudication, in a browser."""

from playwright.sync_api import expect

from core.services.rounds.planning import find_round
from core.services.rounds.reading import hand_in
from dashboard.web.app import create_site
from tests.harness import ThreadServer, assert_accessible, click_twice
from tests.rounds import answer, fill


def test_a_round_is_begun_read_and_adjudicated(store, visit):
    fill(store)
    with ThreadServer(create_site(store)) as server:
        page = visit(server, "/rounds", size=(1366, 768))
        page.fill("#begin-round-name", "pilot")
        page.fill("#begin-round-cycles", "3")
        page.check("#reader-admin")
        page.check("#reader-reviewer")
        page.get_by_role("button", name="Draw the sample").click()
        page.get_by_role("button", name="Begin the round").click()
        title = page.locator("#review-header h1")
        expect(title).to_have_text("Cycle 1")

        page.get_by_role("link", name="Users").click()
        page.get_by_role("link", name="Go to your cycles").click()
        expect(page.locator("#cycle-chart .main-svg").first).to_be_visible()
        page.locator("#review-stage").focus()
        for key in "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight":
            page.keyboard.press(key)
        assert_accessible(page)
        page.keyboard.press("o")
        expect(title).to_have_text("Cycle 2")
        page.wait_for_timeout(600)
        click_twice(page.get_by_role("button", name="Anovulatory"), gap_ms=200)
        expect(title).to_have_text("Cycle 3")
        page.keyboard.press("u")
        expect(title).to_have_text("Cycle 2")
        expect(page.locator("#review-progress")).to_contain_text("1 of 3 answered")

        answer(store, "admin", 15, 15, 15)
        answer(store, "reviewer", 15, 16, 20)
        hand_in(store, find_round(store, "pilot"), "reviewer")
        page.goto("/reading")
        page.locator("#review-empty").get_by_role("button", name="Hand in").click()
        page.get_by_role("dialog").get_by_role("button", name="Hand in").click()
        expect(page.locator(".stat", has_text="To adjudicate")).to_contain_text("1")
        page.get_by_role("link", name="Adjudicate").click()
        for lane in "admin:pilot", "reviewer:pilot":
            expect(page.locator("#review-lanes")).to_contain_text(lane)
        page.keyboard.press("1")
        expect(page.locator("#review-message")).to_contain_text("Saved")
        page.goto("/rounds/pilot")
        expect(page.locator(".stat", has_text="Adjudicated")).to_contain_text("1")
        page.goto("about:blank")
