"""An action means what was on the screen, also with a colleague at work."""

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import (
    SLOWER_THAN_A_DOUBLE_CLICK_MS,
    build,
    cycle,
    history,
    press,
    ready,
    spot,
)
from tests.factories import on, ring, warmed
from tests.harness import assert_accessible

STARTS = (1, 29, 57)


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    names = ("asked", "draft", "other", "queue", "sheet", "slow", "split", "twice", "typed")
    users = {name: (ring(noise=0.15), STARTS) for name in names}
    users["feverish"] = (warmed(warmed(ring(noise=0.15), 4, 5, 2), 11, 12, 2), STARTS)
    users["sheets"] = (ring([28] * 27, noise=0.15), range(1, 28 * 27, 28))
    return serve(build(tmp_path_factory.mktemp("actions") / "store.duckdb", users))


def double_click(page, control):
    """The second click comes once the first has been answered, and the system counts it as such."""
    control.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_selector(":is(#review, #sheet):not([aria-busy])")
    page.wait_for_timeout(SLOWER_THAN_A_DOUBLE_CLICK_MS)


def test_a_double_click_on_any_control_acts_once(visit, server):
    page = visit(server, "/review?of_user=twice&order=user", "reviewer")
    ready(page)
    double_click(page, page.get_by_role("button", name="Excluded"))
    page.get_by_label("Note or reason").fill("Once")
    double_click(page, page.get_by_role("button", name="Add note"))
    page.mouse.click(*spot(page, 12))
    double_click(page, page.locator("[data-do=setOvulation]"))
    double_click(page, page.get_by_role("button", name="Disturbance"))
    double_click(page, page.get_by_role("button", name="Mark", exact=True))
    expect(history(page)).to_have_count(4)
    double_click(page, page.locator("#review-undo"))
    double_click(page, page.locator("[data-do=undoLine]").first)
    expect(page.locator(".review-line.undone")).to_have_count(2)
    double_click(page, page.get_by_role("button", name="Approve and next"))
    expect(page.locator("#review-header")).to_contain_text("cycle 2 of 3")
    expect(page.locator("#review-history")).to_contain_text("No decision")
    expect(page.locator("#alarm")).to_be_hidden()

    page.goto(f"/review?user=feverish&start={on(1)}")
    ready(page)
    double_click(page, page.get_by_role("button", name="Dismiss").first)
    expect(history(page)).to_have_count(1)


def test_two_clicks_soon_after_each_other_are_one_though_the_system_counts_two(visit, server):
    page = cycle(visit, server, "twice", 57)
    click = """async (button) => {
        const first = new MouseEvent("click", {detail: 1, bubbles: true});
        const second = new MouseEvent("click", {detail: 1, bubbles: true});
        button.dispatchEvent(first);
        while (document.getElementById("review").ariaBusy) await new Promise(requestAnimationFrame);
        document.querySelector("[data-subject=pregnant]").dispatchEvent(second);
    }"""
    page.get_by_role("button", name="Pregnant").evaluate(click)
    ready(page)
    expect(history(page)).to_have_text(["Flagged: pregnant"])


def has_drawn_ahead(request):
    return request.url.endswith("/review/ahead") and len(request.post_data_json["in_hand"]) == 2


def test_the_next_cycle_is_shown_only_once_the_approval_is_saved(visit, server):
    page = visit(server, "/review?of_user=slow&order=user", "reviewer")
    ready(page)
    chart, figures, held = page.locator("#cycle-chart"), page.locator(".review-figure"), []
    page.wait_for_event("request", has_drawn_ahead)
    first = chart.inner_html()
    page.route("**/review/decide", lambda route: held.append(route))
    for number, is_saved in enumerate((False, True), 1):
        page.keyboard.press("Enter")
        expect(page.locator("#review-stage.overdue")).to_be_visible()
        expect(figures).to_have_count(2)
        expect(figures.and_(page.locator(":not(#cycle-chart)"))).to_have_css("opacity", "0")
        assert (chart.inner_html(), len(held)) == (first, number)
        held[-1].continue_() if is_saved else held[-1].fulfill(status=200, body="")
        expect(figures).to_have_count(1)
        expect(page.locator("#alarm")).to_be_visible(visible=not is_saved)
    expect(page.locator("#review-header")).to_contain_text("cycle 2 of 3")
    expect(chart).to_have_css("opacity", "1")
    expect(chart.locator("#review-lanes")).to_contain_text("Bayesian")
    assert chart.inner_html() != first


def test_a_second_look_arrives_mid_queue_and_its_answer_reaches_the_asker(visit, server):
    busy = visit(server, f"/review?order=user&user=queue&start={on(1)}", "admin")
    ready(busy)
    asker = cycle(visit, server, "asked", 29)
    press(asker, "q")
    asker.keyboard.type("Is the rise real?")
    press(asker, "Enter")
    expect(busy.locator("#review-inbox")).to_contain_text("1 second look for you")
    press(busy, "Enter")
    expect(busy.locator("#review-verdict")).to_contain_text("reviewer asks: Is the rise real?")
    busy.get_by_label("Note or reason").fill("It is")
    busy.get_by_role("button", name="Approve and next").click()
    expect(busy.locator("h1")).to_have_text("queue 29 Mar – 25 Apr 2025")
    expect(busy.locator("#review-inbox a")).to_have_count(0)
    asker.get_by_role("link", name="admin approved it: It is").click()
    expect(asker.locator("h1")).to_have_text("asked 29 Mar – 25 Apr 2025")
    expect(asker.locator("#review-inbox a")).to_have_count(0)


def test_undo_is_refused_where_a_colleagues_approval_would_lapse(visit, server):
    mine = cycle(visit, server, "split", 29)
    mine.mouse.click(*spot(mine, 43))
    press(mine, "s")
    expect(history(mine)).to_have_text(["Added a start on 12 Apr"])
    expect(mine.locator("#review-undo")).to_contain_text("Undo: Added a start on 12 Apr (split)")
    press(cycle(visit, server, "split", 29, "admin"), "Enter")
    press(mine, "u")
    expect(mine.locator("#alarm")).to_contain_text("Someone else has worked on that cycle")
    press(mine, "]")
    expect(mine.locator("#alarm")).to_be_hidden()
    press(mine, "[")
    mine.locator(".review-line", has_text="Added a start").get_by_role("button").click()
    expect(mine.locator("#alarm")).to_contain_text("A verdict by admin rests on this")
    expect(mine.locator("#review-verdict .badge")).to_have_text("Approved")
    mine.problems = [problem for problem in mine.problems if "422" not in problem]


def test_a_draft_stays_with_its_cycle_through_an_undo_elsewhere(visit, server):
    page = cycle(visit, server, "other", 1)
    press(page, "4")
    page.goto(f"/review?user=draft&start={on(1)}")
    ready(page)
    box = page.get_by_label("Note or reason")
    box.fill("About draft")
    press(page, "Escape", "u")
    expect(page.locator("h1 a")).to_have_text("other")
    expect(page.locator("#review-history")).not_to_contain_text("About draft")
    expect(box).to_have_value("")
    press(page, "k")
    expect(box).to_have_value("About draft")


def test_typed_text_goes_where_it_was_meant_and_a_good_save_ends_the_alarm(visit, server):
    page = cycle(visit, server, "typed", 1)
    page.get_by_role("button", name="Second look").click()
    page.mouse.click(*spot(page, 12))
    page.get_by_label("Note or reason").fill("Only a note")
    press(page, "Enter")
    page.get_by_label("Note or reason").fill("The mucus says so")
    page.mouse.click(*spot(page, 13))
    page.route("**/review/decide", lambda route: route.abort(), times=1)
    press(page, "o")
    expect(page.locator("#alarm")).to_contain_text("Not saved")
    expect(page.locator("#review-message")).to_be_empty()
    press(page, "o")
    expect(page.locator("#alarm")).to_be_hidden()
    expect(history(page)).to_have_text(["Set ovulation to 13 Mar", "Added a note"])
    expect(page.locator(".review-line p").first).to_have_text("The mucus says so")
    page.problems.clear()


def test_an_unticked_tile_stays_so_after_a_note_and_for_others(visit, server):
    page = visit(server, "/review/sheet?of_user=sheet", "reviewer")
    expect(page.locator(".sheet-tile")).to_have_count(2)
    assert_accessible(page)
    with page.expect_response("**/tick"):
        page.get_by_role("checkbox").first.uncheck()
    page.locator(".sheet-tile a").first.click()
    ready(page)
    page.get_by_label("Note or reason").fill("Odd dip")
    press(page, "Enter")
    page.go_back()
    expect(page.locator("#sheet-approve")).to_contain_text("Approve 1 cycle")
    page.keyboard.press("Enter")
    expect(page.locator("#sheet [role=status]")).to_have_text("Saved. Approved 1 cycle.")
    theirs = visit(server, "/review/sheet?of_user=sheet", "admin")
    expect(theirs.locator(".sheet-tile")).to_contain_text("Unticked by reviewer")
    expect(theirs.get_by_role("checkbox")).not_to_be_checked()


def test_undo_brings_back_the_sheet_that_it_names(visit, server):
    page = visit(server, "/review/sheet?of_user=sheets", "reviewer")
    tiles = page.locator(".sheet-tile")
    expect(tiles).to_have_count(24)
    double_click(page, page.locator("#sheet-approve"))
    expect(tiles).to_have_count(2)
    page.goto(f"/review?user=sheets&start={on(1)}")
    ready(page)
    expect(page.locator("#review-undo")).to_contain_text("24 approvals from a contact sheet")
    page.locator("[data-do=undoLine]").click()
    expect(page.locator("#review-undo")).to_contain_text("23 approvals")
    page.go_back()
    page.get_by_role("link", name="Skip this sheet").click()
    expect(tiles).to_have_count(0)
    page.get_by_role("button", name="Undo 23 approvals").click()
    expect(tiles).to_have_count(24)
    expect(tiles.first).to_contain_text("1 Mar 2025")
