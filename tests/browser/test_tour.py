"""The tour of the workbench."""

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import build, cycle, press, ready
from tests.factories import ring
from tests.harness import assert_accessible


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    users = {name: (ring(), (1, 29, 57)) for name in ("anna", "bea")}
    return serve(build(tmp_path_factory.mktemp("tour") / "store.duckdb", users))


def test_enter_approves_while_the_tour_is_open_and_it_opens_by_itself_once(visit, server):
    page = cycle(visit, server, "anna", 1)
    tour = page.get_by_role("region", name="Tour")
    expect(tour).to_contain_text("1 of 5")
    press(page, "Enter")
    expect(page.locator("#review-message")).to_contain_text("Saved. Approved")
    tour.get_by_role("button", name="Next").click()
    press(page, "Enter")
    expect(page.locator("#review-trail .approved")).to_have_count(2)
    expect(tour).to_contain_text("2 of 5")
    assert_accessible(page)

    elsewhere = cycle(visit, server, "anna", 1)
    expect(elsewhere.locator("#review-tour")).to_be_hidden()


def test_keys_step_through_it_close_it_and_open_it_again(visit, server):
    page = visit(server, "/review", "viewer")
    ready(page)
    tour = page.locator("#review-tour")
    press(page, "t", "t")
    expect(tour.get_by_role("heading")).to_have_text("Ask why")
    expect(page.locator(".toured")).to_have_id("review-replay")
    press(page, "t")
    expect(tour).to_be_hidden()
    press(page, "t")
    expect(tour).to_contain_text("1 of 3")
    press(page, "Escape")
    expect(tour).to_be_hidden()
    expect(page.locator(".toured")).to_have_count(0)
