import re

import pytest
from playwright.sync_api import expect

from core.services.analysis.refresh import refresh
from core.store.database import Store
from tests.current import add_current_user
from tests.factories import add_user, menstruation, on, ring
from tests.harness import assert_accessible

HER = "/users/ward%2F7"
DRAWN = "#timeline .scatterlayer .trace"


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("users") / "store.duckdb"
    with Store(path) as store:
        add_user(store, "ward/7", ring((28,) * 14), menstruation(*range(1, 392, 28)))
        add_user(store, "no start", ring((28,)))
        add_user(store, "..", ring((33, 33)), menstruation(1, 34))
        add_current_user(store, "current")
        refresh(store)
    return serve(path)


def at(page, share):
    """A point on the timeline, that far along."""
    page.wait_for_selector(DRAWN, state="attached")
    box = page.locator("#timeline .nsewdrag").first.bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] * 0.54


def click_timeline(page, share):
    page.mouse.move(*at(page, share), steps=3)
    page.mouse.click(*at(page, share), delay=100)


def test_search_filter_and_sort_survive_reload(server, visit):
    page = visit(server, "/users", role="viewer")
    names = page.locator("#user-list .ag-cell[col-id=user_id]")
    expect(names).to_have_count(4)
    assert_accessible(page)
    page.get_by_text("Cycles", exact=True).click()
    expect(names).to_have_text(["ward/7", "current", "..", "no start"])
    page.wait_for_url(re.compile("sort=cycles&order=down"))
    page.get_by_label("Search users").fill("AR")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["ward/7", "no start"])
    page.reload()
    expect(names).to_have_text(["ward/7", "no start"])
    page.get_by_role("textbox", name="Status").click()
    page.get_by_role("option", name="No cycle yet (1)").click()
    expect(names).to_have_text(["no start"])
    page.go_back()
    page.go_back()
    page.get_by_role("link", name="..", exact=True).click()
    expect(page.locator("h1")).to_have_text("..")


def test_her_page_begins_with_today(server, visit):
    page = visit(server, "/users/current", role="viewer")
    today = page.locator(".lead")
    expect(today).to_contain_text("is cycle day 23")
    expect(today).to_contain_text("Today is free: her temperature has risen")
    expect(today).to_contain_text("Her next period is expected around")
    expect(page.get_by_text("Brier score")).to_have_count(0)
    page.get_by_text("How each model has done for her").click()
    expect(page.get_by_text("Brier score")).to_be_visible()


def test_the_typed_user_is_the_one_exported(server, visit):
    page = visit(server, "/data/export")
    assert_accessible(page)
    page.get_by_label("Density from").fill("0,8")
    page.get_by_role("button", name="Cycles as CSV").click()
    expect(page.get_by_label("Density from")).to_have_accessible_description(re.compile("0.8"))
    page.get_by_label("Density from").fill("")
    page.get_by_label("User id").fill("Ward/7 ")
    with page.expect_download() as download:
        page.get_by_role("button", name="Cycles as CSV").click()
    _, *lines = download.value.path().read_text().splitlines()
    assert [line.split(",")[0] for line in lines] == ["ward/7"] * 14


def test_her_page_zooms_changes_unit_and_opens_a_cycle(server, visit):
    page = visit(server, HER, role="admin")
    expect(page.locator(".her-cycles tbody tr")).to_have_count(14)
    for text in "Regular cycles", "24-hour profile", "not a contraceptive":
        expect(page.get_by_text(text).first).to_be_visible()
    assert_accessible(page)

    page.mouse.move(*at(page, 30 / 392))
    page.mouse.down()
    page.mouse.move(*at(page, 50 / 392), steps=4)
    page.mouse.up()
    page.wait_for_url(re.compile("from=2025-0[34]"))
    expect(page.locator("#timeline .textpoint text")).to_have_text(["28"])
    page.get_by_role("button", name="°F").click()
    expect(page.locator("#timeline .ytitle")).to_contain_text("°F")
    expect(page.locator("#timeline .textpoint text")).to_have_text(["28"])
    page.get_by_role("button", name="Whole record").click()
    expect(page.locator("#timeline .textpoint text")).to_have_count(14)

    click_timeline(page, 70 / 392)
    page.wait_for_url(re.compile(f"/review.*start={on(57)}"))
    page.goto("/admin/access")
    expect(page.get_by_text("ward/7").first).to_be_visible()


def test_a_reviewer_adds_her_first_start(server, visit):
    viewer = visit(server, "/users/no%20start", role="viewer")
    expect(viewer.get_by_text("no cycle yet")).to_be_visible()
    expect(viewer.get_by_role("button", name="Add a start")).to_have_count(0)

    page = visit(server, "/users/no%20start", role="reviewer")
    page.get_by_role("button", name="Add a start").click()
    page.get_by_label("First day of menstruation").fill("2020-01-01")
    page.get_by_role("button", name="Add start").click()
    expect(page.get_by_role("dialog")).to_contain_text("outside her record")
    page.reload()
    click_timeline(page, 2.5 / 28)
    expect(page.get_by_label("First day of menstruation")).to_have_value(str(on(3)))
    page.get_by_role("button", name="Add start").click()
    page.wait_for_url(re.compile(f"/review.*start={on(3)}"))
    page.goto("/users/no%20start")
    expect(page.locator(".her-cycles tbody tr")).to_contain_text(["3 Mar 2025"])


def sheets(page, paper):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))


def test_the_letter_keeps_its_assessment_and_fits_two_sheets(server, visit):
    page = visit(server, HER, role="reviewer")
    page.get_by_role("button", name="Report").click()
    expect(page.locator(".paper .js-plotly-plot")).to_have_count(4)
    expect(page.locator(".findings")).to_contain_text("Rests on cycles 2–13 (29 Mar 2025")
    written = "<b>Ovulatory</b>\nNo action."
    page.get_by_label("Assessment", exact=True).fill(written)
    page.get_by_role("button", name="Print").click()
    expect(page.get_by_text("Save the assessment first")).to_be_visible()
    page.get_by_label("Clinician’s name").fill("The clinic")
    page.get_by_role("button", name="Save assessment").click()
    expect(page.locator(".assessment .written")).to_have_text(written)
    assert_accessible(page)
    assert [sheets(page, paper) for paper in ("A4", "Letter")] == [2, 2]
    in_margin = page.evaluate("document.documentElement.style.getPropertyValue('--printed-id')")
    assert in_margin == r'"ward\/7"'
    page.get_by_role("link", name="Summary").click()
    expect(page.locator("#summary-text")).to_contain_text(f"{written}\nThe clinic. Written on")
    page.get_by_role("link", name="Handout").click()
    expect(page.locator(".handout")).to_contain_text("Your recent cycles lasted 28 days")
    assert [sheets(page, paper) for paper in ("A4", "Letter")] == [1, 1]


def test_on_a_phone_a_reviewer_types_an_entry_in_and_strikes_one_out(server, visit):
    page = visit(server, "/users/current", role="reviewer", size=(375, 740))
    dialog, listed = page.get_by_role("dialog"), page.locator(".her-lists")
    page.get_by_role("button", name="Type in or strike out").click()
    dialog.get_by_role("textbox", name="Entry").fill("nmol")
    page.get_by_role("option", name="Progesterone, in nmol/L").click()
    dialog.get_by_label("Amount").fill("4000")
    dialog.get_by_role("button", name="Add entry").click()
    expect(dialog).to_contain_text("not between 0 and 500 ng/mL")
    dialog.get_by_label("Amount").fill("40,0")
    dialog.get_by_role("button", name="Add entry").click()
    expect(listed).to_contain_text("Progesterone: 12.6 ng/mL")
    expect(page.locator("#timeline .y4tick")).to_have_text(["Tests"])
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    page.get_by_role("button", name="Type in or strike out").click()
    dialog.get_by_role("button", name="Strike out").last.click()
    expect(dialog).to_contain_text("no longer counts")
    dialog.get_by_label("Reason").fill("Another patient’s")
    dialog.get_by_role("button", name="Strike out").click()
    expect(listed.locator("s")).to_have_text("Menstruation")
    page.get_by_role("button", name="Edit the entries").first.click()
    dialog.get_by_role("listitem").filter(has_text="Another").get_by_role("button").click()
    expect(listed.locator("s")).to_have_count(0)

    page.get_by_role("button", name="Edit goal and tags").click()
    dialog.get_by_label("Tags").fill("IUI, <i>new</i>")
    page.keyboard.press("Enter")
    expect(page.locator(".her-goal .badge")).to_have_text(["No goal given", "IUI", "<i>new</i>"])


def test_a_bar_of_the_cohort_opens_its_cycles(server, visit):
    page = visit(server, "/cohort", role="viewer", size=(1280, 720))
    assert_accessible(page)
    page.get_by_role("link", name="33: 1 cycle").click()
    page.wait_for_url(re.compile("/review.*min_length=33"))
    expect(page.locator("#cycle-chart")).to_be_visible()


def test_the_workbench_opens_the_same_dialog_and_can_undo_it(server, visit):
    page = visit(server, f"/review?user=..&start={on(1)}", role="reviewer")
    expect(page.locator("#cycle-chart")).to_be_visible()
    page.keyboard.press("e")
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox", name="Entry").press_sequentially("Follicle", delay=50)
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(1)
    page.keyboard.press("Enter")
    dialog.get_by_label("Amount").fill("19")
    dialog.get_by_label("Date").fill(str(on(12)))
    page.keyboard.press("Enter")
    drawn = page.get_by_title("Follicle: 19 mm, 12 Mar 2025", exact=True)
    expect(drawn).to_have_count(1)
    expect(dialog).to_have_count(0)
    page.keyboard.press("u")
    expect(drawn).to_have_count(0)
