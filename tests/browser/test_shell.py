import pytest
from playwright.sync_api import expect

from tests.harness import assert_accessible


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    return serve(tmp_path_factory.mktemp("shell") / "store.duckdb")


def test_a_refusal_shows_its_message(server, visit):
    page = visit(server, "/account", "viewer")
    assert_accessible(page)
    page.get_by_role("button", name="Change password").click()
    expect(page.get_by_role("alert")).to_contain_text("The current password is wrong.")


def test_a_server_that_is_gone_is_impossible_to_miss(server, visit):
    page = visit(server, "/account", "viewer")
    server.kill()
    page.get_by_role("button", name="Change password").click()
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    server.start()
    page.get_by_role("button", name="Change password").click()
    expect(page.get_by_role("alert")).to_contain_text("Your sign-in has ended")
    assert (
        page.get_by_role("link", name="Sign in again").get_attribute("href")
        == "/login?next=%2Faccount"
    )
    page.problems.clear()
