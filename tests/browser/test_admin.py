import pytest
from playwright.sync_api import expect

from tests.harness import assert_accessible, click_twice


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    return serve(tmp_path_factory.mktemp("admin") / "store.duckdb")


def test_an_account_is_added_signs_in_and_is_shut_out(server, visit):
    admin = visit(server, "/admin")
    admin.fill("#add-account-name", "zoë.n")
    admin.get_by_role("textbox", name="Role").click()
    admin.get_by_role("option", name="Viewer", exact=True).click()
    admin.fill("#add-account-password", "ten characters")
    admin.keyboard.press("Enter")
    row = admin.get_by_role("row", name="zoë.n")
    expect(row.get_by_role("button", pressed=True)).to_have_text("Viewer")
    row.get_by_role("button", name="Reviewer").click()
    expect(row.get_by_role("button", pressed=True)).to_have_text("Reviewer")
    assert_accessible(admin)
    with admin.expect_download() as download:
        admin.locator("[data-saves=table]").press("Enter")
    assert '"zoë.n","Reviewer",' in download.value.path().read_text("utf-8")

    other = visit(server, "/account", "viewer")
    other.get_by_role("button", name="Sign out").click()
    other.goto("/account")
    assert_accessible(other)
    other.get_by_label("Name").fill("zoë.n")
    other.get_by_label("Password").fill("ten characters")
    other.keyboard.press("Enter")
    expect(other.get_by_text("Signed in as zoë.n, reviewer")).to_be_visible()
    other.get_by_role("button", name="Change password").click()
    expect(other.get_by_text("The current password is wrong.")).to_be_visible()
    assert_accessible(other)

    click_twice(row.get_by_role("button", name="Disable"), gap_ms=300)
    expect(row).to_contain_text("Disabled")
    other.keyboard.press("Enter")
    expect(other.locator("#alarm")).to_contain_text("Your sign-in has ended")
    # Dash reads the body of a 401 twice, and the error of that may come after the alarm.
    other.close()
    other.problems.clear()

    admin.get_by_role("link", name="Access log").click()
    admin.get_by_role("searchbox").fill("abled zoë")
    admin.keyboard.press("Enter")
    expect(admin.locator("tbody tr")).to_have_count(1)
    expect(admin.locator("tbody tr")).to_contain_text("Disabled zoë.n")
    assert_accessible(admin)


def test_a_token_works_until_it_alone_is_revoked(server, visit):
    page = visit(server, "/admin/tokens")
    headers = {}
    for name in ("first", "second"):
        page.fill("#token-name", name)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"Copy the token {name}")).to_be_visible()
        headers[name] = {"Authorization": f"Bearer {page.locator('pre').inner_text()}"}
    assert_accessible(page)

    def statuses():
        return [page.request.post("/api/backup", headers=each).status for each in headers.values()]

    click_twice(page.get_by_role("row", name="first").get_by_role("button"), gap_ms=300)
    expect(page.get_by_role("dialog")).to_contain_text("Revoke the token first?")
    assert statuses() == [403, 403]  # known, but a viewer's
    click_twice(page.get_by_role("button", name="Revoke token"), gap_ms=300)
    expect(page.locator("tbody tr")).to_have_count(1)
    assert statuses() == [401, 403]


def test_a_backup_is_taken_once_and_downloaded(server, visit):
    page = visit(server, "/admin/backups")
    click_twice(page.get_by_role("button", name="Back up now"), gap_ms=300)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert b"DUCK" in download.value.path().read_bytes()[:16]
    assert [job["kind"] for job in page.request.get("/jobs").json()].count("backup") == 1
    assert_accessible(page)


def test_no_tab_is_wider_than_a_phone(server, visit):
    page = visit(server, "/admin/failures", size=(375, 700))
    for tab in ("Accounts", "API tokens", "Access log", "Backups", "Failures"):
        page.get_by_role("link", name=tab, exact=True).click()
        expect(page).to_have_title(f"{tab} · Cyclescope")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, tab
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport()
