import re

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import build, cycle, press, ready, spot, x_range
from tests.factories import on, ring, thermometer, warmed
from tests.harness import assert_accessible, sign_in

MARKUP = "<img src=x onerror=alert(1)>&'\"/?"


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    users = {
        name: (ring(noise=0.15), (1, 29, 57))
        for name in ("drag", "keys", "shared", "lost", "replay", MARKUP)
    }
    users["late"] = (warmed(ring(noise=0.15), 38, 40, 2), (1, 35, 57))
    users["daily"] = (thermometer(([36.4, 36.5] * 8 + [36.8, 36.9] * 6) * 2), (1, 29))
    users["pregnant"] = (ring([280], luteal_days=265, noise=0.15), (1,))
    users["unlogged"] = (ring([20]), ())
    return serve(build(tmp_path_factory.mktemp("review") / "store.duckdb", users))


def test_corrections_survive_a_kill(visit, server):
    page = cycle(visit, server, "late", 35)
    page.mouse.click(*spot(page, 29))
    page.get_by_role("button", name="Move start").click()
    expect(page.locator("#review-message")).to_have_text(
        "Saved. Moved the start from 4 Apr to 29 Mar."
    )
    expect(page.locator("#review-header")).to_contain_text("28 days, ovulation day 15")
    expect(page.locator("#cycle-chart")).to_contain_text("as logged")
    for day in (38, 40):
        ready(page)
        page.mouse.click(*spot(page, day))
        page.get_by_role("button", name="Fever").click()
    expect(page.locator("#review-message")).to_contain_text("Saved. Marked a fever")
    ready(page)
    press(page, "Enter")
    expect(page.locator("#review-message")).to_contain_text("Saved. Approved")
    page.wait_for_load_state("networkidle")
    page.goto("about:blank")

    server.restart()
    sign_in(page, server, "reviewer", f"/review?user=late&start={on(29)}")
    expect(page.locator("#review-verdict .badge")).to_have_text("Approved")
    expect(page.locator(".review-line b")).to_have_text(
        [
            "Approved, with ovulation on 12 Apr",
            "Marked a fever, 7 Apr – 9 Apr 2025",
            "Moved the start from 4 Apr to 29 Mar",
        ]
    )


def test_dragging_a_start_keeps_the_zoom_and_can_be_undone(visit, server):
    page = cycle(visit, server, "drag", 29)
    press(page, "ArrowRight", "+")
    zoomed = x_range(page)
    page.locator(".review-handle").first.hover()
    page.mouse.down()
    page.mouse.move(*spot(page, 32), steps=3)
    page.mouse.up()
    expect(page.locator("h1")).to_contain_text("1 Apr – 25 Apr")
    assert x_range(page) == zoomed
    ready(page)
    page.locator("#review-history").get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_contain_text("29 Mar – 25 Apr")
    expect(page.locator(".review-line.undone")).to_contain_text("Undone by reviewer")
    ready(page)
    press(page, "0")
    page.mouse.click(*spot(page, 59))
    press(page, "m")
    expect(page.locator("h1")).to_contain_text("29 Mar – 27 Apr")
    press(page, "u")
    expect(page.locator("h1")).to_contain_text("29 Mar – 25 Apr")


def test_every_correction_by_keyboard(visit, server):
    page = cycle(visit, server, "keys", 29)
    press(page, "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "s")
    expect(page.locator("h1")).to_contain_text("29 Mar – 11 Apr")
    press(page, "x", "ArrowLeft", "o")
    expect(page.locator("h1")).to_contain_text("29 Mar – 25 Apr")
    expect(page.locator("#review-verdict")).to_contain_text("11 Apr 2025, set by a reviewer")
    press(page, "c", "1")
    expect(page.locator("#review-verdict h2")).to_have_text("Anovulatory")
    press(page, "u", "n")
    page.keyboard.type(f"a jk {MARKUP}")
    press(page, "Escape", "]", "[", "n")
    press(page, "Enter")
    expect(page.locator(".review-line p").first).to_have_text(f"a jk {MARKUP}")
    press(page, "]")
    expect(page.locator("#review-header")).to_contain_text("open, at day 28")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("29 Mar – 25 Apr")
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Approve and move on")
    assert_accessible(page)


def test_the_second_to_edit_a_cycle_is_told_and_sees_the_question(visit, server):
    first, second = (cycle(visit, server, "shared", 1, role) for role in ("reviewer", "admin"))
    expect(second.locator("#review-verdict")).to_contain_text("reviewer has this cycle open too")
    press(first, "q")
    first.keyboard.type("Is the rise real?")
    press(first, "Enter")
    expect(first.locator("#review-message")).to_contain_text("Saved")
    press(second, "Enter")
    expect(second.locator("#alarm")).to_contain_text("changed after you opened it")
    expect(second.locator("#review-verdict")).to_contain_text("reviewer asks: Is the rise real?")


def test_a_lost_sign_in_is_never_taken_for_a_save(visit, server):
    page = cycle(visit, server, "lost", 1)
    page.wait_for_load_state("networkidle")
    page.context.clear_cookies()
    press(page, "Enter")
    expect(page.locator("#alarm")).to_contain_text("Not saved")
    expect(page.locator("#review-message")).to_be_empty()
    expect(page.locator("h1")).to_contain_text("lost")
    page.problems.clear()


def test_replay_goal_unit_and_span(visit, server):
    page = cycle(visit, server, "replay", 29, "viewer", size=(1280, 720))
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    lane = page.locator(".lane", has_text="★ Combined")
    expect(lane).to_contain_text("free")
    page.locator("#review-morning").fill("24")
    expect(lane).to_contain_text("Free")
    page.locator("#review-morning").fill("13")
    expect(lane).to_contain_text(re.compile(r"Fertile \d+%, \w+"))
    page.get_by_role("button", name="Conceive").click()
    expect(lane).to_contain_text("Named")
    expect(page.locator("#review-replay")).to_contain_text(
        re.compile("day 13, 10 Apr 2025.*not a contraceptive.*simulated")
    )
    page.wait_for_url(re.compile("#morning=13&goal=conceive"))
    page.reload()
    expect(page.locator("#review-as-of")).to_contain_text("day 13")
    expect(page.get_by_role("button", name="Conceive")).to_have_attribute("aria-pressed", "true")
    page.locator("#review-unit").click()
    expect(page.locator("#cycle-chart")).to_contain_text("Core temperature, °F")
    curve = page.locator("#cycle-chart .js-line[style*='200, 30, 43']").first
    before = curve.get_attribute("d")
    page.locator("#review-span").fill("8")
    press(page, "Enter")
    expect(curve).not_to_have_attribute("d", before)
    page.reload()
    expect(page.locator("#review-span")).to_have_value("8")
    expect(page.locator("#review-unit")).to_have_text("°F")
    assert_accessible(page)


def test_other_kinds_of_record(visit, server):
    page = cycle(visit, server, "daily", 1)
    expect(page.locator("#cycle-chart")).to_contain_text("Waking temperature")
    expect(page.locator("#cycle-chart")).to_contain_text("Cover line")
    page.goto("/review?user=pregnant")
    expect(page.locator("#review-header")).to_contain_text("open, at day 280")
    page.goto("/review?user=unlogged")
    expect(page.get_by_role("link", name="Open her timeline")).to_be_visible()
    page.get_by_text("Filter and order").click()
    page.get_by_role("textbox", name="User").fill(MARKUP.upper() + " ")
    press(page, "Enter")
    expect(page.locator("h1 a")).to_have_text(MARKUP)
    expect(page.locator("#review-progress")).to_contain_text("3 cycles")


def test_ten_cycles_are_cleared_without_the_mouse(visit, serve, tmp_path):
    users = {
        "A": (ring([28] * 5, noise=0.15), (1, 29, 63, 85, 113)),
        "B": (ring([28] * 5, noise=0.15), (1, 29, 57, 85, 113)),
    }
    page = visit(serve(build(tmp_path / "store.duckdb", users)), "/review", "reviewer")
    ready(page)
    first = page.locator("h1").inner_text()
    press(page, "j")
    second = page.locator("h1").inner_text()
    page.wait_for_load_state("networkidle")
    press(page, "k")
    expect(page.locator("h1")).to_have_text(first)
    press(page, "a")
    expect(page.locator("#review-message")).to_contain_text("Moved the start")
    for approved in range(1, 11):
        press(page, "Enter")
        expect(page.locator("#review-progress")).to_contain_text(f"{approved} of 10 approved")
    assert first != second
    expect(page.locator("#review-empty")).to_contain_text("Every cycle is approved")
    assert_accessible(page)
    press(page, "u")
    expect(page.locator("#review-progress")).to_contain_text("9 of 10 approved")


def test_the_queue_remembers_its_place(visit, server):
    page = visit(server, "/review?order=user&of_user=replay", "admin")
    ready(page)

    def is_on_the_second(response):
        asked = response.request.post_data_json if response.url.endswith("/ahead") else None
        return asked and asked["query"]["start"] == str(on(29))

    with page.expect_response(is_on_the_second):
        press(page, "j")
    page.goto("/review")
    expect(page.locator("h1")).to_have_text("replay 29 Mar – 25 Apr 2025")


def test_the_workbench_is_left_and_entered_again_without_a_reload(visit, server):
    page = cycle(visit, server, "replay", 1)
    page.evaluate("window.isSameDocument = true")
    page.get_by_label("Note or reason").fill("Half a thought")
    page.locator("h1 a").click()
    expect(page.locator("#review")).to_have_count(0)
    page.keyboard.press("1")
    page.go_back()
    ready(page)
    expect(page.get_by_label("Note or reason")).to_have_value("Half a thought")
    page.get_by_label("Note or reason").fill("")
    press(page, "Escape", "]")
    expect(page.locator("#review-header")).to_contain_text("cycle 2 of 3")
    press(page, "[")
    expect(page.locator("#review-history")).to_contain_text("No decision")
    assert page.evaluate("window.isSameDocument")
