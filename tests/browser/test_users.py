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
    today = page.locator(".today")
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


def test_the_report_fits_two_pages(server, visit):
    page = visit(server, HER, role="viewer")
    page.get_by_role("button", name="Report").click()
    expect(page.locator(".report .js-plotly-plot")).to_have_count(4)
    expect(page.get_by_text("The last 12 of 14")).to_be_visible()
    assert_accessible(page)
    for paper in "A4", "Letter":
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 2


def test_a_bar_of_the_cohort_opens_its_cycles(server, visit):
    page = visit(server, "/cohort", role="viewer", size=(1280, 720))
    assert_accessible(page)
    page.get_by_role("link", name="33: 1 cycle").click()
    page.wait_for_url(re.compile("/review.*min_length=33"))
    expect(page.locator("#cycle-chart")).to_be_visible()
