from playwright.sync_api import expect

from core.paths import default_store
from core.store.accounts import find_account
from core.store.database import Store
from tests.harness import PASSWORD, assert_accessible
from tests.importing import EXAMPLES


def upload(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content.encode()})


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name, exact=True).click()
    return download.value.path().read_text("utf-8").splitlines()


def test_a_diary_is_mapped_previewed_imported_exported_and_taken_back(tmp_path, serve, visit):
    page = visit(serve(tmp_path / "store.duckdb"), "/data", size=(1280, 720))
    expect(page.get_by_text("Nothing has been imported yet")).to_be_visible()
    assert_accessible(page)

    diary = (
        (EXAMPLES / "diary.csv")
        .read_text("utf-8")
        .replace("Datum", "Wann")
        .replace("36,29", "<b>kalt</b>")
    )
    upload(page, "Anna Berg.csv", diary.replace("Basaltemperatur (°C)", "Wert"))
    expect(page.get_by_text("was recognised among")).to_be_visible()
    page.get_by_label("Wann").select_option(label="Date")
    page.get_by_label("Wert").select_option(label="Temperature")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("It has no column of user ids")).to_be_visible()
    page.get_by_label("User id, if the file has none").fill("P-17")
    page.get_by_label("Save this mapping").fill("Praxis")
    page.get_by_role("button", name="Continue").click()

    expect(page.get_by_role("row", name="Readings")).to_have_text("Readings3029001")
    page.reload()
    expect(page.locator("#sample-chart .point").first).to_be_visible()
    expect(page.get_by_text("“<b>kalt</b>” is not a temperature")).to_be_visible()
    assert downloaded(page, "Download the list")[1].startswith("Anna Berg.csv,10,unreadable")
    assert page.request.get("/data/export/users").text().count("\n") == 1
    assert_accessible(page)

    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="Review the new cycles").click()
    expect(page.locator("#cycle-chart")).to_be_visible()
    assert "user=P-17" in page.url
    assert not list(tmp_path.rglob("Anna*"))

    page.goto("/data/export")
    page.get_by_label("Inclusion").select_option(label="Usable")
    expect(page.get_by_text("1 of 2 cycles")).to_be_visible()
    assert [line[:18] for line in downloaded(page, "Cycles as CSV")[1:]] == ["P-17,2025-03-03,28"]
    assert_accessible(page)

    page.goto("/data")
    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_text("Saved mappings")).to_be_hidden()
    page.get_by_role("button", name="Take back").click()
    page.get_by_role("button", name="Take it back").click()
    expect(page.get_by_text("Taken back")).to_be_visible()
    assert page.request.get("/data/export/readings.csv").text().count("\n") == 1

    upload(page, "empty.csv", "")
    expect(page.get_by_role("alert").filter(has_text="empty.csv: It is empty.")).to_be_visible()
    page.get_by_role("button", name="Discard").click()
    expect(page.locator("#drop-zone")).to_be_visible()
    assert not list(tmp_path.rglob("empty.csv"))


def test_the_demo_offers_a_store_of_its_own(tmp_path, monkeypatch, serve, visit):
    for name in ("XDG_DATA_HOME", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    assert default_store().is_relative_to(tmp_path)
    with Store(tmp_path / "demo.duckdb") as demo:
        demo.set_setting("demo", "true")
    page = visit(serve(demo.path), "/data")
    page.get_by_label("Your account name").fill("ines")
    page.get_by_label("Password").fill(PASSWORD)
    assert_accessible(page)
    expect(page.locator("#drop-zone")).to_be_hidden()
    page.get_by_role("button", name="Create the store").click()
    expect(page.get_by_text("Your store is at")).to_be_visible()
    with Store(default_store()) as real:
        assert (find_account(real, "ines").role, real.is_demo) == ("admin", False)
