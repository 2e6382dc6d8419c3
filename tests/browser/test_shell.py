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
