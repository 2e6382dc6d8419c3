import pytest
from playwright.sync_api import expect

from tests.harness import assert_accessible


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    return serve(tmp_path_factory.mktemp("admin") / "store.duckdb")


def test_an_account_is_added_signs_in_and_is_shut_out(server, visit):
    admin = visit(server, "/admin")
    admin.fill("#add-account-name", "zoë.n")
    admin.fill("#add-account-password", "ten characters")
    admin.get_by_label("Role").select_option("Viewer")
    admin.get_by_role("button", name="Add account").click()
    row = admin.get_by_role("row", name="zoë.n")
    expect(row.get_by_role("button", name="Viewer", exact=True)).to_have_attribute(
        "aria-pressed", "true"
    )
    row.get_by_role("button", name="Reviewer").click()
    expect(row.get_by_role("button", name="Reviewer")).to_have_attribute("aria-pressed", "true")
    assert_accessible(admin)

    other = visit(server, "/account", "viewer")
    other.get_by_role("button", name="Sign out").click()
    other.goto("/account")
    assert_accessible(other)
    other.get_by_label("Name").fill("zoë.n")
    other.get_by_label("Password").fill("ten characters")
    other.keyboard.press("Enter")
    expect(other.get_by_text("Signed in as zoë.n, reviewer")).to_be_visible()

    row.get_by_role("button", name="Disable").click()
    expect(row).to_contain_text("Disabled")
    other.get_by_role("button", name="Change password").click()
    expect(other.get_by_role("alert")).to_contain_text("Your sign-in has ended")
    other.problems.clear()

    admin.goto("/admin/access")
    admin.get_by_role("searchbox").fill("disabled zoë")
    admin.keyboard.press("Enter")
    expect(admin.locator("tbody tr")).to_have_count(1)
    assert_accessible(admin)


def test_a_token_works_until_it_is_revoked(server, visit):
    page = visit(server, "/admin/tokens")
    page.fill("#token-name", "sync")
    page.get_by_role("button", name="Make token").click()
    headers = {"Authorization": f"Bearer {page.locator('pre').inner_text()}"}
    assert_accessible(page)
    assert page.request.post("/api/backup", headers=headers).status == 403  # known, but a viewer's
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("No tokens")).to_be_visible()
    assert page.request.post("/api/backup", headers=headers).status == 401


def test_a_backup_is_taken_and_downloaded(server, visit):
    page = visit(server, "/admin/backups")
    page.get_by_role("button", name="Back up now").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert b"DUCK" in download.value.path().read_bytes()[:16]
    assert_accessible(page)
